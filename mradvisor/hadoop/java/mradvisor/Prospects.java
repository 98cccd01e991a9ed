package mradvisor;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Observes what only the driver's JVM knows about whether a job could be submitted again. */
final class Prospects {
  private static final String JOB = "org.apache.hadoop.mapreduce.Job";
  /** Each of these returns only when the job has ended. */
  private static final List<String> WAITS = Arrays.asList(JOB + ".waitForCompletion", "org.apache.hadoop.mapred.JobClient.runJob");
  private static final String JOB_CONTROL = "org.apache.hadoop.mapreduce.lib.jobcontrol.JobControl.run";
  private static final String STREAMING = "org.apache.hadoop.streaming.StreamJob.submitAndMonitorJob";

  static Message add(Message job, JobConf conf) {
    Set<String> calls = calls(Thread.currentThread());
    boolean waits = !Collections.disjoint(calls, WAITS) || calls.contains(JOB_CONTROL) || streamingWaits(calls);
    job.add("waits", waits);
    if (!writesFiles(conf)) {
      note(job, "mradvisor.seen.other-output");
    }
    if (Facts.isLocal(conf) && endsOnFullHeap()) {
      note(job, "mradvisor.seen.ends-on-full-heap");
    }
    return job;
  }

  /** Adds a flag to the settings that Python sees. It is nobody's choice, and the job itself never has it. */
  private static void note(Message job, String name) {
    job.add("name", name).add("value", true).add("source", "mapred-default.xml");
  }

  static boolean isSubmitting(Thread thread) {
    return calls(thread).contains("org.apache.hadoop.mapreduce.JobSubmitter.submitJobInternal");
  }

  static boolean isWaiting(Thread thread) {
    return !Collections.disjoint(calls(thread), WAITS);
  }

  private static Set<String> calls(Thread thread) {
    Set<String> calls = new HashSet<>();
    for (StackTraceElement frame : thread.getStackTrace()) {
      calls.add(frame.getClassName() + "." + frame.getMethodName());
    }
    return calls;
  }

  /** Streaming waits unless it is given -background, and its options can be seen only when it is the main class. */
  private static boolean streamingWaits(Set<String> calls) {
    return calls.contains(STREAMING)
        && calls.stream().allMatch(call -> call.matches("(org\\.apache\\.hadoop\\.(streaming|util|mapred|mapreduce|security)|javax?|jdk|sun|com\\.sun|mradvisor)\\..*"))
        && !System.getProperty("sun.java.command", " -background").contains("-background");
  }

  /** JobSubmitter.checkSpecs. */
  static boolean hasNewOutput(JobConf conf) {
    return conf.getNumReduceTasks() == 0 ? conf.getUseNewMapper() : conf.getUseNewReducer();
  }

  static String outputFormatKey(JobConf conf) {
    return hasNewOutput(conf) ? "mapreduce.job.outputformat.class" : "mapred.output.format.class";
  }

  private static boolean writesFiles(JobConf conf) {
    Class<?> format = conf.getClass(outputFormatKey(conf), FileOutputFormat.class);
    if (format.getName().matches("org\\.apache\\.hadoop\\..*\\.LazyOutputFormat")) {
      format = conf.getClass("mapreduce.output.lazyoutputformat.outputformat", format);
    }
    return conf.get(FileOutputFormat.OUTDIR) != null
        && (FileOutputFormat.class.isAssignableFrom(format) || org.apache.hadoop.mapred.FileOutputFormat.class.isAssignableFrom(format));
  }

  private static boolean endsOnFullHeap() {
    List<String> options = ManagementFactory.getRuntimeMXBean().getInputArguments();
    return options.stream().anyMatch(option -> option.matches("(?s)-XX:(\\+(Exit|Crash)OnOutOfMemoryError|OnOutOfMemoryError=.+)"));
  }
}
