package mradvisor.task;

import java.io.*;
import java.nio.file.Paths;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.SnappyCodec;

/** Checks cores FOLDER... prints the cores of each made-up /proc/self. Checks snappy crosses our streams with Hadoop's. */
public class Checks {
  public static void main(String[] args) throws IOException {
    if (args[0].equals("cores")) {
      Arrays.stream(args).skip(1).forEach(folder -> System.out.println(Cores.seenIn(Paths.get(folder))));
      return;
    }
    SnappyCodec hadoops = new SnappyCodec();
    hadoops.setConf(new Configuration());
    Random random = new Random(1);
    for (int length : new int[] {0, 1, 60, 61, 127, 128, 16382, 16383, 16384, 70_000, 700_000}) {
      for (int piece : new int[] {1, 1000, Integer.MAX_VALUE}) {
        byte[] plain = data(random, length);
        ByteArrayOutputStream theirs = new ByteArrayOutputStream();
        ByteArrayOutputStream ours = new ByteArrayOutputStream();
        write(plain, piece, hadoops.createOutputStream(theirs));
        write(plain, piece, new PlainSnappyOutput(ours));
        boolean reads = Arrays.equals(plain, all(new PlainSnappyInput(new ByteArrayInputStream(theirs.toByteArray()))));
        boolean writes = Arrays.equals(plain, all(hadoops.createInputStream(new ByteArrayInputStream(ours.toByteArray()))));
        System.out.println(reads && writes ? "same" : length + " bytes in pieces of " + piece + " differ");
      }
    }
  }

  /** Noise, runs, and repeats from near and far. */
  private static byte[] data(Random random, int length) {
    byte[] data = new byte[length];
    random.nextBytes(data);
    for (int at = 1; at < length; at += random.nextInt(1 << random.nextInt(10))) {
      int distance = 1 + random.nextInt(Math.min(at, 1 << random.nextInt(17)));
      for (int end = Math.min(length, at + 1 + random.nextInt(100)); at < end; at++) {
        data[at] = data[at - distance];
      }
    }
    return data;
  }

  private static void write(byte[] data, int piece, OutputStream out) throws IOException {
    for (int at = 0; at < data.length; at += Math.min(piece, data.length - at)) {
      if (piece == 1) {
        out.write(data[at]);
      } else {
        out.write(data, at, Math.min(piece, data.length - at));
      }
    }
    out.close();
  }

  private static byte[] all(InputStream in) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    IOUtils.copyBytes(in, out, 5000);
    return out.toByteArray();
  }
}
