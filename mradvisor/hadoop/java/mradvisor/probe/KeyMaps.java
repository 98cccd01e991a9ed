package mradvisor.probe;

import java.io.IOException;
import java.util.List;
import mradvisor.messages.Piece;
import mradvisor.messages.SampledKeys;
import mradvisor.messages.TakeKeys;
import mradvisor.shared.Splits;
import mradvisor.view.Overlay;
import mradvisor.view.Remote;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapRunnable;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs the job's mapper over many small pieces, for its keys. A job waits for this, so it does without MapTask. */
@SuppressWarnings("unchecked")
final class KeyMaps {
  static SampledKeys run(JobConf job, List<Object> splits, TakeKeys request) throws Exception {
    Keys keys = new Keys(job, request);
    long began = 0;
    Remote.blockBytes = (int) request.readBytes();
    try {
      for (int number = 0; number < request.pieces().size(); number++) {
        if (number == 1) {
          began = System.nanoTime(); // The first piece has loaded the classes.
        } else if (number >= request.leastPieces() && (System.nanoTime() - began) / 1e9 > request.seconds()) {
          break;
        }
        Piece piece = request.pieces().get(number);
        keys.beginPiece(number);
        map(new JobConf(job), number, Lap.splitOf(piece, splits), piece, keys);
      }
    } finally {
      Remote.blockBytes = Remote.BLOCK_BYTES;
      Overlay.reset();
    }
    return keys.sorted();
  }

  private static void map(JobConf conf, int number, Object split, Piece piece, Keys keys) throws Exception {
    TaskAttemptID id = Lap.attempt(TaskType.MAP, number);
    describeTask(conf, id, split);
    new Sample(conf, Splits.length(split), piece, false).install();
    if (conf.getUseNewMapper()) {
      runNew(conf, id, (InputSplit) split, keys);
    } else {
      runOld(conf, (org.apache.hadoop.mapred.InputSplit) split, keys);
    }
  }

  /** Follows Task.localizeConfiguration and MapTask.updateJobWithSplit. */
  private static void describeTask(JobConf conf, TaskAttemptID id, Object split) {
    conf.set(MRJobConfig.ID, id.getJobID().toString());
    conf.set(MRJobConfig.TASK_ID, id.getTaskID().toString());
    conf.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
    conf.setBoolean(MRJobConfig.TASK_ISMAP, true);
    conf.setInt(MRJobConfig.TASK_PARTITION, id.getTaskID().getId());
    FileSplit file = Splits.asFile(split);
    if (file != null && !conf.getUseNewMapper()) {
      conf.set(MRJobConfig.MAP_INPUT_FILE, file.getPath().toString());
      conf.setLong(MRJobConfig.MAP_INPUT_START, file.getStart());
      conf.setLong(MRJobConfig.MAP_INPUT_PATH, file.getLength());
    }
  }

  private static void runNew(JobConf conf, TaskAttemptID id, InputSplit split, Keys keys) throws Exception {
    Status status = new Status(null);
    TaskAttemptContext task = new TaskAttemptContextImpl(conf, id, status);
    try (RecordReader<Object, Object> reader = new SampleFormat().createRecordReader(split, task)) {
      Mapper<Object, Object, Object, Object> mapper =
          (Mapper<Object, Object, Object, Object>) ReflectionUtils.newInstance(task.getMapperClass(), conf);
      Mapper<Object, Object, Object, Object>.Context context = new WrappedMapper<Object, Object, Object, Object>()
          .getMapContext(new MapContextImpl<>(conf, id, reader, keys, null, status, split));
      reader.initialize(split, context);
      mapper.run(context);
    }
  }

  private static void runOld(JobConf conf, org.apache.hadoop.mapred.InputSplit split, Keys keys) throws IOException {
    Status status = new Status(split);
    org.apache.hadoop.mapred.RecordReader<Object, Object> reader = new SampleFormat().getRecordReader(split, conf, status);
    try {
      MapRunnable<Object, Object, Object, Object> runner = ReflectionUtils.newInstance(conf.getMapRunnerClass(), conf);
      runner.run(reader, keys::write, status);
    } finally {
      reader.close();
    }
  }

  /** Takes a mapper's reports in either API, and tells nobody. */
  private static final class Status extends StatusReporter implements Reporter {
    private final org.apache.hadoop.mapred.InputSplit split;

    Status(org.apache.hadoop.mapred.InputSplit split) { this.split = split; }

    @Override public Counters.Counter getCounter(Enum<?> name) { return new Counters.Counter(); }
    @Override public Counters.Counter getCounter(String group, String name) { return new Counters.Counter(); }
    @Override public void incrCounter(Enum<?> name, long amount) {}
    @Override public void incrCounter(String group, String name, long amount) {}
    @Override public org.apache.hadoop.mapred.InputSplit getInputSplit() { return split; }
    @Override public float getProgress() { return 0; }
    @Override public void progress() {}
    @Override public void setStatus(String status) {}
  }
}
