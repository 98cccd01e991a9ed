package mradvisor;

import java.io.IOException;
import java.lang.reflect.Field;
import org.apache.hadoop.mapred.MapTask;

/**
 * Hadoop's sort buffer, but the mapper waits for each spill. Otherwise, on a busy machine, it gets through a small
 * sample during the first one, and a trial that needs many spills has two.
 */
public final class Paced<K, V> extends MapTask.MapOutputBuffer<K, V> {
  private final Field spilling = Reflect.field(MapTask.MapOutputBuffer.class, "spillInProgress");

  public Paced() throws NoSuchFieldException {}

  @Override
  public void collect(K key, V value, int partition) throws IOException {
    super.collect(key, value, partition);
    try {
      while (spilling.getBoolean(this)) {
        Thread.sleep(1);
      }
    } catch (IllegalAccessException | InterruptedException error) {
      throw new IOException(error);
    }
  }
}
