package mradvisor.task;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.util.ReflectionUtils;

/** Tries Hadoop's codecs. Their classes are always there, but the libraries behind them may not be. */
final class Codecs {
  private static final byte[] TEXT = "there and back again, there and back again".getBytes(StandardCharsets.UTF_8);

  static boolean works(Class<? extends CompressionCodec> kind, Configuration conf) {
    try {
      CompressionCodec codec = ReflectionUtils.newInstance(kind, conf);
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out = codec.createOutputStream(packed)) {
        out.write(TEXT);
      }
      byte[] unpacked = new byte[TEXT.length];
      try (DataInputStream in = new DataInputStream(codec.createInputStream(new ByteArrayInputStream(packed.toByteArray())))) {
        in.readFully(unpacked);
      }
      return Arrays.equals(unpacked, TEXT);
    } catch (Exception | Error lacking) { // snappy-java throws an Error of its own.
      return false;
    }
  }
}
