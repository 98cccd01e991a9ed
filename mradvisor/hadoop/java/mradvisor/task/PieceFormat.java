package mradvisor.task;

import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** The input format of a job whose splits are Pieces. It reads nothing: Turns does, with the job's own format. */
public final class PieceFormat extends InputFormat<Object, Object> implements org.apache.hadoop.mapred.InputFormat<Object, Object> {
  private static final String NO_SPLITS = "only mradvisor makes the splits of " + PieceFormat.class.getName();

  @Override
  public List<InputSplit> getSplits(JobContext job) {
    throw new IllegalStateException(NO_SPLITS);
  }

  @Override
  public org.apache.hadoop.mapred.InputSplit[] getSplits(JobConf conf, int hint) {
    throw new IllegalStateException(NO_SPLITS);
  }

  @Override
  public RecordReader<Object, Object> createRecordReader(InputSplit split, TaskAttemptContext context) {
    Role.NEW_FORMAT.giveBack((JobConf) context.getConfiguration());
    return new Gauge((Pieces) split);
  }

  @Override
  public org.apache.hadoop.mapred.RecordReader<Object, Object> getRecordReader(
      org.apache.hadoop.mapred.InputSplit split, JobConf conf, Reporter reporter) {
    Role.OLD_FORMAT.giveBack(conf);
    return new Gauge((Pieces) split);
  }

  /** Has no records. MapTask takes a task's progress from its reader, each time that this is asked for one. */
  private static final class Gauge extends RecordReader<Object, Object> implements org.apache.hadoop.mapred.RecordReader<Object, Object> {
    private final Pieces pieces;

    Gauge(Pieces pieces) {
      this.pieces = pieces;
    }

    @Override
    public float getProgress() {
      return pieces.progress;
    }

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {}

    @Override
    public boolean nextKeyValue() {
      return false;
    }

    @Override
    public boolean next(Object key, Object value) {
      return false;
    }

    @Override
    public Object getCurrentKey() {
      return null;
    }

    @Override
    public Object getCurrentValue() {
      return null;
    }

    @Override
    public Object createKey() {
      return null;
    }

    @Override
    public Object createValue() {
      return null;
    }

    @Override
    public long getPos() {
      return 0;
    }

    @Override
    public void close() {}
  }
}
