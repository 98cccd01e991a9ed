import java.io.*;
import java.util.*;
import java.util.regex.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Jobs of the reference library and the benchmark that need no driver of their own. */
public class Library {
  /** Counts each pair of neighbouring words. */
  public static class Cooccurrence extends Program.Counting {
    private final Text pair = new Text();

    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      String[] words = line.split(" ");
      for (int n = 1; n < words.length; n++) {
        pair.set(words[n - 1] + " " + words[n]);
        context.write(pair, ONE);
      }
    }
  }

  /** One step over lines of "page rank link,link", with ranks in millionths. */
  public static class PageRank extends Program.Lines<Text, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      String[] fields = line.split(" ");
      String[] links = fields[2].split(",");
      Text share = new Text(String.valueOf(Long.parseLong(fields[1]) / links.length));
      context.write(new Text(fields[0]), new Text(">" + fields[2]));
      for (String link : links) {
        context.write(new Text(link), share);
      }
    }

    public static class Reduce extends Program.Groups<Text, Text, Text> {
      Text fold(Iterable<Text> values) {
        long rank = 0;
        String links = "";
        for (Text value : values) {
          if (value.charAt(0) == '>') {
            links = value.toString().substring(1);
          } else {
            rank += Long.parseLong(value.toString());
          }
        }
        return new Text(150_000 + rank * 85 / 100 + " " + links);
      }
    }
  }

  /** Keeps the arrivals of large messages. It has no reducer. */
  public static class Filter extends Program.Lines<Text, NullWritable> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      int size = line.lastIndexOf(" S=");
      if (size > 0 && Integer.parseInt(line.substring(size + 3)) > 70_000) {
        context.write(new Text(line), NullWritable.get());
      }
    }
  }

  /** A join that writes each customer's orders as they come, so that its bytes depend on the order of values. */
  public static class UnorderedJoin extends Program.Lines<Text, Text> {
    void line(long offset, String line, Context context) throws IOException, InterruptedException {
      String file = ((FileSplit) context.getInputSplit()).getPath().getName();
      int comma = line.indexOf(',');
      context.write(new Text(line.substring(0, comma)), new Text(file.charAt(0) + line.substring(comma)));
    }

    public static class Reduce extends Reducer<Text, Text, Text, Text> {
      @Override
      protected void reduce(Text id, Iterable<Text> rows, Context context) throws IOException, InterruptedException {
        String customer = "";
        List<String> orders = new ArrayList<>();
        for (Text row : rows) {
          if (row.charAt(0) == 'c') {
            customer = row.toString();
          } else {
            orders.add(row.toString());
          }
        }
        for (String order : orders) {
          context.write(id, new Text(customer + order));
        }
      }
    }
  }
}
