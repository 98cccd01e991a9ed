package mradvisor.task;

import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.MapContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.task.MapContextImpl;

/** One run of the job's mapper, made as MapTask.runNewMapper makes it. This is the context that the mapper sees. */
final class NewApiRun extends MapContextImpl<Object, Object, Object, Object> implements AutoCloseable {
  private final Walk walk;
  private final MapContext<Object, Object, Object, Object> task;
  private final Mapper<Object, Object, Object, Object>.Context context;
  private RecordReader<?, ?> own;

  NewApiRun(Walk walk, JobConf settings, MapContext<Object, Object, Object, Object> task) {
    super(settings, task.getTaskAttemptID(), null, null, task.getOutputCommitter(), new Relay(task), null);
    this.walk = walk;
    this.task = task;
    context = new WrappedMapper<Object, Object, Object, Object>().getMapContext(this);
  }

  @SuppressWarnings("unchecked")
  void map() throws IOException, InterruptedException {
    Object mapper = Role.NEW_RUNNER.newInstance(conf);
    openNext();
    ((Mapper<Object, Object, Object, Object>) mapper).run(context);
  }

  private void openNext() throws IOException, InterruptedException {
    InputFormat<?, ?> format = (InputFormat<?, ?>) Role.NEW_FORMAT.newInstance(conf);
    InputSplit piece = (InputSplit) walk.advance();
    if (piece instanceof FileSplit) {
      walk.countBytesOf(((FileSplit) piece).getPath(), conf);
    }
    long before = walk.bytesRead();
    own = format.createRecordReader(piece, context);
    own.initialize(piece, context);
    walk.countBytesSince(before);
    task.progress();
  }

  @Override
  public boolean nextKeyValue() throws IOException, InterruptedException {
    while (true) {
      long before = walk.bytesRead();
      boolean hasRecord = own.nextKeyValue();
      walk.countBytesSince(before);
      walk.stepped(hasRecord, own.getProgress());
      task.nextKeyValue(); // Reports the progress.
      if (hasRecord || !walk.goesOn()) {
        return hasRecord;
      }
      close();
      openNext();
    }
  }

  @Override
  public InputSplit getInputSplit() {
    return (InputSplit) walk.current();
  }

  @Override
  public Object getCurrentKey() throws IOException, InterruptedException {
    return own.getCurrentKey();
  }

  @Override
  public Object getCurrentValue() throws IOException, InterruptedException {
    return own.getCurrentValue();
  }

  @Override
  public void write(Object key, Object value) throws IOException, InterruptedException {
    task.write(key, value);
  }

  @Override
  public void close() throws IOException {
    RecordReader<?, ?> open = own;
    own = null;
    if (open != null) {
      long before = walk.bytesRead();
      open.close();
      walk.countBytesSince(before);
    }
  }

  private static final class Relay extends StatusReporter {
    private final TaskAttemptContext task;

    Relay(TaskAttemptContext task) {
      this.task = task;
    }

    @Override
    public Counter getCounter(Enum<?> name) {
      return task.getCounter(name);
    }

    @Override
    public Counter getCounter(String group, String name) {
      return task.getCounter(group, name);
    }

    @Override
    public void progress() {
      task.progress();
    }

    @Override
    public float getProgress() {
      return task.getProgress();
    }

    @Override
    public void setStatus(String status) {
      task.setStatus(status);
    }
  }
}
