package mradvisor;

import java.io.File;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.JobID;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.MapTaskCompletionEventsUpdate;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapred.TaskID;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.split.JobSplit;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * One run of the job on a sample, through Hadoop's own MapTask and ReduceTask. They are driven from here and not by
 * LocalJobRunner, which writes and parses the configuration for every task and reports only a job's totals.
 */
final class Run {
  private static final JobID JOB = new JobID("probe", 1);
  private static int runs;

  // A new name for each run: Hadoop 2 remembers the last folder that it made, and fails if that has been deleted.
  private final File local = new File(Agent.SCRATCH, "local" + runs++);
  private final JobConf conf;
  private final List<Object> splits;
  private final Message request;
  private final Message reply;

  Run(JobConf job, List<Object> splits, Message request, Message reply) {
    this.splits = splits;
    this.request = request;
    this.reply = reply;
    conf = new JobConf(job);
    for (int i = 0; i < request.all("name").size(); i++) {
      conf.set(request.all("name").get(i), request.all("value").get(i));
    }
    conf.setClass("map.sort.class", Trace.class, Trace.class);
    if (request.flag("weigh")) {
      Weighed.install(conf);
    }
  }

  void execute() throws Throwable {
    ExecutorService pool = Executors.newFixedThreadPool((int) request.number("threads", 0));
    try {
      Trace.run = reply;
      setUpJob();
      Map<TaskAttemptID, MapOutputFile> outputs = new LinkedHashMap<>();
      List<Callable<Void>> maps = new ArrayList<>();
      for (int i = 0; i < request.all("piece.split").size(); i++) {
        maps.add(map(i, outputs));
      }
      reply.add("began", System.nanoTime());
      for (Future<Void> map : pool.invokeAll(maps)) {
        map.get();
      }
      for (int i = 0; i < conf.getNumReduceTasks(); i++) {
        reduce(i, outputs);
      }
      reply.add("ended", System.nanoTime());
      Output.describe(reply, conf);
    } catch (ExecutionException failed) {
      throw failed.getCause();
    } finally {
      pool.shutdown();
      Overlay.reset();
      FileUtil.fullyDelete(local);
    }
  }

  private void setUpJob() throws Exception {
    TaskAttemptContext context = new TaskAttemptContextImpl(conf, attempt(TaskType.MAP, 0));
    if (conf.getNumReduceTasks() == 0 ? conf.getUseNewMapper() : conf.getUseNewReducer()) {
      ReflectionUtils.newInstance(context.getOutputFormatClass(), conf).getOutputCommitter(context).setupJob(context);
    } else {
      conf.getOutputCommitter().setupJob(new JobContextImpl(conf, JOB));
    }
  }

  private Callable<Void> map(int number, Map<TaskAttemptID, MapOutputFile> outputs) throws Exception {
    Object split = splits.get((int) request.number("piece.split", number));
    if (request.number("piece.length", number) >= 0) {
      split = Splits.range(split, request.number("piece.start", number), request.number("piece.length", number), new String[0]);
    }
    File splitFile = new File(local, number + ".split");
    local.mkdirs();
    Files.write(splitFile.toPath(), Splits.serialize(split, conf));
    TaskAttemptID id = attempt(TaskType.MAP, number);
    MapTask task = new MapTask("", id, number, new JobSplit.TaskSplitIndex("file://" + splitFile, 0), 1);
    JobConf own = configure(task, "m" + number);
    MapOutputFile output = new MROutputFiles();
    output.setConf(own);
    outputs.put(id, output);
    Sample sample = new Sample(own, Splits.length(split), request, number);
    return () -> {
      sample.install();
      run(task, own, "map");
      sample.describe(reply);
      return null;
    };
  }

  private void reduce(int number, Map<TaskAttemptID, MapOutputFile> outputs) throws Exception {
    ReduceTask task = new ReduceTask("", attempt(TaskType.REDUCE, number), number, outputs.size(), 1);
    task.setLocalMapFiles(outputs);
    run(task, configure(task, "r" + number), "reduce");
  }

  private static TaskAttemptID attempt(TaskType type, int number) {
    return new TaskAttemptID(new TaskID(JOB, type, number), 0);
  }

  private JobConf configure(Task task, String folder) throws Exception {
    JobConf own = new JobConf(conf);
    own.set("mapreduce.cluster.local.dir", new File(local, folder).getPath());
    task.localizeConfiguration(own);
    task.setConf(own);
    return own;
  }

  private void run(Task task, JobConf own, String phase) throws Exception {
    long began = System.nanoTime();
    long cpu = Trace.threadNanos();
    task.run(own, umbilical());
    synchronized (reply) {
      reply.add(phase + ".nanos", System.nanoTime() - began).add(phase + ".thread_nanos", Trace.threadNanos() - cpu);
      for (Counters.Group group : (Counters) Reflect.call(task, "getCounters")) {
        for (Counters.Counter counter : group) {
          reply.add("phase", phase).add("group", group.getName());
          reply.add("counter", counter.getName()).add("count", counter.getValue());
        }
      }
    }
  }

  /** Says yes to everything. A proxy, because the interface differs between Hadoop's versions. */
  private static TaskUmbilicalProtocol umbilical() {
    InvocationHandler agree = (proxy, method, args) -> {
      Class<?> type = method.getReturnType();
      if (type == MapTaskCompletionEventsUpdate.class) {
        return new MapTaskCompletionEventsUpdate(TaskCompletionEvent.EMPTY_ARRAY, false);
      }
      if (type.getSimpleName().equals("AMFeedback")) {
        Object feedback = type.getConstructor().newInstance();
        Reflect.call(feedback, "setTaskFound", true);
        return feedback;
      }
      return type == boolean.class ? Boolean.TRUE : null;
    };
    Class<?>[] interfaces = {TaskUmbilicalProtocol.class};
    return (TaskUmbilicalProtocol) Proxy.newProxyInstance(Run.class.getClassLoader(), interfaces, agree);
  }
}
