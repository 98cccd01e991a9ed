package mradvisor;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.api.YarnClientApplication;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A connection to the ResourceManager, and the limits that it reports. */
final class Yarn {
  private static Configuration capacityScheduler;

  private final YarnClient client;
  private int containerMaxMb;

  Yarn(YarnClient client, int containerMaxMb) {
    this.client = client;
    this.containerMaxMb = containerMaxMb;
  }

  static Yarn of(Object runner) throws ReflectiveOperationException {
    return new Yarn((YarnClient) Reflect.get(runner, "resMgrDelegate"), 0);
  }

  /** What ResourceMgrDelegate.getNewJobID does, but keeping the real maximum, which comes with the id and only then. */
  JobID newJobId() throws IOException, ReflectiveOperationException {
    Field context = Reflect.field(client.getClass(), "application");
    Field id = Reflect.field(client.getClass(), "applicationId");
    try {
      YarnClientApplication application = client.createApplication();
      containerMaxMb = application.getNewApplicationResponse().getMaximumResourceCapability().getMemory();
      context.set(client, application.getApplicationSubmissionContext());
      id.set(client, application.getNewApplicationResponse().getApplicationId());
      return TypeConverter.fromYarn(application.getNewApplicationResponse().getApplicationId());
    } catch (YarnException refused) {
      throw new IOException(refused);
    }
  }

  private static synchronized Configuration capacityScheduler() {
    if (capacityScheduler == null) {
      capacityScheduler = new Configuration(false);
      capacityScheduler.addResource("capacity-scheduler.xml");
    }
    return capacityScheduler;
  }

  /** The gateway's copies of the files by which the two schedulers place a job. */
  static void describeQueues(Message job, Configuration conf) throws IOException {
    for (Map.Entry<String, String> setting : capacityScheduler().getValByRegex("queue|mapping-rule").entrySet()) {
      job.add("scheduler.name", setting.getKey()).add("scheduler.value", setting.getValue());
    }
    File named = new File(conf.getTrimmed("yarn.scheduler.fair.allocation.file", "fair-scheduler.xml"));
    URL allocations = named.isAbsolute() ? named.toURI().toURL() : conf.getResource(named.getPath());
    if (allocations != null) {
      try (InputStream in = allocations.openStream()) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        IOUtils.copyBytes(in, bytes, 1 << 16, false);
        job.add("allocations", bytes.toByteArray());
      } catch (IOException onAnotherHost) {
        // Python takes a missing file for an unknown placement.
      }
    }
  }

  void describe(Message facts) throws IOException, YarnException {
    facts.add("container_max_mb", containerMaxMb);
    // No call reports a queue's own maximum, but the scheduler's file usually comes with the client's configuration.
    Configuration scheduler = capacityScheduler();
    for (String key : scheduler.getValByRegex("maximum-allocation-mb$").keySet()) {
      facts.add("container_max_mb", scheduler.getInt(key, 0));
    }
    for (NodeReport node : client.getNodeReports(NodeState.RUNNING)) {
      facts.add("node.host", node.getNodeId().getHost());
      facts.add("node.used_mb", node.getUsed() == null ? 0 : node.getUsed().getMemory());
      facts.add("node.mb", node.getCapability().getMemory()).add("node.vcores", node.getCapability().getVirtualCores());
    }
  }
}
