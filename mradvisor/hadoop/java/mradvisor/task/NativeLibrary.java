package mradvisor.task;

import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;

/** Asks about libnativetask. Its jar may be missing too, on the client or on a worker, so no class of it is linked. */
final class NativeLibrary {
  static final String PACKAGE = "org.apache.hadoop.mapred.nativetask.";

  static boolean loads(Configuration conf) {
    try {
      return (Boolean) runtime(conf).getMethod("isNativeLibraryLoaded").invoke(null);
    } catch (ReflectiveOperationException | LinkageError lacking) {
      return false;
    }
  }

  static boolean hasCodec(String className, Configuration conf) {
    try {
      Object name = className.getBytes(StandardCharsets.UTF_8);
      return (Boolean) runtime(conf).getMethod("supportsCompressionCodec", byte[].class).invoke(null, name);
    } catch (ReflectiveOperationException | LinkageError lacking) {
      return false;
    }
  }

  private static Class<?> runtime(Configuration conf) throws ClassNotFoundException {
    return conf.getClassByName(PACKAGE + "NativeRuntime");
  }
}
