package mradvisor;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.security.UserGroupInformation;

/** The contained JVM. It loads a job once, then does what Python asks: a run on a sample, or a list of what runs opened. */
public final class Probe {
  private JobConf conf;
  private final List<Object> splits = new ArrayList<>();

  public static void main(String[] args) throws IOException {
    Probe probe = new Probe();
    Message reply = new Message("ready");
    while (true) {
      Message request = Channel.ask(reply);
      try {
        reply = probe.serve(request);
      } catch (Throwable error) {
        reply = FileServer.failure(error);
      }
    }
  }

  private Message serve(Message request) throws Throwable {
    Message reply = new Message("reply");
    if (request.is("load")) {
      load(request);
    } else if (request.is("opened")) {
      Opened.end(reply);
    } else {
      new Run(conf, splits, request, reply).execute();
    }
    return reply;
  }

  private void load(Message job) throws Exception {
    for (int i = 0; i < job.all("system.name").size(); i++) {
      System.getProperties().putIfAbsent(job.all("system.name").get(i), job.all("system.value").get(i));
    }
    UserGroupInformation.setConfiguration(new Configuration(false)); // Simple authentication: no credentials here.
    UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser(job.get("user")));
    conf = new JobConf(false);
    for (int i = 0; i < job.all("name").size(); i++) {
      conf.set(job.all("name").get(i), job.all("value").get(i));
    }
    List<URL> code = new ArrayList<>();
    for (String url : job.all("code")) {
      code.add(new URL(url));
    }
    for (int i = 0; i < job.all("cache.uri").size(); i++) {
      Path source = new Path(new Path(URI.create(job.get("working_folder"))), new Path(URI.create(job.all("cache.uri").get(i))));
      code.addAll(localize(source, job.all("cache.link").get(i), job.all("cache.kind").get(i)));
    }
    conf.setClassLoader(new URLClassLoader(code.toArray(new URL[0]), Probe.class.getClassLoader()));
    Thread.currentThread().setContextClassLoader(conf.getClassLoader());
    for (int i = 0; i < job.all("split").size(); i++) {
      splits.add(Splits.deserialize(job.bytes("split", i), conf));
    }
    Scale.noteEmptyHeap();
    Opened.begin();
  }

  /** Puts a distributed-cache file in the working folder, as a NodeManager would. Returns it if it is code. */
  private List<URL> localize(Path source, String link, String kind) throws IOException {
    File target = new File(link).getAbsoluteFile();
    Path copy = new Path(new File(Agent.SCRATCH, "cache/" + link + "/" + source.getName()).toURI());
    FileUtil.copy(source.getFileSystem(conf), source, copy.getFileSystem(conf), copy, false, conf);
    File file = new File(copy.toUri());
    String name = file.getName().toLowerCase(java.util.Locale.ROOT);
    Files.deleteIfExists(target.toPath());
    if (kind.contains("archive") && name.matches(".*\\.(zip|jar)")) {
      FileUtil.unZip(file, target);
    } else if (kind.contains("archive") && name.matches(".*\\.(tar|tar\\.gz|tgz)")) {
      FileUtil.unTar(file, target);
    } else {
      target.getParentFile().mkdirs();
      Files.createSymbolicLink(target.toPath(), file.toPath());
    }
    List<URL> code = new ArrayList<>();
    if (kind.contains("code")) {
      code.add(target.toURI().toURL());
    }
    return code;
  }
}
