package mradvisor;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.util.ReflectionUtils;

/** Watches one probe map: what it emits for each record, what its objects hold at the end, and how much memory. */
@SuppressWarnings("unchecked")
public final class Watch {
  private static final int KEPT_PAIRS = 4000;
  private static final int KEY_PREFIX_BYTES = 24;
  /** Watched maps run one at a time. */
  private static volatile Watch current;
  private static long emptyHeapBytes;

  private final int number;
  /** Python wants to know which of these the records changed. */
  private final List<String> fields;
  private Map<String, String> fieldsBefore = Collections.emptyMap();
  private Map<String, String> fieldsAfter = Collections.emptyMap();
  private final List<Long> emitted = new ArrayList<>();
  private final List<String> pairs = new ArrayList<>();
  private String mapperKey;
  private String realMapper;
  private Object mapper;
  private boolean reading;
  private long emittedOutside;
  private String state = "";
  private long heldBytes;

  Watch(int number, List<String> fields) {
    this.number = number;
    this.fields = fields;
  }

  static void noteEmptyHeap() {
    emptyHeapBytes = liveBytes();
  }

  private static long liveBytes() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory() - Remote.cachedBytes();
  }

  void install(JobConf conf) {
    current = this;
    mapperKey = conf.getUseNewMapper() ? "mapreduce.job.map.class" : "mapred.mapper.class";
    realMapper = conf.getRaw(mapperKey);
    conf.set(mapperKey, (conf.getUseNewMapper() ? NewMapper.class : OldMapper.class).getName());
    conf.set("mapreduce.job.map.output.collector.class", Tap.class.getName());
  }

  synchronized void nextRecord() {
    if (!reading) {
      fieldsBefore = State.ofFields(mapper, fields);
    }
    reading = true;
    emitted.add(0L);
  }

  /** Before cleanup, which may well empty what the mapper has gathered. */
  synchronized void endOfInput() {
    reading = false;
    state = State.of(mapper);
    fieldsAfter = State.ofFields(mapper, fields);
    if (number == 0) {
      heldBytes = liveBytes() - emptyHeapBytes;
    }
  }

  private synchronized void emit(byte[] pair, int keyBytes, int pairBytes, int partition) {
    int key = WritableComparator.hashBytes(pair, 0, keyBytes);
    int value = WritableComparator.hashBytes(pair, keyBytes, pairBytes - keyBytes);
    if (!reading) {
      emittedOutside++;
      return;
    }
    int last = emitted.size() - 1;
    emitted.set(last, ((emitted.get(last) * 1000003 + key) * 1000003 + value) * 1000003 + partition + 1);
    if (pairs.size() < KEPT_PAIRS) {
      byte[] prefix = Arrays.copyOf(pair, Math.min(keyBytes, KEY_PREFIX_BYTES));
      pairs.add(key + "_" + value + "_" + org.apache.hadoop.util.StringUtils.byteToHexString(prefix));
    }
  }

  void describe(Message reply) {
    StringBuilder hashes = new StringBuilder();
    for (long hash : emitted) {
      hashes.append(hash).append(' ');
    }
    fieldsBefore.forEach((name, hash) -> reply.add(hash.equals(fieldsAfter.get(name)) ? "watch.kept" : "watch.changed", name));
    reply.add("watch.emitted", hashes).add("watch.pairs", String.join(" ", pairs)).add("watch.state", state);
    reply.add("watch.emitted_outside", emittedOutside).add("watch.held_bytes", heldBytes);
  }

  public static final class NewMapper extends Mapper<Object, Object, Object, Object> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      Edits.restore(context.getConfiguration(), current.mapperKey, current.realMapper);
      try {
        current.mapper = ReflectionUtils.newInstance(context.getMapperClass(), context.getConfiguration());
      } catch (ClassNotFoundException absent) {
        throw new IOException(absent);
      }
      ((Mapper<Object, Object, Object, Object>) current.mapper).run(context);
    }
  }

  public static final class OldMapper extends MapReduceBase implements org.apache.hadoop.mapred.Mapper<Object, Object, Object, Object> {
    private org.apache.hadoop.mapred.Mapper<Object, Object, Object, Object> real;

    @Override
    public void configure(JobConf conf) {
      Edits.restore(conf, current.mapperKey, current.realMapper);
      current.mapper = real = ReflectionUtils.newInstance(conf.getMapperClass(), conf);
    }

    @Override
    public void map(Object key, Object value, OutputCollector<Object, Object> out, Reporter reporter) throws IOException {
      real.map(key, value, out, reporter);
    }

    @Override
    public void close() throws IOException {
      real.close();
    }
  }

  /** Takes the sort buffer's place. */
  public static final class Tap implements MapOutputCollector<Object, Object> {
    private final DataOutputBuffer buffer = new DataOutputBuffer();
    private Serializer<Object> keys;
    private Serializer<Object> values;

    @Override
    public void init(Context context) throws IOException {
      JobConf conf = context.getJobConf();
      SerializationFactory factory = new SerializationFactory(conf);
      keys = factory.getSerializer((Class<Object>) conf.getMapOutputKeyClass());
      values = factory.getSerializer((Class<Object>) conf.getMapOutputValueClass());
      keys.open(buffer);
      values.open(buffer);
    }

    @Override
    public synchronized void collect(Object key, Object value, int partition) throws IOException {
      buffer.reset();
      keys.serialize(key);
      int keyBytes = buffer.getLength();
      values.serialize(value);
      current.emit(buffer.getData(), keyBytes, buffer.getLength(), partition);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
