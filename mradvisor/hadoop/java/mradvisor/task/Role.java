package mradvisor.task;

import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapRunner;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/** A setting in which a class of ours stands for the job's own, until Hadoop has made the task. */
public enum Role {
  NEW_FORMAT("mapreduce.job.inputformat.class", TextInputFormat.class),
  OLD_FORMAT("mapred.input.format.class", org.apache.hadoop.mapred.TextInputFormat.class),
  NEW_RUNNER("mapreduce.job.map.class", Mapper.class),
  OLD_RUNNER("mapred.map.runner.class", MapRunner.class);

  /** The earlier value of each setting that a plan changes is kept under this prefix. */
  private static final String BEFORE = "mradvisor.before.";

  public final String key;
  private final Class<?> usual;

  Role(String key, Class<?> usual) {
    this.key = key;
    this.usual = usual;
  }

  public static Role format(JobConf conf) {
    return conf.getUseNewMapper() ? NEW_FORMAT : OLD_FORMAT;
  }

  public static Role runner(JobConf conf) {
    return conf.getUseNewMapper() ? NEW_RUNNER : OLD_RUNNER;
  }

  /** Names the default outright, since a key that is only unset comes back when Hadoop reloads job.xml. */
  void giveBack(JobConf task) {
    String own = task.getRaw(BEFORE + key);
    task.set(key, own == null ? usual.getName() : own);
  }

  Object newInstance(JobConf task) {
    return ReflectionUtils.newInstance(task.getClass(key, usual), task);
  }
}
