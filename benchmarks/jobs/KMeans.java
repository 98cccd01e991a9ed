import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.*;

/** KMeans IN OUT: `kmeans.iterations` (5) iterations over lines of coordinates, in fixed point, with the centroids in the cache. */
public class KMeans extends Configured implements Tool {
  private static final int CENTROIDS = 10;

  static long[] numbers(String line) {
    StringTokenizer fields = new StringTokenizer(line);
    long[] numbers = new long[fields.countTokens()];
    for (int n = 0; n < numbers.length; n++) {
      numbers[n] = Long.parseLong(fields.nextToken());
    }
    return numbers;
  }

  /** Emits each point after a count of one. */
  public static class Nearest extends Mapper<LongWritable, Text, IntWritable, Text> {
    private final List<long[]> centroids = new ArrayList<>();

    @Override
    protected void setup(Context context) throws IOException {
      for (String line : java.nio.file.Files.readAllLines(new File("centroids").toPath())) {
        centroids.add(numbers(line.split("\t")[1]));
      }
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      long[] point = numbers(line.toString());
      int best = 0;
      long least = Long.MAX_VALUE;
      for (int centroid = 0; centroid < centroids.size(); centroid++) {
        long distance = 0;
        for (int n = 0; n < point.length; n++) {
          long apart = centroids.get(centroid)[n] - point[n];
          distance += apart * apart;
        }
        best = distance < least ? centroid : best;
        least = Math.min(least, distance);
      }
      context.write(new IntWritable(best), new Text("1 " + line));
    }
  }

  public static class Partial extends Reducer<IntWritable, Text, IntWritable, Text> {
    long[] result(long[] sums) {
      return sums;
    }

    @Override
    protected void reduce(IntWritable key, Iterable<Text> values, Context context) throws IOException, InterruptedException {
      long[] sums = null;
      for (Text value : values) {
        long[] each = numbers(value.toString());
        sums = sums == null ? new long[each.length] : sums;
        for (int n = 0; n < each.length; n++) {
          sums[n] += each[n];
        }
      }
      context.write(key, new Text(Arrays.toString(result(sums)).replaceAll("[\\[\\],]", "")));
    }
  }

  public static class Centre extends Partial {
    @Override
    long[] result(long[] sums) {
      return Arrays.stream(sums).skip(1).map(sum -> sum / sums[0]).toArray();
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    FileSystem fs = FileSystem.get(getConf());
    Path centroids = fs.makeQualified(new Path(args[1], "0/part-r-00000"));
    try (OutputStream out = fs.create(centroids);
        BufferedReader points = new BufferedReader(new InputStreamReader(fs.open(fs.listStatus(new Path(args[0]))[0].getPath())))) {
      for (int n = 0; n < CENTROIDS; n++) {
        out.write((n + "\t" + points.readLine() + "\n").getBytes("UTF-8"));
      }
    }
    for (int iteration = 1; iteration <= getConf().getInt("kmeans.iterations", 5); iteration++) {
      Job job = Job.getInstance(getConf(), "k-means " + iteration);
      job.getConfiguration().setInt("kmeans.iteration", iteration);
      job.setJarByClass(KMeans.class);
      job.addCacheFile(new java.net.URI(centroids + "#centroids"));
      job.setMapperClass(Nearest.class);
      job.setCombinerClass(Partial.class);
      job.setReducerClass(Centre.class);
      job.setOutputKeyClass(IntWritable.class);
      job.setOutputValueClass(Text.class);
      FileInputFormat.addInputPath(job, new Path(args[0]));
      FileOutputFormat.setOutputPath(job, new Path(args[1], "" + iteration));
      if (!job.waitForCompletion(true)) {
        return 1;
      }
      centroids = fs.makeQualified(new Path(args[1], iteration + "/part-r-00000"));
    }
    return 0;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new KMeans(), args));
  }
}
