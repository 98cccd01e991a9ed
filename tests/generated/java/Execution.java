package oracle;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskType;

/** One run of a job: its maps, then its reducers, each in the JVM and the thread that the variation gives it. */
final class Execution {
  static final String FAILED = "failed with ";

  private final Code code;
  private final JobConf job;
  private final String input;
  private final Variation variation;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final PrintStream stdout = new PrintStream(printed);
  private final Map<String, Long> counters = new TreeMap<>();
  private Code.Loader sharedJvm;
  private Throwable failure;

  private interface Work {
    void doIn(Attempt attempt) throws Exception;
  }

  Execution(Code code, JobConf job, String input, Variation variation) {
    this.code = code;
    this.job = new JobConf(job);
    this.input = input;
    this.variation = variation;
    variation.settings.forEach(this.job::set);
  }

  /** Gives all that the job's owner can see: output, counters and, in local mode, what tasks print. */
  String observe() throws Exception {
    List<FileSplit> splits = splits();
    int reducers = job.getNumReduceTasks();
    job.setNumMapTasks(splits.size());
    if (variation.local || variation.uber) {
      sharedJvm = Jvm.start(code, stdout);
    }
    FileSystem ofMaster = FileSystem.get(job);

    // A job with no reducer has a file for each map. They are joined in the input's order, whatever the cuts.
    Map<Long, StringBuilder> files = new TreeMap<>();
    Map<Long, List<List<Shuffle.Record>>> mapOutputs = new TreeMap<>();
    List<Work> maps = new ArrayList<>();
    for (FileSplit split : splits) {
      maps.add(attempt -> {
        if (reducers == 0) {
          attempt.map(split, lines(files, split.getStart()));
        } else {
          Shuffle shuffle = new Shuffle(attempt, variation);
          attempt.map(split, shuffle::collect);
          mapOutputs.put(split.getStart(), shuffle.flush());
        }
      });
    }
    runAll(TaskType.MAP, maps);

    List<Work> reduces = new ArrayList<>();
    for (int i = 0; i < reducers && failure == null; i++) {
      int partition = i;
      reduces.add(attempt -> {
        List<Shuffle.Record> fetched = new ArrayList<>();
        mapOutputs.values().forEach(partitions -> fetched.addAll(partitions.get(partition)));
        Attempt.Output output = lines(files, partition);
        output.write("part", partition);
        attempt.reduce(new Shuffle(attempt, variation).merge(fetched), output);
      });
    }
    runAll(TaskType.REDUCE, reduces);

    if (variation.uber && ofMaster != FileSystem.get(job)) {
      return FAILED + "the master's file system closed";
    }
    if (failure != null) {
      return FAILED + failure + " at " + failure.getStackTrace()[0] + ", from " + failure.getCause();
    }
    return String.join("", files.values()) + counters + "\n" + (variation.local ? printed : "") + "\nend";
  }

  private static Attempt.Output lines(Map<Long, StringBuilder> files, long place) {
    StringBuilder file = new StringBuilder();
    files.put(place, file);
    return (key, value) -> file.append(key).append('\t').append(value).append('\n');
  }

  /** Cuts the input just before the chosen records, and puts the longest split first as JobSubmitter does. */
  private List<FileSplit> splits() throws Exception {
    List<Integer> starts = new ArrayList<>(Collections.singleton(0));
    for (String line : Files.readAllLines(Paths.get(input))) {
      starts.add(starts.get(starts.size() - 1) + line.length() + 1);
    }
    List<FileSplit> splits = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= variation.cuts.length; i++) {
      int end = i < variation.cuts.length ? starts.get(variation.cuts[i]) - 1 : starts.get(starts.size() - 1);
      splits.add(new FileSplit(new Path(input), start, end - start, new String[0]));
      start = end;
    }
    splits.sort(Comparator.comparingLong(split -> -split.getLength()));
    return splits;
  }

  private void runAll(TaskType type, List<Work> works) throws InterruptedException {
    List<Runnable> tasks = new ArrayList<>();
    for (Work work : works) {
      int number = tasks.size();
      tasks.add(() -> run(type, number, work));
    }
    Runnable inTurn = () -> tasks.forEach(Runnable::run);
    if (variation.schedule != null) {
      Turns.run(tasks, sharedJvm, variation.schedule);
    } else if (variation.local) {
      // LocalJobRunner has one pool of threads for maps, and another for reducers.
      Turns.run(Collections.singletonList(inTurn), sharedJvm, Turns.IN_STEP);
    } else {
      Thread.currentThread().setName(variation.uber ? "uber-SubtaskRunner" : "main");
      inTurn.run();
    }
  }

  private void run(TaskType type, int number, Work work) {
    try {
      JobConf own = new JobConf(job);
      own.setClassLoader(sharedJvm == null ? Jvm.start(code, stdout) : sharedJvm);
      Attempt attempt = new Attempt(own, type, number);
      work.doIn(attempt);
      attempt.reporter.addTo(counters);
    } catch (Exception | LinkageError thrown) {
      failure = thrown;
    }
  }
}
