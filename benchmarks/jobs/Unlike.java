import java.io.*;
import java.util.*;
import java.util.regex.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;

/** Jobs on text that behave like none in the reference library, and should get no match. */
public class Unlike {
  static byte[] stretched(byte[] data, int rounds) {
    for (int n = 0; n < rounds; n++) {
      data = MD5Hash.digest(data).getDigest();
    }
    return data;
  }

  /** Nearly all of its time is arithmetic in the mapper. */
  public static class Hashing extends Program.Counting {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      context.write(new Text("bucket " + stretched(line.getBytes("UTF-8"), 400)[0]), ONE);
    }
  }

  /** Waits for each line, as if on a device. */
  public static class Waiting extends Program.Lines<Text, NullWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      java.util.concurrent.locks.LockSupport.parkNanos(100_000);
      context.write(new Text(line), NullWritable.get());
    }
  }

  /** Sends each line to twenty-five reducers' keys, as a matrix product does. */
  public static class Replicating extends Program.Lines<LongWritable, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      Text copy = new Text(line);
      for (int n = 0; n < 25; n++) {
        context.write(new LongWritable(offset / 1000 * 25 + n), copy);
      }
    }

    public static class Reduce extends Program.Listed<LongWritable> {}
  }

  /** A record for every byte of input. */
  public static class Letters extends Program.Counting {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      for (int n = 0; n < line.length(); n++) {
        context.write(new Text(line.substring(n, n + 1)), ONE);
      }
    }
  }

  /** No reducer, and ten times as much output as input. */
  public static class Markup extends Program.Lines<Text, NullWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      for (String word : line.split(" ")) {
        context.write(new Text("<token line='" + offset + "' length='" + word.length() + "' kind='word'>" + word + "</token>"), NullWritable.get());
      }
    }
  }

  /** No reducer; it compresses each line. */
  public static class Deflating extends Program.Lines<LongWritable, BytesWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out = new java.util.zip.GZIPOutputStream(packed)) {
        out.write(line.getBytes("UTF-8"));
      }
      context.write(new LongWritable(offset), new BytesWritable(packed.toByteArray()));
    }
  }

  /** Nearly all of its time is arithmetic in the reducer. */
  public static class HeavyReducer extends Program.Lines<LongWritable, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      context.write(new LongWritable(offset / 300), new Text(line));
    }

    public static class Reduce extends Program.Groups<LongWritable, Text, IntWritable> {
      IntWritable fold(Iterable<Text> values) {
        int sum = 0;
        for (Text value : values) {
          sum += stretched(value.copyBytes(), 300)[0];
        }
        return new IntWritable(sum);
      }
    }
  }

  /** Every word's length goes to one key, with no combiner. */
  public static class OneKey extends Program.Lines<NullWritable, LongWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      for (String word : line.split(" ")) {
        context.write(NullWritable.get(), new LongWritable(word.length()));
      }
    }

    public static class Reduce extends Program.Sum<NullWritable> {}
  }

  /** Every suffix of each line is a key, as for a suffix array. */
  public static class Suffixes extends Program.Lines<Text, LongWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      for (int n = 0; n < line.length(); n += 3) {
        context.write(new Text(line.substring(n)), new LongWritable(offset + n));
      }
    }

    public static class Reduce extends Reducer<Text, LongWritable, Text, LongWritable> {}
  }

  /** Few records, each of 16 KB. */
  public static class Blobs extends Program.Lines<LongWritable, BytesWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      if (line.hashCode() % 40 == 0) {
        byte[] blob = new byte[16 << 10];
        new Random(offset).nextBytes(blob);
        context.write(new LongWritable(offset), new BytesWritable(blob));
      }
    }

    public static class Reduce extends Program.Groups<LongWritable, BytesWritable, IntWritable> {
      IntWritable fold(Iterable<BytesWritable> values) {
        return new IntWritable(values.iterator().next().hashCode());
      }
    }
  }
}
