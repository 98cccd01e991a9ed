package mradvisor.shared;

import mradvisor.task.Role;
import org.apache.hadoop.mapred.JobConf;

/** Says under which key a job names its formats, which depends on its API. */
public final class Formats {
  public static String inputKey(JobConf conf) {
    return Role.format(conf).key;
  }

  /** Follows JobSubmitter.checkSpecs. */
  public static boolean hasNewOutput(JobConf conf) {
    return conf.getNumReduceTasks() == 0 ? conf.getUseNewMapper() : conf.getUseNewReducer();
  }

  public static String outputKey(JobConf conf) {
    return hasNewOutput(conf) ? "mapreduce.job.outputformat.class" : "mapred.output.format.class";
  }
}
