package mradvisor.host;

import java.io.IOException;
import mradvisor.hook.Facts;
import mradvisor.hook.Site;
import mradvisor.hook.Yarn;
import mradvisor.messages.AskCluster;
import mradvisor.messages.AskHistory;
import mradvisor.messages.AskHistoryFolders;
import mradvisor.messages.AskSite;
import mradvisor.messages.AskWeb;
import mradvisor.messages.ClusterFacts;
import mradvisor.messages.Ready;
import mradvisor.messages.RunTiming;
import mradvisor.view.FileServer;
import mradvisor.wire.Channel;
import mradvisor.wire.Errors;
import mradvisor.wire.Message;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.yarn.client.api.YarnClient;

/** The trusted JVM, which runs no driver. It serves a dry run's reads, describes the cluster and its jobs, and times one. */
public final class Host {
  private static Histories histories;

  public static void main(String[] args) throws IOException {
    Configuration site = new JobConf();
    try (FileServer files = new FileServer(site)) {
      Message request = Channel.ask(new Ready());
      while (true) {
        request = Channel.ask(serve(request, site, files));
      }
    }
  }

  private static Message serve(Message request, Configuration site, FileServer files) {
    try {
      if (request instanceof AskCluster) {
        return cluster(site);
      }
      if (request instanceof AskHistory) {
        return histories(site).pastJob((AskHistory) request);
      }
      if (request instanceof AskHistoryFolders) {
        return histories(site).folders();
      }
      if (request instanceof AskWeb) {
        return histories(site).page((AskWeb) request);
      }
      if (request instanceof AskSite) {
        return Facts.site();
      }
      if (request instanceof RunTiming) {
        return Timing.run((RunTiming) request);
      }
      return files.serve(request);
    } catch (Exception | LinkageError error) {
      return Errors.failed(error);
    }
  }

  /** Uses a connection of our own, which takes no application id. */
  private static ClusterFacts cluster(Configuration site) throws Exception {
    if (Site.isLocal(site)) {
      return Site.describe(site, null);
    }
    try (YarnClient client = YarnClient.createYarnClient()) {
      client.init(impatient(site));
      client.start();
      return Site.describe(site, new Yarn(client, site.getInt("yarn.scheduler.maximum-allocation-mb", 0)));
    }
  }

  private static Histories histories(Configuration site) {
    if (histories == null) {
      histories = new Histories(impatient(site));
    }
    return histories;
  }

  private static Configuration impatient(Configuration site) {
    Configuration conf = new Configuration(site);
    conf.setInt("yarn.resourcemanager.connect.max-wait.ms", 2000);
    conf.setInt("yarn.resourcemanager.connect.retry-interval.ms", 1000);
    conf.setInt("ipc.client.connect.max.retries", 1);
    conf.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
    return conf;
  }
}
