package mradvisor.hook;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import mradvisor.shared.Splits;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** A job's own splits, kept while it runs: its input may have other files by the time that it fails. */
final class KeptSplits {
  /** Hadoop lets go of the splits once it has written them, so more than this many are kept only compressed. */
  private static final int MAX_OBJECTS = 2000;
  private static final int OTHER = 0, NEW_FILE = 1, OLD_FILE = 2;

  final int count;
  private List<Object> objects;
  private byte[] packed;

  KeptSplits(List<Object> splits, Configuration conf) throws IOException, InterruptedException {
    count = splits.size();
    if (count <= MAX_OBJECTS) {
      objects = new ArrayList<>(splits);
      return;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(bytes)))) {
      for (Object split : splits) {
        write(out, split, conf);
      }
    }
    packed = bytes.toByteArray();
  }

  /** A file split's own serialization leaves out its hosts. */
  private static void write(DataOutputStream out, Object split, Configuration conf) throws IOException, InterruptedException {
    if (!Splits.isPlain(split)) {
      byte[] whole = Splits.serialize(split, conf);
      out.writeByte(OTHER);
      out.writeInt(whole.length);
      out.write(whole);
      return;
    }
    FileSplit file = Splits.asFile(split);
    out.writeByte(split instanceof FileSplit ? NEW_FILE : OLD_FILE);
    out.writeUTF(file.getPath().toString());
    out.writeLong(file.getStart());
    out.writeLong(file.getLength());
    WritableUtils.writeStringArray(out, ((InputSplit) split).getLocations());
  }

  List<Object> restore(Configuration conf) throws IOException, ClassNotFoundException {
    if (objects != null) {
      return objects;
    }
    List<Object> splits = new ArrayList<>(count);
    GZIPInputStream unpacked = new GZIPInputStream(new ByteArrayInputStream(packed));
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(unpacked))) {
      String lastName = null;
      Path path = null;
      while (splits.size() < count) {
        int kind = in.readByte();
        if (kind == OTHER) {
          byte[] whole = new byte[in.readInt()];
          in.readFully(whole);
          splits.add(Splits.deserialize(whole, conf));
          continue;
        }
        String name = in.readUTF();
        path = name.equals(lastName) ? path : new Path(name); // A file's splits share one path, as they did.
        lastName = name;
        long start = in.readLong();
        long length = in.readLong();
        String[] hosts = WritableUtils.readStringArray(in);
        for (int i = 0; i < hosts.length; i++) {
          hosts[i] = hosts[i].intern();
        }
        splits.add(kind == NEW_FILE
            ? new FileSplit(path, start, length, hosts)
            : new org.apache.hadoop.mapred.FileSplit(path, start, length, hosts));
      }
    }
    return splits;
  }
}
