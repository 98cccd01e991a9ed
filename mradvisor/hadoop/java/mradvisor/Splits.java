package mradvisor;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.RandomAccess;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.util.ReflectionUtils;

/** A job's splits, from its own InputFormat and in either API: described, cut anew and serialized. */
final class Splits {
  /** The job as its driver made it, before Hadoop points its settings at staged copies of its files. */
  final JobConf conf;
  List<Object> all;
  private Object format;
  private JobContext context;
  private Configuration beforeAsking;

  Splits(JobConf job) {
    conf = new JobConf(job);
  }

  /** Does what JobSubmitter.writeSplits does. Whatever the format throws is the driver's to see. */
  @SuppressWarnings({"unchecked", "rawtypes"})
  void ask(JobContext job) throws IOException, InterruptedException, ClassNotFoundException {
    JobConf live = (JobConf) job.getConfiguration();
    context = job;
    beforeAsking = new Configuration(live);
    if (live.getUseNewMapper()) {
      format = ReflectionUtils.newInstance(job.getInputFormatClass(), live);
      List made = ((InputFormat<?, ?>) format).getSplits(job);
      all = made instanceof RandomAccess ? made : new ArrayList<>(made);
    } else {
      format = live.getInputFormat();
      all = (List) Arrays.asList(((org.apache.hadoop.mapred.InputFormat<?, ?>) format).getSplits(live, live.getNumMapTasks()));
    }
  }

  /** What the format did to the job's settings is part of the job: the tasks, a probe and a rescue all need it. */
  void keepFormatsChanges() throws ReflectiveOperationException {
    Properties before = (Properties) Reflect.call(beforeAsking, "getProps");
    Properties after = (Properties) Reflect.call(context.getConfiguration(), "getProps");
    Properties setBefore = Edits.overlay(beforeAsking);
    Properties setAfter = Edits.overlay(context.getConfiguration());
    for (String name : before.stringPropertyNames()) {
      if (!after.containsKey(name)) {
        conf.unset(name);
      }
    }
    for (String name : after.stringPropertyNames()) {
      if (!after.get(name).equals(before.get(name)) || (setAfter.containsKey(name) && !setBefore.containsKey(name))) {
        conf.set(name, after.getProperty(name));
      }
    }
  }

  /** Only Hadoop's own two classes: a subclass may carry more than a range of bytes. */
  static boolean isPlain(Object split) {
    return split.getClass() == FileSplit.class || split.getClass() == org.apache.hadoop.mapred.FileSplit.class;
  }

  /** A view in the new API's class, without the hosts, or null if this is not a range of one file. */
  static FileSplit asFile(Object split) {
    if (split instanceof org.apache.hadoop.mapred.FileSplit) {
      org.apache.hadoop.mapred.FileSplit old = (org.apache.hadoop.mapred.FileSplit) split;
      return new FileSplit(old.getPath(), old.getStart(), old.getLength(), null);
    }
    return split instanceof FileSplit ? (FileSplit) split : null;
  }

  static long length(Object split) throws IOException {
    try {
      return split instanceof InputSplit
          ? ((InputSplit) split).getLength()
          : ((org.apache.hadoop.mapred.InputSplit) split).getLength();
    } catch (InterruptedException interrupted) {
      throw new IOException(interrupted);
    }
  }

  static Object range(Object like, long start, long length, String[] hosts) {
    Path path = asFile(like).getPath();
    return like instanceof FileSplit
        ? new FileSplit(path, start, length, hosts)
        : new org.apache.hadoop.mapred.FileSplit(path, start, length, hosts);
  }

  void describe(Message job) throws Exception {
    new SplitTable(conf, format, context).describe(all, job);
  }

  /** Replaces the splits by Python's ranges. */
  void recut(Message plan) throws IOException {
    try {
      if (plan.get("ranges") != null) {
        all = Recut.of(all, plan.bytes("ranges", 0));
      }
    } catch (OutOfMemoryError full) {
      throw new IOException(full);
    }
  }

  /** As in a job.split file: the class name, then the split. */
  @SuppressWarnings("unchecked")
  static byte[] serialize(Object split, Configuration conf) throws IOException {
    DataOutputBuffer out = new DataOutputBuffer();
    Text.writeString(out, split.getClass().getName());
    Serializer<Object> serializer = new SerializationFactory(conf).getSerializer((Class<Object>) split.getClass());
    serializer.open(out);
    serializer.serialize(split);
    return Arrays.copyOf(out.getData(), out.getLength());
  }

  static Object deserialize(byte[] bytes, Configuration conf) throws IOException, ClassNotFoundException {
    DataInputBuffer in = new DataInputBuffer();
    in.reset(bytes, bytes.length);
    Deserializer<?> deserializer = new SerializationFactory(conf).getDeserializer(conf.getClassByName(Text.readString(in)));
    deserializer.open(in);
    return deserializer.deserialize(null);
  }
}
