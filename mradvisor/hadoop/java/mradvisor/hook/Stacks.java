package mradvisor.hook;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Observes what the driver's threads are doing. */
final class Stacks {
  /** Gives each "class.method" on the thread's stack. */
  static List<String> calls(Thread thread) {
    List<String> calls = new ArrayList<>();
    for (StackTraceElement frame : thread.getStackTrace()) {
      calls.add(frame.getClassName() + "." + frame.getMethodName());
    }
    return calls;
  }

  static boolean isInAny(Thread thread, List<String> calls) {
    return !Collections.disjoint(calls(thread), calls);
  }

  static boolean isSubmitting(Thread thread) {
    return calls(thread).contains("org.apache.hadoop.mapreduce.JobSubmitter.submitJobInternal");
  }

  static List<String> runningClasses() {
    Set<String> classes = new HashSet<>();
    for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
      for (StackTraceElement frame : stack) {
        classes.add(frame.getClassName());
      }
    }
    return new ArrayList<>(classes);
  }
}
