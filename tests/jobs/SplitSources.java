import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.join.CompositeInputFormat;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.*;

/** SplitSources [-D ...] KINDS INPUTS OUT runs a job for each kind of splits and each input, both joined by commas. */
public class SplitSources extends Configured implements Tool {
  /** A split that keeps its file to itself. */
  public static class Closed extends InputSplit implements Writable {
    FileSplit file = new FileSplit();

    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) throws IOException {
      file.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      file.readFields(in);
    }
  }

  public static class ClosedFormat extends TextInputFormat {
    @Override
    public List<InputSplit> getSplits(JobContext context) throws IOException {
      Job listing = Job.getInstance(context.getConfiguration());
      FileInputFormat.addInputPaths(listing, context.getConfiguration().get("sources.input"));
      Closed split = new Closed();
      split.file = (FileSplit) super.getSplits(listing).get(0);
      return Collections.singletonList(split);
    }

    @Override
    public RecordReader<LongWritable, Text> createRecordReader(InputSplit split, TaskAttemptContext context) {
      return new LineRecordReader() {
        @Override
        public void initialize(InputSplit closed, TaskAttemptContext task) throws IOException {
          super.initialize(((Closed) closed).file, task);
        }
      };
    }
  }

  /** Makes up `sources.count` splits, two to a file. Only the first file exists. */
  public static class Many extends TextInputFormat {
    @Override
    public List<InputSplit> getSplits(JobContext context) throws IOException {
      FileSplit real = (FileSplit) super.getSplits(context).get(0);
      long block = context.getConfiguration().getLong("fs.local.block.size", 0);
      List<InputSplit> splits = new ArrayList<>();
      for (int n = 0; n < context.getConfiguration().getInt("sources.count", 0); n += 2) {
        Path file = n == 0 ? real.getPath() : new Path("file:/warehouse/events/day=" + n % 997 + "/part-" + n);
        splits.add(new FileSplit(file, 0, block, new String[0]));
        splits.add(new FileSplit(file, block, block, new String[0]));
      }
      return splits;
    }
  }

  /** Its split runs out of memory when it is first asked for its length, which under mradvisor is by the shim. */
  public static class Greedy extends TextInputFormat {
    public static class Once extends FileSplit {
      boolean asked = true;

      public Once() {}

      Once(FileSplit file) {
        super(file.getPath(), file.getStart(), file.getLength(), new String[0]);
        asked = false;
      }

      @Override
      public long getLength() {
        if (!asked) {
          asked = true;
          return new long[Integer.MAX_VALUE - 8].length;
        }
        return super.getLength();
      }
    }

    @Override
    public List<InputSplit> getSplits(JobContext context) throws IOException {
      return Collections.singletonList(new Once((FileSplit) super.getSplits(context).get(0)));
    }
  }

  /** Prints what its context holds, changes the job, and throws what `sources.throw` names. */
  public static class Curious extends TextInputFormat {
    @Override
    public List<InputSplit> getSplits(JobContext context) throws IOException {
      Configuration conf = context.getConfiguration();
      System.out.println("asked, with id " + context.getJobID());
      System.out.println("a job " + (context instanceof Job) + ", of " + conf.get("mapreduce.job.user.name"));
      System.out.println("staged " + new File(new Path(conf.get("mapreduce.job.dir")).toUri().getPath(), "job.jar").exists());
      System.out.println("cached " + (context.getCacheFiles() == null ? 0 : context.getCacheFiles().length));
      System.out.println("secrets " + context.getCredentials().numberOfSecretKeys());
      System.out.println("secret " + new String(context.getCredentials().getSecretKey(new Text("driver's"))));
      context.getCredentials().addSecretKey(new Text("format's"), "two".getBytes());
      conf.set("sources.note", "three");
      if (conf.get("sources.throw") != null) {
        Curious.<RuntimeException>raise(conf.getClass("sources.throw", null));
      }
      return super.getSplits(context);
    }

    @SuppressWarnings("unchecked")
    static <T extends Throwable> void raise(Class<?> type) throws T {
      throw (T) ReflectionUtils.newInstance(type, null);
    }
  }

  public static class Told extends Mapper<Object, Object, Text, Text> {
    @Override
    protected void map(Object key, Object value, Context context) throws IOException, InterruptedException {
      byte[] secret = context.getCredentials().getSecretKey(new Text("format's"));
      if (context.getConfiguration().get("sources.note") == null && context.getConfiguration().get("sources.strict") != null) {
        throw new IllegalStateException("the format's note is missing");
      }
      context.write(new Text(context.getConfiguration().get("sources.note", "")), new Text(secret == null ? new byte[0] : secret));
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    int count = 0;
    for (String kind : args[0].split(",")) {
      for (String input : args[1].split(",")) {
        Path out = new Path(args[2], Integer.toString(count++));
        if (kind.startsWith("old-")) {
          runOld(kind, input, out);
        } else if (!runNew(kind, input, out)) {
          return 1;
        }
      }
    }
    return 0;
  }

  private boolean runNew(String kind, String input, Path out) throws Exception {
    Job job = Job.getInstance(getConf(), kind + " " + input);
    job.setJarByClass(SplitSources.class);
    job.setMapperClass(Told.class);
    job.setOutputKeyClass(Text.class);
    job.getCredentials().addSecretKey(new Text("driver's"), "one".getBytes());
    job.getConfiguration().set("sources.input", input);
    FileOutputFormat.setOutputPath(job, out);
    if (kind.equals("tagged")) {
      MultipleInputs.addInputPath(job, new Path(input), CombineTextInputFormat.class, Told.class);
    } else if (kind.equals("joined")) {
      job.setInputFormatClass(CompositeInputFormat.class);
      job.getConfiguration().set(CompositeInputFormat.JOIN_EXPR, CompositeInputFormat.compose("outer", KeyValueTextInputFormat.class, "open", input));
    } else if (kind.equals("unnamed")) {
      job.setInputFormatClass(ClosedFormat.class);
    } else {
      FileInputFormat.addInputPaths(job, input);
      job.setInputFormatClass(kind.equals("combined") ? CombineTextInputFormat.class : Class.forName("SplitSources$" + kind).asSubclass(InputFormat.class));
    }
    try {
      return job.waitForCompletion(true);
    } finally {
      if (kind.equals("Curious")) {
        System.out.println("ran, with id " + job.getJobID());
      }
    }
  }

  private void runOld(String kind, String input, Path out) throws Exception {
    JobConf job = new JobConf(getConf(), SplitSources.class);
    job.setJobName(kind + " " + input);
    job.setNumReduceTasks(0);
    org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(job, out);
    if (kind.equals("old-joined")) {
      job.setInputFormat(org.apache.hadoop.mapred.join.CompositeInputFormat.class);
      job.set("mapred.join.expr", org.apache.hadoop.mapred.join.CompositeInputFormat.compose("outer", org.apache.hadoop.mapred.KeyValueTextInputFormat.class, "open", input));
    } else {
      job.setInputFormat(org.apache.hadoop.mapred.lib.CombineTextInputFormat.class);
      org.apache.hadoop.mapred.FileInputFormat.addInputPaths(job, input);
    }
    JobClient.runJob(job);
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new SplitSources(), args));
  }
}
