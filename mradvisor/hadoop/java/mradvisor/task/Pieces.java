package mradvisor.task;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapreduce.InputSplit;

/**
 * What one map reads: several of the job's own splits, in either API. Hadoop's CombineFileSplit keeps only their
 * paths and ranges, and would lose a split's class and what MultipleInputs has tagged it with.
 */
public final class Pieces extends InputSplit implements org.apache.hadoop.mapred.InputSplit, Configurable {
  final List<Object> splits = new ArrayList<>();
  /** How far the task has read. */
  volatile float progress;
  private long length;
  private String[] hosts = {};
  private Configuration conf;

  public Pieces() {}

  public Pieces(Configuration conf, String[] hosts) {
    this.conf = conf;
    this.hosts = hosts;
  }

  public void add(Object split) throws IOException {
    splits.add(split);
    length += lengthOf(split);
  }

  public static long lengthOf(Object split) throws IOException {
    try {
      return split instanceof InputSplit
          ? ((InputSplit) split).getLength()
          : ((org.apache.hadoop.mapred.InputSplit) split).getLength();
    } catch (InterruptedException interrupted) {
      throw new IOException(interrupted);
    }
  }

  /** Writes a split as in a job.split file: the class name, then the split. */
  @SuppressWarnings("unchecked")
  public static void writeSplit(Object split, DataOutput out, SerializationFactory formats) throws IOException {
    Text.writeString(out, split.getClass().getName());
    Serializer<Object> serializer = formats.getSerializer((Class<Object>) split.getClass());
    serializer.open((OutputStream) out);
    serializer.serialize(split);
  }

  public static Object readSplit(DataInput in, SerializationFactory formats) throws IOException, ClassNotFoundException {
    Deserializer<?> deserializer = formats.getDeserializer(formats.getConf().getClassByName(Text.readString(in)));
    deserializer.open((InputStream) in);
    return deserializer.deserialize(null);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    SerializationFactory formats = new SerializationFactory(conf);
    out.writeInt(splits.size());
    for (Object split : splits) {
      writeSplit(split, out, formats);
    }
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    SerializationFactory formats = new SerializationFactory(conf);
    try {
      for (int left = in.readInt(); left > 0; left--) {
        add(readSplit(in, formats));
      }
    } catch (ClassNotFoundException missing) {
      throw new IOException(missing);
    }
  }

  @Override
  public long getLength() {
    return length;
  }

  @Override
  public String[] getLocations() {
    return hosts;
  }

  @Override
  public void setConf(Configuration conf) {
    this.conf = conf;
  }

  @Override
  public Configuration getConf() {
    return conf;
  }

  @Override
  public String toString() {
    return splits.size() + " splits of " + length + " bytes in all";
  }
}
