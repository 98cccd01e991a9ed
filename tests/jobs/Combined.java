import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.*;

/** Combined KINDS IN OUT runs a job of each kind over many files, and prints what a driver can see of its input. */
public class Combined extends Configured implements Tool {
  private static final Map<String, Class<? extends Mapper>> MAPPERS = new HashMap<>();

  static {
    MAPPERS.put("named", Named.class);
    MAPPERS.put("heads", Heads.class);
    MAPPERS.put("unlucky", Unlucky.class);
  }

  /** Its output holds each record's key, so that a reader which began elsewhere shows. */
  public static class Keys extends Mapper<Writable, Text, Text, LongWritable> {
    @Override
    protected void map(Writable key, Text value, Context context) throws IOException, InterruptedException {
      context.write(new Text(key + " " + value), new LongWritable(1));
    }
  }

  /** A first attempt fails at its third record, when it has emitted two. */
  public static class Unlucky extends Keys {
    private int records;

    @Override
    protected void map(Writable key, Text value, Context context) throws IOException, InterruptedException {
      if (++records == 3 && context.getTaskAttemptID().getId() == 0) {
        throw new IOException("timed out");
      }
      super.map(key, value, context);
    }
  }

  public static class Named extends Mapper<Writable, Text, Text, LongWritable> {
    private String name;
    private long lines;

    @Override
    protected void setup(Context context) {
      FileSplit split = (FileSplit) context.getInputSplit();
      name = split.getPath().getName() + "@" + split.getStart();
    }

    @Override
    protected void map(Writable key, Text value, Context context) {
      lines++;
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      context.write(new Text(name), new LongWritable(lines));
    }
  }

  /** It stops before its reader ends. */
  public static class Heads extends Mapper<Writable, Text, Text, LongWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      if (context.nextKeyValue()) {
        context.write(new Text("head " + context.getCurrentValue()), new LongWritable(1));
      }
    }
  }

  public static class OldKeys extends org.apache.hadoop.mapred.MapReduceBase
      implements org.apache.hadoop.mapred.Mapper<Writable, Text, Text, LongWritable> {
    @Override
    public void map(Writable key, Text value, OutputCollector<Text, LongWritable> output, Reporter reporter) throws IOException {
      output.collect(new Text(key + " " + value), new LongWritable(1));
    }
  }

  public static class OldNamed extends org.apache.hadoop.mapred.MapReduceBase
      implements org.apache.hadoop.mapred.Mapper<Writable, Text, Text, LongWritable> {
    private String name;

    @Override
    public void configure(JobConf conf) {
      name = conf.get("map.input.file") + "@" + conf.get("map.input.start") + "+" + conf.get("map.input.length");
    }

    @Override
    public void map(Writable key, Text value, OutputCollector<Text, LongWritable> output, Reporter reporter) throws IOException {
      output.collect(new Text(name + " " + ((org.apache.hadoop.mapred.FileSplit) reporter.getInputSplit()).getPath().getName()), new LongWritable(1));
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    getConf().setInt("mapreduce.client.completion.pollinterval", 50);
    int failures = 0;
    for (String kind : args[0].split(",")) {
      Path in = new Path(args[1]);
      if (kind.equals("write")) {
        writeSequences(new Path(in, "sequences"));
        continue;
      }
      Job job = kind.startsWith("old-") ? oldJob(kind, in) : newJob(kind, in);
      job.setJobName(kind);
      job.setJarByClass(Combined.class);
      job.setOutputKeyClass(Text.class);
      job.setOutputValueClass(LongWritable.class);
      FileOutputFormat.setOutputPath(job, new Path(args[2], kind));
      if (!job.waitForCompletion(false)) {
        failures++;
        continue;
      }
      Counters counters = job.getCounters();
      System.out.println(kind + " " + counters.findCounter(TaskCounter.MAP_INPUT_RECORDS).getValue() + " records, "
          + counters.findCounter(FileInputFormatCounter.BYTES_READ).getValue() + " bytes, " + job.getMapperClass().getName());
    }
    return failures;
  }

  /** Their keys are of two classes. */
  private void writeSequences(Path folder) throws IOException {
    for (int file = 0; file < 6; file++) {
      Writable key = file % 2 == 0 ? new IntWritable(file) : new Text("file " + file);
      try (SequenceFile.Writer writer = SequenceFile.createWriter(getConf(), SequenceFile.Writer.file(new Path(folder, "s" + file)),
          SequenceFile.Writer.keyClass(key.getClass()), SequenceFile.Writer.valueClass(Text.class))) {
        for (int record = 0; record < 20 * file; record++) {
          writer.append(key, new Text("record " + record));
        }
      }
    }
  }

  private Job newJob(String kind, Path in) throws IOException {
    Job job = Job.getInstance(getConf());
    job.setMapperClass(MAPPERS.getOrDefault(kind, Keys.class));
    job.setReducerClass(LongSumReducer.class);
    if (kind.equals("tagged")) {
      MultipleInputs.addInputPath(job, new Path(in, "text"), TextInputFormat.class, Heads.class);
      MultipleInputs.addInputPath(job, new Path(in, "sequences"), SequenceFileInputFormat.class, Keys.class);
    } else if (kind.equals("sequences")) {
      job.setInputFormatClass(SequenceFileInputFormat.class);
      FileInputFormat.addInputPath(job, new Path(in, "sequences"));
    } else {
      FileInputFormat.addInputPath(job, new Path(in, kind.equals("large") ? "large" : "text"));
    }
    return job;
  }

  private Job oldJob(String kind, Path in) throws IOException {
    JobConf conf = new JobConf(getConf());
    conf.setMapperClass(kind.equals("old-named") ? OldNamed.class : OldKeys.class);
    conf.setReducerClass(org.apache.hadoop.mapred.lib.LongSumReducer.class);
    Class<? extends org.apache.hadoop.mapred.InputFormat> sequences = org.apache.hadoop.mapred.SequenceFileInputFormat.class;
    if (kind.equals("old-tagged")) {
      org.apache.hadoop.mapred.lib.MultipleInputs.addInputPath(conf, new Path(in, "text"), org.apache.hadoop.mapred.TextInputFormat.class, OldKeys.class);
      org.apache.hadoop.mapred.lib.MultipleInputs.addInputPath(conf, new Path(in, "sequences"), sequences, OldKeys.class);
    } else if (kind.equals("old-sequences")) {
      conf.setInputFormat(sequences);
      org.apache.hadoop.mapred.FileInputFormat.addInputPath(conf, new Path(in, "sequences"));
    } else {
      org.apache.hadoop.mapred.FileInputFormat.addInputPath(conf, new Path(in, "text"));
    }
    return Job.getInstance(conf);
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Combined(), args));
  }
}
