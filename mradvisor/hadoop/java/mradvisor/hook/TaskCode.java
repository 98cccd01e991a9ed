package mradvisor.hook;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.util.Map;
import mradvisor.shared.Edits;
import mradvisor.task.Shipped;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Sends the classes of mradvisor.task, and the files that they read, along with a job. */
final class TaskCode {
  private static final String JAR = "task.jar";

  static void shipFiles(Configuration conf, Map<String, byte[]> files) throws IOException {
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      write(conf, file.getKey(), file.getValue());
    }
  }

  /**
   * A container's class path ends with each jar in its folder. Ours goes there as an archive and not as a file, since
   * many jobs load whatever getCacheFiles gives them. Hadoop has listed the job's own by now, so we do its part too.
   */
  static void shipClasses(Configuration conf, Edits edits) throws IOException, ReflectiveOperationException, URISyntaxException {
    if (Site.isLocal(conf)) {
      return; // The tasks run in this JVM.
    }
    File shim = new File(TaskCode.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path file = write(conf, JAR, Files.readAllBytes(shim.toPath().resolveSibling(JAR)));
    FileStatus status = file.getFileSystem(conf).getFileStatus(file);
    append(conf, edits, MRJobConfig.CACHE_ARCHIVES, status.getPath().toUri());
    append(conf, edits, MRJobConfig.CACHE_ARCHIVES_SIZES, status.getLen());
    append(conf, edits, MRJobConfig.CACHE_ARCHIVES_TIMESTAMPS, status.getModificationTime());
    append(conf, edits, MRJobConfig.CACHE_ARCHIVES_VISIBILITIES, false);
  }

  private static Path write(Configuration conf, String name, byte[] content) throws IOException {
    Path file = Shipped.file(conf, name);
    try (OutputStream out = FileSystem.create(file.getFileSystem(conf), file, JobSubmissionFiles.JOB_FILE_PERMISSION)) {
      out.write(content);
    }
    return file;
  }

  private static void append(Configuration conf, Edits edits, String key, Object item) throws ReflectiveOperationException {
    String others = conf.getRaw(key);
    edits.set(key, others == null || others.isEmpty() ? item.toString() : others + "," + item);
  }
}
