package mradvisor.hook;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import mradvisor.messages.Ended;
import mradvisor.messages.Following;
import mradvisor.messages.JobEnd;
import mradvisor.messages.JobState;
import mradvisor.messages.Pass;
import mradvisor.messages.Resubmit;
import mradvisor.messages.Resubmitted;
import mradvisor.shared.Reflect;
import mradvisor.wire.Channel;
import mradvisor.wire.Errors;
import mradvisor.wire.Message;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.security.Credentials;

/** One job as its driver sees it. Reports its end to Python, and after a rescue answers for it with the second job. */
final class Followed {
  /** The jobs that have not ended, and those on YARN that were rescued or have counters of ours to hide. */
  private static final Map<String, Followed> KNOWN = new ConcurrentHashMap<>();
  private static final AtomicBoolean WATCHES_EXIT = new AtomicBoolean();
  private static volatile boolean exiting;

  private final JobID id;
  private final ClientProtocol submitter;
  private final boolean local;
  private final Thread driver = Thread.currentThread();
  private final Following orders;
  private final boolean driverWaited;
  private final Slip slip;
  private final ThreadLocal<Cursor> cursors = ThreadLocal.withInitial(Cursor::new);
  private final AtomicBoolean ended = new AtomicBoolean();

  private volatile Execution execution;
  /** Null once the job can no longer be submitted again. */
  private volatile Rescue rescue;
  private volatile boolean submitted;
  private volatile boolean killed;
  private volatile String priority;
  private volatile String queue;

  /** One submission to Hadoop. A local job is known only to the runner that it was given to. */
  static final class Execution {
    final JobID id;
    final ClientProtocol runner;
    final long beganNanos = System.nanoTime();

    Execution(JobID id, ClientProtocol runner) {
      this.id = id;
      this.runner = runner;
    }

    ClientProtocol client(ClientProtocol asker) {
      return runner == null ? asker : runner;
    }
  }

  /** How far one thread has read the tasks' events. */
  private static final class Cursor {
    Execution execution;
    int next;
    int skipped;
  }

  private Followed(JobID id, ClientProtocol submitter, Rescue rescue, Following orders) {
    this.id = id;
    this.submitter = submitter;
    this.rescue = rescue;
    this.orders = orders;
    local = LocalJob.isRunner(submitter);
    driverWaited = Stacks.isInAny(driver, orders.waitingCalls());
    slip = new Slip(orders.slip());
    execution = new Execution(id, local ? submitter : null);
  }

  static Followed begin(JobID id, ClientProtocol submitter, Rescue rescue, Following orders) {
    if (!WATCHES_EXIT.getAndSet(true)) {
      try {
        Runtime.getRuntime().addShutdownHook(new Thread(Followed::reportAtExit, "mradvisor-exit"));
      } catch (IllegalStateException tooLate) {
        // The driver submits from a shutdown hook of its own.
      }
    }
    Followed job = new Followed(id, submitter, rescue, orders);
    KNOWN.put(id.toString(), job);
    return job;
  }

  static boolean anyIsKnown() {
    return !KNOWN.isEmpty();
  }

  static Followed onYarn(JobID id) {
    Followed job = KNOWN.get(id.toString());
    return job == null || job.local ? null : job;
  }

  /** Compares the text, since the two APIs' ids are never equal to each other. */
  boolean is(JobID other) {
    return id.toString().equals(other.toString());
  }

  synchronized JobStatus submit(Configuration conf, Method method, Object[] args) throws Throwable {
    submitted = true;
    if (local) {
      LocalJob.passCommitter(submitter, conf);
      LocalFailures.listen(submitter);
    }
    JobStatus status;
    try (Rescue.Undo tokens = rescue == null ? null : rescue.beforeFirst(conf, (String) args[1], (Credentials) args[2])) {
      status = (JobStatus) Submission.call(submitter, method, args);
    } catch (Throwable refusal) {
      // The cluster may have taken the job although the call failed, and two must not write one folder.
      if (rescue != null && !local && !Application.withdraw(submitter, id)) {
        rescue = null;
      }
      Rescue held = rescue;
      if (!end(Ending.refused(id, refusal))) {
        throw held == null || held.refusal() == null ? refusal : held.refusal();
      }
      return status(submitter);
    }
    if (!local) {
      // Now, as the ResourceManager has just answered. At the job's end it may be down, and the call would hang.
      queue = Application.queue(submitter, id);
    } else if (rescue != null) {
      SharedHeap.watch(LocalJob.thread(submitter, id));
    }
    return status == null ? null : asFirst(status);
  }

