package oracle;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;

/**
 * Runs each job of a batch plainly, and then with one thing varied at a time.
 *
 * <p>Its arguments are the classes' folder, the input, the list of jobs and the file for the answers. A job is a line
 * of tab-separated words: its package, then its settings. An answer is a line too: the package, the marks that were
 * reached, and a word for each thing that the job noticed.
 */
public final class Oracle {
  private static final int[][] FEW_CUTS = {{}, {3, 6, 10, 15, 17, 23, 28}};

  private final String input;
  private final Code code;
  private final JobConf job = new JobConf(false);
  private final List<String> noticed = new ArrayList<>();

  private Oracle(String classes, String input, String[] words) throws Exception {
    this.input = input;
    code = new Code(Paths.get(classes), words[0]);
    job.set("fs.file.impl", Disk.class.getName());
    job.set("io.serializations", "org.apache.hadoop.io.serializer.WritableSerialization");
    job.set("io.file.buffer.size", "512");
    for (int i = 1; i < words.length; i++) {
      String[] setting = words[i].split("=", 2);
      job.set(setting[0], setting[1]);
    }
  }

  public static void main(String[] args) throws Exception {
    try (PrintWriter answers = new PrintWriter(args[3], "UTF-8")) {
      for (String line : Files.readAllLines(Paths.get(args[2]))) {
        String[] words = line.split("\t");
        Oracle oracle = new Oracle(args[0], args[1], words);
        Steps.REACHED.clear();
        oracle.vary("yarn");
        oracle.vary("local");
        answers.println(words[0] + "\t" + Steps.REACHED + "\t" + String.join("\t", oracle.noticed));
        Jvm.forgetClasses();
      }
    }
  }

  private void vary(String framework) throws Exception {
    boolean local = framework.equals("local");
    String plain = run(new Variation(local));
    if (plain.contains(Execution.FAILED)) {
      noticed.add(framework + " plain " + oneLine(plain));
      return;
    }
    List<Variation> variations = new ArrayList<>();
    variations.add(new Variation(local).order(Variation.REVERSED, Integer.MAX_VALUE, false));
    variations.add(new Variation(local).order(1, 3, true));
    variations.add(new Variation(local).order(2, 1, true));
    for (int[] cuts : FEW_CUTS) {
      variations.add(new Variation(local).splits(cuts));
    }
    if (local) {
      // A run in one JVM loads its classes once, so more of them are affordable.
      variations.add(new Variation(true).order(3, 7, true));
      variations.add(new Variation(true).order(4, Integer.MAX_VALUE, false));
      variations.add(new Variation(true).splits(new int[] {1, 2, 5, 8, 9, 13, 14, 19, 20, 22, 26, 29}));
      variations.add(new Variation(true).threads(Turns.IN_STEP));
      variations.add(new Variation(true).threads(1));
    } else {
      variations.add(new Variation(false).uber());
    }
    for (Variation variation : variations) {
      String varied = run(variation);
      if (!varied.equals(plain)) {
        noticed.add(framework + " " + variation.aspect + " " + firstDifference(plain, varied));
      }
    }
  }

  private String run(Variation variation) throws Exception {
    return new Execution(code, job, input, variation).observe();
  }

  private static String firstDifference(String plain, String varied) {
    if (varied.contains(Execution.FAILED)) {
      return oneLine(varied);
    }
    String[] expected = plain.split("\n");
    String[] found = varied.split("\n");
    int line = 0;
    while (line + 1 < Math.min(expected.length, found.length) && expected[line].equals(found[line])) {
      line++;
    }
    return oneLine("'" + found[line] + "' for '" + expected[line] + "'");
  }

  private static String oneLine(String text) {
    return text.replaceAll("\\s+", " ");
  }
}
