package mradvisor;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** A job's splits, from its own InputFormat and in either API: described, merged, cut and serialized. */
final class Splits {
  final JobConf conf;
  List<Object> all = new ArrayList<>();
  private final Object format;
  private final JobContext context;

  Splits(JobConf conf) throws Exception {
    this.conf = conf;
    context = new JobContextImpl(conf, new JobID());
    if (conf.getUseNewMapper()) {
      format = ReflectionUtils.newInstance(context.getInputFormatClass(), conf);
      all.addAll(((InputFormat<?, ?>) format).getSplits(context));
    } else {
      format = conf.getInputFormat();
      Collections.addAll(all, ((org.apache.hadoop.mapred.InputFormat<?, ?>) format).getSplits(conf, conf.getNumMapTasks()));
    }
  }

  /** Only Hadoop's own two classes: a subclass may carry more than a range of bytes. */
  static boolean isPlain(Object split) {
    return split.getClass() == FileSplit.class || split.getClass() == org.apache.hadoop.mapred.FileSplit.class;
  }

  /** A view in the new API's class, or null if this is not a range of one file. */
  private static FileSplit asFile(Object split) throws IOException {
    if (split instanceof org.apache.hadoop.mapred.FileSplit) {
      org.apache.hadoop.mapred.FileSplit old = (org.apache.hadoop.mapred.FileSplit) split;
      return new FileSplit(old.getPath(), old.getStart(), old.getLength(), old.getLocations());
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

  static Object range(Object like, long start, long length, String[] hosts) throws IOException {
    Path path = asFile(like).getPath();
    return like instanceof FileSplit
        ? new FileSplit(path, start, length, hosts)
        : new org.apache.hadoop.mapred.FileSplit(path, start, length, hosts);
  }

  void describe(Message job) throws Exception {
    CompressionCodecFactory codecs = null;
    Map<Path, Boolean> cuttable = new HashMap<>();
    long blockBytes = 0;
    for (Object split : all) {
      // MultipleInputs wraps each split in a class that is private to its package.
      boolean tagged = split.getClass().getSimpleName().equals("TaggedInputSplit");
      FileSplit file = asFile(tagged ? Reflect.call(split, "getInputSplit") : split);
      job.add("split.tag", tagged ? Reflect.call(split, "getMapperClass") : "").add("split.length", length(split));
      job.add("split.path", file == null ? "" : file.getPath()).add("split.start", file == null ? 0 : file.getStart());
      if (isPlain(split) && !cuttable.containsKey(file.getPath())) {
        codecs = codecs == null ? new CompressionCodecFactory(conf) : codecs;
        cuttable.put(file.getPath(), codecs.getCodec(file.getPath()) == null && isSplittable(file.getPath()));
      }
      job.add("split.cuttable", isPlain(split) && cuttable.get(file.getPath()));
      if (blockBytes == 0 && file != null && file.getStart() > 0) {
        blockBytes = file.getPath().getFileSystem(conf).getFileStatus(file.getPath()).getBlockSize();
      }
    }
    job.add("block_bytes", blockBytes);
  }

  private boolean isSplittable(Path path) throws IOException {
    try {
      return (Boolean) Reflect.call(format, "isSplitable", conf.getUseNewMapper() ? context : path.getFileSystem(conf), path);
    } catch (ReflectiveOperationException | IllegalArgumentException notAFileFormat) {
      return false;
    }
  }

  /** Each group lists split numbers. A wrong merge would lose records silently, so it is checked byte for byte. */
  void merge(List<String> groups) throws IOException {
    if (groups.isEmpty()) {
      return;
    }
    List<Object> merged = new ArrayList<>();
    List<Object> unused = new ArrayList<>(all);
    for (String group : groups) {
      List<Object> parts = new ArrayList<>();
      for (String number : group.split(",")) {
        parts.add(unused.set(Integer.parseInt(number), null));
      }
      if (parts.contains(null)) {
        throw new IOException("a split is in two groups");
      }
      merged.add(parts.size() == 1 ? parts.get(0) : join(parts));
    }
    if (Collections.frequency(unused, null) != unused.size()) {
      throw new IOException("a split is in no group");
    }
    all = merged;
  }

  private static Object join(List<Object> parts) throws IOException {
    FileSplit first = asFile(parts.get(0));
    Set<String> hosts = new LinkedHashSet<>();
    long end = first.getStart();
    for (Object part : parts) {
      FileSplit next = asFile(part);
      if (!isPlain(part) || !next.getPath().equals(first.getPath()) || next.getStart() != end) {
        throw new IOException("the splits of a group are not adjacent");
      }
      end += next.getLength();
      hosts.addAll(Arrays.asList(next.getLocations()));
    }
    return range(parts.get(0), first.getStart(), end - first.getStart(), hosts.toArray(new String[0]));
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
