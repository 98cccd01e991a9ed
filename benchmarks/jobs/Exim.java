import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Exim mainlog parsing, as in the first paper: gathers the lines of each message under its id. Usage: Exim IN OUT */
public class Exim extends Configured implements Tool {
  public static class ByMessage extends Mapper<LongWritable, Text, Text, Text> {
    // 2026-03-01 09:15:02 1rQx4e-0003Zk-9c <= sender@example.org H=mx.example.org [192.0.2.7] P=esmtp S=5120
    private static final Pattern LINE = Pattern.compile("(\\S+ \\S+) (\\w{6}-\\w{6}-\\w{2}) (.*)");
    private final Text id = new Text();
    private final Text event = new Text();

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      Matcher fields = LINE.matcher(line.toString());
      if (fields.matches()) {
        id.set(fields.group(2));
        event.set(fields.group(1) + " " + fields.group(3));
        context.write(id, event);
      }
    }
  }

  public static class Transaction extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text id, Iterable<Text> events, Context context) throws IOException, InterruptedException {
      List<String> sorted = new ArrayList<>();
      for (Text event : events) {
        sorted.add(event.toString());
      }
      Collections.sort(sorted);
      context.write(id, new Text(String.join(" | ", sorted)));
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "exim mainlog");
    job.setJarByClass(Exim.class);
    job.setMapperClass(ByMessage.class);
    job.setReducerClass(Transaction.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Exim(), args));
  }
}
