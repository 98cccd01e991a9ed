package mradvisor.task;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/**
 * Keeps the reducers' files until the job commits, and then makes the job's one file of them. They wait where Hadoop
 * keeps the files of unfinished tasks, so they never show in the output, and whatever aborts the job removes them.
 */
final class Parts {
  private static final String WAITING = "mradvisor-parts", JOINING = "mradvisor-joining";
  /** FileOutputFormat pads a task's number to this many. */
  private static final int DIGITS = 5;

  private final Configuration conf;
  private final FileSystem fs;
  private final Path output;
  private final int masterAttempt;
  /** What each file's name has before its number. */
  private final String stem;

  Parts(JobContext job, String stem) throws IOException {
    this.stem = stem;
    conf = job.getConfiguration();
    Path given = FileOutputFormat.getOutputPath(job);
    fs = given.getFileSystem(conf);
    output = fs.makeQualified(given);
    masterAttempt = conf.getInt(MRJobConfig.APPLICATION_ATTEMPT_ID, 0);
  }

  static boolean isReducer(TaskAttemptContext task) {
    return task.getTaskAttemptID().getTaskType() == TaskType.REDUCE;
  }

  /** Each master has folders of its own, which the tasks that outlive an earlier one cannot reach. */
  private Path folder(int attempt, String name) {
    String pending = FileOutputCommitter.PENDING_DIR_NAME;
    return new Path(output, pending + "/" + attempt + "/" + pending + "/" + name);
  }

  private Path part(int attempt, TaskAttemptContext reducer) {
    return new Path(folder(attempt, WAITING), String.valueOf(reducer.getTaskAttemptID().getTaskID().getId()));
  }

  void setUp() throws IOException {
    Path waiting = folder(masterAttempt, WAITING);
    require(fs.mkdirs(waiting), "make " + waiting);
  }

  /** Takes the reducer's folder. A lazy format that got no record has made none, and leaves an empty one. */
  void keep(TaskAttemptContext reducer, Path work) throws IOException {
    Path part = part(masterAttempt, reducer);
    // Any other committer of the job would delete the parts, and report success.
    require(fs.exists(part.getParent()), "keep a part, since the job's committer does not await it");
    if (!fs.exists(work)) {
      require(fs.mkdirs(work), "make " + work);
    }
    replace(work, part);
  }

  /** Takes a part over from the last master. If that had begun to join them, this throws, and the reducer runs again. */
  void recover(TaskAttemptContext reducer) throws IOException {
    Path earlier = part(masterAttempt - 1, reducer);
    require(fs.exists(earlier), "find " + earlier);
    replace(earlier, part(masterAttempt, reducer));
  }

  void join() throws IOException {
    Path joining = folder(masterAttempt, JOINING);
    replace(folder(masterAttempt, WAITING), joining);
    List<FileStatus> files = new ArrayList<>();
    for (int number = 0; number < conf.getInt(MRJobConfig.NUM_REDUCES, 1); number++) {
      FileStatus[] written = fs.listStatus(new Path(joining, String.valueOf(number))); // It throws for a lost part.
      for (FileStatus file : written) {
        require(written.length == 1 && isPart(file), "join the files that a reducer wrote beside its part");
        files.add(file);
        require(firstName(file).equals(firstName(files.get(0))), "join parts that have different extensions");
      }
    }
    if (!files.isEmpty()) {
      replace(new Join(fs, conf, joining).of(files), new Path(output, firstName(files.get(0))));
    }
    fs.delete(joining, true); // The job may be set to skip its own clean-up.
  }

  private boolean isPart(FileStatus file) {
    String name = file.getPath().getName();
    return file.isFile() && name.startsWith(stem) && name.substring(stem.length()).matches("\\p{Nd}{" + DIGITS + "}(\\..+)?");
  }

  /** Names the file of reducer 0. Its digits are those of the tasks' locale. */
  private String firstName(FileStatus anyPart) {
    String name = anyPart.getPath().getName();
    char digit = name.charAt(stem.length());
    char zero = (char) (digit - Character.digit(digit, 10));
    return stem + new String(new char[DIGITS]).replace('\0', zero) + name.substring(stem.length() + DIGITS);
  }

  private void replace(Path from, Path to) throws IOException {
    if (fs.exists(to)) {
      require(fs.delete(to, true), "delete " + to);
    }
    require(fs.rename(from, to), "rename " + from + " to " + to);
  }

  static void require(boolean isDone, String what) throws IOException {
    if (!isDone) {
      throw new IOException("could not " + what);
    }
  }
}
