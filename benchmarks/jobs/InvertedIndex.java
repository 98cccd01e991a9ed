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

/** InvertedIndex IN OUT: for each long word, the sorted offsets of the lines that hold it. */
public class InvertedIndex extends Configured implements Tool {
  public static class Postings extends Mapper<LongWritable, Text, Text, LongWritable> {
    private final Text word = new Text();

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
        String next = words.nextToken();
        if (next.length() > 8) {
          word.set(next);
          context.write(word, offset);
        }
      }
    }
  }

  public static class Sorted extends Reducer<Text, LongWritable, Text, Text> {
    @Override
    protected void reduce(Text word, Iterable<LongWritable> offsets, Context context) throws IOException, InterruptedException {
      List<Long> all = new ArrayList<>();
      for (LongWritable offset : offsets) {
        all.add(offset.get());
      }
      Collections.sort(all);
      context.write(word, new Text(all.toString()));
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "inverted index");
    job.setJarByClass(InvertedIndex.class);
    job.setMapperClass(Postings.class);
    job.setReducerClass(Sorted.class);
    job.setMapOutputValueClass(LongWritable.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new InvertedIndex(), args));
  }
}
