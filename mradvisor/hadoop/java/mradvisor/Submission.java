package mradvisor;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/** Takes one job through the client protocol: hands it to Python, applies the answer, and submits it. */
final class Submission implements InvocationHandler {
  /** A changed setting's earlier value stays in the job, under this prefix. */
  private static final String BEFORE = "mradvisor.before.";

  private final Configuration conf;
  private final ClientProtocolProvider provider;
  private final ClientProtocol stock;
  private final Edits edits;
  /** The changed settings that the client still reads after the submission. */
  private List<String> lasting;
  /** How many splits the job's own format made. */
  private int ownMaps;
  /** The job that Python has planned. */
  private volatile Followed followed;

  Submission(Configuration conf, ClientProtocolProvider provider, ClientProtocol stock) {
    this.conf = conf;
    this.provider = provider;
    this.stock = stock;
    edits = new Edits(conf);
  }

  void close() throws IOException {
    if (stock != null) {
      provider.close(stock);
    }
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
    String name = method.getName();
    if (Agent.SCRATCH != null) {
      return rehearse(method, args);
    }
    Followed job = args != null && args[0] instanceof JobID ? find((JobID) args[0]) : null;
    if (job != null) {
      return name.equals("submitJob") ? submit(job, method, args) : job.answer(stock, method, args);
    }
    // Only a real submission asks for an id: after the output check, and before the splits are written.
    if (name.equals("getNewJobID") && Channel.isOpen()) {
      try {
        Yarn yarn = Facts.isLocal(conf) ? null : Yarn.of(stock);
        JobID id = yarn == null ? stock.getNewJobID() : yarn.newJobId();
        awaitSplits(id, yarn);
        return id;
      } catch (ReflectiveOperationException | ClassCastException | LinkageError unknownClient) {
        sayNotTuned(unknownClient);
      }
    }
    return call(stock, method, args);
  }

  /** A driver may ask about a job on YARN through another client than the one that submitted it. */
  private Followed find(JobID id) {
    Followed own = followed;
    if (own != null && own.is(id)) {
      return own;
    }
    return LocalRun.isRunner(stock) ? null : Followed.onYarn(id);
  }

  static Object call(ClientProtocol client, Method method, Object[] args) throws Throwable {
    try {
      return method.invoke(client, args);
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause();
    }
  }

  /** Tunes the job when Hadoop asks for its splits. So its format is asked once, with Hadoop's own context. */
  private void awaitSplits(JobID id, Yarn yarn) throws ReflectiveOperationException {
    StandIn.remove(conf); // An earlier submission of this job may have failed half-way.
    if (followed != null) {
      followed.endIfNeverSubmitted();
    }
    edits.undo(Collections.<String>emptyList());
    Splits splits = new Splits((JobConf) conf);
    StandIn.install((JobConf) conf, context -> {
      splits.ask(context);
      try {
        tune(id, yarn, splits);
      } catch (ReflectiveOperationException unknownClient) {
        sayNotTuned(unknownClient);
      }
      return splits.all;
    });
  }

  private void tune(JobID id, Yarn yarn, Splits splits) throws ReflectiveOperationException {
    boolean planned = false;
    try {
      splits.keepFormatsChanges();
      Message job = Prospects.add(Facts.job(splits.conf, splits), splits.conf).add("id", id);
      Facts.cluster(job, conf, yarn);
      Message plan = converse(job, splits);
      planned = plan.is("apply");
      if (planned) {
        // A trial's plan names no files to remove: a trial that fails is to stay failed.
        Rescue rescue = plan.flag("rescue") && plan.get("task_files") != null ? new Rescue(splits, plan) : null;
        apply(plan);
        ownMaps = splits.all.size();
        splits.recut(plan);
        lasting = plan.all("lasting");
        followed = Followed.begin(id, stock, rescue, plan);
      }
    } catch (Exception | LinkageError | OutOfMemoryError error) {
      edits.undo(Collections.<String>emptyList());
      sayNotTuned(error);
      if (planned) {
        Channel.tell(new Message("dropped").add("id", id));
      }
    }
  }

