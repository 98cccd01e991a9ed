package mradvisor;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The real files as a contained JVM sees them: read through the channel, and cached so that repeats cost nothing. */
final class Remote {
  private static final int BLOCK_BYTES = 256 << 10;
  private static final int CACHED_BLOCKS = 192;
  private static final Map<Path, FileStatus> STATUS = new HashMap<>();
  private static final Map<Path, List<FileStatus>> LISTS = new HashMap<>();
  private static final Map<String, byte[]> BLOCKS = new LinkedHashMap<String, byte[]>(16, 0.75f, true) {
    @Override
    protected boolean removeEldestEntry(Map.Entry<String, byte[]> eldest) {
      return size() > CACHED_BLOCKS;
    }
  };

  static Message ask(Message request, Path path) throws IOException {
    Message reply = Channel.ask(request.add("path", path.toUri()));
    if (reply.is("failed")) {
      throw new IOException(reply.get("text"));
    }
    return reply;
  }

  /** Null if there is no such file. */
  static synchronized FileStatus status(Path path) throws IOException {
    if (!STATUS.containsKey(path)) {
      Message reply = ask(new Message("status"), path);
      STATUS.put(path, reply.get("name") == null ? null : status(reply, 0, path));
    }
    return STATUS.get(path);
  }

  static synchronized List<FileStatus> list(Path folder) throws IOException {
    if (!LISTS.containsKey(folder)) {
      Message reply = ask(new Message("list"), folder);
      List<FileStatus> children = new ArrayList<>();
      for (String name : reply.all("name")) {
        FileStatus child = status(reply, children.size(), Overlay.child(folder, name));
        children.add(child);
        STATUS.put(child.getPath(), child);
      }
      LISTS.put(folder, children);
    }
    return LISTS.get(folder);
  }

  private static FileStatus status(Message reply, int row, Path path) {
    boolean folder = Boolean.parseBoolean(reply.all("folder").get(row));
    return new FileStatus(reply.number("length", row), folder, 1, reply.number("block_bytes", row), reply.number("modified", row), path);
  }

  static synchronized long cachedBytes() {
    long bytes = 0;
    for (byte[] block : BLOCKS.values()) {
      bytes += block.length;
    }
    return bytes;
  }

  private static synchronized byte[] block(Path path, long number) throws IOException {
    String key = number + " " + path;
    if (!BLOCKS.containsKey(key)) {
      Message reply = ask(new Message("read").add("offset", number * BLOCK_BYTES).add("length", BLOCK_BYTES), path);
      if (reply.get("data") == null) {
        throw new FileNotFoundException(path.toString());
      }
      BLOCKS.put(key, reply.bytes("data", 0));
    }
    return BLOCKS.get(key);
  }

  static final class Input extends FSInputStream {
    private final FileStatus file;
    private long position;

    Input(FileStatus file) {
      this.file = file;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (position >= file.getLen()) {
        return length == 0 ? 0 : -1;
      }
      byte[] block = block(file.getPath(), position / BLOCK_BYTES);
      int from = (int) (position % BLOCK_BYTES);
      int count = Math.min(length, block.length - from);
      if (count <= 0 && length > 0) {
        return -1; // The file has shrunk since it was listed.
      }
      System.arraycopy(block, from, into, offset, count);
      position += count;
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int available() {
      return (int) Math.max(0, Math.min(Integer.MAX_VALUE, file.getLen() - position));
    }

    @Override
    public void seek(long target) {
      position = target;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }
  }
}
