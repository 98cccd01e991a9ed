package mradvisor;

import java.io.File;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.QuickSort;

/** Records a probe run's spills: each write request as the kernel gets it, and the CPU that sorting took. */
public final class Trace implements IndexedSorter {
  // .../local7/m3/output/spill12.out
  private static final Pattern SPILL = Pattern.compile("/m(\\d+)/output/spill(\\d+)\\.out$");
  private static final ThreadLocal<long[]> SORTED = ThreadLocal.withInitial(() -> new long[2]);

  /** The reply to the run in progress. */
  static volatile Message run;

  private final QuickSort sorter = new QuickSort();

  static long threadNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  /** MapTask opens a spill's file, sorts, combines, writes and closes it, all on one thread. */
  static OutputStream watch(File file, OutputStream stream) {
    Message reply = run;
    Matcher spill = SPILL.matcher(file.getPath());
    if (reply == null || !spill.find()) {
      return stream;
    }
    long opened = threadNanos();
    return new FilterOutputStream(stream) {
      private boolean closed;

      @Override
      public void write(byte[] data, int offset, int length) throws IOException {
        synchronized (reply) {
          reply.add("write.task", spill.group(1)).add("write.bytes", length);
        }
        out.write(data, offset, length);
      }

      @Override
      public void close() throws IOException {
        out.close();
        if (!closed) {
          closed = true;
          long[] sorted = SORTED.get();
          synchronized (reply) {
            reply.add("spill.task", spill.group(1)).add("spill.records", sorted[0]).add("spill.bytes", file.length());
            reply.add("spill.sort_nanos", sorted[1]).add("spill.nanos", threadNanos() - opened);
          }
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
