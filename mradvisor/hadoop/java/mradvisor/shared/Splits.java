package mradvisor.shared;

import java.io.IOException;
import java.util.Arrays;
import mradvisor.task.Pieces;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Reads, makes and serializes splits of either API. */
public final class Splits {
  /** Says whether `range` can make the like of it. A subclass may carry more than a range of bytes. */
  public static boolean isPlain(Object split) {
    return split.getClass() == FileSplit.class || split.getClass() == org.apache.hadoop.mapred.FileSplit.class;
  }

  /** Gives a view in the new API's class, without the hosts, or null if this is not a range of one file. */
  public static FileSplit asFile(Object split) {
    if (split instanceof org.apache.hadoop.mapred.FileSplit) {
      org.apache.hadoop.mapred.FileSplit old = (org.apache.hadoop.mapred.FileSplit) split;
      return new FileSplit(old.getPath(), old.getStart(), old.getLength(), null);
    }
    return split instanceof FileSplit ? (FileSplit) split : null;
  }

  public static long length(Object split) throws IOException {
    return Pieces.lengthOf(split);
  }

  public static String[] hosts(Object split) throws IOException {
    try {
      return split instanceof InputSplit
          ? ((InputSplit) split).getLocations()
          : ((org.apache.hadoop.mapred.InputSplit) split).getLocations();
    } catch (InterruptedException interrupted) {
      throw new IOException(interrupted);
    }
  }

  public static Object range(Object like, long start, long length, String[] hosts) {
    Path path = asFile(like).getPath();
    return like instanceof FileSplit
        ? new FileSplit(path, start, length, hosts)
        : new org.apache.hadoop.mapred.FileSplit(path, start, length, hosts);
  }

  public static byte[] serialize(Object split, Configuration conf) throws IOException {
    DataOutputBuffer out = new DataOutputBuffer();
    Pieces.writeSplit(split, out, new SerializationFactory(conf));
    return Arrays.copyOf(out.getData(), out.getLength());
  }

  public static Object deserialize(byte[] bytes, Configuration conf) throws IOException, ClassNotFoundException {
    DataInputBuffer in = new DataInputBuffer();
    in.reset(bytes, bytes.length);
    return Pieces.readSplit(in, new SerializationFactory(conf));
  }
}
