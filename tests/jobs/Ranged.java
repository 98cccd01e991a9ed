import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.client.api.YarnClient;

/** Ranged [-D ...] new|old REDUCER IN OUT: counts lines. The old API has only the reducer All. */
public class Ranged {
  public static class Lines extends Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      context.write(line, new LongWritable(1));
    }
  }

  public static class All extends Reducer<Text, LongWritable, Text, LongWritable> {
    boolean writes(Text line) {
      return true;
    }

    @Override
    protected void reduce(Text line, Iterable<LongWritable> ones, Context context) throws IOException, InterruptedException {
      long sum = 0;
      for (LongWritable one : ones) {
        sum += one.get();
      }
      if (writes(line)) {
        context.write(line, new LongWritable(sum));
      }
    }
  }

  public static class Last extends All {
    @Override
    boolean writes(Text line) {
      return line.toString().startsWith("9");
    }
  }

  public static class None extends All {
    @Override
    boolean writes(Text line) {
      return false;
    }
  }

  /** Meets trouble near the end of the keys, when it has written most of its part. */
  abstract static class Troubled extends All {
    abstract void trouble(Context context) throws Exception;

    @Override
    protected void reduce(Text line, Iterable<LongWritable> ones, Context context) throws IOException, InterruptedException {
      try {
        if (line.toString().startsWith("990000")) {
          trouble(context);
        }
      } catch (Exception met) {
        throw new IOException(met);
      }
      super.reduce(line, ones, context);
    }
  }

  public static class Unlucky extends Troubled {
    @Override
    void trouble(Context context) throws IOException {
      if (context.getTaskAttemptID().getId() == 0) {
        throw new IOException("timed out");
      }
    }
  }

  public static class Broken extends Troubled {
    @Override
    void trouble(Context context) throws IOException {
      throw new IOException("a bad line");
    }
  }

  /** Loses the first reducer's finished part, so that the join fails. */
  public static class LosesPart extends Troubled {
    @Override
    void trouble(Context context) throws Exception {
      if (context.getNumReduceTasks() > 1) {
        Path part = awaitFirstPart(context);
        part.getFileSystem(context.getConfiguration()).delete(part, true);
      }
    }
  }

  /** Has YARN fail the first master once the first reducer is done, and gets no further under that master. */
  public static class LosesMaster extends Troubled {
    @Override
    void trouble(Context context) throws Exception {
      if (context.getNumReduceTasks() > 1 && context.getConfiguration().getInt(MRJobConfig.APPLICATION_ATTEMPT_ID, 0) == 1) {
        awaitFirstPart(context);
        Thread.sleep(3000); // The master notes the task's end in its history.
        YarnClient yarn = YarnClient.createYarnClient();
        yarn.init(context.getConfiguration());
        yarn.start();
        yarn.failApplicationAttempt(ContainerId.fromString(System.getenv("CONTAINER_ID")).getApplicationAttemptId());
        Thread.sleep(Long.MAX_VALUE);
      }
    }
  }

  private static Path awaitFirstPart(JobContext job) throws IOException, InterruptedException {
    Path part = new Path(FileOutputFormat.getOutputPath(job), "_temporary/1/_temporary/mradvisor-parts/0");
    while (!part.getFileSystem(job.getConfiguration()).exists(part)) {
      Thread.sleep(100);
    }
    return part;
  }

  /** Only its order of bytes is backwards. Its order of objects is still Text's. */
  public static class Backwards extends Text.Comparator {
    @Override
    public int compare(byte[] one, int at, int length, byte[] other, int otherAt, int otherLength) {
      return super.compare(other, otherAt, otherLength, one, at, length);
    }
  }

  /** Writes each count as eight bytes, with nothing between the records. */
  public static class Packed extends FileOutputFormat<Text, LongWritable> {
    @Override
    public RecordWriter<Text, LongWritable> getRecordWriter(TaskAttemptContext task) throws IOException {
      Path file = getDefaultWorkFile(task, ".bin");
      java.io.DataOutputStream out = file.getFileSystem(task.getConfiguration()).create(file);
      return new RecordWriter<Text, LongWritable>() {
        @Override
        public void write(Text line, LongWritable count) throws IOException {
          line.write(out);
          count.write(out);
        }

        @Override
        public void close(TaskAttemptContext ended) throws IOException {
          out.close();
        }
      };
    }
  }

  public static class OldNumbers extends MapReduceBase
      implements org.apache.hadoop.mapred.Mapper<LongWritable, Text, LongWritable, LongWritable> {
    @Override
    public void map(LongWritable offset, Text line, OutputCollector<LongWritable, LongWritable> out, Reporter reporter)
        throws IOException {
      out.collect(new LongWritable(Long.parseLong(line.toString().split(" ")[0]) - 500000), new LongWritable(1));
    }
  }

  public static class OldAll extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<LongWritable, LongWritable, LongWritable, LongWritable> {
    @Override
    public void reduce(LongWritable number, Iterator<LongWritable> ones, OutputCollector<LongWritable, LongWritable> out,
        Reporter reporter) throws IOException {
      long sum = 0;
      while (ones.hasNext()) {
        sum += ones.next().get();
      }
      out.collect(number, new LongWritable(sum));
    }
  }

  public static void main(String[] words) throws Exception {
    Configuration conf = new Configuration();
    String[] args = new GenericOptionsParser(conf, words).getRemainingArgs();
    if (args[0].equals("old")) {
      runOld(new JobConf(conf, Ranged.class), args);
      return;
    }
    Job job = Job.getInstance(conf);
    job.setJarByClass(Ranged.class);
    job.setMapperClass(Lines.class);
    job.setReducerClass(Class.forName("Ranged$" + args[1]).asSubclass(Reducer.class));
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    if (conf.getBoolean("ranged.lazy", false)) {
      LazyOutputFormat.setOutputFormatClass(job, TextOutputFormat.class);
    }
    FileInputFormat.addInputPaths(job, args[2]);
    FileOutputFormat.setOutputPath(job, new Path(args[3]));
    boolean passed = job.waitForCompletion(true);
    System.out.println(job.getNumReduceTasks() + " reducer, " + job.getPartitionerClass().getName());
    if (passed) {
      System.out.println(job.getCounters().findCounter(TaskCounter.REDUCE_INPUT_GROUPS).getValue() + " keys");
      System.out.println(job.getCounters().findCounter(TaskCounter.REDUCE_OUTPUT_RECORDS).getValue() + " lines");
    }
    System.exit(passed ? 0 : 1);
  }

  private static void runOld(JobConf conf, String[] args) throws IOException {
    conf.setMapperClass(OldNumbers.class);
    conf.setReducerClass(OldAll.class);
    conf.setOutputKeyClass(LongWritable.class);
    conf.setOutputValueClass(LongWritable.class);
    org.apache.hadoop.mapred.FileInputFormat.setInputPaths(conf, args[2]);
    org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(conf, new Path(args[3]));
    JobClient.runJob(conf);
  }
}
