import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.*;

/** OldApi IN OUT: counts words by length. It has no ToolRunner, so it ignores -D. */
public class OldApi {
  public static class Lengths extends MapReduceBase implements Mapper<LongWritable, Text, IntWritable, IntWritable> {
    @Override
    public void map(LongWritable offset, Text line, OutputCollector<IntWritable, IntWritable> out, Reporter reporter)
        throws IOException {
      for (String word : line.toString().split(" ")) {
        out.collect(new IntWritable(word.length()), new IntWritable(1));
      }
    }
  }

  public static class Count extends MapReduceBase implements Reducer<IntWritable, IntWritable, IntWritable, IntWritable> {
    @Override
    public void reduce(IntWritable key, Iterator<IntWritable> values, OutputCollector<IntWritable, IntWritable> out, Reporter reporter)
        throws IOException {
      int sum = 0;
      while (values.hasNext()) {
        sum += values.next().get();
      }
      out.collect(key, new IntWritable(sum));
    }
  }

  public static void main(String[] args) throws IOException {
    JobConf conf = new JobConf(OldApi.class);
    conf.setMapperClass(Lengths.class);
    conf.setCombinerClass(Count.class);
    conf.setReducerClass(Count.class);
    conf.setOutputKeyClass(IntWritable.class);
    conf.setOutputValueClass(IntWritable.class);
    FileInputFormat.setInputPaths(conf, args[0]);
    FileOutputFormat.setOutputPath(conf, new Path(args[1]));
    JobClient.runJob(conf);
  }
}
