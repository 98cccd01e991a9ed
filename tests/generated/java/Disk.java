package oracle;

import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Local files that fail once their file system is closed, as those of HDFS do (DFSClient.checkOpen). */
public final class Disk extends RawLocalFileSystem {
  /** Small, so that a task goes on reading until its last record. */
  private static final int MOST_BYTES = 32;

  private boolean closed;

  private void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("Filesystem closed");
    }
  }

  @Override
  public void close() throws IOException {
    closed = true;
    super.close();
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    checkOpen();
    byte[] bytes = Files.readAllBytes(pathToFile(path).toPath());
    return new FSDataInputStream(new FSInputStream() {
      private int position;

      @Override
      public int read() throws IOException {
        checkOpen();
        return position < bytes.length ? bytes[position++] & 255 : -1;
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return super.read(into, offset, Math.min(length, MOST_BYTES));
      }

      @Override
      public void seek(long target) {
        position = (int) target;
      }

      @Override
      public long getPos() {
        return position;
      }

      @Override
      public boolean seekToNewSource(long target) {
        return false;
      }
    });
  }
}
