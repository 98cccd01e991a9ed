import java.io.*;
import java.util.*;
import org.apache.hadoop.io.*;

/** Written after the cost model was fitted. Nothing was tuned to them. */
public class HeldOut {
  /** For each address in a mainlog, its number of sessions: runs of mail with no gap of an hour. */
  public static class Sessions extends Program.Lines<Text, LongWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      String[] fields = line.split(" ");
      if (fields.length > 4) {
        long second = java.time.LocalDateTime.parse(fields[0] + "T" + fields[1]).toEpochSecond(java.time.ZoneOffset.UTC);
        context.write(new Text(fields[4]), new LongWritable(second));
      }
    }

    public static class Reduce extends Program.Groups<Text, LongWritable, IntWritable> {
      IntWritable fold(Iterable<LongWritable> values) {
        TreeSet<Long> seconds = new TreeSet<>();
        values.forEach(value -> seconds.add(value.get()));
        int sessions = 0;
        long last = 0;
        for (long second : seconds) {
          sessions += second - last > 3600 ? 1 : 0;
          last = second;
        }
        return new IntWritable(sessions);
      }
    }
  }

  /** The words of seven letters or more that have the same letters. */
  public static class Anagrams extends Program.Lines<Text, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      for (String word : line.split(" ")) {
        if (word.length() >= 7) {
          char[] letters = word.toCharArray();
          Arrays.sort(letters);
          context.write(new Text(new String(letters)), new Text(word));
        }
      }
    }

    public static class Reduce extends Program.Listed<Text> {}
  }

  /** The largest amount among each customer's orders. */
  public static class Largest extends Program.Lines<LongWritable, LongWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      String[] fields = line.split(",");
      context.write(new LongWritable(Long.parseLong(fields[0])), new LongWritable(Long.parseLong(fields[2])));
    }

    public static class Combine extends Program.Groups<LongWritable, LongWritable, LongWritable> {
      LongWritable fold(Iterable<LongWritable> values) {
        long most = 0;
        for (LongWritable value : values) {
          most = Math.max(most, value.get());
        }
        return new LongWritable(most);
      }
    }

    public static class Reduce extends Combine {}
  }
}
