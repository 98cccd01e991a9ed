package mradvisor;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** Describes how a job ended, from its master or the history server: state, counters, and each task. */
final class Ending {
  /** Beyond this many, the tasks' reports would hold the driver up and load the master. */
  private static final int MAX_TASKS = 5000;

  static Message of(JobID id, JobStatus.State state, Object diagnostics) {
    return new Message("ended").add("id", id).add("state", state).add("diagnostics", diagnostics);
  }

  static Message describe(ClientProtocol client, JobStatus status) {
    Message report = of(status.getJobID(), status.getState(), status.getFailureInfo()).add("uber", status.isUber());
    try {
      Counters counters = client.getJobCounters(status.getJobID());
      long launched = 0;
      for (CounterGroup group : counters == null ? new Counters() : counters) {
        for (Counter counter : group) {
          report.add("group", group.getName()).add("counter", counter.getName()).add("count", counter.getValue());
          boolean counts = group.getName().equals(JobCounter.class.getName()) && counter.getName().startsWith("TOTAL_LAUNCHED");
          launched += counts ? counter.getValue() : 0;
        }
      }
      for (TaskType type : launched > MAX_TASKS ? new TaskType[0] : new TaskType[] {TaskType.MAP, TaskType.REDUCE}) {
        for (TaskReport task : client.getTaskReports(status.getJobID(), type)) {
          describe(report, type, task);
        }
      }
    } catch (Exception gone) {
      // The master has left and there is no history server: the state and the time are still worth keeping.
    }
    return report;
  }

  private static void describe(Message report, TaskType type, TaskReport task) {
    StringBuilder counts = new StringBuilder();
    if (task.getTaskCounters() != null) {
      for (Counter counter : task.getTaskCounters().getGroup(TaskCounter.class.getName())) {
        counts.append(counter.getName()).append('.').append(counter.getValue()).append(' ');
      }
    }
    report.add("task.type", type).add("task.state", task.getCurrentStatus()).add("task.counters", counts);
    report.add("task.start", task.getStartTime()).add("task.finish", task.getFinishTime());
    report.add("task.diagnostics", task.getDiagnostics() == null ? "" : String.join("\n", task.getDiagnostics()));
  }

  /** Any job that the cluster knows, with where its history files are. */
  static Message lookUp(Configuration site, String id) throws Exception {
    if (Facts.isLocal(site)) {
      throw new IOException("Hadoop is in local mode, which keeps no history");
    }
    Cluster cluster = new Cluster(Facts.impatient(site));
    ClientProtocol client = (ClientProtocol) Reflect.get(cluster, "client");
    JobStatus status = client.getJobStatus(JobID.forName(id));
    if (status == null) {
      throw new IOException("Unknown Job " + id);
    }
    Message report = describe(client, status).add("name", status.getJobName());
    report.add("start", status.getStartTime()).add("finish", status.getFinishTime());
    return report.add("history_file", status.getHistoryFile()).add("conf_file", status.getJobFile());
  }
}
