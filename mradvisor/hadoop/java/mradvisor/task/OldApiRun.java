package mradvisor.task;

import java.io.IOException;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapRunnable;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** One run of the job's map runner, made as MapTask.runOldMapper makes it. This is the reader that the runner sees. */
final class OldApiRun implements RecordReader<Object, Object>, AutoCloseable {
  private final Walk walk;
  private final JobConf conf;
  private final RecordReader<Object, Object> gauge;
  private final Reporter reporter;
  private RecordReader<Object, Object> own;
  private boolean isOpen;

  OldApiRun(Walk walk, JobConf conf, RecordReader<Object, Object> gauge, Reporter reporter) {
    this.walk = walk;
    this.conf = conf;
    this.gauge = gauge;
    this.reporter = reporter;
  }

  @SuppressWarnings("unchecked")
  void map(OutputCollector<Object, Object> output) throws IOException {
    openNext();
    ((MapRunnable<Object, Object, Object, Object>) Role.OLD_RUNNER.newInstance(conf)).run(this, output, reporter);
  }

  @SuppressWarnings("unchecked")
  private void openNext() throws IOException {
    InputSplit piece = (InputSplit) walk.advance();
    if (piece instanceof FileSplit) {
      FileSplit file = (FileSplit) piece;
      conf.set(MRJobConfig.MAP_INPUT_FILE, file.getPath().toString());
      conf.setLong(MRJobConfig.MAP_INPUT_START, file.getStart());
      conf.setLong(MRJobConfig.MAP_INPUT_PATH, file.getLength()); // Despite its name, this is the length's key.
      walk.countBytesOf(file.getPath(), conf);
    }
    ((Task.TaskReporter) reporter).setInputSplit(piece);
    long before = walk.bytesRead();
    own = ((InputFormat<Object, Object>) Role.OLD_FORMAT.newInstance(conf)).getRecordReader(piece, conf, reporter);
    isOpen = true;
    walk.countBytesSince(before);
    reporter.progress();
  }

  @Override
  public synchronized boolean next(Object key, Object value) throws IOException {
    while (true) {
      long before = walk.bytesRead();
      boolean hasRecord = own.next(key, value);
      walk.countBytesSince(before);
      walk.stepped(hasRecord, own.getProgress());
      gauge.next(null, null); // Reports the progress.
      if (hasRecord || !walk.goesOn()) {
        return hasRecord;
      }
      close();
      openNext();
    }
  }

  @Override
  public Object createKey() {
    return own.createKey();
  }

  @Override
  public Object createValue() {
    return own.createValue();
  }

  @Override
  public long getPos() throws IOException {
    return own.getPos();
  }

  @Override
  public float getProgress() throws IOException {
    return own.getProgress();
  }

  @Override
  public void close() throws IOException {
    if (isOpen) {
      isOpen = false;
      long before = walk.bytesRead();
      own.close();
      walk.countBytesSince(before);
    }
  }
}