  private static void sayNotTuned(Throwable error) {
    System.err.println("mradvisor: not tuned: " + String.valueOf(error).replace('\n', ' '));
  }

  /** Serves Python's requests for the probe until it has a plan. Jobs that are submitted together take turns. */
  private Message converse(Message job, Splits splits) throws Exception {
    Channel.takeTurn();
    try (FileServer files = new FileServer(conf)) {
      Message request = Channel.ask(job);
      while (!request.is("apply") && !request.is("pass")) {
        request = Channel.ask(request.is("pack") ? Facts.pack(splits, request) : files.serve(request));
      }
      return request;
    } finally {
      Channel.endTurn();
    }
  }

  private void apply(Message plan) throws ReflectiveOperationException {
    Configuration rendered = new Configuration(false);
    rendered.addResource(new ByteArrayInputStream(plan.bytes("xml", 0)));
    for (Map.Entry<String, String> setting : rendered) {
      String before = conf.getRaw(setting.getKey());
      if (before != null) {
        edits.set(BEFORE + setting.getKey(), before);
      }
      edits.set(setting.getKey(), setting.getValue());
    }
    for (int i = 0; i < plan.all("note.name").size(); i++) {
      edits.set(plan.all("note.name").get(i), plan.all("note.value").get(i));
    }
  }

  /** Reads back the job.xml that the tasks will get, so that Python can check that each setting took. */
  private Object submit(Followed job, Method method, Object[] args) throws Throwable {
    Message report = new Message("submitted").add("id", args[0]);
    Path file = JobSubmissionFiles.getJobConfPath(new Path((String) args[1]));
    try (InputStream xml = file.getFileSystem(conf).open(file)) {
      Configuration written = new Configuration(false);
      written.addResource(xml);
      report.add("maps", written.get("mapreduce.job.maps"));
      for (String key : edits.keys()) {
        if (!key.startsWith(BEFORE)) {
          report.add("name", key).add("value", written.getRaw(key));
        }
      }
    } catch (IOException | RuntimeException unread) {
      report.add("maps", -1);
    }
    Channel.tell(report);
    try {
      return job.submit(conf, method, args);
    } finally {
      edits.undo(lasting);
      conf.setInt("mapreduce.job.maps", ownMaps); // Hadoop has put our count there, for the driver to read.
    }
  }

  /** The dry run: answers what a driver asks before it submits, and never returns from the submission. */
  private Object rehearse(Method method, Object[] args) throws Throwable {
    String name = method.getName();
    if (name.equals("getStagingAreaDir") && Prospects.isSubmitting(Thread.currentThread())) {
      Job context = Job.getInstance(conf);
      context.setJobID(new JobID()); // A dry run takes no id.
      Splits splits = new Splits((JobConf) conf);
      splits.ask(context);
      splits.keepFormatsChanges();
      Message job = Prospects.add(Facts.job(splits.conf, splits), splits.conf).add("id", "");
      if (stock != null) {
        Facts.cluster(job, conf, null);
      }
      try {
        converse(job, splits);
      } finally {
        Runtime.getRuntime().halt(0); // An exception would run the driver's clean-up, or be caught by it.
      }
    }
    if (name.equals("submitJob")) {
      throw new IOException("a dry run submits nothing");
    }
    if (stock != null) {
      return call(stock, method, args);
    }
    if (name.equals("getSystemDir") || name.equals("getStagingAreaDir")) {
      return conf.get("yarn.app.mapreduce.am.staging-dir");
    }
    if (name.equals("getClusterMetrics")) {
      int nodes = Channel.ask(new Message("cluster")).all("node.host").size();
      // The slots that ResourceMgrDelegate.getClusterMetrics reports.
      return new ClusterMetrics(1, 1, 1, 1, 1, 1, nodes * 10, nodes * 2, 1, nodes, 0, 0);
    }
    throw new IOException("a dry run cannot reach the cluster for " + name);
  }
}
