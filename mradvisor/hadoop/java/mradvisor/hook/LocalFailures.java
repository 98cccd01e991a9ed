package mradvisor.hook;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** Learns why a local job failed. The runner tells only its log, so this listens there. */
final class LocalFailures {
  private static final int WAIT_MS = 1000;
  private static final Map<String, Throwable> THROWN = new ConcurrentHashMap<>();
  private static boolean listens;

  /** Log4j is reached by reflection, since a client may log through something else. */
  static synchronized void listen(ClientProtocol runner) {
    if (listens) {
      return;
    }
    listens = true;
    try {
      ClassLoader loader = runner.getClass().getClassLoader();
      Class<?> appender = loader.loadClass("org.apache.log4j.Appender");
      Class<?> loggers = loader.loadClass("org.apache.log4j.Logger");
      Object logger = loggers.getMethod("getLogger", String.class).invoke(null, runner.getClass().getName());
      Object listener = Proxy.newProxyInstance(loader, new Class<?>[] {appender}, LocalFailures::answer);
      loggers.getMethod("addAppender", appender).invoke(logger, listener);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError otherLog) {
      // A failure then has no cause.
    }
  }

  private static Object answer(Object proxy, Method method, Object[] args) throws ReflectiveOperationException {
    switch (method.getName()) {
      case "doAppend":
        note(args[0]);
        return null;
      case "equals":
        return proxy == args[0];
      case "hashCode":
        return System.identityHashCode(proxy);
      case "requiresLayout":
        return false;
      default:
        return method.getReturnType() == String.class ? LocalFailures.class.getName() : null;
    }
  }

  /** The runner logs a failure with the job's id as its whole message. */
  private static void note(Object event) throws ReflectiveOperationException {
    Object information = event.getClass().getMethod("getThrowableInformation").invoke(event);
    if (information != null) {
      Object thrown = information.getClass().getMethod("getThrowable").invoke(information);
      if (thrown != null) {
        THROWN.put(String.valueOf(event.getClass().getMethod("getMessage").invoke(event)), (Throwable) thrown);
      }
    }
  }

  /** Gives the trace, or null. The runner says that the job has failed just before it logs why. */
  static String take(ClientProtocol runner, JobID id) throws InterruptedException {
    Thread thread = LocalJob.thread(runner, id);
    if (thread != null && !THROWN.containsKey(id.toString())) {
      thread.join(WAIT_MS);
    }
    Throwable thrown = THROWN.remove(id.toString());
    if (thrown == null) {
      return null;
    }
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }
}
