package mradvisor.hook;

import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import mradvisor.messages.EarlierMaster;
import mradvisor.wire.Errors;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptReport;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** The master of a job that has ended. It stays for some seconds, and removes its job's temporary output as it exits. */
final class EndedMaster {
  private static final Set<YarnApplicationAttemptState> GONE = EnumSet.of(
      YarnApplicationAttemptState.FINISHED, YarnApplicationAttemptState.FAILED, YarnApplicationAttemptState.KILLED);
  private static final int STEP_MS = 100;

  static void see(ClientProtocol runner, List<EarlierMaster> masters) {
    for (EarlierMaster master : masters) {
      if (master.isDismissed()) {
        dismiss(runner, JobID.forName(master.jobId()));
      }
    }
    for (EarlierMaster master : masters) {
      await(runner, JobID.forName(master.jobId()), master.waitMs());
    }
  }

  /** The signal runs the shutdown hooks that the master's own exit would, and they wait for any work that is left. */
  private static void dismiss(ClientProtocol runner, JobID id) {
    try {
      ApplicationAttemptReport attempt = staying(runner, id);
      if (attempt != null) {
        Application.client(runner).signalToContainer(attempt.getAMContainerId(), SignalContainerCommand.GRACEFUL_SHUTDOWN);
      }
    } catch (IOException | YarnException | ReflectiveOperationException | RuntimeException stays) {
      Errors.swallowed("dismissing an earlier job's master", stays);
    }
  }

  static void await(ClientProtocol runner, JobID id, long mostMs) {
    try {
      for (long waitedMs = 0; waitedMs < mostMs && staying(runner, id) != null; waitedMs += STEP_MS) {
        Thread.sleep(STEP_MS);
      }
    } catch (InterruptedException forTheDriver) {
      Thread.currentThread().interrupt();
    } catch (ApplicationNotFoundException neverTaken) {
      // A job that was refused had no master.
    } catch (IOException | YarnException | ReflectiveOperationException | RuntimeException unknown) {
      Errors.swallowed("waiting for an earlier job's master", unknown);
    }
  }

  /** Gives null unless the ResourceManager has the job's outcome, and the master is still there. */
  private static ApplicationAttemptReport staying(ClientProtocol runner, JobID id)
      throws IOException, YarnException, ReflectiveOperationException {
    ApplicationReport report = Application.report(runner, id);
    boolean hasHadNoMaster = report.getCurrentApplicationAttemptId() == null || report.getRpcPort() <= 0;
    if (report.getFinalApplicationStatus() == FinalApplicationStatus.UNDEFINED || hasHadNoMaster) {
      return null;
    }
    ApplicationAttemptReport attempt = Application.client(runner).getApplicationAttemptReport(report.getCurrentApplicationAttemptId());
    return GONE.contains(attempt.getYarnApplicationAttemptState()) ? null : attempt;
  }
}
