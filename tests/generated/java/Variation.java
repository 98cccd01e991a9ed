package oracle;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One way to run a job. A new one is the plain way, and each method varies one aspect and the settings behind it. */
final class Variation {
  static final int AS_WRITTEN = -1;
  static final int REVERSED = 0;

  final boolean local;
  final Map<String, String> settings = new HashMap<>();
  String aspect = "plain";
  /** The records that begin a split, after the first. */
  int[] cuts = {12, 21};
  int spillRecords = Integer.MAX_VALUE;
  boolean combines = true;
  boolean uber;
  /** Null where tasks run in turn. */
  Integer schedule;
  private int ties = AS_WRITTEN;

  Variation(boolean local) {
    this.local = local;
    settings.put("mapreduce.framework.name", local ? "local" : "yarn");
    settings.put("mapreduce.task.io.sort.mb", "100");
  }

  Variation order(int ties, int spillRecords, boolean combines) {
    aspect = "order";
    this.ties = ties;
    this.spillRecords = spillRecords;
    this.combines = combines;
    settings.put("mapreduce.task.io.sort.mb", "37");
    settings.put("mapreduce.task.io.sort.factor", "64");
    settings.put("mapreduce.map.sort.spill.percent", "0.95");
    return this;
  }

  Variation splits(int[] cuts) {
    aspect = "splits";
    this.cuts = cuts;
    settings.put("mapreduce.input.fileinputformat.split.minsize", "77");
    return this;
  }

  Variation uber() {
    aspect = "uber";
    uber = true;
    settings.put("mapreduce.job.ubertask.enable", "true");
    return this;
  }

  Variation threads(int schedule) {
    aspect = "threads";
    this.schedule = schedule;
    settings.put("mapreduce.local.map.tasks.maximum", "3");
    settings.put("mapreduce.local.reduce.tasks.maximum", "2");
    return this;
  }

  /** Arranges records before a stable sort, and so decides the order of those that the comparator ties. */
  void arrange(List<?> records, boolean lastSort) {
    if (ties == REVERSED && lastSort) {
      Collections.reverse(records);
    } else if (ties > REVERSED) {
      Collections.shuffle(records, new Random(ties));
    }
  }
}
