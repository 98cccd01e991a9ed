package mradvisor.hook;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import mradvisor.Agent;
import mradvisor.messages.Apply;
import mradvisor.messages.AskCluster;
import mradvisor.messages.AskOtherSplits;
import mradvisor.messages.AskPack;
import mradvisor.messages.AskSite;
import mradvisor.messages.AskSplits;
import mradvisor.messages.AskTrail;
import mradvisor.messages.ClusterFacts;
import mradvisor.messages.Dropped;
import mradvisor.messages.Failed;
import mradvisor.messages.JobFacts;
import mradvisor.messages.Pass;
import mradvisor.messages.RescueOrders;
import mradvisor.messages.Submitted;
import mradvisor.messages.YarnFacts;
import mradvisor.shared.Edits;
import mradvisor.task.PieceFormat;
import mradvisor.task.Role;
import mradvisor.view.FileServer;
import mradvisor.wire.Channel;
import mradvisor.wire.Errors;
import mradvisor.wire.Message;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/** Takes one job through the client protocol: hands it to Python, applies the answer, and submits it. */
final class Submission implements InvocationHandler {
  private final Configuration conf;
  private final ClientProtocolProvider provider;
  private final ClientProtocol stock;
  private final Edits edits;
  /** The changed settings that the client still reads after the submission. */
  private List<String> lasting;
  /** The settings that the plan changes. */
  private final List<String> changed = new ArrayList<>();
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
    if (name.equals("getJobStatus")) {
      SharedHeap.awaitRoom(); // First, since even finding the job allocates.
    }
    Followed job = args != null && args[0] instanceof JobID ? find((JobID) args[0]) : null;
    if (job != null) {
      return name.equals("submitJob") ? submit(job, method, args) : job.answer(stock, method, args);
    }
    // Only a real submission asks for an id: after the output check, and before the splits are written.
    if (name.equals("getNewJobID") && hasAdvisor()) {
      try {
        Yarn yarn = Site.isLocal(conf) ? null : Yarn.of(stock);
        JobID id = yarn == null ? stock.getNewJobID() : yarn.newJobId();
        awaitSplits(id, yarn);
        return id;
      } catch (ReflectiveOperationException | ClassCastException | LinkageError unknownClient) {
        sayNotTuned(unknownClient);
      }
    }
    return call(stock, method, args);
  }

  private static boolean hasAdvisor() {
    String obstacle = Advisor.attach();
    if (obstacle != null) {
      System.err.println("mradvisor: not tuned: " + obstacle);
    }
    return Channel.isOpen();
  }

  /** A driver may ask about a job on YARN through another client than the one that submitted it. */
  private Followed find(JobID id) {
    Followed own = followed;
    if (own != null && own.is(id)) {
      return own;
    }
    return LocalJob.isRunner(stock) ? null : Followed.onYarn(id);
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
    OwnSplits splits = new OwnSplits((JobConf) conf);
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

  private void tune(JobID id, Yarn yarn, OwnSplits splits) throws ReflectiveOperationException {
    try {
      splits.keepFormatsChanges();
      Message answer = converse(Facts.job(id.toString(), splits, Site.describe(conf, yarn)), splits);
      if (answer instanceof Apply) {
        follow(id, splits, (Apply) answer);
      }
    } catch (Exception | LinkageError | OutOfMemoryError error) {
      edits.undo(Collections.<String>emptyList());
      sayNotTuned(error);
      Channel.tell(new Dropped().jobId(id.toString()));
    }
  }

  private static void sayNotTuned(Throwable error) {
    System.err.println("mradvisor: not tuned: " + String.valueOf(error).replace('\n', ' '));
    Errors.swallowed("tuning", error);
  }

  /** Serves Python's requests until it says Apply or Pass. Jobs that are submitted together take turns. */
  private Message converse(JobFacts job, OwnSplits splits) throws IOException {
    Channel.takeTurn();
    try (FileServer files = new FileServer(conf)) {
      SplitTable table = new SplitTable(splits);
      Message request = Channel.ask(job);
      while (!(request instanceof Apply || request instanceof Pass)) {
        request = Channel.ask(serve(request, splits, table, files));
      }
      return request;
    } finally {
      Channel.endTurn();
    }
  }

  private static Message serve(Message request, OwnSplits splits, SplitTable table, FileServer files) {
    try {
      if (request instanceof AskSplits) {
        return table.page((AskSplits) request);
      }
      if (request instanceof AskOtherSplits) {
        return splits.askOthers((AskOtherSplits) request);
      }
      if (request instanceof AskSite) {
        return Facts.site();
      }
      if (request instanceof AskTrail) {
        return Trails.follow((AskTrail) request, splits.conf);
      }
      if (request instanceof AskPack) {
        return Facts.pack(splits, (AskPack) request);
      }
      return files.serve(request);
    } catch (Exception | LinkageError | OutOfMemoryError error) {
      return Errors.failed(error);
    }
  }

  private void follow(JobID id, OwnSplits splits, Apply plan) throws Exception {
    RescueOrders orders = plan.following().rescue();
    Rescue rescue = orders == null ? null : new Rescue(splits, orders);
    apply(plan);
    TaskCode.shipFiles(conf, plan.taskFiles());
    if (plan.shipsCode()) {
      TaskCode.shipClasses(conf, edits);
    }
    if (plan.classArchive() != null) {
      ClassArchive.ship(conf, edits, new File(plan.classArchive()));
    }
    if (changed.contains(MRConfig.MAX_BLOCK_LOCATIONS_KEY)) {
      SplitWarnings.turnOff();
    }
    ownMaps = splits.all.size();
    List<Object> maps = plan.takesOtherSplits() ? splits.others : splits.all;
    if (!plan.cutPages().isEmpty() || plan.runner() != null) {
      maps = Recut.of(splits.all, plan, conf);
    }
    lasting = plan.lasting();
    EndedMaster.see(stock, plan.earlierMasters());
    followed = Followed.begin(id, stock, rescue, plan.following());
    splits.all = maps; // Last, since after an error the job has its own format again, which cannot read Pieces.
  }

  private void apply(Apply plan) throws ReflectiveOperationException {
    Configuration rendered = new Configuration(false);
    rendered.addResource(new ByteArrayInputStream(plan.xml()));
    changed.clear();
    for (Map.Entry<String, String> setting : rendered) {
      change(plan, setting.getKey(), setting.getValue());
    }
    if (plan.runner() != null) {
      change(plan, Role.format((JobConf) conf).key, PieceFormat.class.getName());
      change(plan, Role.runner((JobConf) conf).key, plan.runner());
    }
    for (Map.Entry<String, String> note : plan.notes().entrySet()) {
      edits.set(note.getKey(), note.getValue());
    }
  }

  private void change(Apply plan, String key, String value) throws ReflectiveOperationException {
    String before = conf.getRaw(key);
    if (before != null) {
      edits.set(plan.beforePrefix() + key, before);
    }
    edits.set(key, value);
    changed.add(key);
  }

  /** Reads back the job.xml that the tasks will get, so that Python can check that each setting took. */
  private Submitted readBack(Object id, String stagingFolder) {
    Submitted report = new Submitted().jobId(id.toString()).maps(-1).written(new LinkedHashMap<>());
    Path file = JobSubmissionFiles.getJobConfPath(new Path(stagingFolder));
    try (InputStream xml = file.getFileSystem(conf).open(file)) {
      Configuration written = new Configuration(false);
      written.addResource(xml);
      report.maps(written.getInt("mapreduce.job.maps", -1));
      for (String key : changed) {
        report.written().put(key, written.getRaw(key));
      }
    } catch (IOException | RuntimeException unread) {
      Errors.swallowed("reading job.xml back", unread);
    }
    return report;
  }

  private Object submit(Followed job, Method method, Object[] args) throws Throwable {
    Channel.tell(readBack(args[0], (String) args[1]));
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
    if (name.equals("getStagingAreaDir") && Stacks.isSubmitting(Thread.currentThread())) {
      Job context = Job.getInstance(conf);
      context.setJobID(new JobID()); // A dry run takes no id.
      OwnSplits splits = new OwnSplits((JobConf) conf);
      splits.ask(context);
      splits.keepFormatsChanges();
      JobFacts job = Facts.job("", splits, stock == null ? null : Site.describe(conf, null));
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
      int nodes = nodes();
      // The slots that ResourceMgrDelegate.getClusterMetrics reports.
      return new ClusterMetrics(1, 1, 1, 1, 1, 1, nodes * 10, nodes * 2, 1, nodes, 0, 0);
    }
    throw new IOException("a dry run cannot reach the cluster for " + name);
  }

  /** Asks the trusted JVM. If that cannot reach the cluster, Python says so once the job is submitted. */
  private static int nodes() throws IOException {
    Message answer = Channel.ask(new AskCluster());
    YarnFacts yarn = answer instanceof Failed ? null : Channel.expect(answer, ClusterFacts.class).yarn();
    return yarn == null ? 0 : yarn.nodes().size();
  }
}
