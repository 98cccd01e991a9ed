package mradvisor.shared;

import java.util.ArrayList;
import java.util.List;
import mradvisor.messages.Count;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.counters.CounterGroupBase;

/** Lists a job's or a task's counters, of either API. */
public final class Counts {
  public static List<Count> of(Iterable<? extends CounterGroupBase<? extends Counter>> groups) {
    List<Count> counts = new ArrayList<>();
    for (CounterGroupBase<? extends Counter> group : groups) {
      for (Counter counter : group) {
        String name = String.valueOf(counter.getName());
        counts.add(new Count().group(String.valueOf(group.getName())).name(name).value(counter.getValue()));
      }
    }
    return counts;
  }
}
