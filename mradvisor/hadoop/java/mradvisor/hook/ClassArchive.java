package mradvisor.hook;

import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mradvisor.shared.Edits;
import mradvisor.task.Shipped;
import mradvisor.wire.Errors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.v2.util.MRApps;

/** Sends a class-data archive along with a job. It stays beside the job's staging folder, so that workers keep it too. */
final class ClassArchive {
  private static final String LINK = "mradvisor.classes";
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{?(\\w+)}?");
  private static final long KEPT_MS = TimeUnit.DAYS.toMillis(30);

  /** Gives a container's class path, with the gateway's variables and without its working folder. It may be empty. */
  static String containerClassPath(Configuration job) {
    Configuration conf = new Configuration(job);
    conf.unset(MRJobConfig.CLASSPATH_FILES); // Hadoop would look each one up.
    conf.unset(MRJobConfig.CLASSPATH_ARCHIVES);
    Map<String, String> environment = new HashMap<>();
    try {
      MRApps.setClasspath(environment, conf);
    } catch (IOException | IllegalArgumentException refusedAtSubmissionToo) {
      return "";
    }
    StringBuffer filled = new StringBuffer();
    Matcher variables = VARIABLE.matcher(environment.getOrDefault("CLASSPATH", "").replace("{{", "${").replace("}}", "}"));
    while (variables.find()) {
      String value = variables.group(1).equals("PWD") ? "." : System.getenv().getOrDefault(variables.group(1), "");
      variables.appendReplacement(filled, Matcher.quoteReplacement(value));
    }
    return variables.appendTail(filled).toString();
  }

  /** If it cannot be sent, as under a full quota, each JVM starts without it. */
  static void ship(Configuration conf, Edits edits, File local) throws ReflectiveOperationException {
    try {
      TaskCode.addArchive(conf, edits, uploaded(conf, local), "#" + LINK);
    } catch (IOException unsent) {
      Errors.swallowed("sending the class-data archive", unsent);
    }
  }

  private static FileStatus uploaded(Configuration conf, File local) throws IOException {
    Path partial = Shipped.file(conf, "classes");
    Path kept = new Path(partial.getParent().getParent(), local.getName());
    FileSystem fs = kept.getFileSystem(conf);
    if (!fs.exists(kept)) {
      removeOld(fs, kept.getParent());
      try {
        fs.copyFromLocalFile(new Path(local.toURI()), partial);
        fs.setPermission(partial, JobSubmissionFiles.JOB_FILE_PERMISSION);
        fs.rename(partial, kept); // If that fails because another client was first, that one's serves.
      } finally {
        fs.delete(partial, false);
      }
    }
    return fs.getFileStatus(kept);
  }

  private static void removeOld(FileSystem fs, Path folder) throws IOException {
    for (FileStatus other : fs.listStatus(folder, path -> path.getName().matches("mradvisor-classes-\\w+\\.zip"))) {
      if (System.currentTimeMillis() - other.getModificationTime() > KEPT_MS) {
        fs.delete(other.getPath(), false);
      }
    }
  }
}
