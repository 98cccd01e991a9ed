package mradvisor.probe;

import java.io.File;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mradvisor.messages.Spill;
import mradvisor.messages.SpillWrite;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.QuickSort;

/** Records a lap's spills: each write request as the kernel gets it, and the CPU that sorting took. */
public final class Trace implements IndexedSorter {
  // .../local7/m3/output/spill12.out
  private static final Pattern SPILL = Pattern.compile("/m(\\d+)/output/spill(\\d+)\\.out$");
  private static final ThreadLocal<long[]> SORTED = ThreadLocal.withInitial(() -> new long[2]);

  private final QuickSort sorter = new QuickSort();

  private static long threadNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  /** MapTask opens a spill's file, sorts, combines, writes and closes it, all on one thread. */
  static OutputStream watch(File file, OutputStream stream) {
    Notes notes = Notes.current;
    Matcher spill = SPILL.matcher(file.getPath());
    if (notes == null || !spill.find()) {
      return stream;
    }
    long task = Long.parseLong(spill.group(1));
    long opened = threadNanos();
    return new FilterOutputStream(stream) {
      private boolean closed;

      @Override
      public void write(byte[] data, int offset, int length) throws IOException {
        notes.writes.add(new SpillWrite().task(task).length(length));
        out.write(data, offset, length);
      }

      @Override
      public void close() throws IOException {
        out.close();
        if (!closed) {
          closed = true;
          long[] sorted = SORTED.get();
          notes.spills.add(new Spill().records(sorted[0]).sortNanos(sorted[1]).nanos(threadNanos() - opened));
        }
      }
    };
  }

  @Override
  public void sort(IndexedSortable records, int from, int to) {
    sort(records, from, to, null);
  }

  @Override
  public void sort(IndexedSortable records, int from, int to, Progressable progress) {
    long began = threadNanos();
    sorter.sort(records, from, to, progress);
    SORTED.set(new long[] {to - from, threadNanos() - began});
  }
}
