package mradvisor;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;

/** Weighs the heap while a mapper, combiner or reducer works, and notes the least that one record or key allocates. */
final class Scale {
  private static long emptyHeapBytes;

  private final com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final StringBuilder weights = new StringBuilder();
  private long thread = -1;
  private long allocatedBefore;
  private long leastAllocated = -1;

  static void noteEmptyHeap() {
    emptyHeapBytes = liveBytes();
  }

  /** As the collector left it, whatever other threads have allocated since. */
  private static long liveBytes() {
    System.gc();
    long bytes = -Remote.cachedBytes();
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getType() == MemoryType.HEAP) {
        bytes += pool.getCollectionUsage().getUsed();
      }
    }
    return bytes;
  }

  void weigh() {
    weights.append(liveBytes() - emptyHeapBytes).append(' ');
  }

  void beginStep() {
    thread = Thread.currentThread().getId();
    allocatedBefore = threads.getThreadAllocatedBytes(thread);
  }

  void endStep() {
    if (thread == Thread.currentThread().getId()) {
      long allocated = threads.getThreadAllocatedBytes(thread) - allocatedBefore;
      leastAllocated = leastAllocated < 0 ? allocated : Math.min(leastAllocated, allocated);
    }
    thread = -1;
  }

  /** Takes the last weight. Call it before cleanup, which may well empty what the task has gathered. */
  void finish(String role) {
    weigh();
    Trace.run.add(role + ".weights", weights).add(role + ".step_bytes", Math.max(0, leastAllocated));
  }
}
