package mradvisor.probe;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.List;
import mradvisor.messages.Role;
import mradvisor.messages.Weighing;
import mradvisor.view.Remote;

/** Weighs the heap while a mapper, combiner or reducer works, and notes the least that one record or key allocates. */
final class Scale {
  private static long emptyHeapBytes;

  private final com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final List<Long> weights = new ArrayList<>();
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
    weights.add(liveBytes() - emptyHeapBytes);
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
  void finish(Role role) {
    weigh();
    long stepBytes = Math.max(0, leastAllocated);
    Notes.current.weighings.add(new Weighing().role(role).weights(new ArrayList<>(weights)).stepBytes(stepBytes));
  }
}
