package mradvisor;

import java.io.IOException;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A job as the ResourceManager knows it, for when its master and the history server cannot be asked. */
final class Application {
  /** Describes how the job ended. Gives null if it has not, or if that cannot be learned. */
  static Message ending(ClientProtocol runner, JobID id) {
    try {
      ApplicationReport report = client(runner).getApplicationReport(TypeConverter.toYarn(id).getAppId());
      FinalApplicationStatus status = report.getFinalApplicationStatus();
      if (status == FinalApplicationStatus.UNDEFINED) {
        return null;
      }
      return Ending.of(id, JobStatus.State.valueOf(status.name()), report.getDiagnostics());
    } catch (IOException | YarnException | ReflectiveOperationException | RuntimeException unknown) {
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
      return false;
    }
  }

  private static YarnClient client(ClientProtocol runner) throws ReflectiveOperationException {
    return (YarnClient) Reflect.get(runner, "resMgrDelegate");
  }
}
