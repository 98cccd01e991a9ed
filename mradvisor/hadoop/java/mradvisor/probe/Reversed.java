package mradvisor.probe;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;
import org.apache.hadoop.util.Progress;

/**
 * Hadoop's shuffle, but with the values of each key in reverse. Fetching in another order would not do that: the merge
 * sorts map outputs by their size.
 */
public final class Reversed<K, V> extends Shuffle<K, V> {
  private RawComparator<?> order;

  @Override
  @SuppressWarnings("rawtypes")
  public void init(ShuffleConsumerPlugin.Context context) {
    super.init(context);
    order = context.getJobConf().getOutputKeyComparator();
  }

  @Override
  public RawKeyValueIterator run() throws IOException, InterruptedException {
    RawKeyValueIterator merged = super.run();
    return new RawKeyValueIterator() {
      private final Deque<byte[][]> ties = new ArrayDeque<>();
      private final DataInputBuffer key = new DataInputBuffer();
      private final DataInputBuffer value = new DataInputBuffer();
      private byte[][] ahead = read();

      private byte[][] read() throws IOException {
        return merged.next() ? new byte[][] {copy(merged.getKey()), copy(merged.getValue())} : null;
      }

      @Override
      public boolean next() throws IOException {
        if (ties.isEmpty()) {
          while (ahead != null && (ties.isEmpty() || equal(ties.peek()[0], ahead[0]))) {
            ties.push(ahead);
            ahead = read();
          }
        }
        byte[][] record = ties.poll();
        if (record != null) {
          key.reset(record[0], record[0].length);
          value.reset(record[1], record[1].length);
        }
        return record != null;
      }

      @Override public DataInputBuffer getKey() { return key; }
      @Override public DataInputBuffer getValue() { return value; }
      @Override public Progress getProgress() { return merged.getProgress(); }
      @Override public void close() throws IOException { merged.close(); }
    };
  }

  private boolean equal(byte[] one, byte[] other) {
    return order.compare(one, 0, one.length, other, 0, other.length) == 0;
  }

  private static byte[] copy(DataInputBuffer buffer) {
    return Arrays.copyOfRange(buffer.getData(), buffer.getPosition(), buffer.getLength());
  }
}
