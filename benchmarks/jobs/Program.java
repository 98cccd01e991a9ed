import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.*;

/** Program CLASS IN OUT: runs the mapper CLASS on lines, with its nested Combine, Reduce, Partition and Group if it has them. */
public class Program extends Configured implements Tool {
  public abstract static class Lines<K, V> extends Mapper<LongWritable, Text, K, V> {
    abstract void line(long offset, String line, Context context) throws IOException, InterruptedException;

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      line(offset.get(), line.toString(), context);
    }
  }

  public abstract static class Groups<K, V, O> extends Reducer<K, V, K, O> {
    abstract O fold(Iterable<V> values) throws IOException;

    @Override
    protected void reduce(K key, Iterable<V> values, Context context) throws IOException, InterruptedException {
      context.write(key, fold(values));
    }
  }

  public static class Sum<K> extends Groups<K, LongWritable, LongWritable> {
    @Override
    LongWritable fold(Iterable<LongWritable> values) {
      long sum = 0;
      for (LongWritable value : values) {
        sum += value.get();
      }
      return new LongWritable(sum);
    }
  }

  public static class Listed<K> extends Groups<K, Text, Text> {
    @Override
    Text fold(Iterable<Text> values) {
      Set<String> sorted = new TreeSet<>();
      for (Text value : values) {
        sorted.add(value.toString());
      }
      return new Text(String.join(";", sorted));
    }
  }

  /** Counts what it emits: the same sum is its combiner and its reducer. */
  public abstract static class Counting extends Lines<Text, LongWritable> {
    static final LongWritable ONE = new LongWritable(1);

    public static class Combine extends Sum<Text> {}

    public static class Reduce extends Sum<Text> {}
  }

  @Override
  @SuppressWarnings({"unchecked", "rawtypes"})
  public int run(String[] args) throws Exception {
    Class mapper = Class.forName(args[0].replace('.', '$'));
    Map<String, Class> nested = new HashMap<>();
    for (Class each : mapper.getClasses()) {
      nested.putIfAbsent(each.getSimpleName(), each);
    }
    Class typed = mapper.getSuperclass() == Counting.class ? Counting.class : mapper;
    Type[] types = ((ParameterizedType) typed.getGenericSuperclass()).getActualTypeArguments();
    Job job = Job.getInstance(getConf(), args[0]);
    job.setJarByClass(Program.class);
    job.setMapperClass(mapper);
    job.setMapOutputKeyClass((Class) types[0]);
    job.setMapOutputValueClass((Class) types[1]);
    if (nested.containsKey("Reduce")) {
      job.setReducerClass(nested.get("Reduce"));
    } else {
      job.setNumReduceTasks(0);
    }
    if (nested.containsKey("Combine")) {
      job.setCombinerClass(nested.get("Combine"));
    }
    if (nested.containsKey("Group")) {
      job.setPartitionerClass(nested.get("Partition"));
      job.setGroupingComparatorClass(nested.get("Group"));
    }
    FileInputFormat.addInputPath(job, new Path(args[1]));
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Program(), args));
  }
}
