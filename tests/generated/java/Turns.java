package oracle;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;

/** Runs tasks at once, a thread each. Only one thread moves at a time, so that every run interleaves alike. */
final class Turns {
  /**
   * Hands over the first few times that a task comes to each statement. A task that enters a rare branch so waits
   * there until the others have entered theirs. Any other schedule is a seed for handing over at random.
   */
  static final int IN_STEP = 0;
  private static final int VISITS_IN_STEP = 2;
  private static final int STEPS_IN_RANDOM_TURN = 8;

  private final List<Runner> waiting = new ArrayList<>();
  private final Code.Loader loader;
  private final Random random;

  private Turns(Code.Loader loader, int schedule) {
    this.loader = loader;
    random = schedule == IN_STEP ? null : new Random(schedule);
  }

  static void run(List<Runnable> tasks, Code.Loader loader, int schedule) throws InterruptedException {
    Turns turns = new Turns(loader, schedule);
    for (Runnable task : tasks) {
      turns.waiting.add(schedule == IN_STEP ? turns.waiting.size() : 0, turns.new Runner(task));
    }
    List<Runner> runners = new ArrayList<>(turns.waiting);
    runners.forEach(Thread::start);
    turns.wakeNext();
    for (Runner runner : runners) {
      runner.join();
    }
  }

  static void offer(int mark) {
    if (Thread.currentThread() instanceof Runner) {
      ((Runner) Thread.currentThread()).offer(mark);
    }
  }

  private void wakeNext() {
    if (!waiting.isEmpty()) {
      waiting.remove(0).turn.release();
    }
  }

  /** Says whether this thread holds a lock. The jobs lock nothing but their own classes. */
  private boolean couldBlockOthers() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getMethodName().equals("<clinit>")) {
        return true;
      }
    }
    return loader.defined.stream().anyMatch(Thread::holdsLock);
  }

  private final class Runner extends Thread {
    private final Semaphore turn = new Semaphore(0);
    private final Map<Integer, Integer> visits = new HashMap<>();

    Runner(Runnable task) {
      super(task, "pool-thread-" + waiting.size());
    }

    @Override
    public void run() {
      turn.acquireUninterruptibly();
      try {
        super.run();
      } finally {
        wakeNext();
      }
    }

    void offer(int mark) {
      boolean due = random == null
          ? visits.merge(mark, 1, Integer::sum) <= VISITS_IN_STEP
          : random.nextInt(STEPS_IN_RANDOM_TURN) == 0;
      if (due && !waiting.isEmpty() && !couldBlockOthers()) {
        waiting.add(this);
        wakeNext();
        turn.acquireUninterruptibly();
      }
    }
  }
}
