package mradvisor.task;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.TaskAttemptID;

/**
 * Goes first among a map's collectors, says what the worker has, and steps aside. It says that in the name of a counter,
 * such as "cores=0.45 snappy native native-snappy archive=true", so that like workers take only one of the job's
 * 120 counters.
 */
public final class Survey<K, V> implements MapOutputCollector<K, V> {
  public static final String GROUP = "mradvisor.workers";
  /** A look loads several libraries. The first maps start together, and so on different nodes. */
  private static final int MAPS_THAT_LOOK = 8;

  @Override
  public void init(Context context) throws IOException {
    TaskAttemptID attempt = context.getMapTask().getTaskID();
    if (attempt.getTaskID().getId() < MAPS_THAT_LOOK && attempt.getId() == 0) {
      context.getReporter().incrCounter(GROUP, look(context.getJobConf()), 1);
    }
    throw new SteppedAside("mradvisor's survey of the workers collects nothing");
  }

  private static String look(Configuration conf) {
    List<String> seen = new ArrayList<>();
    seen.add(String.format(Locale.ROOT, "cores=%.2f", Cores.ofThisNode()));
    if (Codecs.works(SnappyCodec.class, conf)) {
      seen.add("snappy");
    }
    if (NativeLibrary.loads(conf)) {
      seen.add("native");
      if (NativeLibrary.hasCodec(SnappyCodec.class.getName(), conf)) {
        seen.add("native-snappy");
      }
    }
    String takesArchive = System.getProperty("mradvisor.class.archive");
    if (takesArchive != null) {
      seen.add("archive=" + takesArchive);
    }
    return String.join(" ", seen);
  }

  @Override
  public void collect(K key, V value, int partition) {
    throw new IllegalStateException("the survey has stepped aside");
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
