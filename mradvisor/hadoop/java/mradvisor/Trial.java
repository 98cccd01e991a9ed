package mradvisor;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** One full run of a job whose driver waits in a dry run, into a folder that is then removed. The hook tunes it. */
final class Trial {
  static Message run(Message request) {
    try {
      JobConf conf = new JobConf();
      for (int i = 0; i < request.all("name").size(); i++) {
        conf.set(request.all("name").get(i), request.all("value").get(i));
      }
      List<URL> code = new ArrayList<>();
      for (String url : request.all("code")) {
        code.add(new URL(url));
      }
      conf.setClassLoader(new URLClassLoader(code.toArray(new URL[0]), Trial.class.getClassLoader()));
      Thread.currentThread().setContextClassLoader(conf.getClassLoader());
      FileSystem fs = FileSystem.get(conf);
      Path folder = fs.makeQualified(new Path(request.get("folder")));
      FileSystem.mkdirs(fs, folder, JobSubmissionFiles.JOB_DIR_PERMISSION);
      fs.deleteOnExit(folder);
      conf.set(FileOutputFormat.OUTDIR, new Path(folder, "output").toString());
      Job job = Job.getInstance(conf);
      Thread stop = new Thread(() -> {
        try {
          job.killJob();
        } catch (Exception endedAlready) {
          // Nothing is left to stop.
        }
      });
      // Before the file systems' own hook, which removes the folder.
      org.apache.hadoop.util.ShutdownHookManager.get().addShutdownHook(stop, FileSystem.SHUTDOWN_HOOK_PRIORITY + 1);
      try {
        job.waitForCompletion(false);
        org.apache.hadoop.util.ShutdownHookManager.get().removeShutdownHook(stop);
      } finally {
        fs.delete(folder, true);
      }
      return new Message("reply");
    } catch (Exception | LinkageError error) {
      return FileServer.failure(error);
    }
  }
}
