package mradvisor.view;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import mradvisor.messages.AskBytes;
import mradvisor.messages.AskHome;
import mradvisor.messages.AskListing;
import mradvisor.messages.AskStatus;
import mradvisor.messages.Entry;
import mradvisor.messages.FileBytes;
import mradvisor.messages.Home;
import mradvisor.messages.Listing;
import mradvisor.wire.Channel;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The real files as a contained JVM sees them: read through the channel, and cached so that repeats cost nothing. */
public final class Remote {
  public static final int BLOCK_BYTES = 256 << 10;
  private static final int CACHED_BLOCKS = 192;
  private static final Map<Path, FileStatus> STATUS = new HashMap<>();
  private static final Map<Path, List<FileStatus>> LISTS = new HashMap<>();
  private static final Map<String, byte[]> BLOCKS = new LinkedHashMap<String, byte[]>(16, 0.75f, true) {
    @Override
    protected boolean removeEldestEntry(Map.Entry<String, byte[]> eldest) {
      return size() > CACHED_BLOCKS;
    }
  };

  /** Smaller while many scattered pieces are read. */
  public static volatile int blockBytes = BLOCK_BYTES;

  static Home home(URI root) throws IOException {
    return Channel.ask(new AskHome().path(root.toString()), Home.class);
  }

  /** Gives null if there is no such file. */
  static synchronized FileStatus status(Path path) throws IOException {
    if (!STATUS.containsKey(path)) {
      List<Entry> found = Channel.ask(new AskStatus().path(path.toUri().toString()), Listing.class).entries();
      STATUS.put(path, found.isEmpty() ? null : status(found.get(0), path));
    }
    return STATUS.get(path);
  }

  static synchronized List<FileStatus> list(Path folder) throws IOException {
    if (!LISTS.containsKey(folder)) {
      List<FileStatus> children = new ArrayList<>();
      for (Entry entry : Channel.ask(new AskListing().path(folder.toUri().toString()), Listing.class).entries()) {
        FileStatus child = status(entry, Overlay.child(folder, entry.name()));
        children.add(child);
        STATUS.put(child.getPath(), child);
      }
      LISTS.put(folder, children);
    }
    return LISTS.get(folder);
  }

  private static FileStatus status(Entry entry, Path path) {
    return new FileStatus(entry.length(), entry.isFolder(), 1, entry.blockBytes(), entry.modifiedMs(), path);
  }

  public static synchronized long cachedBytes() {
    long bytes = 0;
    for (byte[] block : BLOCKS.values()) {
      bytes += block.length;
    }
    return bytes;
  }

  private static synchronized byte[] block(Path path, long offset, int length) throws IOException {
    String key = offset + " " + length + " " + path;
    if (!BLOCKS.containsKey(key)) {
      AskBytes request = new AskBytes().path(path.toUri().toString()).offset(offset).length(length);
      byte[] data = Channel.ask(request, FileBytes.class).data();
      if (data == null) {
        throw new FileNotFoundException(path.toString());
      }
      BLOCKS.put(key, data);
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
      int size = blockBytes;
      int from = (int) (position % size);
      byte[] block = block(file.getPath(), position - from, size);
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
