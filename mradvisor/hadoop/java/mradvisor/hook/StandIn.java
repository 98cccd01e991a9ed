package mradvisor.hook;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import mradvisor.shared.Edits;
import mradvisor.shared.Formats;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.task.JobContextImpl;

/**
 * Takes the InputFormat's place for the one call that asks for splits, and has a source of ours answer it.
 * It puts the real class back as it answers, which is before job.xml is written: the workers never see it.
 */
public final class StandIn extends InputFormat<Object, Object> implements org.apache.hadoop.mapred.InputFormat<Object, Object> {
  private static final Map<Configuration, StandIn> WAITING = Collections.synchronizedMap(new WeakHashMap<>());

  private String key;
  private String realFormat;
  private Source source;

  interface Source {
    List<Object> splits(JobContext job) throws IOException, InterruptedException, ClassNotFoundException;
  }

  static void install(JobConf conf, Source source) {
    StandIn held = new StandIn();
    held.key = Formats.inputKey(conf);
    held.realFormat = conf.getRaw(held.key);
    held.source = source;
    WAITING.put(conf, held);
    conf.set(held.key, StandIn.class.getName());
  }

  static Source remove(Configuration conf) {
    StandIn held = WAITING.remove(conf);
    if (held == null) {
      return null;
    }
    Edits.restore(conf, held.key, held.realFormat);
    return held.source;
  }

  @Override
  @SuppressWarnings({"unchecked", "rawtypes"})
  public List<InputSplit> getSplits(JobContext job) {
    return (List) StandIn.<RuntimeException>answer(job);
  }

  @Override
  public org.apache.hadoop.mapred.InputSplit[] getSplits(JobConf conf, int hint) {
    JobContext job = new JobContextImpl(conf, null); // The old API's formats are given only the settings.
    return StandIn.<RuntimeException>answer(job).toArray(new org.apache.hadoop.mapred.InputSplit[0]);
  }

  /** Lets each exception through as it is, also one that getSplits does not declare. */
  @SuppressWarnings("unchecked")
  private static <T extends Exception> List<Object> answer(JobContext job) throws T {
    try {
      return remove(job.getConfiguration()).splits(job);
    } catch (Exception formats) {
      throw (T) formats;
    }
  }

  @Override
  public RecordReader<Object, Object> createRecordReader(InputSplit split, TaskAttemptContext context) {
    throw new IllegalStateException("the stand-in format reached a task");
  }

  @Override
  public org.apache.hadoop.mapred.RecordReader<Object, Object> getRecordReader(
      org.apache.hadoop.mapred.InputSplit split, JobConf conf, Reporter reporter) {
    throw new IllegalStateException("the stand-in format reached a task");
  }
}