  /** Answers a call whose first argument is this job's id. */
  Object answer(ClientProtocol asker, Method method, Object[] args) throws Throwable {
    String name = method.getName();
    if (name.equals("getJobStatus")) {
      return status(asker);
    }
    if (name.equals("killJob")) {
      killed = true;
    } else if (name.equals("setJobPriority")) {
      priority = (String) args[1];
    }
    Execution asked = settled();
    try {
      return forward(asked, asker, method, args);
    } catch (IOException unanswered) {
      if (rescue != null && !killed && !local) {
        endFromResourceManager(asked, asker);
      }
      if (settled() == asked) {
        throw unanswered;
      }
      return forward(execution, asker, method, args);
    }
  }

  /** Waits for a rescue that another thread has begun. */
  private synchronized Execution settled() {
    return execution;
  }

  private Object forward(Execution to, ClientProtocol asker, Method method, Object[] args) throws Throwable {
    if (method.getName().equals("getTaskCompletionEvents")) {
      return events(to, asker, (Integer) args[1], (Integer) args[2]);
    }
    Object[] renamed = args.clone();
    renamed[0] = to.id == id ? args[0] : to.id;
    Object answer = Submission.call(to.client(asker), method, renamed);
    return local ? answer : OurCounters.hiddenIn(answer);
  }

  /** A reader that goes on from the first job's events gets all of the second's. Any other gets the second's alone. */
  private TaskCompletionEvent[] events(Execution of, ClientProtocol asker, int from, int most) throws Exception {
    Cursor cursor = cursors.get();
    if (from != cursor.next) {
      cursor.skipped = 0;
    } else if (cursor.execution != of) {
      cursor.skipped = from;
    }
    TaskCompletionEvent[] events = of.client(asker).getTaskCompletionEvents(of.id, from - cursor.skipped, most);
    cursor.execution = of;
    cursor.next = from + events.length;
    return events;
  }

  private JobStatus status(ClientProtocol asker) throws Exception {
    Execution asked = settled();
    JobStatus status;
    try {
      status = local ? LocalJob.status(asked.runner, asked.id) : asker.getJobStatus(asked.id);
    } catch (IOException unanswered) {
      endFromResourceManager(asked, asker);
      if (settled() == asked) {
        throw unanswered;
      }
      return status(asker);
    }
    if (status == null && !local) {
      endFromResourceManager(asked, asker);
    } else if (status != null && status.isJobComplete()) {
      synchronized (this) {
        if (execution == asked && !ended.get()) {
          end(Ending.describe(asked.client(asker), status, orders.maxTasks()));
        }
      }
    }
    if (settled() != asked) {
      return status(asker);
    }
    if (status == null) {
      return null;
    }
    return local && rescue != null ? SharedHeap.guarding(status) : asFirst(status);
  }

  /** With the master gone and no history server to ask, the ResourceManager still knows how the job ended. */
  private synchronized void endFromResourceManager(Execution asked, ClientProtocol asker) {
    if (local || execution != asked || ended.get()) {
      return;
    }
    JobEnd end = Application.ending(asker, asked.id);
    if (end != null) {
      end(end);
    }
  }

  /** Copies the status, since the local runner's own goes on changing and could show the driver a failure. */
  private JobStatus asFirst(JobStatus status) throws ReflectiveOperationException {
    JobStatus copy = (JobStatus) status.clone();
    if (!is(status.getJobID())) {
      Reflect.field(JobStatus.class, "jobid").set(copy, org.apache.hadoop.mapred.JobID.downgrade(id));
    }
    return copy;
  }

