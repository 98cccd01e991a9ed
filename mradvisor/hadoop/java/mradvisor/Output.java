package mradvisor;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;

/** Lists every file that a probe run wrote through Hadoop, each with a digest of what it holds. */
final class Output {
  static void describe(Message reply, JobConf conf) throws Exception {
    if (!Overlay.UPPER.exists()) {
      return;
    }
    Path folder = FileOutputFormat.getOutputPath(conf);
    File inside = folder == null ? null : upper(folder.getFileSystem(conf), folder);
    try (Stream<java.nio.file.Path> tree = Files.walk(Overlay.UPPER.toPath())) {
      for (Object found : tree.filter(Files::isRegularFile).sorted().toArray()) {
        File file = new File(found.toString());
        reply.add("file.name", file.getName()).add("file.bytes", file.length()).add("file.digest", digest(file, conf));
        reply.add("file.inside", inside != null && file.toPath().startsWith(inside.toPath()));
      }
    }
  }

  private static File upper(FileSystem fs, Path path) {
    return fs instanceof Overlay ? ((Overlay) fs).pathToFile(path) : ((LocalFileSystem) fs).pathToFile(path);
  }

  private static byte[] digest(File file, JobConf conf) throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    try (DigestOutputStream out = new DigestOutputStream(new IOUtils.NullOutputStream(), digest);
        InputStream in = Files.newInputStream(file.toPath())) {
      if (!(in.read() == 'S' && in.read() == 'E' && in.read() == 'Q' && copyRecords(file, conf, out))) {
        Files.copy(file.toPath(), out);
      }
    }
    return digest.digest();
  }

  /** A SequenceFile's sync marks are random, so only its records can be compared. False if it is not one after all. */
  private static boolean copyRecords(File file, JobConf conf, DigestOutputStream out) {
    try (SequenceFile.Reader reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(new Path(file.toURI())))) {
      DataOutputBuffer record = new DataOutputBuffer();
      SequenceFile.ValueBytes value = reader.createValueBytes();
      while (reader.nextRaw(record.reset(), value) >= 0) {
        value.writeUncompressedBytes(record);
        record.writeTo(out);
      }
      return true;
    } catch (IOException notASequenceFile) {
      return false;
    }
  }
}
