package mradvisor.task;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counter;

/** A task's way through its pieces. It counts records and bytes as MapTask's tracking readers do for a plain split. */
final class Walk {
  private final Pieces pieces;
  private final boolean isOneRun;
  private final Counter records;
  private final Counter bytes;
  private final List<FileSystem.Statistics> statistics = new ArrayList<>();
  private int begun;
  /** In bytes and one more for each piece, so that empty pieces are progress too. */
  private long doneWeight, currentWeight;

  Walk(Pieces pieces, boolean isOneRun, Counter records, Counter bytes) {
    this.pieces = pieces;
    this.isOneRun = isOneRun;
    this.records = records;
    this.bytes = bytes;
  }

  boolean hasMore() {
    return begun < pieces.splits.size();
  }

  /** Says whether the mapper that has read the current piece reads the next one too. */
  boolean goesOn() {
    return isOneRun && hasMore();
  }

  Object advance() throws IOException {
    Object piece = pieces.splits.get(begun++);
    doneWeight += currentWeight;
    currentWeight = Pieces.lengthOf(piece) + 1;
    statistics.clear();
    return piece;
  }

  Object current() {
    return pieces.splits.get(begun - 1);
  }

  /** Follows Task.getFsStatistics. Hadoop counts bytes only for a split that is a FileSplit. */
  @SuppressWarnings("deprecation")
  void countBytesOf(Path file, Configuration conf) throws IOException {
    String scheme = file.getFileSystem(conf).makeQualified(file).toUri().getScheme();
    for (FileSystem.Statistics ofScheme : FileSystem.getAllStatistics()) {
      if (ofScheme.getScheme().equals(scheme)) {
        statistics.add(ofScheme);
      }
    }
  }

  /** Gives this thread's count, which takes no lock and leaves out the tasks that run beside it in local mode. */
  long bytesRead() {
    long read = 0;
    for (int i = 0; i < statistics.size(); i++) {
      read += statistics.get(i).getThreadStatistics().getBytesRead();
    }
    return read;
  }

  void countBytesSince(long before) {
    long more = bytesRead() - before;
    if (more != 0) {
      bytes.increment(more);
    }
  }

  void stepped(boolean hasRecord, float shareOfPiece) {
    if (hasRecord) {
      records.increment(1);
    }
    pieces.progress = (doneWeight + shareOfPiece * currentWeight) / (pieces.getLength() + pieces.splits.size());
  }
}
