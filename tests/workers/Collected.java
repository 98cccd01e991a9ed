import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.*;

/**
 * Collected [-D ...] IN OUT CASE..., where a case is KEY:VALUE:COMBINER:RECORDS:LONGEST. Runs a job over made-up records
 * for each, and prints its counters. Each line of IN is a map's seed, and a map with seed 0 emits nothing.
 */
public class Collected extends Configured implements Tool {
  private static final long[] EDGES = {0, 1, -1, 127, 128, -112, -113, -128, 255, 256, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};
  private static final byte[] BYTES = {0, 1, 127, -128, -1};
  private static final double[] REALS = {0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, 1.5};

  public static class Made extends Mapper<LongWritable, Text, Writable, Writable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      long seed = Long.parseLong(line.toString());
      Random random = new Random(seed);
      Configuration conf = context.getConfiguration();
      String key = conf.get("made.key");
      String value = conf.get("made.value");
      int longest = conf.getInt("made.longest", 0);
      for (int left = seed == 0 ? 0 : conf.getInt("made.records", 0); left > 0; left--) {
        context.write(made(key, random, longest), made(value, random, longest));
      }
    }
  }

  static Writable made(String kind, Random random, int longest) {
    long number = random.nextBoolean() ? EDGES[random.nextInt(EDGES.length)] : random.nextLong() >> random.nextInt(64);
    byte[] bytes = new byte[random.nextInt(1 + (random.nextInt(20) == 0 ? longest : 20))];
    // Long common beginnings make a comparison go to each place.
    for (int place = random.nextInt(bytes.length + 1); place < bytes.length; place++) {
      bytes[place] = BYTES[random.nextInt(BYTES.length)];
    }
    double real = REALS[random.nextInt(REALS.length)];
    switch (kind) {
      case "Text": return new Text(bytes);
      case "BytesWritable": return new BytesWritable(bytes);
      case "IntWritable": return new IntWritable((int) number);
      case "LongWritable": return new LongWritable(number);
      case "VIntWritable": return new VIntWritable((int) number);
      case "VLongWritable": return new VLongWritable(number);
      case "ByteWritable": return new ByteWritable((byte) number);
      case "BooleanWritable": return new BooleanWritable(number > 0);
      case "FloatWritable": return new FloatWritable((float) real);
      case "DoubleWritable": return new DoubleWritable(real);
      default: return NullWritable.get();
    }
  }

  /** Writes each key with a sum that any order of its values gives. */
  public static class Summed extends Reducer<Writable, Writable, Text, LongWritable> {
    @Override
    protected void reduce(Writable key, Iterable<Writable> values, Context context) throws IOException, InterruptedException {
      long sum = 0;
      for (Writable value : values) {
        sum += 1 + MD5Hash.digest(WritableUtils.toByteArray(value)).halfDigest();
      }
      context.write(new Text(MD5Hash.digest(WritableUtils.toByteArray(key)).toString()), new LongWritable(sum));
    }
  }

  public static class Added extends Reducer<Writable, LongWritable, Writable, LongWritable> {
    @Override
    protected void reduce(Writable key, Iterable<LongWritable> values, Context context) throws IOException, InterruptedException {
      long sum = 0;
      for (LongWritable value : values) {
        sum += value.get();
      }
      context.write(key, new LongWritable(sum));
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    for (String name : Arrays.asList(args).subList(2, args.length)) {
      Job job = job(name.split(":"));
      NLineInputFormat.addInputPath(job, new Path(args[0]));
      FileOutputFormat.setOutputPath(job, new Path(args[1], name.replace(':', '-')));
      boolean succeeded = job.waitForCompletion(false);
      for (Counter counter : job.getCounters().getGroup(TaskCounter.class.getName())) {
        if (succeeded) {
          System.out.println(name + " " + counter.getName() + " " + counter.getValue());
        }
      }
      System.out.println(name + " SUCCEEDED " + (succeeded ? 1 : 0));
    }
    return 0;
  }

  private Job job(String[] asked) throws Exception {
    Job job = Job.getInstance(getConf());
    Configuration conf = job.getConfiguration();
    conf.set("made.key", asked[0]);
    conf.set("made.value", asked[1]);
    conf.set("made.records", asked[3]);
    conf.set("made.longest", asked[4]);
    conf.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 20);
    job.setInputFormatClass(NLineInputFormat.class);
    job.setMapperClass(Made.class);
    job.setMapOutputKeyClass(Class.forName("org.apache.hadoop.io." + asked[0]));
    job.setMapOutputValueClass(Class.forName("org.apache.hadoop.io." + asked[1]));
    job.setReducerClass(Summed.class);
    job.setNumReduceTasks(2);
    if (asked[2].equals("new")) {
      job.setCombinerClass(Reducer.class);
    } else if (asked[2].equals("old")) {
      conf.set("mapred.combiner.class", "org.apache.hadoop.mapred.lib.IdentityReducer");
    } else if (asked[2].equals("sum")) {
      job.setCombinerClass(Added.class);
      job.setReducerClass(Added.class);
    } else if (asked[2].equals("mismatch")) {
      job.setMapOutputValueClass(IntWritable.class);
    } else if (asked[2].equals("backwards")) {
      WritableComparator.define(LongWritable.class, new LongWritable.DecreasingComparator());
    }
    return job;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Collected(), args));
  }
}