  /** Reports the execution's end, and returns whether a second has taken its place. The caller holds this job's lock. */
  private boolean end(JobEnd end) {
    Rescue held = rescue;
    rescue = null;
    // An exit closes the file systems under a local job, which then fails as if it had been killed.
    if (held == null || killed || exiting || end.state() == JobState.SUCCEEDED) {
      tellEnd(end, seconds());
      return false;
    }
    String why = reasonToRescue(noted(end, seconds()).isRescuable(true));
    if (why != null && !local) {
      EndedMaster.await(submitter, id, orders.rescue().masterWaitMs());
    }
    Execution second = why == null ? null : held.submit(id, why, submitter, priority);
    if (second != null) {
      execution = second;
      slip.note(false, second.id, "SUBMITTED", null);
      Channel.tell(new Resubmitted().jobId(id.toString()).secondId(second.id.toString()).maps(held.maps()), slip::leave);
      return true;
    }
    if (why != null) {
      slip.note(false, "", JobState.FAILED, null);
      Channel.tell(report(Ending.refused(id, held.refusal()), 0.0), slip::leave);
    } else if (!Channel.isOpen()) {
      slip.leave();
    }
    ended.set(true);
    KNOWN.remove(id.toString());
    return false;
  }

  /** Asks Python, which gives null for a job that is to stay failed. With no answer the job is in doubt, so it is rescued. */
  private String reasonToRescue(Ended report) {
    try {
      Message answer = Channel.ask(report);
      return answer instanceof Pass ? null : Channel.expect(answer, Resubmit.class).why();
    } catch (IOException unanswered) {
      // A job that its own master killed has failed, though its state is KILLED.
      boolean bySelf = Pattern.compile(orders.rescue().selfKill()).matcher(report.end().diagnostics()).find();
      return bySelf || report.end().state() == JobState.FAILED ? "failed" : null;
    }
  }

  private double seconds() {
    return (System.nanoTime() - execution.beganNanos) / 1_000_000 / 1000.0;
  }

  private Ended report(JobEnd end, Double seconds) {
    return new Ended().jobId(id.toString()).end(end.queue(queue)).seconds(seconds).isRescuable(false);
  }

  /** Notes the end on the slip, and makes the report of it. */
  private Ended noted(JobEnd end, Double seconds) {
    Execution last = execution;
    slip.note(last.id == id, last.id, end.state(), seconds);
    return report(end, seconds);
  }

  private void tellEnd(JobEnd end, Double seconds) {
    if (!ended.getAndSet(true)) {
      if (local || execution.id == id && !OurCounters.areIn(end)) {
        KNOWN.remove(id.toString());
      }
      Channel.tell(noted(end, seconds), slip::leave);
    }
  }

  /** Hadoop's client can throw between giving the id and submitting, where no call of the protocol shows it. */
  void endIfNeverSubmitted() {
    if (!submitted) {
      tellEnd(Ending.refused(id, null), seconds());
    }
  }

  private static void reportAtExit() {
    exiting = true;
    for (Followed job : KNOWN.values()) {
      try {
        job.reportIfOver();
      } catch (Exception unknown) {
        Errors.swallowed("reporting at exit", unknown); // Its record stays as it is.
      }
    }
    Channel.part();
  }

  /** Takes no lock, since a thread that holds one may never run on. */
  private void reportIfOver() throws Exception {
    if (!submitted && !Stacks.isSubmitting(driver)) {
      endIfNeverSubmitted();
    } else if (submitted && local) {
      Execution last = execution;
      JobStatus status = LocalJob.status(last.runner, last.id);
      if (status != null && status.isJobComplete()) {
        tellEnd(Ending.describe(last.runner, status, orders.maxTasks()), null); // It may have ended long ago.
      } else if (driverWaited && !Stacks.isInAny(driver, orders.waitingCalls())) {
        tellEnd(Ending.of(last.id, JobState.FAILED, ""), seconds()); // An error has thrown the driver out of its wait.
      }
    }
  }
}
