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
import java.util.TreeMap;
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

/** A job's splits, from its own InputFormat and in either API: described, cut anew and serialized. */
final class Splits {
  final JobConf conf;
  List<Object> all = new ArrayList<>();
  private final Object format;
  private final JobContext context;

  Splits(JobConf conf, JobID id) throws Exception {
    this.conf = conf;
    context = new JobContextImpl(conf, id);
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

  /** Replaces the splits by Python's ranges. A wrong one would lose records silently, so every byte is checked. */
  void recut(Message plan) throws IOException {
    if (plan.all("range.split").isEmpty()) {
      return;
    }
    Map<Path, TreeMap<Long, FileSplit>> files = new HashMap<>();
    for (Object split : all) {
      if (isPlain(split)) {
        files.computeIfAbsent(asFile(split).getPath(), path -> new TreeMap<>()).put(asFile(split).getStart(), asFile(split));
      }
    }
    List<Object> cut = new ArrayList<>();
    for (int i = 0; i < plan.all("range.split").size(); i++) {
      Object like = all.get((int) plan.number("range.split", i));
      long start = plan.number("range.start", i);
      long length = plan.number("range.length", i);
      if (!isPlain(like) || (start == asFile(like).getStart() && length == length(like))) {
        cut.add(like);
        continue;
      }
      TreeMap<Long, FileSplit> file = files.get(asFile(like).getPath());
      Set<String> hosts = new LinkedHashSet<>();
      for (FileSplit part : file.subMap(file.floorKey(start), start + length).values()) {
        hosts.addAll(Arrays.asList(part.getLocations()));
      }
      cut.add(range(like, start, length, hosts.toArray(new String[0])));
    }
    if (!edges(cut).equals(edges(all))) {
      throw new IOException("the new splits do not cover the same bytes as the old");
    }
    all = cut;
  }

  /** One up where a split starts and one down where it ends. Equal sums mean that each byte is read equally often. */
  private static Map<Object, Integer> edges(List<Object> splits) throws IOException {
    Map<Object, Integer> edges = new HashMap<>();
    for (Object split : splits) {
      if (isPlain(split) && length(split) > 0) {
        FileSplit file = asFile(split);
        edges.merge(Arrays.asList(file.getPath(), file.getStart()), 1, Integer::sum);
        edges.merge(Arrays.asList(file.getPath(), file.getStart() + file.getLength()), -1, Integer::sum);
      } else {
        edges.merge(split, 1, Integer::sum);
      }
    }
    edges.values().removeAll(Collections.singleton(0));
    return edges;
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
