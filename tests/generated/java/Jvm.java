package oracle;

import java.io.File;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;
import org.apache.hadoop.util.ReflectionUtils;

/** Stands for a new JVM in a new working folder: the job's classes are loaded again, and what is JVM-wide is reset. */
final class Jvm {
  private static final Properties PROPERTIES = (Properties) System.getProperties().clone();

  private Jvm() {}

  static Code.Loader start(Code code, PrintStream stdout) {
    System.setProperties((Properties) PROPERTIES.clone());
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    Locale.setDefault(Locale.US);
    System.setOut(stdout);
    for (File left : new File(".").listFiles()) {
      left.delete();
    }
    return code.new Loader();
  }

  /** Empties Hadoop's cache of constructors, which would keep every loader alive. */
  static void forgetClasses() throws ReflectiveOperationException {
    Method clear = ReflectionUtils.class.getDeclaredMethod("clearCache");
    clear.setAccessible(true);
    clear.invoke(null);
  }
}
