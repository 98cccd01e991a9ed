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

/** Ranged [-D ...] new|old all|last|none IN OUT: counts lines, and writes those of the given kind. */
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

  /** Only its order of bytes is backwards. Its order of objects is still Text's. */
  public static class Backwards extends Text.Comparator {
    @Override
    public int compare(byte[] one, int at, int length, byte[] other, int otherAt, int otherLength) {
      return super.compare(other, otherAt, otherLength, one, at, length);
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
    job.setReducerClass(args[1].equals("all") ? All.class : args[1].equals("last") ? Last.class : None.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    if (conf.getBoolean("ranged.lazy", false)) {
      LazyOutputFormat.setOutputFormatClass(job, TextOutputFormat.class);
    }
    FileInputFormat.addInputPaths(job, args[2]);
    FileOutputFormat.setOutputPath(job, new Path(args[3]));
    boolean passed = job.waitForCompletion(true);
    System.out.println(job.getNumReduceTasks() + " reducer, " + job.getPartitionerClass().getName());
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
