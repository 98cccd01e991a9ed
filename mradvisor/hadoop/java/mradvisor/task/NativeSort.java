package mradvisor.task;

import java.io.IOException;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Hadoop's native collector, made to check, count and report progress as the stock one does. It steps aside for that
 * one on a worker that lacks it, and in every retry: it fails on a record that is larger than its buffer.
 */
public final class NativeSort<K, V> implements MapOutputCollector<K, V> {
  private static final String COLLECTOR = NativeLibrary.PACKAGE + "NativeMapOutputCollectorDelegator";
  /** Task.PROGRESS_INTERVAL. */
  private static final long PROGRESS_MS = 3000;

  private MapOutputCollector<K, V> collector;
  private Reporter reporter;
  private Class<?> keyClass;
  private Class<?> valueClass;
  private int partitions;
  private boolean combines;
  /** The native count of bytes leaves out the length that each Text and BytesWritable begins with. */
  private long lengthBytes;
  private boolean isClosed;

  @Override
  @SuppressWarnings("unchecked")
  public void init(Context context) throws IOException, ClassNotFoundException {
    JobConf job = context.getJobConf();
    reporter = context.getReporter();
    keyClass = job.getMapOutputKeyClass();
    valueClass = job.getMapOutputValueClass();
    partitions = job.getNumReduceTasks();
    combines = job.getCombinerClass() != null || job.get(MRJobConfig.COMBINE_CLASS_ATTR) != null;
    if (context.getMapTask().getTaskID().getId() > 0) {
      throw new SteppedAside("only a map's first attempt uses the native collector");
    }
    // WritableComparator.define can replace a key's order where no setting shows it.
    Class<?> comparator = job.getOutputKeyComparator().getClass();
    if (comparator != WritableComparator.class && !comparator.getName().equals(keyClass.getName() + "$Comparator")) {
      throw new SteppedAside("the job has an order of its own");
    }
    if (job.getBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, false)) {
      throw new SteppedAside("the native collector does not encrypt its spills");
    }
    if (!NativeLibrary.loads(job)) {
      throw new SteppedAside("this worker has no native collector");
    }
    try {
      collector = (MapOutputCollector<K, V>) ReflectionUtils.newInstance(job.getClassByName(COLLECTOR), job);
      collector.init(new Context(context.getMapTask(), spelledOut(job), context.getReporter()));
    } catch (LinkageError unlinked) { // A map tries its next collector only after an Exception.
      throw new IOException(unlinked);
    }
  }

  /** The C++ reads settings as they were written: it knows no defaults, no ${variables}, and no "True". */
  private JobConf spelledOut(JobConf job) {
    JobConf plain = new JobConf(job);
    plain.setMapOutputKeyClass(keyClass);
    plain.setMapOutputValueClass(valueClass);
    plain.setNumReduceTasks(partitions);
    plain.setInt(MRJobConfig.IO_SORT_MB, job.getInt(MRJobConfig.IO_SORT_MB, 100));
    Class<?> codec = job.getMapOutputCompressorClass(DefaultCodec.class);
    // It knows its codecs by their names, and these two have one format.
    plain.set(MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC, (codec == PortableSnappy.class ? SnappyCodec.class : codec).getName());
    plain.setCompressMapOutput(job.getCompressMapOutput());
    plain.setBoolean("mapreduce.sort.avoidance", false);
    // Its own reports would set the map's progress back to 0, and keep a map that hangs from its timeout.
    plain.setLong("native.update.interval", Long.MAX_VALUE);
    return plain;
  }

  @Override
  public synchronized void collect(K key, V value, int partition) throws IOException, InterruptedException {
    reporter.progress();
    requireClass("key", key, keyClass);
    requireClass("value", value, valueClass);
    if (partition < 0 || partition >= partitions) {
      throw new IOException("Illegal partition for " + key + " (" + partition + ")");
    }
    collector.collect(key, value, partition);
    lengthBytes += lengthBytes(key) + lengthBytes(value);
  }

  private static void requireClass(String role, Object given, Class<?> expected) throws IOException {
    if (given.getClass() != expected) {
      String received = given.getClass().getName();
      throw new IOException("Type mismatch in " + role + " from map: expected " + expected.getName() + ", received " + received);
    }
  }

  private static int lengthBytes(Object field) {
    if (field instanceof Text) {
      return WritableUtils.getVIntSize(((Text) field).getLength());
    }
    return field instanceof BytesWritable ? Integer.BYTES : 0;
  }

  @Override
  public void flush() throws IOException, InterruptedException, ClassNotFoundException {
    collector.flush();
  }

  /** Makes the final merge. */
  @Override
  public synchronized void close() throws IOException, InterruptedException {
    if (isClosed) {
      return;
    }
    isClosed = true;
    Timer timer = new Timer(true);
    timer.schedule(new TimerTask() {
      @Override
      public void run() {
        reporter.progress();
      }
    }, PROGRESS_MS, PROGRESS_MS);
    try {
      collector.close();
    } finally {
      timer.cancel();
    }
    reporter.incrCounter(TaskCounter.MAP_OUTPUT_BYTES, lengthBytes);
    if (combines) { // It leaves this count out, but writes nothing that the combiner did not give it.
      reporter.incrCounter(TaskCounter.COMBINE_OUTPUT_RECORDS, reporter.getCounter(TaskCounter.SPILLED_RECORDS).getValue());
    }
  }
}
