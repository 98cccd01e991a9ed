import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.jobcontrol.*;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.*;

/** Tally [-D ...] HOW IN OUT: counts lines by length, and prints all that a driver can learn of its jobs. */
public class Tally extends Configured implements Tool {
  public static class Lengths extends Mapper<LongWritable, Text, IntWritable, LongWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      if (offset.get() == context.getConfiguration().getLong("tally.bad.offset", -1)) {
        throw new IllegalStateException("a bad line");
      }
      context.write(new IntWritable(line.getLength()), new LongWritable(1));
    }
  }

  /** Its first line times out at each first attempt. */
  public static class Unlucky extends Mapper<LongWritable, Text, IntWritable, LongWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      if (line.toString().equals("unlucky") && context.getTaskAttemptID().getId() == 0) {
        throw new IOException("timed out");
      }
      context.write(new IntWritable(line.getLength()), new LongWritable(1));
    }
  }

  /** Fills the heap a little at a time, as a lookup table does. */
  public static class Table extends Lengths {
    private final List<long[]> table = new LinkedList<>();

    @Override
    protected void setup(Context context) {
      for (int kb = context.getConfiguration().getInt("tally.table.mb", 0) << 10; kb > 0; kb--) {
        table.add(new long[123]);
      }
    }
  }

  /** If it is told for how long, fills the heap and keeps it full, as a collector's last attempts do. */
  public static class Hog extends Lengths {
    @Override
    protected void setup(Context context) throws InterruptedException {
      long fullMs = context.getConfiguration().getLong("tally.full.ms", 0);
      long pauseMs = context.getConfiguration().getLong("tally.pause.ms", 0);
      List<long[]> table = new LinkedList<>();
      try {
        while (fullMs > 0) {
          table.add(new long[123]);
          if (table.size() % 64 == 0) {
            Thread.sleep(pauseMs);
          }
        }
      } catch (OutOfMemoryError full) {
        Thread.sleep(fullMs);
        table.clear();
        throw full;
      }
    }
  }

  /** Reads a file of the cache, and a resource of a library. */
  public static class Cached extends Lengths {
    @Override
    protected void setup(Context context) throws IOException {
      try (BufferedReader file = new BufferedReader(new FileReader("side.txt"))) {
        context.getCounter("tally", "file").increment(Long.parseLong(file.readLine()));
      }
      try (BufferedReader file = new BufferedReader(new InputStreamReader(Cached.class.getResourceAsStream("/library.txt")))) {
        context.getCounter("tally", "library").increment(Long.parseLong(file.readLine()));
      }
    }
  }

  public static class Sum extends Reducer<IntWritable, LongWritable, IntWritable, LongWritable> {
    @Override
    protected void reduce(IntWritable key, Iterable<LongWritable> counts, Context context) throws IOException, InterruptedException {
      if (context.getConfiguration().getBoolean("tally.bad.sum", false)) {
        throw new IllegalStateException("a bad sum");
      }
      long sum = 0;
      for (LongWritable count : counts) {
        sum += count.get();
      }
      context.write(key, new LongWritable(sum));
    }
  }

  /** Writes into a folder that is already there. */
  public static class Adding extends TextOutputFormat<IntWritable, LongWritable> {
    @Override
    public void checkOutputSpecs(JobContext job) {}
  }

  private Job job(String in, String out) throws Exception {
    Job job = Job.getInstance(getConf(), "tally");
    job.setJarByClass(Tally.class);
    job.setMapperClass(Class.forName("Tally$" + getConf().get("tally.mapper", "Lengths")).asSubclass(Mapper.class));
    job.setCombinerClass(Sum.class);
    job.setReducerClass(Sum.class);
    job.setOutputKeyClass(IntWritable.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPath(job, new Path(in));
    FileOutputFormat.setOutputPath(job, new Path(out));
    return job;
  }

  @Override
  public int run(String[] args) throws Exception {
    String how = args[0];
    Path out = new Path(args[2]);
    FileSystem fs = out.getFileSystem(getConf());
    List<Job> jobs = new ArrayList<>();
    if (how.equals("control") || how.equals("threads") || how.equals("quits")) {
      jobs.add(job(args[1], out + "/a"));
      jobs.add(job(args[1], out + "/b"));
    } else {
      jobs.add(job(args[1], args[2]));
    }
    Job first = jobs.get(0);
    switch (how) {
      case "control":
        JobControl control = new JobControl("tally");
        for (Job job : jobs) {
          control.addJob(new ControlledJob(job, null));
        }
        new Thread(control).start();
        while (!control.allFinished()) {
          Thread.sleep(50);
        }
        control.stop();
        System.out.println("failed " + control.getFailedJobList().size());
        break;
      case "threads":
        Thread other = beside(() -> jobs.get(1).waitForCompletion(true));
        first.waitForCompletion(true);
        other.join();
        break;
      case "quits": // Exits at its first job's end, while its second is being advised.
        first.submit();
        awaitFile("go-on");
        beside(() -> jobs.get(1).waitForCompletion(true));
        Thread.sleep(2000);
        return first.waitForCompletion(true) ? 0 : 1;
      case "late": // Learns of the end only when the test lets it.
        first.submit();
        awaitFile("go-on");
        first.waitForCompletion(true);
        break;
      case "adding":
        fs.create(new Path(out, "old/part-m-00099")).close();
        first.setOutputFormatClass(Adding.class);
        first.waitForCompletion(true);
        break;
      case "noting": // Puts files of its own beside the job's, while the job runs.
        beside(() -> {
          while (!fs.exists(out)) {
            Thread.sleep(5);
          }
          for (String name : new String[] {"note", "other/_SUCCESS", "other/part-r-00000"}) {
            fs.create(new Path(out, name)).close();
          }
          return null;
        });
        first.waitForCompletion(true);
        break;
      case "kill": // Kills the job once it has the settings that the driver gave it, or at once if it is told to.
        beside(() -> {
          while (!isRunning(first) || (!getConf().getBoolean("tally.kill.early", false) && first.getStatus().getJobFile().contains(first.getJobID().toString()))) {
            Thread.sleep(5);
          }
          first.killJob();
          return null;
        });
        first.waitForCompletion(true);
        System.out.println(first.getJobState());
        return 0;
      case "quiet":
        first.waitForCompletion(false);
        break;
      case "nowhere":
        first.setOutputFormatClass(NullOutputFormat.class);
        first.waitForCompletion(true);
        break;
      default:
        first.waitForCompletion(true);
    }
    for (Job job : jobs) {
      describe(job);
    }
    return first.isSuccessful() ? 0 : 1;
  }

  private static void describe(Job job) throws Exception {
    System.out.println(job.getJobState() + ", same id: " + job.getStatus().getJobID().toString().equals(job.getJobID().toString()));
    if (!job.isSuccessful()) {
      return;
    }
    System.out.println("records " + job.getCounters().findCounter(TaskCounter.MAP_INPUT_RECORDS).getValue());
    for (Counter counter : job.getCounters().getGroup("tally")) {
      System.out.println(counter.getName() + " " + counter.getValue());
    }
    System.out.println("maps " + job.getTaskReports(TaskType.MAP).length);
    List<String> events = new ArrayList<>();
    for (TaskCompletionEvent event : job.getTaskCompletionEvents(0, 1000)) {
      events.add(event.getStatus().name());
    }
    Collections.sort(events);
    System.out.println("events " + events);
    if (!job.getJobID().toString().contains("local")) {
      System.out.println("to another client " + new Cluster(job.getConfiguration()).getJob(job.getJobID()).getJobState());
    }
  }

  private static boolean isRunning(Job job) throws Exception {
    try {
      return job.getStatus() != null;
    } catch (IllegalStateException notSubmitted) {
      return false;
    }
  }

  private static void awaitFile(String name) throws InterruptedException {
    while (!new File(name).exists()) {
      Thread.sleep(20);
    }
  }

  private static Thread beside(java.util.concurrent.Callable<?> work) {
    Thread thread = new Thread(new java.util.concurrent.FutureTask<>(work));
    thread.start();
    return thread;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Tally(), args));
  }
}
