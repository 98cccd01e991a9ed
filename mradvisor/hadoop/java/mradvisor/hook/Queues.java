package mradvisor.hook;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import mradvisor.messages.QueueReport;
import mradvisor.messages.QueueShares;
import mradvisor.wire.Errors;
import org.apache.hadoop.yarn.api.records.QueueConfigurations;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueStatistics;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Describes the scheduler's queues, with one call that lists no applications. */
final class Queues {
  /** Gives none if the ResourceManager will not say, as a federation's router may not. */
  static List<QueueReport> describe(YarnClient client) {
    List<QueueReport> reports = new ArrayList<>();
    try {
      add(reports, "root", client.getRootQueueInfos());
      return reports;
    } catch (IOException | YarnException | ReflectiveOperationException | RuntimeException unknown) {
      Errors.swallowed("asking the ResourceManager for its queues", unknown);
      return new ArrayList<>();
    }
  }

  private static void add(List<QueueReport> reports, String parent, List<QueueInfo> queues)
      throws ReflectiveOperationException {
    for (QueueInfo queue : queues) {
      // The name is a whole path or its last part, by scheduler and release.
      String name = queue.getQueueName();
      String path = parent + "." + name.substring(name.lastIndexOf('.') + 1);
      QueueStatistics use = queue.getQueueStatistics();
      reports.add(new QueueReport()
          .path(path)
          .defaultLabel(Objects.toString(queue.getDefaultNodeLabelExpression(), ""))
          .usedMb(use == null ? 0 : use.getAllocatedMemoryMB())
          .runningJobs(use == null ? 0 : use.getNumAppsRunning())
          .shares(shares(queue))
          .fairShare(queue.getCapacity())
          .maxMb(maxMb(queue)));
      add(reports, path, queue.getChildQueues());
    }
  }

  private static Map<String, QueueShares> shares(QueueInfo queue) {
    Map<String, QueueShares> shares = new LinkedHashMap<>();
    if (queue.getQueueConfigurations() != null) {
      for (Map.Entry<String, QueueConfigurations> partition : queue.getQueueConfigurations().entrySet()) {
        shares.put(partition.getKey(), new QueueShares()
            .guaranteed(partition.getValue().getAbsoluteCapacity())
            .maximum(partition.getValue().getAbsoluteMaxCapacity())
            .masters(partition.getValue().getMaxAMPercentage()));
      }
    }
    return shares;
  }

  /** Calls a getter that came with Hadoop 3.4. Before that it gives 0, as an older ResourceManager's answer does. */
  private static long maxMb(QueueInfo queue) throws ReflectiveOperationException {
    try {
      return ((Number) QueueInfo.class.getMethod("getMaxResourceMemory").invoke(queue)).longValue();
    } catch (NoSuchMethodException older) {
      return 0;
    }
  }
}
