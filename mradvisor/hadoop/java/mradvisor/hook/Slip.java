package mradvisor.hook;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Leaves a job's outcome in a file when the advisor has died, so that a plan that failed is not used again. */
final class Slip {
  /** Python's choice of folder and name. Null for a job that it keeps no record of. */
  private final String stem;
  private String first;
  private String second;
  private int versions;

  Slip(String stem) {
    this.stem = stem;
  }

  /** Notes how an execution stands, with the fields of Python's Outcome. Diagnostics can quote input, and are left out. */
  synchronized void note(boolean isFirst, Object id, Object state, Double seconds) {
    String fields = "\"job_id\":\"" + id + "\",\"state\":\"" + state + "\",\"seconds\":" + seconds;
    if (isFirst) {
      first = fields;
    } else {
      second = fields;
    }
  }

  synchronized void leave() {
    if (stem == null || first == null) {
      return;
    }
    String outcome = "{" + first + (second == null ? "" : ",\"rescue\":{" + second + "}") + "}";
    try {
      Path draft = Paths.get(stem + ".draft");
      Files.createDirectories(draft.getParent());
      Files.write(draft, outcome.getBytes(StandardCharsets.UTF_8));
      Files.move(draft, Paths.get(stem + "." + versions++ + ".slip"));
    } catch (IOException | RuntimeException unwritten) {
      // The job goes on; only our record of it is lost.
    }
  }
}
