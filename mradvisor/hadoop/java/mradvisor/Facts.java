package mradvisor;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.client.api.YarnClient;

/** Describes a job and its cluster to Python, as Hadoop sees them. */
final class Facts {
  static boolean isLocal(Configuration conf) {
    return conf.get("mapreduce.framework.name", "local").equals("local");
  }

  static Message job(JobConf conf, Splits splits) throws Exception {
    try {
      return describe(conf, splits);
    } catch (OutOfMemoryError full) {
      throw new IOException(full);
    }
  }

  private static Message describe(JobConf conf, Splits splits) throws Exception {
    Message job = new Message("job").add("resources", conf).add("cwd", new File("").getAbsolutePath());
    job.add("user", UserGroupInformation.getCurrentUser().getShortUserName());
    settings(job, conf);
    for (ClassLoader loader = conf.getClassLoader(); loader != null; loader = loader.getParent()) {
      if (loader == ClassLoader.getSystemClassLoader()) {
        break;
      }
      if (loader instanceof URLClassLoader) {
        for (URL url : ((URLClassLoader) loader).getURLs()) {
          job.add("code", url);
        }
      }
    }
    for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
      for (StackTraceElement frame : stack) {
        job.add("running", frame.getClassName());
      }
    }
    job.add("class_path", System.getProperty("java.class.path"));
    if (!isLocal(conf)) {
      Yarn.describeQueues(job, conf);
    }
    splits.describe(job);
    return job;
  }

  private static void settings(Message job, Configuration conf) throws Exception {
    Properties set = Edits.overlay(conf);
    for (String name : conf.getFinalParameters()) {
      job.add("final", name);
    }
    Properties all = (Properties) Reflect.call(conf, "getProps");
    for (String name : all.stringPropertyNames()) {
      if (Configuration.isDeprecated(name)) {
        job.add("old_name", name);
        conf.getRaw(name); // One that was set before MapReduce was loaded gets its current name only when it is read.
      }
    }
    for (String name : all.stringPropertyNames()) {
      if (Configuration.isDeprecated(name)) {
        continue;
      }
      String value;
      try {
        value = conf.get(name);
      } catch (IllegalStateException endlessVariable) {
        value = conf.getRaw(name);
      }
      if (value != null) {
        // A value set under an old name, before MapReduce was loaded, keeps its default's source; the overlay knows.
        String[] sources = set.containsKey(name) ? null : conf.getPropertySources(name);
        job.add("name", name).add("value", value);
        if (conf.getRaw(name).contains("${")) {
          job.add("unexpanded.name", name).add("unexpanded.value", conf.getRaw(name));
        }
        job.add("source", sources == null || sources.length == 0 ? "" : sources[sources.length - 1]);
      }
    }
  }

  /** From a driver's own connection, which is null in local mode. */
  static void cluster(Message facts, Configuration conf, Yarn yarn) throws Exception {
    gateway(facts, conf);
    if (yarn != null) {
      yarn.describe(facts);
    }
  }

  /** From a connection of our own, which takes no application id and gives up quickly. */
  static Message cluster(Configuration site) throws Exception {
    Message facts = new Message("cluster").add("default_fs", site.get("fs.defaultFS"));
    gateway(facts, site);
    if (!isLocal(site)) {
      Configuration conf = impatient(site);
      try (YarnClient yarn = YarnClient.createYarnClient()) {
        yarn.init(conf);
        yarn.start();
        new Yarn(yarn, conf.getInt("yarn.scheduler.maximum-allocation-mb", 8192)).describe(facts);
      }
    }
    return facts;
  }

  static Configuration impatient(Configuration site) {
    Configuration conf = new Configuration(site);
    conf.setInt("yarn.resourcemanager.connect.max-wait.ms", 2000);
    conf.setInt("yarn.resourcemanager.connect.retry-interval.ms", 1000);
    conf.setInt("ipc.client.connect.max.retries", 1);
    conf.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
    return conf;
  }

  private static void gateway(Message facts, Configuration conf) {
    Runtime runtime = Runtime.getRuntime();
    facts.add("framework", conf.get("mapreduce.framework.name", "local"));
    facts.add("container_min_mb", conf.getInt("yarn.scheduler.minimum-allocation-mb", 1024));
    facts.add("hadoop_version", VersionInfo.getVersion()).add("java_version", System.getProperty("java.version"));
    facts.add("cores", runtime.availableProcessors());
    facts.add("free_heap_mb", (runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory()) >> 20);
  }

  /** What a probe JVM needs to be like this one, and the splits that Python chose. It is relayed, never stored. */
  static Message pack(Splits splits, Message request) {
    try {
      Message pack = new Message("load").add("java_home", System.getProperty("java.home"));
      pack.add("working_folder", FileSystem.get(splits.conf).getWorkingDirectory().toUri());
      for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
        pack.add("jvm_option", option);
      }
      for (Map.Entry<String, String> variable : System.getenv().entrySet()) {
        pack.add("env.name", variable.getKey()).add("env.value", variable.getValue());
      }
      for (String name : System.getProperties().stringPropertyNames()) {
        pack.add("system.name", name).add("system.value", System.getProperty(name));
      }
      for (Map.Entry<String, String> setting : splits.conf) {
        pack.add("name", setting.getKey()).add("value", setting.getValue());
      }
      for (String index : request.all("split")) {
        pack.add("split", Splits.serialize(splits.all.get(Integer.parseInt(index)), splits.conf));
      }
      return pack;
    } catch (Exception | OutOfMemoryError error) {
      return FileServer.failure(error);
    }
  }
}
