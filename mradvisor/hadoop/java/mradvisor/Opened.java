package mradvisor;

import java.io.File;
import java.net.URI;
import java.security.Permission;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Notes the files that a probe's tasks open, other than through their record readers. */
final class Opened {
  private static final Set<URI> FILES = ConcurrentHashMap.newKeySet();
  private static volatile boolean noting;
  private static boolean seesLocalFiles;

  static void begin() {
    noting = true;
    try {
      System.setSecurityManager(new LocalFiles());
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

  /** The runs that are timed come after this. */
  static void end(Message reply) {
    noting = false;
    if (seesLocalFiles) {
      System.setSecurityManager(null);
    }
    reply.add("sees_local_files", seesLocalFiles);
    FILES.forEach(file -> reply.add("file", file));
  }

  /** It forbids nothing. It is the one way for Java to be told that a file is opened. */
  private static final class LocalFiles extends SecurityManager {
    private final Pattern opener = Pattern.compile("java\\.io\\.(FileInputStream|RandomAccessFile)|sun\\.nio\\.fs\\.UnixChannelFactory");
    private final Pattern jdk = Pattern.compile("(java|javax|jdk|sun|com\\.sun)\\..*");
    private final Pattern framework = Pattern.compile("(mradvisor|org\\.apache\\.(hadoop\\.(conf|fs|util)|log4j))\\..*");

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
        if (!jdk.matcher(callers[i].getName()).matches()) {
          if (!framework.matcher(callers[i].getName()).matches()) {
            note(new File(file).toURI());
          }
          return;
        }
      }
    }
  }
}
