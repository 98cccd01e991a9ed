package mradvisor.hook;

import java.util.Iterator;
import mradvisor.messages.JobEnd;
import mradvisor.task.Survey;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskReport;

/** Keeps the survey's counters from the driver, which may print all that its job has. */
final class OurCounters {
  /** Takes any answer of the client protocol. A YARN client makes each anew, so it may be changed. */
  static Object hiddenIn(Object answer) {
    if (answer instanceof Counters) {
      remove((Counters) answer);
    } else if (answer instanceof TaskReport[]) {
      for (TaskReport task : (TaskReport[]) answer) {
        if (task.getTaskCounters() != null) {
          remove(task.getTaskCounters());
        }
      }
    }
    return answer;
  }

  static boolean areIn(JobEnd end) {
    return end.counters().stream().anyMatch(count -> count.group().equals(Survey.GROUP));
  }

  private static void remove(Counters counters) {
    for (Iterator<CounterGroup> groups = counters.iterator(); groups.hasNext(); ) {
      if (groups.next().getName().equals(Survey.GROUP)) {
        groups.remove();
      }
    }
  }
}
