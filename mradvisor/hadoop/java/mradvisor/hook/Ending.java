package mradvisor.hook;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import mradvisor.messages.Count;
import mradvisor.messages.JobEnd;
import mradvisor.messages.JobState;
import mradvisor.messages.TaskEnd;
import mradvisor.messages.TaskKind;
import mradvisor.messages.TaskState;
import mradvisor.shared.Counts;
import mradvisor.wire.Errors;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** Describes how a job ended, from its master or the history server: state, counters, and each task. */
public final class Ending {
  /** Describes an end of which nothing more is known. */
  static JobEnd of(JobID id, JobState state, String diagnostics) {
    return new JobEnd()
        .jobId(id.toString())
        .state(state)
        .wasRefused(false)
        .diagnostics(Objects.toString(diagnostics, ""))
        .isUber(false)
        .queue(null)
        .counters(new ArrayList<>())
        .tasks(new ArrayList<>())
        .times(null);
  }

  /** Describes a job that failed as it was submitted. The error is null if we did not see it. */
  static JobEnd refused(JobID id, Throwable error) {
    return of(id, JobState.FAILED, Objects.toString(error, "")).wasRefused(true);
  }

  public static JobEnd describe(ClientProtocol client, JobStatus status, long maxTasks) {
    JobID id = status.getJobID();
    JobEnd end = of(id, JobState.valueOf(status.getState().name()), status.getFailureInfo()).isUber(status.isUber());
    try {
      if (status.getState() == JobStatus.State.FAILED && LocalJob.isRunner(client)) {
        end.diagnostics(Objects.toString(LocalFailures.take(client, id), ""));
      }
      Counters counters = client.getJobCounters(id);
      if (counters != null) {
        end.counters(Counts.of(counters));
      }
      boolean areFew = launchedTasks(end.counters()) <= maxTasks;
      TaskReport[] maps = areFew ? client.getTaskReports(id, TaskType.MAP) : new TaskReport[0];
      addTasks(end, TaskKind.MAP, maps);
      TaskReport[] reducers = areFew ? client.getTaskReports(id, TaskType.REDUCE) : new TaskReport[0];
      addTasks(end, TaskKind.REDUCE, reducers);
      end.times(Times.of(client, status, maps, reducers));
    } catch (IOException gone) {
      // The master has left and there is no history server: the state and the time are still worth keeping.
    } catch (Exception unexpected) {
      Errors.swallowed("describing a job's end", unexpected);
    }
    return end;
  }

  private static long launchedTasks(List<Count> counters) {
    long launched = 0;
    for (Count count : counters) {
      if (count.group().equals(JobCounter.class.getName()) && count.name().startsWith("TOTAL_LAUNCHED")) {
        launched += count.value();
      }
    }
    return launched;
  }

  private static void addTasks(JobEnd end, TaskKind kind, TaskReport[] tasks) {
    for (TaskReport task : tasks) {
      Map<String, Long> counters = new LinkedHashMap<>();
      if (task.getTaskCounters() != null) {
        for (Counter counter : task.getTaskCounters().getGroup(TaskCounter.class.getName())) {
          counters.put(counter.getName(), counter.getValue());
        }
      }
      String[] diagnostics = task.getDiagnostics() == null ? new String[0] : task.getDiagnostics();
      end.tasks().add(new TaskEnd()
          .kind(kind)
          .state(TaskState.valueOf(task.getCurrentStatus().name()))
          .startMs(task.getStartTime())
          .finishMs(task.getFinishTime())
          .counters(counters)
          .diagnostics(Arrays.asList(diagnostics)));
    }
  }
}
