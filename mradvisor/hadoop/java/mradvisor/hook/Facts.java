package mradvisor.hook;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import mradvisor.messages.AskPack;
import mradvisor.messages.ClusterFacts;
import mradvisor.messages.DriverFacts;
import mradvisor.messages.JobFacts;
import mradvisor.messages.JobSetting;
import mradvisor.messages.Pack;
import mradvisor.messages.SiteSettings;
import mradvisor.shared.Edits;
import mradvisor.shared.Formats;
import mradvisor.shared.Reflect;
import mradvisor.shared.Splits;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.security.UserGroupInformation;

/** Describes a job and its driver to Python, as Hadoop sees them. */
public final class Facts {
  /** The cluster is null where it cannot be reached. */
  static JobFacts job(String id, OwnSplits splits, ClusterFacts cluster) throws Exception {
    JobConf conf = splits.conf;
    JobFacts job = new JobFacts().jobId(id).resources(conf.toString()).cluster(cluster);
    job.finalNames(new ArrayList<>(conf.getFinalParameters()));
    job.oldNames(oldNames(conf)); // Before the settings, to which it can add.
    job.settings(settings(conf));
    job.outputClasses(outputClasses(conf));
    job.splitCount(splits.all.size()).blockBytes(SplitTable.blockBytes(splits));
    job.scheduler(Site.isLocal(conf) ? null : Yarn.schedulerFiles(conf));
    return job.driver(driver(conf));
  }

  public static SiteSettings site() throws ReflectiveOperationException {
    JobConf conf = new JobConf();
    Map<String, String> values = new LinkedHashMap<>();
    for (JobSetting setting : settings(conf)) {
      values.put(setting.name(), setting.value());
    }
    return new SiteSettings().values(values).finalNames(new ArrayList<>(conf.getFinalParameters()));
  }

  private static Set<String> names(Configuration conf) throws ReflectiveOperationException {
    return ((Properties) Reflect.call(conf, "getProps")).stringPropertyNames();
  }

  private static List<String> oldNames(Configuration conf) throws ReflectiveOperationException {
    List<String> oldNames = new ArrayList<>();
    for (String name : names(conf)) {
      if (Configuration.isDeprecated(name)) {
        oldNames.add(name);
        conf.getRaw(name); // One that was set before MapReduce was loaded gets its current name only when it is read.
      }
    }
    return oldNames;
  }

  private static List<JobSetting> settings(Configuration conf) throws ReflectiveOperationException {
    Properties setByCode = Edits.overlay(conf);
    List<JobSetting> settings = new ArrayList<>();
    for (String name : names(conf)) {
      String value = Configuration.isDeprecated(name) ? null : expanded(conf, name);
      if (value == null) {
        continue;
      }
      // A value set under an old name, before MapReduce was loaded, keeps its default's source; the overlay knows.
      String[] sources = setByCode.containsKey(name) ? null : conf.getPropertySources(name);
      String source = sources == null || sources.length == 0 ? "" : String.valueOf(sources[sources.length - 1]);
      String raw = conf.getRaw(name);
      settings.add(new JobSetting().name(name).value(value).unexpanded(raw.contains("${") ? raw : null).source(source));
    }
    return settings;
  }

  private static String expanded(Configuration conf, String name) {
    try {
      return conf.get(name);
    } catch (IllegalStateException endlessVariable) {
      return conf.getRaw(name);
    }
  }

  private static List<String> outputClasses(JobConf conf) {
    Class<?> format = conf.getClass(Formats.outputKey(conf), TextOutputFormat.class);
    if (format.getName().matches("org\\.apache\\.hadoop\\..*\\.LazyOutputFormat")) {
      format = conf.getClass("mapreduce.output.lazyoutputformat.outputformat", format);
    }
    List<String> names = new ArrayList<>();
    for (Class<?> type = format; type != null; type = type.getSuperclass()) {
      names.add(type.getName());
    }
    return names;
  }

  private static DriverFacts driver(JobConf conf) throws IOException {
    return new DriverFacts()
        .user(UserGroupInformation.getCurrentUser().getShortUserName())
        .cwd(new File("").getAbsolutePath())
        .classPath(System.getProperty("java.class.path", ""))
        .javaHome(System.getProperty("java.home"))
        .containerClassPath(Site.isLocal(conf) ? "" : ClassArchive.containerClassPath(conf))
        .codeUrls(codeUrls(conf))
        .command(System.getProperty("sun.java.command"))
        .calls(Stacks.calls(Thread.currentThread()))
        .runningClasses(Stacks.runningClasses())
        .localOptions(Site.isLocal(conf) ? jvmOptions() : Collections.emptyList());
  }

  private static List<String> codeUrls(JobConf conf) {
    List<String> urls = new ArrayList<>();
    ClassLoader system = ClassLoader.getSystemClassLoader();
    for (ClassLoader loader = conf.getClassLoader(); loader != null && loader != system; loader = loader.getParent()) {
      if (loader instanceof URLClassLoader) {
        for (URL url : ((URLClassLoader) loader).getURLs()) {
          urls.add(url.toString());
        }
      }
    }
    return urls;
  }

  private static List<String> jvmOptions() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments();
  }

  /** Packs what a probe's JVM needs to be like this one, and the splits that Python chose. */
  static Pack pack(OwnSplits splits, AskPack request) throws IOException {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String name : System.getProperties().stringPropertyNames()) {
      properties.put(name, System.getProperty(name, ""));
    }
    Map<String, String> settings = new LinkedHashMap<>();
    for (Map.Entry<String, String> setting : splits.conf) {
      // Set again under its old name, a value would take the place of the one that the probe gives it.
      if (!Configuration.isDeprecated(setting.getKey())) {
        settings.put(setting.getKey(), setting.getValue());
      }
    }
    List<byte[]> chosen = new ArrayList<>();
    for (long number : request.splits()) {
      chosen.add(Splits.serialize(splits.all.get((int) number), splits.conf));
    }
    return new Pack()
        .javaHome(System.getProperty("java.home"))
        .jvmOptions(jvmOptions())
        .environment(System.getenv())
        .properties(properties)
        .workingFolder(FileSystem.get(splits.conf).getWorkingDirectory().toUri().toString())
        .settings(settings)
        .splits(chosen);
  }
}
