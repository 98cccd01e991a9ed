package mradvisor.hook;

import mradvisor.messages.JobTimes;
import mradvisor.messages.ShuffleTimes;
import mradvisor.shared.Reflect;
import mradvisor.wire.Errors;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskAttemptReportRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskAttemptReportResponse;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptReport;
import org.apache.hadoop.yarn.util.Records;

/** Finds the times of a job on YARN that its tasks' reports do not hold. */
final class Times {
  /** Gives null in local mode. The tasks are none where they were too many to ask for. */
  static JobTimes of(ClientProtocol client, JobStatus status, TaskReport[] maps, TaskReport[] reducers) {
    if (LocalJob.isRunner(client)) {
      return null;
    }
    return new JobTimes()
        .startMs(status.getStartTime())
        .finishMs(status.getFinishTime())
        .highestAttempt(Math.max(highestAttempt(maps), highestAttempt(reducers)))
        .shuffle(status.getState() == JobStatus.State.SUCCEEDED ? shuffle(client, status, fullest(reducers)) : null);
  }

  private static int highestAttempt(TaskReport[] tasks) {
    int highest = 0;
    for (TaskReport task : tasks) {
      TaskAttemptID attempt = task.getSuccessfulTaskAttemptId();
      highest = Math.max(highest, attempt == null ? 0 : attempt.getId());
    }
    return highest;
  }

  private static TaskReport fullest(TaskReport[] reducers) {
    TaskReport fullest = null;
    for (TaskReport reducer : reducers) {
      if (fullest == null || fetchedBytes(reducer) > fetchedBytes(fullest)) {
        fullest = reducer;
      }
    }
    return fullest;
  }

  private static long fetchedBytes(TaskReport reducer) {
    Counters counters = reducer.getTaskCounters();
    return counters == null ? 0 : counters.findCounter(TaskCounter.REDUCE_SHUFFLE_BYTES).getValue();
  }

  /** Asks for one attempt's report. The master and the history server serve it, though ClientProtocol has no call. */
  private static ShuffleTimes shuffle(ClientProtocol client, JobStatus status, TaskReport reducer) {
    if (reducer == null || status.isUber()) {
      return null;
    }
    try {
      GetTaskAttemptReportRequest request = Records.newRecord(GetTaskAttemptReportRequest.class);
      request.setTaskAttemptId(TypeConverter.toYarn(reducer.getSuccessfulTaskAttemptId()));
      Object service = Reflect.call(Reflect.get(client, "clientCache"), "getClient", status.getJobID());
      Object answer = Reflect.call(service, "invoke", "getTaskAttemptReport", GetTaskAttemptReportRequest.class, request);
      TaskAttemptReport attempt = ((GetTaskAttemptReportResponse) answer).getTaskAttemptReport();
      return new ShuffleTimes().fetchedBytes(fetchedBytes(reducer)).finishMs(attempt.getShuffleFinishTime());
    } catch (ReflectiveOperationException | RuntimeException unknown) {
      Errors.swallowed("asking when a reducer's shuffle ended", unknown);
      return null;
    }
  }
}
