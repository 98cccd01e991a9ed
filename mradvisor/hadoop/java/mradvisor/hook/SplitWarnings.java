package mradvisor.hook;

import org.apache.hadoop.mapreduce.split.JobSplitWriter;

/** JobSplitWriter logs only one thing: a warning for each split whose hosts it leaves out. */
final class SplitWarnings {
  /** Does nothing where Hadoop does not log through Log4j 1, as Apache's builds do. */
  static void turnOff() {
    try {
      Class<?> levels = Class.forName("org.apache.log4j.Level");
      Class<?> loggers = Class.forName("org.apache.log4j.Logger");
      Object logger = loggers.getMethod("getLogger", Class.class).invoke(null, JobSplitWriter.class);
      loggers.getMethod("setLevel", levels).invoke(logger, levels.getField("ERROR").get(null));
    } catch (ReflectiveOperationException otherLogging) {
      // The warnings do no harm.
    }
  }
}
