import java.io.*;
import java.util.*;
import java.util.regex.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;

/** A second way to write each Java job of the reference library. The evaluation of matching asks with these. */
public class Second {
  public static class WordCount extends Program.Counting {
    private static final Pattern GAP = Pattern.compile("\\W+");

    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      for (String word : GAP.split(line.toLowerCase(Locale.ROOT))) {
        context.write(new Text(word), ONE);
      }
    }
  }

  /** Every word with the next two, the smaller first. */
  public static class Cooccurrence extends Program.Counting {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      List<String> window = new ArrayList<>();
      for (StringTokenizer words = new StringTokenizer(line); words.hasMoreTokens(); ) {
        String word = words.nextToken();
        for (String other : window.subList(Math.max(0, window.size() - 2), window.size())) {
          context.write(new Text(word.compareTo(other) < 0 ? word + "," + other : other + "," + word), ONE);
        }
        window.add(word);
      }
    }
  }

  public static class Sort extends Program.Lines<Text, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      int cut = line.lastIndexOf(',');
      context.write(new Text(line.substring(cut + 1, cut + 21)), new Text(line.substring(0, cut) + line.substring(cut + 21)));
    }

    public static class Reduce extends Reducer<Text, Text, Text, Text> {}
  }

  /** Lines of two numbers, grouped by the first and ordered by the second, in a key of text. */
  public static class SecondarySort extends Program.Lines<Text, NullWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      int gap = line.indexOf(' ');
      String second = "0000000" + line.substring(gap + 1);
      context.write(new Text(line.substring(0, gap + 1) + second.substring(second.length() - 7)), NullWritable.get());
    }

    static String first(Object key) {
      return key.toString().substring(0, key.toString().indexOf(' '));
    }

    public static class Partition extends Partitioner<Text, NullWritable> {
      @Override
      public int getPartition(Text key, NullWritable value, int partitions) {
        return Math.floorMod(first(key).hashCode(), partitions);
      }
    }

    public static class Group extends WritableComparator {
      public Group() {
        super(Text.class, true);
      }

      @Override
      @SuppressWarnings("rawtypes")
      public int compare(WritableComparable one, WritableComparable other) {
        return first(one).compareTo(first(other));
      }
    }

    public static class Reduce extends Reducer<Text, NullWritable, Text, NullWritable> {}
  }

  public static class Exim extends Program.Lines<Text, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      context.write(new Text(line.split(" ", 4)[2]), new Text(line));
    }

    public static class Reduce extends Program.Listed<Text> {}
  }

  public static class Join extends Program.Lines<LongWritable, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      String side = line.contains("name-") ? "0" : "1";
      context.write(new LongWritable(Long.parseLong(line.substring(0, line.indexOf(',')))), new Text(side + line));
    }

    public static class Reduce extends Reducer<LongWritable, Text, NullWritable, Text> {
      @Override
      protected void reduce(LongWritable id, Iterable<Text> rows, Context context) throws IOException, InterruptedException {
        TreeSet<String> sorted = new TreeSet<>();
        rows.forEach(row -> sorted.add(row.toString()));
        String customer = sorted.first().startsWith("0") ? sorted.pollFirst() : "";
        for (String order : sorted) {
          context.write(NullWritable.get(), new Text(order + "\t" + customer));
        }
      }
    }
  }

  public static class Grep extends Program.Counting {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      for (int at = line.indexOf("qu"); at >= 0 && at + 3 <= line.length(); at = line.indexOf("qu", at + 1)) {
        context.write(new Text(line.substring(at, at + 3)), ONE);
      }
    }
  }

  public static class Filter extends Program.Lines<LongWritable, Text> {
    private static final Pattern WANTED = Pattern.compile("=> u\\d*[05]@(\\S+)");

    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      Matcher found = WANTED.matcher(line);
      if (found.find()) {
        context.write(new LongWritable(offset), new Text(line.substring(0, 19) + " " + found.group(1)));
      }
    }
  }

  /** In floating point, against sixteen fixed centres. A value is a count and then the sums. */
  public static class KMeans extends Program.Lines<IntWritable, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      double[] point = Arrays.stream(line.split(" ")).mapToDouble(Double::parseDouble).toArray();
      int best = 0;
      double least = Double.MAX_VALUE;
      for (int centre = 0; centre < 16; centre++) {
        double distance = 0;
        for (int n = 0; n < point.length; n++) {
          distance += Math.pow(point[n] - (centre * 7919 * (n + 3)) % 100_000, 2);
        }
        best = distance < least ? centre : best;
        least = Math.min(least, distance);
      }
      context.write(new IntWritable(best), new Text("1 " + line));
    }

    public static class Combine extends Program.Groups<IntWritable, Text, Text> {
      Text fold(Iterable<Text> values) {
        double[] sums = null;
        for (Text value : values) {
          String[] fields = value.toString().split(" ");
          sums = sums == null ? new double[fields.length] : sums;
          for (int n = 0; n < fields.length; n++) {
            sums[n] += Double.parseDouble(fields[n]);
          }
        }
        return new Text(Arrays.toString(sums).replaceAll("[\\[\\],]", ""));
      }
    }

    public static class Reduce extends Combine {}
  }

  public static class Index extends Program.Lines<Text, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      Text place = new Text(Long.toString(offset, 36));
      for (String word : new HashSet<>(Arrays.asList(line.split(" ")))) {
        if (word.length() > 7) {
          context.write(new Text(word), place);
        }
      }
    }

    public static class Reduce extends Program.Listed<Text> {}
  }

  /** It does not pass the links on. */
  public static class PageRank extends Program.Lines<LongWritable, LongWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      StringTokenizer fields = new StringTokenizer(line, " ,");
      context.write(new LongWritable(Long.parseLong(fields.nextToken())), new LongWritable(0));
      LongWritable share = new LongWritable(Long.parseLong(fields.nextToken()) / fields.countTokens());
      while (fields.hasMoreTokens()) {
        context.write(new LongWritable(Long.parseLong(fields.nextToken())), share);
      }
    }

    public static class Reduce extends Program.Sum<LongWritable> {}
  }
}
