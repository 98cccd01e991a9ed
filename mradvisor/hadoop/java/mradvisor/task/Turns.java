package mradvisor.task;

import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapRunnable;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter;

/** Runs the job's own mapper anew for each of a task's Pieces, with settings of its own. It serves both APIs. */
public class Turns extends Mapper<Object, Object, Object, Object> implements MapRunnable<Object, Object, Object, Object> {
  private JobConf task;

  boolean isOneRun() {
    return false;
  }

  /** ReflectionUtils calls this in the new API too. */
  @Override
  public void configure(JobConf conf) {
    task = conf;
    Role.runner(conf).giveBack(conf);
  }

  private JobConf settingsOfRun() {
    return isOneRun() ? task : new JobConf(task);
  }

  @Override
  public void run(Context context) throws IOException, InterruptedException {
    Walk walk = new Walk((Pieces) context.getInputSplit(), isOneRun(),
        context.getCounter(TaskCounter.MAP_INPUT_RECORDS), context.getCounter(FileInputFormatCounter.BYTES_READ));
    while (walk.hasMore()) {
      try (NewApiRun run = new NewApiRun(walk, settingsOfRun(), context)) {
        run.map();
      }
    }
  }

  @Override
  public void run(RecordReader<Object, Object> gauge, OutputCollector<Object, Object> output, Reporter reporter) throws IOException {
    Walk walk = new Walk((Pieces) reporter.getInputSplit(), isOneRun(),
        reporter.getCounter(TaskCounter.MAP_INPUT_RECORDS), reporter.getCounter(FileInputFormatCounter.BYTES_READ));
    while (walk.hasMore()) {
      try (OldApiRun run = new OldApiRun(walk, settingsOfRun(), gauge, reporter)) {
        run.map(output);
      }
    }
  }
}
