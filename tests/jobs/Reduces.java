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

/** Reducers, combiners and a partitioner, for the Driver. */
public class Reduces {
  public abstract static class Base extends Reducer<Text, LongWritable, Text, LongWritable> {
    abstract long fold(Iterable<LongWritable> values);

    @Override
    protected void reduce(Text key, Iterable<LongWritable> values, Context context) throws IOException, InterruptedException {
      context.write(key, new LongWritable(fold(values)));
    }
  }

  public static class Sum extends Base {
    @Override
    long fold(Iterable<LongWritable> values) {
      long sum = 0;
      for (LongWritable value : values) {
        sum += value.get();
      }
      return sum;
    }
  }

  /** Not associative, so wrong as a combiner in a way that depends on the spills. */
  public static class Mean extends Base {
    @Override
    long fold(Iterable<LongWritable> values) {
      long sum = 0;
      long count = 0;
      for (LongWritable value : values) {
        sum += value.get();
        count++;
      }
      return sum / count;
    }
  }

  public static class First extends Base {
    @Override
    long fold(Iterable<LongWritable> values) {
      return values.iterator().next().get();
    }
  }

  /** No key has that many values in a sample. */
  public static class FirstHundreds extends Base {
    @Override
    long fold(Iterable<LongWritable> values) {
      long sum = 0;
      int count = 0;
      for (LongWritable value : values) {
        if (++count > 800) {
          break;
        }
        sum += value.get();
      }
      return sum;
    }
  }

  /** Exact on a sample. On the whole input the sums pass 2^24, and their last digits depend on the order. */
  public static class FloatSum extends Base {
    @Override
    long fold(Iterable<LongWritable> values) {
      float sum = 0;
      for (LongWritable value : values) {
        sum += value.get() * 1001;
      }
      return (long) sum;
    }
  }

  /** Right only while it is the one reducer. */
  public static class Top extends Sum {
    private final TreeMap<Long, String> best = new TreeMap<>();

    @Override
    protected void reduce(Text key, Iterable<LongWritable> values, Context context) {
      best.put(-fold(values), key.toString());
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      for (int n = 0; n < 3; n++) {
        Map.Entry<Long, String> entry = best.pollFirstEntry();
        if (entry != null) {
          context.write(new Text(entry.getValue()), new LongWritable(-entry.getKey()));
        }
      }
    }
  }

  /** Never called while there is one reducer. */
  public static class OnlyOne extends Partitioner<Text, LongWritable> {
    @Override
    public int getPartition(Text key, LongWritable value, int partitions) {
      return 7;
    }
  }
}
