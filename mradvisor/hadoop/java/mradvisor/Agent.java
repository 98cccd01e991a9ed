package mradvisor;

import java.io.File;
import mradvisor.view.Overlay;
import mradvisor.wire.Channel;

/** Runs before the driver's main. Being an agent puts the shim on the class path without reordering that path. */
public final class Agent {
  /** The one folder that a contained JVM can write to, or null in a JVM that runs a real job. */
  public static final String SCRATCH = System.getenv("MRADVISOR_SCRATCH");

  public static void premain(String pipes) throws Exception {
    Channel.connect(pipes);
    if (SCRATCH != null && Channel.isOpen()) {
      // The site's scripts may have overruled our option, and RunJar unpacks the job's jar there.
      System.setProperty("java.io.tmpdir", new File(SCRATCH, "tmp").getPath());
      Overlay.install();
    }
  }
}
