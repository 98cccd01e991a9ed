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

/** KMeans IN OUT: `kmeans.iterations` (5) iterations over the lines' lengths, in fixed point, with the centroids in the cache. */
public class KMeans extends Configured implements Tool {
  public static class Nearest extends Mapper<LongWritable, Text, IntWritable, Text> {
    private final List<Long> centroids = new ArrayList<>();

    @Override
    protected void setup(Context context) throws IOException {
      for (String line : java.nio.file.Files.readAllLines(new File("centroids").toPath())) {
        centroids.add(Long.parseLong(line.split("\t")[1]));
      }
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      long point = line.getLength() * 1000L;
      int best = 0;
      for (int n = 1; n < centroids.size(); n++) {
        if (Math.abs(centroids.get(n) - point) < Math.abs(centroids.get(best) - point)) {
          best = n;
        }
      }
      context.write(new IntWritable(best), new Text(point + " 1"));
    }
  }

  public static class Partial extends Reducer<IntWritable, Text, IntWritable, Text> {
    String result(long sum, long count) {
      return sum + " " + count;
    }

    @Override
    protected void reduce(IntWritable key, Iterable<Text> values, Context context) throws IOException, InterruptedException {
      long sum = 0;
      long count = 0;
      for (Text value : values) {
        sum += Long.parseLong(value.toString().split(" ")[0]);
        count += Long.parseLong(value.toString().split(" ")[1]);
      }
      context.write(key, new Text(result(sum, count)));
    }
  }

  public static class Centre extends Partial {
    @Override
    String result(long sum, long count) {
      return String.valueOf(sum / count);
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    FileSystem fs = FileSystem.get(getConf());
    Path centroids = fs.makeQualified(new Path(args[1], "0/part-r-00000"));
    try (OutputStream out = fs.create(centroids)) {
      out.write("0\t60000\n1\t80000\n2\t90000\n".getBytes("UTF-8"));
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
