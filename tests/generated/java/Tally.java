package oracle;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.StatusReporter;

/** A task's reporter, for both APIs. */
final class Tally extends StatusReporter implements Reporter {
  private final Map<String, Counters.Counter> counters = new HashMap<>();
  InputSplit split;

  /** Adds the job's own counters to the totals. Hadoop's count spills and the like, which tuning is there to change. */
  void addTo(Map<String, Long> totals) {
    counters.forEach((name, counter) -> {
      if (!name.startsWith("org.apache.hadoop.") && counter.getValue() != 0) {
        totals.merge(name, counter.getValue(), Long::sum);
      }
    });
  }

  @Override
  public Counters.Counter getCounter(String group, String name) {
    return counters.computeIfAbsent(group + "/" + name, absent -> new Counters.Counter());
  }

  @Override
  public Counters.Counter getCounter(Enum<?> name) {
    return getCounter(name.getDeclaringClass().getName(), name.name());
  }

  @Override
  public void incrCounter(String group, String name, long amount) {
    getCounter(group, name).increment(amount);
  }

  @Override
  public void incrCounter(Enum<?> name, long amount) {
    getCounter(name).increment(amount);
  }

  @Override
  public InputSplit getInputSplit() {
    return split;
  }

  @Override
  public float getProgress() {
    return 0;
  }

  @Override
  public void progress() {}

  @Override
  public void setStatus(String status) {}
}
