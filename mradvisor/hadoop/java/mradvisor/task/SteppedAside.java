package mradvisor.task;

import java.io.IOException;

/** Makes a map take the next of its collectors. The map logs it, so it has no stack trace. */
final class SteppedAside extends IOException {
  private static final long serialVersionUID = 1;

  SteppedAside(String why) {
    super("this is no error: " + why);
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
