package mradvisor.task;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.io.compress.zlib.BuiltInZlibDeflater;
import org.apache.hadoop.io.compress.zlib.BuiltInZlibInflater;

/**
 * Hadoop's Snappy codec, for workers that have not been seen. One that lacks the library still reads and writes the same
 * format, so any mix of workers can run the job.
 */
public final class PortableSnappy extends SnappyCodec {
  private static Boolean works;

  /** Hadoop takes a codec that gives no compressor for no codec. The plain streams make no use of these two. */
  private static final class NoCompressor extends BuiltInZlibDeflater {}

  private static final class NoDecompressor extends BuiltInZlibInflater {}

  private boolean hasLibrary() {
    synchronized (PortableSnappy.class) {
      if (works == null) {
        works = Codecs.works(SnappyCodec.class, getConf());
      }
      return works;
    }
  }

  @Override
  public Class<? extends Compressor> getCompressorType() {
    return hasLibrary() ? super.getCompressorType() : NoCompressor.class;
  }

  @Override
  public Compressor createCompressor() {
    return hasLibrary() ? super.createCompressor() : new NoCompressor();
  }

  @Override
  public CompressionOutputStream createOutputStream(OutputStream out, Compressor compressor) throws IOException {
    return hasLibrary() ? super.createOutputStream(out, compressor) : new PlainSnappyOutput(out);
  }

  @Override
  public Class<? extends Decompressor> getDecompressorType() {
    return hasLibrary() ? super.getDecompressorType() : NoDecompressor.class;
  }

  @Override
  public Decompressor createDecompressor() {
    return hasLibrary() ? super.createDecompressor() : new NoDecompressor();
  }

  @Override
  public CompressionInputStream createInputStream(InputStream in, Decompressor decompressor) throws IOException {
    return hasLibrary() ? super.createInputStream(in, decompressor) : new PlainSnappyInput(in);
  }
}
