import java.io.*;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * As fs.file.impl, notes each write to a spill file as the kernel gets it. When a spill is closed, its lines of
 * "nanoseconds bytes" are added to a file of the task's name in the folder `traced.folder`.
 */
public class TracedFiles extends LocalFileSystem {
  public TracedFiles() {
    super(new RawLocalFileSystem() {
      @Override
      protected OutputStream createOutputStreamWithMode(Path path, boolean append, FsPermission mode) throws IOException {
        OutputStream real = super.createOutputStreamWithMode(path, append, mode);
        // attempt_1767225600000_0001_m_000003_0_spill_12.out
        if (!path.getName().matches(".*_spill_\\d+\\.out")) {
          return real;
        }
        File trace = new File(getConf().get("traced.folder"), path.getName().replaceAll("_spill_.*", ""));
        StringBuilder lines = new StringBuilder();
        return new FilterOutputStream(real) {
          @Override
          public void write(byte[] data, int offset, int length) throws IOException {
            lines.append(System.nanoTime()).append(' ').append(length).append('\n');
            out.write(data, offset, length);
          }

          @Override
          public void close() throws IOException {
            out.close();
            try (Writer kept = new FileWriter(trace, true)) {
              kept.append(lines);
              lines.setLength(0);
            }
          }
        };
      }
    });
  }
}
