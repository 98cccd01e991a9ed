package mradvisor.task;

/** Runs the job's own mapper once, over all of a task's Pieces. */
public final class OneRun extends Turns {
  @Override
  boolean isOneRun() {
    return true;
  }
}
