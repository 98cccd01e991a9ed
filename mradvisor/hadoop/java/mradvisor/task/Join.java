package mradvisor.task;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/** Makes one file of several, in a folder that nothing else writes to. The files are used up. */
public final class Join {
  /** Up to this size the parts are copied, since concat leaves short blocks, and so another checksum. */
  private static final String COPY_BYTES = "mradvisor.join.copy.bytes";
  private static final int BUFFER_BYTES = 256 << 10;

  private final FileSystem fs;
  private final Configuration conf;
  private final Path folder;

  Join(FileSystem fs, Configuration conf, Path folder) {
    this.fs = fs;
    this.conf = conf;
    this.folder = folder;
  }

  /** Tells whether a file, or a new one in a folder, is a plain run of HDFS blocks. Its path must be resolved. */
  public static boolean canConcat(FileStatus status) {
    return "hdfs".equals(status.getPath().toUri().getScheme()) && !status.isEncrypted() && !isErasureCoded(status);
  }

  private static boolean isErasureCoded(FileStatus status) {
    try {
      return (Boolean) FileStatus.class.getMethod("isErasureCoded").invoke(status);
    } catch (ReflectiveOperationException beforeHadoop3) {
      return false;
    }
  }

  /** Looks through viewfs and links. */
  public static FileStatus resolved(FileSystem fs, Path path, Configuration conf) throws IOException {
    Path real = fs.resolvePath(path);
    return real.getFileSystem(conf).getFileStatus(real);
  }

  Path of(List<FileStatus> files) throws IOException {
    List<Path> filled = new ArrayList<>();
    long bytes = 0;
    for (FileStatus file : files) {
      if (file.getLen() > 0) { // Concat refuses an empty file.
        filled.add(file.getPath());
        bytes += file.getLen();
      }
    }
    if (filled.size() < 2) {
      return filled.isEmpty() ? files.get(0).getPath() : filled.get(0);
    }
    boolean concats = bytes > conf.getLong(COPY_BYTES, Long.MAX_VALUE) && canConcat(resolved(fs, filled.get(0), conf));
    Path whole = concats ? concat(gathered(filled), files.get(0)) : copy(filled, files.get(0));
    Parts.require(fs.getFileStatus(whole).getLen() == bytes, "join all " + bytes + " bytes of the parts");
    return whole;
  }

  /** Concat takes only files of one folder. */
  private List<Path> gathered(List<Path> parts) throws IOException {
    List<Path> moved = new ArrayList<>();
    for (Path part : parts) {
      Path beside = new Path(folder, "part" + moved.size());
      Parts.require(fs.rename(part, beside), "rename " + part);
      moved.add(beside);
    }
    return moved;
  }

  private Path concat(List<Path> parts, FileStatus like) throws IOException {
    Path realFolder = fs.resolvePath(folder);
    Path[] rest = new Path[parts.size() - 1];
    for (int i = 0; i < rest.length; i++) {
      rest[i] = new Path(realFolder, parts.get(i + 1).getName());
    }
    try {
      realFolder.getFileSystem(conf).concat(new Path(realFolder, parts.get(0).getName()), rest);
      return parts.get(0);
    } catch (IOException | UnsupportedOperationException refused) {
      return copy(parts, like); // A snapshot holds a part, say. Concat does all or nothing.
    }
  }

  private Path copy(List<Path> parts, FileStatus like) throws IOException {
    Path whole = new Path(folder, "whole");
    try (OutputStream out = fs.create(whole, false, BUFFER_BYTES, like.getReplication(), like.getBlockSize())) {
      for (Path part : parts) {
        try (InputStream in = fs.open(part, BUFFER_BYTES)) {
          IOUtils.copyBytes(in, out, BUFFER_BYTES, false);
        }
        fs.delete(part, false); // At once, so that a disk or a quota needs room for only one part twice.
      }
    }
    return whole;
  }
}
