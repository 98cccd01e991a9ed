package mradvisor.hook;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapreduce.JobStatus;

/**
 * Keeps the driver out of a heap that a tuned local job has filled. The JVM throws its error at whichever thread
 * allocates next, and only a task's failure can be rescued.
 */
final class SharedHeap {
  /** The heap is low while less than one part in this many is free. */
  private static final int FREE_PART = 10;
  /** A sound job may keep the heap low, so that holds the driver for only this many steps. A full heap has no limit. */
  private static final int STEPS = 100, STEP_MS = 100;
  /** Enough room for what the driver allocates in one poll. */
  private static final int TRIAL_BYTES = 64 << 10;

  /** The threads of the executions that could be rescued. It is an array, since reading one allocates nothing. */
  private static volatile Thread[] tuned = {};
  /** Keeps the compiler from dropping the trial. */
  private static volatile byte[] trial;

  static synchronized void watch(Thread job) {
    List<Thread> running = new ArrayList<>();
    for (Thread thread : tuned) {
      if (thread.isAlive()) {
        running.add(thread);
      }
    }
    if (job != null) {
      running.add(job);
    }
    tuned = running.toArray(new Thread[0]);
  }

  static void awaitTunedJobs() throws InterruptedException {
    for (Thread job : tuned) {
      job.join();
    }
  }

  /** Parks the calling thread until it can allocate, or no tuned job runs. Nothing here may allocate but the trial. */
  static void awaitRoom() {
    int step = 0;
    try {
      for (Thread job : tuned) {
        while (job.isAlive() && ((step++ < STEPS && isLow()) || isFull())) {
          job.join(STEP_MS);
        }
      }
    } catch (InterruptedException forTheDriver) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean isLow() {
    Runtime jvm = Runtime.getRuntime();
    return jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory() < jvm.maxMemory() / FREE_PART;
  }

  /** Tries, since the JVM's figures count room that its collector cannot use. */
  private static boolean isFull() {
    try {
      trial = new byte[TRIAL_BYTES];
      trial = null;
      return false;
    } catch (OutOfMemoryError full) {
      return true;
    }
  }

  /**
   * Gives a copy of the status that awaits room when its state is read. Job.monitorAndPrintJob does that as it wakes
   * from each sleep, in which the heap may have filled, and before it allocates.
   */
  static JobStatus guarding(JobStatus status) throws IllegalAccessException {
    JobStatus copy = new GuardingStatus();
    for (Field field : JobStatus.class.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        field.set(copy, field.get(status));
      }
    }
    return copy;
  }

  private static final class GuardingStatus extends org.apache.hadoop.mapred.JobStatus {
    @Override
    public State getState() {
      awaitRoom();
      return super.getState();
    }
  }
}
