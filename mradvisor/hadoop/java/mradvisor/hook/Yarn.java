package mradvisor.hook;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import mradvisor.messages.Node;
import mradvisor.messages.SchedulerFiles;
import mradvisor.messages.YarnFacts;
import mradvisor.shared.Reflect;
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
public final class Yarn {
  private static Map<String, String> capacityScheduler;

  private final YarnClient client;
  private int containerMaxMb;

  public Yarn(YarnClient client, int containerMaxMb) {
    this.client = client;
    this.containerMaxMb = containerMaxMb;
  }

  static Yarn of(Object runner) throws ReflectiveOperationException {
    return new Yarn((YarnClient) Reflect.get(runner, "resMgrDelegate"), 0);
  }

  /** Does what ResourceMgrDelegate.getNewJobID does, but keeps the real maximum, which comes with the id and only then. */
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

  private static synchronized Map<String, String> capacityScheduler() {
    if (capacityScheduler == null) {
      Configuration file = new Configuration(false);
      file.addResource("capacity-scheduler.xml");
      capacityScheduler = file.getValByRegex(""); // Unlike the iterator, it expands variables.
    }
    return capacityScheduler;
  }

  static SchedulerFiles schedulerFiles(Configuration conf) throws IOException {
    return new SchedulerFiles().capacity(capacityScheduler()).fair(fairScheduler(conf));
  }

  private static byte[] fairScheduler(Configuration conf) throws IOException {
    File named = new File(conf.getTrimmed("yarn.scheduler.fair.allocation.file", "fair-scheduler.xml"));
    URL allocations = named.isAbsolute() ? named.toURI().toURL() : conf.getResource(named.getPath());
    if (allocations == null) {
      return null;
    }
    try (InputStream in = allocations.openStream()) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      IOUtils.copyBytes(in, bytes, 1 << 16, false);
      return bytes.toByteArray();
    } catch (IOException onAnotherHost) {
      return null; // Python takes a missing file for an unknown placement.
    }
  }

  YarnFacts describe(Configuration conf) throws IOException, YarnException {
    List<Node> nodes = new ArrayList<>();
    for (NodeReport node : client.getNodeReports(NodeState.RUNNING)) {
      nodes.add(new Node()
          .host(node.getNodeId().getHost())
          .rack(Objects.toString(node.getRackName(), ""))
          .label(node.getNodeLabels() == null ? "" : String.join(",", node.getNodeLabels()))
          .memoryMb(node.getCapability().getMemory())
          .usedMb(node.getUsed() == null ? 0 : node.getUsed().getMemory())
          .vcores(node.getCapability().getVirtualCores()));
    }
    return new YarnFacts()
        .containerMaxMb(containerMaxMb)
        .scheduler(capacityScheduler())
        .allocations(fairScheduler(conf))
        .siteVcores(conf.getInt("yarn.nodemanager.resource.cpu-vcores", -1))
        .nodes(nodes)
        .queues(Queues.describe(client));
  }
}
