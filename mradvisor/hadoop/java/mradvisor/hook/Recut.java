package mradvisor.hook;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import mradvisor.messages.Apply;
import mradvisor.messages.Cut;
import mradvisor.messages.CutPage;
import mradvisor.shared.Splits;
import mradvisor.task.Pieces;
import mradvisor.wire.Decoder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Makes splits of Python's cuts. A wrong one would lose records silently, so every byte is checked. */
final class Recut {
  private static final Comparator<Object> IN_FILE_ORDER = Comparator.comparing(Recut::path).thenComparingLong(Recut::start);

  private final List<Object> old;
  private final List<Object> sorted;
  /** The old splits that are read as they are, and the new ranges that stand for all the others. */
  private final BitSet kept = new BitSet();
  private final List<Object> made = new ArrayList<>();

  private Recut(List<Object> old) {
    this.old = old;
    sorted = new ArrayList<>(old);
    sorted.removeIf(split -> !Splits.isPlain(split));
    sorted.sort(IN_FILE_ORDER);
  }

  /** Gives a split for each map. If the plan has a runner, each of them is a Pieces. */
  static List<Object> of(List<Object> old, Apply plan, Configuration conf) throws IOException {
    Recut recut = new Recut(old);
    List<Object> maps = new ArrayList<>();
    Pieces pieces = null;
    for (byte[] page : plan.cutPages()) {
      for (Cut wanted : Decoder.inflate(page, CutPage.class).cuts()) {
        require(!wanted.follows() || pieces != null);
        String[] hosts = named(wanted.host());
        if (plan.runner() == null) {
          maps.add(recut.split(wanted, hosts));
          continue;
        }
        if (!wanted.follows()) {
          pieces = new Pieces(conf, hosts == null ? new String[0] : hosts);
          maps.add(pieces);
        }
        pieces.add(recut.split(wanted, null));
      }
    }
    recut.requireEveryByte();
    return maps;
  }

  /** An empty name asks for no host at all. */
  private static String[] named(String host) {
    if (host == null) {
      return null;
    }
    return host.isEmpty() ? new String[0] : new String[] {host.intern()};
  }

  /** With null for hosts, it has those of the bytes that it covers. */
  private Object split(Cut wanted, String[] hosts) throws IOException {
    int number = Math.toIntExact(wanted.split());
    long start = wanted.start();
    long length = wanted.length();
    Object split = old.get(number);
    if (!Splits.isPlain(split) || (start == start(split) && length == Splits.length(split))) {
      require(!kept.get(number));
      kept.set(number);
      return hosts == null || !Splits.isPlain(split) ? split : Splits.range(split, start, length, hosts);
    }
    require(length > 0);
    Object range = Splits.range(split, start, length, hosts == null ? hosts(Splits.range(split, start, length, null)) : hosts);
    made.add(range);
    return range;
  }

  private void requireEveryByte() throws IOException {
    List<Object> dropped = new ArrayList<>();
    for (int number = kept.nextClearBit(0); number < old.size(); number = kept.nextClearBit(number + 1)) {
      require(Splits.isPlain(old.get(number)) && Splits.length(old.get(number)) > 0);
      dropped.add(old.get(number));
    }
    requireSameBytes(dropped, made);
  }

  /** Gives the hosts of the old splits that the range overlaps. */
  private String[] hosts(Object range) throws IOException {
    int found = Collections.binarySearch(sorted, range, IN_FILE_ORDER);
    long end = start(range) + Splits.length(range);
    Set<String> hosts = new LinkedHashSet<>();
    for (Object part : sorted.subList(Math.max(0, found < 0 ? -found - 2 : found), sorted.size())) {
      if (!path(part).equals(path(range)) || start(part) >= end) {
        break;
      }
      Collections.addAll(hosts, Splits.hosts(part));
    }
    return hosts.toArray(new String[0]);
  }

  /** Each byte of a file is read equally often if the old starts and new ends are the old ends and new starts. */
  private static void requireSameBytes(List<Object> old, List<Object> made) throws IOException {
    old.sort(IN_FILE_ORDER);
    made.sort(IN_FILE_ORDER);
    int madeDone = 0;
    for (int oldDone = 0; oldDone < old.size(); ) {
      Path file = path(old.get(oldDone));
      List<Object> before = ofFile(old, oldDone, file);
      List<Object> after = ofFile(made, madeDone, file);
      require(Arrays.equals(edges(before, after), edges(after, before)));
      oldDone += before.size();
      madeDone += after.size();
    }
    require(madeDone == made.size());
  }

  private static List<Object> ofFile(List<Object> sorted, int from, Path file) {
    int to = from;
    while (to < sorted.size() && path(sorted.get(to)).equals(file)) {
      to++;
    }
    return sorted.subList(from, to);
  }

  private static long[] edges(List<Object> starting, List<Object> ending) throws IOException {
    long[] edges = new long[starting.size() + ending.size()];
    int count = 0;
    for (Object split : starting) {
      edges[count++] = start(split);
    }
    for (Object split : ending) {
      edges[count++] = start(split) + Splits.length(split);
    }
    Arrays.sort(edges);
    return edges;
  }

  private static Path path(Object split) {
    return Splits.asFile(split).getPath();
  }

  private static long start(Object split) {
    return Splits.asFile(split).getStart();
  }

  private static void require(boolean holds) throws IOException {
    if (!holds) {
      throw new IOException("the new splits do not cover the same bytes as the old");
    }
  }
}
