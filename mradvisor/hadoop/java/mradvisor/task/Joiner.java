package mradvisor.task;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;

/** Hadoop's committer for the new API, but for the reducers' files, which it joins before it marks the job's success. */
public final class Joiner extends FileOutputCommitter {
  public Joiner(Path output, TaskAttemptContext task) throws IOException {
    super(output, task);
  }

  private static Parts parts(JobContext job) throws IOException {
    return new Parts(job, job.getConfiguration().get("mapreduce.output.basename", "part") + "-r-");
  }

  @Override
  public void setupJob(JobContext job) throws IOException {
    super.setupJob(job);
    parts(job).setUp();
  }

  @Override
  public boolean needsTaskCommit(TaskAttemptContext task) throws IOException {
    return Parts.isReducer(task) || super.needsTaskCommit(task);
  }

  @Override
  public void commitTask(TaskAttemptContext task) throws IOException {
    if (Parts.isReducer(task)) {
      parts(task).keep(task, getTaskAttemptPath(task));
    } else {
      super.commitTask(task);
    }
  }

  @Override
  public void recoverTask(TaskAttemptContext task) throws IOException {
    if (Parts.isReducer(task)) {
      parts(task).recover(task);
    } else {
      super.recoverTask(task);
    }
  }

  @Override
  public void commitJob(JobContext job) throws IOException {
    parts(job).join();
    super.commitJob(job);
  }
}
