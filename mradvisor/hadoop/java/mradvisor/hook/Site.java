package mradvisor.hook;

import java.io.File;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import mradvisor.messages.ClusterFacts;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.VersionInfo;

/** Describes the place where jobs run. */
public final class Site {
  private static final String SMALLEST_CONTAINER = "yarn.scheduler.minimum-allocation-mb";

  public static boolean isLocal(Configuration conf) {
    return framework(conf).equals("local");
  }

  private static String framework(Configuration conf) {
    return conf.get("mapreduce.framework.name", "local");
  }

  private static List<String> nativeLibraries() {
    String home = System.getProperty("hadoop.home.dir");
    String[] names = home == null ? null : new File(home, "lib/native").list();
    return names == null ? Collections.emptyList() : Arrays.asList(names);
  }

  /** The connection is null in local mode. */
  public static ClusterFacts describe(Configuration conf, Yarn yarn) throws Exception {
    Runtime runtime = Runtime.getRuntime();
    return new ClusterFacts()
        .framework(framework(conf))
        .defaultFs(conf.get("fs.defaultFS", ""))
        .hadoopVersion(VersionInfo.getVersion())
        .javaVersion(System.getProperty("java.version"))
        .nativeLibraries(nativeLibraries())
        .cores(runtime.availableProcessors())
        .freeHeapMb((runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory()) >> 20)
        .containerMinMb(conf.get(SMALLEST_CONTAINER) == null ? null : Long.valueOf(conf.getInt(SMALLEST_CONTAINER, 0)))
        .yarn(yarn == null ? null : yarn.describe(conf));
  }
}
