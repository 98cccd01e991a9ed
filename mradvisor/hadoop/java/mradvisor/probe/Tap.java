package mradvisor.probe;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import mradvisor.messages.Tapped;
import mradvisor.shared.Reflect;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;

/**
 * Hadoop's sort buffer, for the trials. It sums a hash of each pair, which no order changes. And the mapper waits for
 * each spill: otherwise, on a busy machine, it gets through a small sample during the first one.
 */
public final class Tap<K, V> extends MapTask.MapOutputBuffer<K, V> {
  private final Field spilling = Reflect.field(MapTask.MapOutputBuffer.class, "spillInProgress");
  private final DataOutputBuffer pair = new DataOutputBuffer();
  private final int[] firstKeys = new int[4000];
  private Serializer<K> keys;
  private Serializer<V> values;
  private int count;
  private long sum;

  public Tap() throws NoSuchFieldException {}

  @Override
  @SuppressWarnings("unchecked")
  public void init(MapOutputCollector.Context context) throws IOException, ClassNotFoundException {
    super.init(context);
    JobConf conf = context.getJobConf();
    SerializationFactory factory = new SerializationFactory(conf);
    keys = factory.getSerializer((Class<K>) conf.getMapOutputKeyClass());
    values = factory.getSerializer((Class<V>) conf.getMapOutputValueClass());
    keys.open(pair);
    values.open(pair);
  }

  @Override
  public synchronized void collect(K key, V value, int partition) throws IOException {
    super.collect(key, value, partition);
    pair.reset();
    keys.serialize(key);
    if (count < firstKeys.length) {
      firstKeys[count++] = WritableComparator.hashBytes(pair.getData(), pair.getLength());
    }
    values.serialize(value);
    long hash = partition;
    for (int i = 0; i < pair.getLength(); i++) {
      hash = (Long.rotateLeft(hash, 23) + pair.getData()[i] + 1) * 0x9E3779B97F4A7C15L;
    }
    sum += hash ^ hash >>> 32;
    try {
      while (spilling.getBoolean(this)) {
        Thread.sleep(1);
      }
    } catch (IllegalAccessException | InterruptedException error) {
      throw new IOException(error);
    }
  }

  @Override
  public void flush() throws IOException, ClassNotFoundException, InterruptedException {
    super.flush();
    List<Long> hashes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      hashes.add((long) firstKeys[i]);
    }
    Notes.current.taps.add(new Tapped().keyHashes(hashes).pairSum(sum));
  }
}
