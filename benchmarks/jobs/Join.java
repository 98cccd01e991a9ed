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

/** Join IN OUT: a reduce-side join of IN/customers with IN/orders, whose lines both begin with the customer's id. */
public class Join extends Configured implements Tool {
  public static class Tagged extends Mapper<LongWritable, Text, Text, Text> {
    private final Text id = new Text();
    private final Text row = new Text();
    private String tag;

    @Override
    protected void setup(Context context) {
      tag = ((FileSplit) context.getInputSplit()).getPath().getName().substring(0, 1);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String[] fields = line.toString().split(",", 2);
      id.set(fields[0]);
      row.set(tag + fields[1]);
      context.write(id, row);
    }
  }

  public static class Pairs extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text id, Iterable<Text> rows, Context context) throws IOException, InterruptedException {
      String customer = "unknown";
      List<String> orders = new ArrayList<>();
      for (Text row : rows) {
        if (row.charAt(0) == 'c') {
          customer = row.toString().substring(1);
        } else {
          orders.add(row.toString().substring(1));
        }
      }
      Collections.sort(orders);
      for (String order : orders) {
        context.write(id, new Text(customer + "," + order));
      }
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "join");
    job.setJarByClass(Join.class);
    job.setMapperClass(Tagged.class);
    job.setReducerClass(Pairs.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Join(), args));
  }
}
