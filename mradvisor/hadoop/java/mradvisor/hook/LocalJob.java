package mradvisor.hook;

import java.io.IOException;
import java.util.Map;
import mradvisor.shared.Edits;
import mradvisor.shared.Reflect;
import mradvisor.wire.Errors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** A job in local mode, which shares its heap with the driver and with the job that may take its place. */
final class LocalJob {
  private static final String SPILLER = "org.apache.hadoop.mapred.MapTask$MapOutputBuffer$SpillThread";
  private static final String MERGER = "org.apache.hadoop.mapreduce.task.reduce.MergeThread";
  private static final String OUR_TASK_CODE = "mradvisor.task.";
  private static final String COMMITTER_FACTORY = "mapreduce.outputcommitter.factory.class";
  private static final String NAMED_COMMITTER = "mapreduce.outputcommitter.named.classname";
  private static final String OLD_COMMITTER = "mapred.output.committer.class";
  private static final int STRAGGLER_MS = 10_000;

  static boolean isRunner(ClientProtocol client) {
    return client.getClass().getName().equals("org.apache.hadoop.mapred.LocalJobRunner");
  }

  /**
   * The runner makes the job's committer from a copy of the settings that it took before they were tuned. So a committer
   * of ours is put there too, and taken out again if the same job is then submitted without it.
   */
  static void passCommitter(ClientProtocol runner, Configuration live) {
    try {
      Configuration copy = (Configuration) Reflect.get(runner, "conf");
      if (namesOurCommitter(live) || namesOurCommitter(copy)) {
        for (String key : new String[] {COMMITTER_FACTORY, NAMED_COMMITTER, OLD_COMMITTER}) {
          Edits.restore(copy, key, live.getRaw(key));
        }
      }
    } catch (ReflectiveOperationException | ClassCastException otherHadoop) {
      Errors.swallowed("passing the committer on", otherHadoop); // Our committer then fails its tasks, for a rescue.
    }
  }

  private static boolean namesOurCommitter(Configuration conf) {
    return conf.get(NAMED_COMMITTER, "").startsWith(OUR_TASK_CODE) || conf.get(OLD_COMMITTER, "").startsWith(OUR_TASK_CODE);
  }

  /** Gives the thread that runs the job, or null if this Hadoop keeps it elsewhere. */
  static Thread thread(ClientProtocol runner, JobID id) {
    try {
      return (Thread) ((Map<?, ?>) Reflect.get(runner, "jobs")).get(org.apache.hadoop.mapred.JobID.downgrade(id));
    } catch (ReflectiveOperationException | ClassCastException otherHadoop) {
      return null;
    }
  }

  /** Gives a copy of the status. A full heap can end the job's thread before it has said that the job failed. */
  static JobStatus status(ClientProtocol runner, JobID id)
      throws IOException, InterruptedException, ReflectiveOperationException {
    Thread thread = thread(runner, id);
    boolean over = thread != null && !thread.isAlive();
    JobStatus live = runner.getJobStatus(id);
    if (live == null) {
      return null;
    }
    JobStatus status = (JobStatus) live.clone();
    if (over && !status.isJobComplete()) {
      Reflect.field(JobStatus.class, "runState").set(status, JobStatus.State.FAILED);
    }
    return status;
  }

  /**
   * Waits until the failed job has removed its links from the working folder, and no other tuned job takes heap. Then
   * ends the threads that a failed task leaves behind, which would keep its buffers for good.
   */
  static void clearAway(JobID failed) throws InterruptedException {
    SharedHeap.awaitTunedJobs();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (failed.toString().equals(String.valueOf(servedBy(thread)))) {
        thread.interrupt();
        thread.join(STRAGGLER_MS);
      }
    }
  }

  private static JobID servedBy(Thread thread) {
    try {
      if (thread.getClass().getName().equals(SPILLER)) {
        return ((Task) Reflect.get(Reflect.get(thread, "this$0"), "mapTask")).getJobID();
      }
      Class<?> parent = thread.getClass().getSuperclass();
      if (parent.getName().equals(MERGER)) {
        return ((TaskAttemptID) Reflect.get(Reflect.field(parent, "manager").get(thread), "reduceId")).getJobID();
      }
    } catch (ReflectiveOperationException otherHadoop) {
      // The second job then has less heap, and may still pass.
    }
    return null;
  }
}
