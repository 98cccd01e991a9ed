import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Counts lines. Each `trouble.*` setting gives it one fault, and each `code.*` setting stands for a change of code. */
public class Troubled extends Configured implements Tool {
  public static class Lines extends Mapper<LongWritable, Text, Text, LongWritable> {
    private final List<Object> held = new ArrayList<>();
    private final Random random = new Random(1);
    private final LongWritable one = new LongWritable(1);
    private final Text key = new Text();
    private int copies, keys, salt, lineMs, garbage;
    private float hotShare;
    private String padding;

    @Override
    protected void setup(Context context) throws InterruptedException {
      Configuration conf = context.getConfiguration();
      for (int piece = 0; piece < 16 * conf.getInt("trouble.heap.mb", 0); piece++) {
        held.add(new byte[1 << 16]);
      }
      for (int mb = 0; mb < conf.getInt("trouble.direct.mb", 0); mb++) {
        held.add(ByteBuffer.allocateDirect(1 << 20));
      }
      for (int number = 0; number < conf.getInt("trouble.counters", 0); number++) {
        context.getCounter("mine", "c" + number).increment(1);
      }
      for (int number = 0; number < conf.getInt("trouble.threads", 0); number++) {
        Thread idle = new Thread(null, () -> sleep(5000), "idle", 256L << 20);
        idle.setDaemon(true);
        idle.start();
      }
      if (conf.getBoolean("trouble.throws", false)) {
        throw new IllegalStateException("a record: s3cr3t");
      }
      if (conf.getInt("trouble.exit", 0) > 0) {
        System.exit(conf.getInt("trouble.exit", 0));
      }
      boolean isFirstAttempt = context.getTaskAttemptID().toString().endsWith("_m_000000_0");
      Thread.sleep(conf.getInt("trouble.silent.ms", 0) + (isFirstAttempt ? conf.getInt("trouble.straggler.ms", 0) : 0));
      copies = conf.getInt("trouble.copies", 1);
      keys = conf.getInt("trouble.keys", 100);
      hotShare = conf.getFloat("trouble.hot.share", 0);
      salt = conf.getInt("code.salt", 1);
      lineMs = conf.getInt("trouble.line.ms", 0);
      garbage = conf.getInt("trouble.garbage", 0);
      padding = new String(new char[conf.getInt("trouble.padding", 0)]);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      sleep(lineMs);
      for (int piece = 0; piece < garbage; piece++) {
        held.set(random.nextInt(held.size()), new byte[1 << 16]);
      }
      for (int copy = 0; copy < copies; copy++) {
        key.set((random.nextFloat() < hotShare ? "hot" + random.nextInt(salt) : "k" + random.nextInt(keys)) + padding);
        context.write(key, one);
      }
    }
  }

  public static class Sum extends Reducer<Text, LongWritable, Text, LongWritable> {
    private long owedMicros;

    @Override
    protected void reduce(Text key, Iterable<LongWritable> counts, Context context)
        throws IOException, InterruptedException {
      long total = 0;
      for (LongWritable count : counts) {
        total += count.get();
      }
      owedMicros += total * context.getConfiguration().getInt("trouble.value.micros", 0);
      sleep(owedMicros / 1000);
      owedMicros %= 1000;
      context.write(key, new LongWritable(total));
    }
  }

  private static void sleep(long ms) {
    try {
      if (ms > 0) {
        Thread.sleep(ms);
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), getConf().get("mapreduce.job.name", "troubled"));
    job.setJarByClass(Troubled.class);
    job.setMapperClass(Lines.class);
    job.setReducerClass(Sum.class);
    if (getConf().getBoolean("code.combiner", false)) {
      job.setCombinerClass(Sum.class);
    }
    if (getConf().getBoolean("code.combined.files", false)) {
      job.setInputFormatClass(CombineTextInputFormat.class);
    }
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Troubled(), args));
  }
}
