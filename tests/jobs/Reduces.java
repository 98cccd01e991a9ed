import java.io.*;
import java.util.*;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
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

  /** Of values with the same score, the first one wins. */
  public static class Best extends Base {
    @Override
    long fold(Iterable<LongWritable> values) {
      long best = -10_000_000;
      for (LongWritable value : values) {
        if (value.get() / 10_000_000 > best / 10_000_000) {
          best = value.get();
        }
      }
      return best;
    }
  }

  /** A sum in the first `pass.iteration`, which a job's fingerprint leaves out, and a hash of the sequence after it. */
  public static class ByIteration extends Base {
    private long factor;

    @Override
    protected void setup(Context context) {
      factor = context.getConfiguration().getLong("pass.iteration", 1);
    }

    @Override
    long fold(Iterable<LongWritable> values) {
      long total = 0;
      for (LongWritable value : values) {
        total = total * factor + value.get();
      }
      return total;
    }
  }

  /** Holds an array of `hold.mb` from its setup on. */
  public static class Holding extends Sum {
    private byte[] table;

    @Override
    protected void setup(Context context) {
      table = new byte[context.getConfiguration().getInt("hold.mb", 0) << 20];
    }
  }

  /** Holds 20 MB while it works on a key, and nothing between keys. */
  public static class Scratch extends Base {
    @Override
    long fold(Iterable<LongWritable> values) {
      byte[] seen = new byte[20 << 20];
      for (LongWritable value : values) {
        seen[(int) (value.get() % 100)] = 1;
      }
      return seen[80];
    }
  }

  /** Keeps every key that it has had. */
  public static class Gathering extends Sum {
    private final List<String> keys = new ArrayList<>();

    @Override
    protected void reduce(Text key, Iterable<LongWritable> values, Context context) throws IOException, InterruptedException {
      keys.add(key.toString());
      super.reduce(key, values, context);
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

  /** Writes an Avro file, whose sync marks are random. */
  public static class AvroOutput extends FileOutputFormat<Text, LongWritable> {
    @Override
    public RecordWriter<Text, LongWritable> getRecordWriter(TaskAttemptContext context) throws IOException {
      Path file = getDefaultWorkFile(context, ".avro");
      DataFileWriter<String> out = new DataFileWriter<>(new GenericDatumWriter<String>());
      out.create(Schema.create(Schema.Type.STRING), file.getFileSystem(context.getConfiguration()).create(file));
      return new RecordWriter<Text, LongWritable>() {
        @Override
        public void write(Text key, LongWritable value) throws IOException {
          out.append(key + " " + value);
        }

        @Override
        public void close(TaskAttemptContext context) throws IOException {
          out.close();
        }
      };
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
