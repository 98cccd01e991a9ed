import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Prints what Hadoop knows of each setting: its default, and its deprecated names. */
public class KnownSettings {
  public static void main(String[] names) throws Exception {
    new HdfsConfiguration();
    new YarnConfiguration();
    Configuration defaults = new Configuration(false);
    for (String part : new String[] {"core", "hdfs", "yarn", "mapred"}) {
      defaults.addResource(part + "-default.xml");
    }
    new JobConf();
    Object context = ((AtomicReference<?>) field(defaults, "deprecationContext")).get();
    Map<?, ?> deprecated = (Map<?, ?>) field(context, "deprecatedKeyMap");
    for (String name : names) {
      StringBuilder line = new StringBuilder(defaults.get(name, ""));
      for (Map.Entry<?, ?> old : deprecated.entrySet()) {
        if (Arrays.asList((String[]) field(old.getValue(), "newKeys")).contains(name)) {
          line.append('\t').append(old.getKey());
        }
      }
      System.out.println(line);
    }
  }

  private static Object field(Object owner, String name) throws Exception {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
