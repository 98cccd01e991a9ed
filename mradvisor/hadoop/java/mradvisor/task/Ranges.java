package mradvisor.task;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Partitioner;

/**
 * Gives each reducer one range of keys, in either API. It compares serialized keys, as the sort does. Hadoop's
 * TotalOrderPartitioner compares objects, and a comparator may order those differently: KeyFieldBasedComparator does.
 */
public final class Ranges extends Partitioner<Object, Object>
    implements org.apache.hadoop.mapred.Partitioner<Object, Object>, Configurable {
  /** It holds a count, and then the first key of each range but the first, behind its length. */
  public static final String FILE = "ranges";

  private final DataOutputBuffer serialized = new DataOutputBuffer();
  private JobConf conf;
  private byte[][] boundaries;
  private RawComparator<?> order;
  private Serializer<Object> serializer;
  /** Text's own order is that of its bytes, so such a key needs no copy. */
  private boolean isPlainText;

  @Override
  @SuppressWarnings("unchecked")
  public void setConf(Configuration given) {
    conf = given instanceof JobConf ? (JobConf) given : new JobConf(given);
    order = conf.getOutputKeyComparator();
    isPlainText = conf.getMapOutputKeyClass() == Text.class && order.getClass() == Text.Comparator.class;
    serializer = new SerializationFactory(conf).getSerializer((Class<Object>) conf.getMapOutputKeyClass());
    try {
      serializer.open(serialized);
      boundaries = read(Shipped.file(conf, FILE));
    } catch (IOException unread) {
      throw new UncheckedIOException(unread);
    }
    if (boundaries.length + 1 != conf.getNumReduceTasks()) {
      throw new IllegalStateException((boundaries.length + 1) + " ranges for " + conf.getNumReduceTasks() + " reducers");
    }
  }

  private byte[][] read(Path file) throws IOException {
    try (DataInputStream in = file.getFileSystem(conf).open(file)) {
      byte[][] keys = new byte[in.readInt()][];
      for (int i = 0; i < keys.length; i++) {
        keys[i] = new byte[in.readInt()];
        in.readFully(keys[i]);
      }
      return keys;
    }
  }

  @Override
  public int getPartition(Object key, Object value, int partitions) {
    if (isPlainText && key instanceof Text) {
      return find(((Text) key).getBytes(), ((Text) key).getLength());
    }
    synchronized (serialized) { // MultithreadedMapRunner emits from several threads.
      serialized.reset();
      try {
        serializer.serialize(key);
      } catch (IOException unwritten) {
        throw new UncheckedIOException(unwritten);
      }
      return find(serialized.getData(), serialized.getLength());
    }
  }

  /** Counts the boundaries that do not come after the key. */
  private int find(byte[] key, int length) {
    int low = 0;
    int high = boundaries.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(key, length, boundaries[middle]) < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private int compare(byte[] key, int length, byte[] boundary) {
    if (!isPlainText) {
      return order.compare(key, 0, length, boundary, 0, boundary.length);
    }
    int start = WritableUtils.decodeVIntSize(boundary[0]);
    return WritableComparator.compareBytes(key, 0, length, boundary, start, boundary.length - start);
  }

  @Override
  public Configuration getConf() {
    return conf;
  }

  @Override
  public void configure(JobConf given) {
    // Hadoop has called setConf.
  }
}
