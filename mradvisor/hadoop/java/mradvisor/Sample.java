package mradvisor;

import java.io.IOException;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;

/** One probe map's share of the input: whole records from the job's own reader, until a budget of bytes is spent. */
final class Sample {
  /** Where a format is made, the map's thread is all that ties it to its sample. */
  static final ThreadLocal<Sample> CURRENT = new ThreadLocal<>();

  /** The job's reader, in either API. */
  interface Source {
    boolean next() throws IOException, InterruptedException;

    Object key() throws IOException, InterruptedException;

    Object value() throws IOException, InterruptedException;

    float progress() throws IOException, InterruptedException;
  }

  private final JobConf conf;
  private final int number;
  private final long splitBytes;
  private final long skipBytes;
  private final long budgetBytes;
  private final boolean stutter;
  private final DataOutputBuffer buffer = new DataOutputBuffer();
  private final Watch watch;
  private String realFormat;
  private long bytesRead;
  private long records;
  private float firstProgress;
  private float lastProgress;
  private boolean again;
  private boolean finished;

  Sample(JobConf conf, long splitBytes, Message request, int number) {
    this.conf = conf;
    this.number = number;
    this.splitBytes = splitBytes;
    skipBytes = request.number("piece.skip_bytes", number);
    budgetBytes = request.number("piece.budget_bytes", number);
    stutter = request.number("piece.stutter", number) > 0;
    watch = request.flag("watch") ? new Watch(number, request.all("field")) : null;
  }

  void install() {
    CURRENT.set(this);
    realFormat = conf.getRaw(StandIn.formatKey(conf));
    conf.set(StandIn.formatKey(conf), SampleFormat.class.getName());
    if (watch != null) {
      watch.install(conf);
    }
  }

  void restoreFormat() {
    Edits.restore(conf, StandIn.formatKey(conf), realFormat);
  }

  boolean next(Source source) throws IOException, InterruptedException {
    if (again) {
      again = false;
      DataInputBuffer saved = new DataInputBuffer();
      saved.reset(buffer.getData(), buffer.getLength());
      ((Writable) source.key()).readFields(saved);
      ((Writable) source.value()).readFields(saved);
      return deliver();
    }
    while (!finished && bytesRead < budgetBytes) {
      if (!source.next()) {
        return finish(1);
      }
      boolean skipped = bytesRead < skipBytes;
      bytesRead += size(source.key()) + size(source.value()) + 1;
      if (skipped) {
        firstProgress = source.progress();
        continue;
      }
      if (stutter && source.key() instanceof Writable && source.value() instanceof Writable) {
        again = true; // The mapper may change the objects, so the second delivery is from a copy.
        ((Writable) source.key()).write(buffer.reset());
        ((Writable) source.value()).write(buffer);
      }
      return deliver();
    }
    return !finished && finish(source.progress());
  }

  private boolean deliver() {
    records++;
    if (watch != null) {
      watch.nextRecord();
    }
    return true;
  }

  private boolean finish(float progress) {
    finished = true;
    lastProgress = progress;
    if (watch != null) {
      watch.endOfInput();
    }
    return false;
  }

  private long size(Object datum) throws IOException {
    if (datum instanceof BinaryComparable) {
      return ((BinaryComparable) datum).getLength();
    }
    if (datum instanceof Writable) {
      ((Writable) datum).write(buffer.reset());
      return buffer.getLength();
    }
    return String.valueOf(datum).length();
  }

  void describe(Message reply) {
    synchronized (reply) {
      reply.add("sample.map", number).add("sample.records", records).add("sample.finished", finished);
      reply.add("sample.record_bytes", Math.max(0, bytesRead - skipBytes));
      reply.add("sample.file_bytes", (long) ((lastProgress - firstProgress) * (double) splitBytes));
      if (watch != null) {
        watch.describe(reply);
      }
    }
  }
}
