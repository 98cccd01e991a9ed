package mradvisor.hook;

import java.io.IOException;
import mradvisor.messages.JobEnd;
import mradvisor.messages.JobState;
import mradvisor.shared.Reflect;
import mradvisor.wire.Errors;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A job as the ResourceManager knows it, for what its master and the history server cannot be asked. */
final class Application {
  /** Describes how the job ended. Gives null if it has not, or if that cannot be learned. */
  static JobEnd ending(ClientProtocol runner, JobID id) {
    try {
      ApplicationReport report = report(runner, id);
      FinalApplicationStatus status = report.getFinalApplicationStatus();
      if (status == FinalApplicationStatus.UNDEFINED) {
        return null;
      }
      return Ending.of(id, JobState.valueOf(status.name()), report.getDiagnostics());
    } catch (IOException | YarnException | ReflectiveOperationException | RuntimeException unknown) {
      Errors.swallowed("asking the ResourceManager how a job ended", unknown);
      return null;
    }
  }

  /** Gives the queue that the job has landed in, or null. JobStatus.getQueue says "default" of every job. */
  static String queue(ClientProtocol runner, JobID id) {
    try {
      return report(runner, id).getQueue();
    } catch (IOException | YarnException | ReflectiveOperationException | RuntimeException unknown) {
      Errors.swallowed("asking the ResourceManager for a job's queue", unknown);
      return null;
    }
  }

  /** Returns whether the job is now certain not to run. */
  static boolean withdraw(ClientProtocol runner, JobID id) {
    try {
      client(runner).killApplication(TypeConverter.toYarn(id).getAppId());
      return true;
    } catch (ApplicationNotFoundException neverTaken) {
      return true;
    } catch (IOException | YarnException | ReflectiveOperationException | RuntimeException unknown) {
      Errors.swallowed("withdrawing a refused job", unknown);
      return false;
    }
  }

  static ApplicationReport report(ClientProtocol runner, JobID id)
      throws IOException, YarnException, ReflectiveOperationException {
    return client(runner).getApplicationReport(TypeConverter.toYarn(id).getAppId());
  }

  static YarnClient client(ClientProtocol runner) throws ReflectiveOperationException {
    return (YarnClient) Reflect.get(runner, "resMgrDelegate");
  }
}
