package mradvisor.task;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.compress.CompressionInputStream;

/**
 * Reads BlockCompressorStream's format with no library. A block is its length and then chunks; a chunk is its packed
 * length and then Snappy's raw format (format_description.txt in Snappy's source).
 */
final class PlainSnappyInput extends CompressionInputStream {
  private static final int LITERAL = 0;
  private static final int NEAR_COPY = 1;
  private static final int COPY = 2;
  /** From here on, a literal's tag says how many bytes its length has. */
  private static final int LONG_LITERAL = 60;
  /** Far above any codec's buffer. A length beyond it is damage, which a fetcher must see as an IOException. */
  private static final int LARGEST_CHUNK_BYTES = 64 << 20;

  private final DataInputStream data;
  private ByteBuffer chunk = ByteBuffer.allocate(0);
  private int leftInBlock;

  PlainSnappyInput(InputStream in) throws IOException {
    super(in);
    data = new DataInputStream(in);
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? chunk.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (!hasMore()) {
      return -1;
    }
    int piece = Math.min(length, chunk.remaining());
    chunk.get(bytes, offset, piece);
    return piece;
  }

  @Override
  public void resetState() {
    chunk = ByteBuffer.allocate(0);
    leftInBlock = 0;
  }

  private boolean hasMore() throws IOException {
    while (!chunk.hasRemaining()) {
      if (leftInBlock > 0) {
        readChunk();
        continue;
      }
      int first = data.read();
      if (first < 0) {
        return false;
      }
      leftInBlock = first << 24 | data.readUnsignedByte() << 16 | data.readUnsignedShort();
    }
    return true;
  }

  private void readChunk() throws IOException {
    try {
      byte[] packed = allocate(data.readInt());
      data.readFully(packed);
      chunk = ByteBuffer.wrap(unpack(ByteBuffer.wrap(packed)));
      leftInBlock -= chunk.remaining();
    } catch (RuntimeException damage) {
      throw new IOException("damaged Snappy data", damage);
    }
  }

  private static byte[] unpack(ByteBuffer packed) throws IOException {
    byte[] plain = allocate(variableLength(packed));
    int at = 0;
    while (at < plain.length) {
      int tag = littleEndian(packed, 1);
      int kind = tag & 3;
      int size = tag >>> 2;
      if (kind == LITERAL) {
        int length = 1 + (size < LONG_LITERAL ? size : littleEndian(packed, size - LONG_LITERAL + 1));
        packed.get(plain, at, length);
        at += length;
      } else if (kind == NEAR_COPY) {
        at = repeat(plain, at, (size >>> 3) << 8 | littleEndian(packed, 1), 4 + (size & 7));
      } else {
        at = repeat(plain, at, littleEndian(packed, kind == COPY ? 2 : 4), 1 + size);
      }
    }
    return plain;
  }

  /** Goes byte by byte, since a copy may read what it has just written. */
  private static int repeat(byte[] plain, int at, int distance, int length) {
    for (int to = at; to < at + length; to++) {
      plain[to] = plain[to - distance];
    }
    return at + length;
  }

  private static int littleEndian(ByteBuffer packed, int bytes) {
    int number = 0;
    for (int place = 0; place < bytes; place++) {
      number |= (packed.get() & 0xFF) << (8 * place);
    }
    return number;
  }

  private static int variableLength(ByteBuffer packed) {
    int number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = packed.get();
      number |= (next & 0x7F) << shift;
      if (next >= 0) {
        return number;
      }
    }
  }

  private static byte[] allocate(int length) throws IOException {
    if (length > LARGEST_CHUNK_BYTES) {
      throw new IOException("damaged Snappy data");
    }
    return new byte[length];
  }
}
