package mradvisor.probe;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import mradvisor.messages.WrittenFile;
import mradvisor.view.Overlay;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;

/** Lists every file that a lap wrote through Hadoop, each with a digest of what it holds. */
final class Output {
  private static final int AVRO_SYNC_BYTES = 16;

  static List<WrittenFile> list(JobConf conf) throws Exception {
    List<WrittenFile> files = new ArrayList<>();
    if (!Overlay.UPPER.exists()) {
      return files;
    }
    Path folder = FileOutputFormat.getOutputPath(conf);
    File inside = folder == null ? null : upper(folder.getFileSystem(conf), folder);
    try (Stream<java.nio.file.Path> tree = Files.walk(Overlay.UPPER.toPath())) {
      for (Object found : tree.filter(Files::isRegularFile).sorted().toArray()) {
        File file = new File(found.toString());
        boolean isInOutput = inside != null && file.toPath().startsWith(inside.toPath());
        files.add(new WrittenFile().name(file.getName()).length(file.length()).digest(digest(file, conf)).isInOutput(isInOutput));
      }
    }
    return files;
  }

  private static File upper(FileSystem fs, Path path) {
    return fs instanceof Overlay ? ((Overlay) fs).pathToFile(path) : ((LocalFileSystem) fs).pathToFile(path);
  }

  private static byte[] digest(File file, JobConf conf) throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    try (DigestOutputStream out = new DigestOutputStream(new IOUtils.NullOutputStream(), digest);
        InputStream in = Files.newInputStream(file.toPath())) {
      String magic = new String(new int[] {in.read() & 0xff, in.read() & 0xff, in.read() & 0xff}, 0, 3);
      if (magic.equals("Obj") && in.read() == 1 && file.length() > AVRO_SYNC_BYTES) {
        copyAvro(file, out);
      } else if (!(magic.equals("SEQ") && copyRecords(file, conf, out))) {
        Files.copy(file.toPath(), out);
      }
    }
    return digest.digest();
  }

  /** An Avro file's sync mark is random too. It follows each block, and so ends the file. */
  private static void copyAvro(File file, DigestOutputStream out) throws IOException {
    String content = new String(Files.readAllBytes(file.toPath()), StandardCharsets.ISO_8859_1);
    String mark = content.substring(content.length() - AVRO_SYNC_BYTES);
    out.write(content.replace(mark, "").getBytes(StandardCharsets.ISO_8859_1));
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
