package mradvisor.shared;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;

/** Changes to a live Configuration that can be taken back without a trace. */
public final class Edits {
  private final Configuration conf;
  private final Map<String, String> values = new LinkedHashMap<>();
  /** For values that came from a file. Any other was put in with set(). */
  private final Map<String, String> sources = new LinkedHashMap<>();

  public Edits(Configuration conf) {
    this.conf = conf;
  }

  /** Gives what set() has put in, as against what files have. */
  public static Properties overlay(Configuration conf) throws ReflectiveOperationException {
    return (Properties) Reflect.call(conf, "getOverlay");
  }

  public static void restore(Configuration conf, String key, String value) {
    if (value == null) {
      conf.unset(key);
    } else {
      conf.set(key, value);
    }
  }

  public void set(String key, String value) throws ReflectiveOperationException {
    values.put(key, conf.getRaw(key));
    String[] chain = conf.getPropertySources(key);
    if (chain != null && chain.length > 0 && !overlay(conf).containsKey(key)) {
      sources.put(key, chain[chain.length - 1]);
    }
    conf.set(key, value);
  }

  /** A driver may build its next job from this Configuration. That job must not inherit this one's plan. */
  public void undo(Collection<String> lasting) throws ReflectiveOperationException {
    Properties overlay = overlay(conf);
    for (Map.Entry<String, String> before : values.entrySet()) {
      String key = before.getKey();
      if (lasting.contains(key)) {
        continue;
      }
      if (before.getValue() == null || !sources.containsKey(key)) {
        restore(conf, key, before.getValue());
      } else {
        conf.unset(key); // Takes the key's old names out of the overlay too.
        Set<String> others = overlay.stringPropertyNames();
        conf.set(key, before.getValue(), sources.get(key));
        overlay.keySet().retainAll(others);
      }
    }
    values.clear();
    sources.clear();
  }
}
