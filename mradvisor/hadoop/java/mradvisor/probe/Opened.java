package mradvisor.probe;

import java.io.File;
import java.net.URI;
import java.security.Permission;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import mradvisor.messages.OpenedFiles;

/** Notes the files that a probe's tasks open, other than through their record readers. */
final class Opened {
  private static final Set<URI> FILES = ConcurrentHashMap.newKeySet();
  private static volatile boolean noting;
  private static boolean seesLocalFiles;

  static void begin(List<String> jdkPackages, List<String> frameworkPackages) {
    noting = true;
    try {
      System.setSecurityManager(new LocalFiles(jdkPackages, frameworkPackages));
      seesLocalFiles = true;
    } catch (UnsupportedOperationException sinceJava18) {
      seesLocalFiles = false;
    }
  }

  static void note(URI file) {
    if (noting && !Sample.isReading()) {
      FILES.add(file);
    }
  }

  /** The laps that are timed come after this. */
  static OpenedFiles end() {
    noting = false;
    if (seesLocalFiles) {
      System.setSecurityManager(null);
    }
    List<String> uris = new ArrayList<>();
    FILES.forEach(file -> uris.add(file.toString()));
    return new OpenedFiles().uris(uris).seesLocalFiles(seesLocalFiles);
  }

  /** It forbids nothing. It is the one way for Java to be told that a file is opened. */
  private static final class LocalFiles extends SecurityManager {
    private final Pattern opener =
        Pattern.compile("java\\.io\\.(FileInputStream|RandomAccessFile)|sun\\.nio\\.fs\\.UnixChannelFactory");
    private final List<String> jdkPackages;
    private final List<String> frameworkPackages;

    LocalFiles(List<String> jdkPackages, List<String> frameworkPackages) {
      this.jdkPackages = jdkPackages;
      this.frameworkPackages = frameworkPackages;
    }

    private static boolean isIn(List<String> packages, Class<?> caller) {
      for (String prefix : packages) {
        if (caller.getName().startsWith(prefix)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public void checkPermission(Permission permission) {}

    @Override
    public void checkPermission(Permission permission, Object context) {}

    @Override
    public void checkRead(String file) {
      Class<?>[] callers = getClassContext();
      if (!opener.matcher(callers[1].getName()).matches()) {
        return;
      }
      for (int i = 2; i < callers.length && !ClassLoader.class.isAssignableFrom(callers[i]); i++) {
        if (!isIn(jdkPackages, callers[i])) {
          if (!isIn(frameworkPackages, callers[i])) {
            note(new File(file).toURI());
          }
          return;
        }
      }
    }
  }
}
