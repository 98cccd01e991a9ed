package mradvisor;

import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Describes splits as deflated pages of JSON lines, in a few bytes each: a driver's heap may have little room left. */
final class SplitTable {
  private static final int PAGE_ROWS = 2000;
  /** A subclass of one of these may read more than it names. */
  private static final List<String> NAME_ALL_THEY_READ = Arrays.asList(
      "org.apache.hadoop.mapreduce.lib.input.FileSplit",
      "org.apache.hadoop.mapreduce.lib.input.CombineFileSplit",
      "org.apache.hadoop.mapreduce.lib.join.CompositeInputSplit",
      "org.apache.hadoop.mapred.FileSplit",
      "org.apache.hadoop.mapred.MultiFileSplit",
      "org.apache.hadoop.mapred.lib.CombineFileSplit",
      "org.apache.hadoop.mapred.join.CompositeInputSplit");

  private final JobConf conf;
  private final Object format;
  private final JobContext context;
  private CompressionCodecFactory codecs;
  private Path lastFile;
  private boolean lastCuttable;
  private Boolean splittable;

  SplitTable(JobConf conf, Object format, JobContext context) {
    this.conf = conf;
    this.format = format;
    this.context = context;
  }

  void describe(List<Object> splits, Message job) throws IOException, ReflectiveOperationException {
    job.add("block_bytes", blockBytes(splits));
    for (int first = 0; first < splits.size(); first += PAGE_ROWS) {
      ByteArrayOutputStream page = new ByteArrayOutputStream();
      try (Writer out = new BufferedWriter(new OutputStreamWriter(new DeflaterOutputStream(page), StandardCharsets.UTF_8))) {
        for (Object split : splits.subList(first, Math.min(splits.size(), first + PAGE_ROWS))) {
          writeRow(split, out);
        }
      }
      job.add("splits", page.toByteArray());
    }
  }

  /** The block size of the first file that has several splits, or 0. */
  private long blockBytes(List<Object> splits) throws IOException, ReflectiveOperationException {
    for (Object split : splits) {
      FileSplit file = Splits.asFile(untagged(split));
      if (file != null && file.getStart() > 0) {
        return file.getPath().getFileSystem(conf).getFileStatus(file.getPath()).getBlockSize();
      }
    }
    return 0;
  }

  private void writeRow(Object split, Writer out) throws IOException, ReflectiveOperationException {
    FileSplit file = Splits.asFile(untagged(split));
    List<Path> paths = new ArrayList<>();
    boolean namesAll = addPaths(split, paths);
    out.append('[').append(url(file == null ? null : file.getPath()));
    out.append(',').append(Long.toString(file == null ? 0 : file.getStart()));
    out.append(',').append(Long.toString(Splits.length(split)));
    out.append(',').append(Boolean.toString(Splits.isPlain(split) && isCuttable(file.getPath())));
    out.append(',').append(quoted(isTagged(split) ? Reflect.call(split, "getMapperClass") : "")).append(",[");
    for (int i = 0; file == null && i < paths.size(); i++) {
      out.append(i == 0 ? "" : ",").append(url(paths.get(i)));
    }
    out.append("],").append(Boolean.toString(!namesAll)).append("]\n");
  }

  /** MultipleInputs wraps each split in a class that is private to its package. */
  private static boolean isTagged(Object split) {
    return isHadoops(split) && split.getClass().getName().endsWith(".TaggedInputSplit");
  }

  private static Object untagged(Object split) throws ReflectiveOperationException {
    return isTagged(split) ? Reflect.call(split, "getInputSplit") : split;
  }

  private static boolean isHadoops(Object object) {
    String name = object.getClass().getName();
    return name.startsWith("org.apache.hadoop.mapred.") || name.startsWith("org.apache.hadoop.mapreduce.lib.");
  }

  /** Adds the files that the split names, and says whether it is known to read no others. */
  private static boolean addPaths(Object tagged, List<Path> paths) throws ReflectiveOperationException {
    Object split = untagged(tagged);
    boolean namesAll = NAME_ALL_THEY_READ.contains(split.getClass().getName());
    FileSplit file = Splits.asFile(split);
    if (file != null) {
      paths.add(file.getPath());
    } else if (split instanceof CombineFileSplit) {
      Collections.addAll(paths, ((CombineFileSplit) split).getPaths());
    } else if (namesAll && split.getClass().getName().endsWith(".CompositeInputSplit")) {
      for (Object part : (Object[]) Reflect.get(split, "splits")) {
        namesAll &= addPaths(part, paths);
      }
    }
    return namesAll;
  }

  private boolean isCuttable(Path file) throws IOException {
    if (!file.equals(lastFile)) {
      codecs = codecs == null ? new CompressionCodecFactory(conf) : codecs;
      lastFile = file;
      lastCuttable = codecs.getCodec(file) == null && isSplittable(file);
    }
    return lastCuttable;
  }

  /** Hadoop's own formats give one answer for all uncompressed files, and are slow to give it. */
  private boolean isSplittable(Path file) throws IOException {
    if (splittable == null || !isHadoops(format)) {
      try {
        splittable = (Boolean) Reflect.call(format, "isSplitable", conf.getUseNewMapper() ? context : file.getFileSystem(conf), file);
      } catch (ReflectiveOperationException | IllegalArgumentException notAFileFormat) {
        splittable = false;
      }
    }
    return splittable;
  }

  /** A format may leave out the file system, or the working folder. */
  private String url(Path path) {
    if (path == null || path.toUri().getScheme() != null) {
      return quoted(path == null ? "" : path);
    }
    return quoted(path.makeQualified(FileSystem.getDefaultUri(conf), conf.getWorkingDirectory()));
  }

  private static String quoted(Object value) {
    StringBuilder json = new StringBuilder("\"");
    for (char letter : String.valueOf(value).toCharArray()) {
      if (letter < ' ' || letter == '"' || letter == '\\') {
        json.append(String.format("\\u%04x", (int) letter));
      } else {
        json.append(letter);
      }
    }
    return json.append('"').toString();
  }
}
