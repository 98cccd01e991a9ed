package oracle;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/** One task's side of the shuffle, in memory. It sorts and combines where MapTask and MergeManagerImpl may. */
final class Shuffle {
  /** The default of mapreduce.map.combine.minspills. */
  private static final int SPILLS_TO_COMBINE_AGAIN = 3;

  private final Attempt attempt;
  private final Variation variation;
  private final RawComparator<?> comparator;
  private final DataOutputBuffer buffer = new DataOutputBuffer();
  private final List<List<Record>> held = new ArrayList<>();
  private final List<List<Record>> spilled = new ArrayList<>();
  private int records;
  private int spills;

  static final class Record {
    byte[] key;
    byte[] value;
  }

  Shuffle(Attempt attempt, Variation variation) {
    this.attempt = attempt;
    this.variation = variation;
    comparator = attempt.job.getOutputKeyComparator();
    for (int i = 0; i < attempt.job.getNumReduceTasks(); i++) {
      held.add(new ArrayList<>());
      spilled.add(new ArrayList<>());
    }
  }

  /** Takes a map's record. A spill runs at once, so the combiner meets the mapper in the middle of its work. */
  void collect(Object key, Object value) throws IOException {
    held.get(attempt.partition(key, value, held.size())).add(record(key, value));
    if (++records % variation.spillRecords == 0) {
      spill();
    }
  }

  List<List<Record>> flush() throws IOException {
    spill();
    if (spills >= SPILLS_TO_COMBINE_AGAIN) {
      for (int i = 0; i < spilled.size(); i++) {
        spilled.set(i, combined(spilled.get(i)));
      }
    }
    return spilled;
  }

  /** Gives a reducer its input. Only the old API's combiner also runs here, in a merge to disk. */
  RawKeyValueIterator merge(List<Record> fetched) throws IOException {
    boolean toDisk = variation.spillRecords < Integer.MAX_VALUE && !attempt.newApi;
    return sorted(toDisk ? combined(fetched) : fetched, true);
  }

  private void spill() throws IOException {
    spills++;
    for (int i = 0; i < held.size(); i++) {
      spilled.get(i).addAll(combined(held.get(i)));
      held.get(i).clear();
    }
  }

  /** Sorts the run, and gives what the combiner makes of it, if one runs. */
  private List<Record> combined(List<Record> run) throws IOException {
    RawKeyValueIterator inOrder = sorted(run, false);
    if (run.isEmpty() || !variation.combines || !attempt.hasCombiner()) {
      return run;
    }
    List<Record> written = new ArrayList<>();
    attempt.combine(inOrder, (key, value) -> written.add(record(key, value)));
    return written;
  }

  private Record record(Object key, Object value) throws IOException {
    if (key.getClass() != attempt.keyClass || value.getClass() != attempt.valueClass) {
      throw new IOException("Type mismatch: " + key.getClass() + ", " + value.getClass());
    }
    Record record = new Record();
    record.key = bytes(key);
    record.value = bytes(value);
    return record;
  }

  private byte[] bytes(Object writable) throws IOException {
    ((Writable) writable).write(buffer.reset());
    return Arrays.copyOf(buffer.getData(), buffer.getLength());
  }

  private RawKeyValueIterator sorted(List<Record> run, boolean lastSort) {
    variation.arrange(run, lastSort);
    run.sort((a, b) -> comparator.compare(a.key, 0, a.key.length, b.key, 0, b.key.length));
    Iterator<Record> rest = run.iterator();
    return new RawKeyValueIterator() {
      private final DataInputBuffer key = new DataInputBuffer();
      private final DataInputBuffer value = new DataInputBuffer();

      @Override
      public boolean next() {
        if (!rest.hasNext()) {
          return false;
        }
        Record record = rest.next();
        key.reset(record.key, record.key.length);
        value.reset(record.value, record.value.length);
        return true;
      }

      @Override
      public DataInputBuffer getKey() {
        return key;
      }

      @Override
      public DataInputBuffer getValue() {
        return value;
      }

      @Override
      public Progress getProgress() {
        return new Progress();
      }

      @Override
      public void close() {}
    };
  }
}
