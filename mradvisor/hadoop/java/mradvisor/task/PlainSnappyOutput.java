package mradvisor.task;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.io.compress.CompressionOutputStream;

/** Writes BlockCompressorStream's format with no library, and compresses nothing: each block is one Snappy literal. */
final class PlainSnappyOutput extends CompressionOutputStream {
  /** The most whose length Snappy writes in two bytes. */
  private static final int BLOCK_BYTES = (1 << 14) - 1;
  /** The tag of a literal whose length, less one, is in the next two bytes. */
  private static final int LITERAL = 61 << 2;
  private static final int HEAD_BYTES = 5;

  private final byte[] block = new byte[BLOCK_BYTES];
  private int filled;

  PlainSnappyOutput(OutputStream out) {
    super(out);
  }

  @Override
  public void write(int oneByte) throws IOException {
    block[filled++] = (byte) oneByte;
    if (filled == block.length) {
      finish();
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int piece = Math.min(length - done, block.length - filled);
      System.arraycopy(bytes, offset + done, block, filled, piece);
      filled += piece;
      done += piece;
      if (filled == block.length) {
        finish();
      }
    }
  }

  @Override
  public void finish() throws IOException {
    if (filled == 0) {
      return;
    }
    boolean isShort = filled < 0x80;
    DataOutputStream data = new DataOutputStream(out);
    data.writeInt(filled);
    data.writeInt(filled + HEAD_BYTES - (isShort ? 1 : 0));
    if (isShort) {
      data.write(filled);
    } else {
      data.write(filled | 0x80);
      data.write(filled >>> 7);
    }
    data.write(LITERAL);
    data.writeShort(Short.reverseBytes((short) (filled - 1)));
    data.write(block, 0, filled);
    filled = 0;
  }

  @Override
  public void resetState() {
    filled = 0;
  }
}
