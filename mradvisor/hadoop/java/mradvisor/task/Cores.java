package mradvisor.task;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Finds the cores that a node lets its containers use. The JVM's own count will not do: by its version and flags it
 * ignores a quota, rounds one up, or takes a container's shares for its cores.
 */
final class Cores {
  private static final String ALLOWED = "Cpus_allowed_list:";

  static double ofThisNode() {
    return seenIn(Paths.get("/proc/self"));
  }

  static double seenIn(Path process) {
    double cores = processors(process);
    for (String line : lines(process.resolve("mountinfo"))) {
      // 37 36 0:33 / /sys/fs/cgroup/cpu rw,relatime - cgroup cgroup rw,cpu,cpuacct
      String[] mount = line.split(" ");
      boolean isUnified = line.contains(" - cgroup2 ");
      if (isUnified || line.contains(" - cgroup ") && namesCpu(mount[mount.length - 1])) {
        Path group = ownGroup(process, isUnified);
        if (group != null && group.startsWith(mount[3])) {
          Path top = Paths.get(mount[4]);
          cores = Math.min(cores, leastQuota(top, top.resolve(Paths.get(mount[3]).relativize(group))));
        }
      }
    }
    return cores;
  }

  private static int processors(Path process) {
    for (String line : lines(process.resolve("status"))) {
      // Cpus_allowed_list:	0-3,8
      if (line.startsWith(ALLOWED)) {
        int count = 0;
        for (String range : line.substring(ALLOWED.length()).trim().split(",")) {
          String[] ends = range.split("-");
          count += Integer.parseInt(ends[ends.length - 1]) - Integer.parseInt(ends[0]) + 1;
        }
        return count;
      }
    }
    return Runtime.getRuntime().availableProcessors();
  }

  private static Path ownGroup(Path process, boolean isUnified) {
    for (String line : lines(process.resolve("cgroup"))) {
      // 1:cpu,cpuacct:/hadoop-yarn/container_1_0001_01_000002, or in version 2, 0::/hadoop-yarn
      String[] fields = line.split(":", 3);
      if (isUnified ? fields[1].isEmpty() : namesCpu(fields[1])) {
        return Paths.get(fields[2]);
      }
    }
    return null;
  }

  private static boolean namesCpu(String controllers) {
    return Arrays.asList(controllers.split(",")).contains("cpu");
  }

  /** A container's own quota follows the vcores that its job asked for, and says nothing of the node. */
  private static double leastQuota(Path top, Path own) {
    double least = Double.POSITIVE_INFINITY;
    for (Path group = own; group != null && group.startsWith(top); group = group.getParent()) {
      if (!group.toString().contains("/container_")) {
        least = Math.min(least, quota(group));
      }
    }
    return least;
  }

  /** Version 2 has "45000 100000" or "max 100000" in one file. Version 1 has two files, and -1 for no quota. */
  private static double quota(Path group) {
    String quotaAndPeriod = text(group.resolve("cpu.max"));
    if (quotaAndPeriod.isEmpty()) {
      quotaAndPeriod = text(group.resolve("cpu.cfs_quota_us")) + " " + text(group.resolve("cpu.cfs_period_us"));
    }
    if (!quotaAndPeriod.matches("\\d+ \\d+")) {
      return Double.POSITIVE_INFINITY;
    }
    String[] microseconds = quotaAndPeriod.split(" ");
    return Double.parseDouble(microseconds[0]) / Double.parseDouble(microseconds[1]);
  }

  private static String text(Path file) {
    return String.join("", lines(file)).trim();
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
    } catch (IOException absent) {
      return Collections.emptyList();
    }
  }
}
