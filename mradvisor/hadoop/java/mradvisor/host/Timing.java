package mradvisor.host;

import mradvisor.messages.RunTiming;
import mradvisor.shared.Loaders;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ShutdownHookManager;

/** One full run of a job whose driver waits in a dry run, into a folder that is then removed. The hook tunes it. */
final class Timing {
  static void run(RunTiming request) throws Exception {
    JobConf conf = new JobConf();
    request.settings().forEach(conf::set);
    Loaders.install(conf, request.codeUrls());
    FileSystem fs = FileSystem.get(conf);
    Path folder = fs.makeQualified(new Path(request.folder()));
    FileSystem.mkdirs(fs, folder, JobSubmissionFiles.JOB_DIR_PERMISSION);
    fs.deleteOnExit(folder);
    conf.set(FileOutputFormat.OUTDIR, new Path(folder, "output").toString());
    Job job = Job.getInstance(conf);
    Thread stop = new Thread(() -> kill(job));
    // Before the file systems' own hook, which removes the folder.
    ShutdownHookManager.get().addShutdownHook(stop, FileSystem.SHUTDOWN_HOOK_PRIORITY + 1);
    try {
      job.waitForCompletion(false);
      ShutdownHookManager.get().removeShutdownHook(stop);
    } finally {
      fs.delete(folder, true);
    }
  }

  private static void kill(Job job) {
    try {
      job.killJob();
    } catch (Exception endedAlready) {
      // Nothing is left to stop.
    }
  }
}
