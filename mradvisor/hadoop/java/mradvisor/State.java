package mradvisor;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;

/** A hash of everything that an object holds, or the empty string if some of it cannot be read. */
final class State {
  private static final int MAX_OBJECTS = 3_000_000;
  /** The framework's and the JVM's own objects change by themselves, and are not the job's state. */
  private static final Pattern NOT_STATE = Pattern.compile(
      "org\\.(slf4j|apache\\.(log4j|logging|commons\\.logging))\\..*|java\\.util\\.logging\\..*|sun\\.util\\..*"
          + "|java\\.lang\\.(ref\\..*|reflect\\..*|invoke\\..*|Module|Thread)|java\\.io\\.PrintStream|sun\\.security\\.provider\\.Sun|mradvisor\\.(Overlay|Run).*"
          + "|org\\.apache\\.hadoop\\.(conf\\..*|fs\\..*FileSystem|mapred\\.(JobConf|Task\\$.*|MapTask.*|Counters.*)"
          + "|mapreduce\\.(task\\..*|counters\\..*|lib\\.map\\.WrappedMapper.*))");
  private static final Pattern LIBRARY = Pattern.compile("(java|javax|jdk|sun|org\\.apache\\.hadoop\\.io)\\..*");
  private static final ClassValue<Boolean> IGNORED = new ClassValue<Boolean>() {
    @Override
    protected Boolean computeValue(Class<?> type) {
      return ClassLoader.class.isAssignableFrom(type) || NOT_STATE.matcher(type.getName()).matches();
    }
  };

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<Object, Boolean>());
  private final Deque<Object> pending = new ArrayDeque<>();
  private final DataOutputBuffer buffer = new DataOutputBuffer();
  private long hash;

  static String of(Object root) {
    State state = new State();
    try {
      state.add(root);
      return state.finish();
    } catch (Exception | OutOfMemoryError unreadable) {
      return "";
    }
  }

  static String ofStatics(String className, ClassLoader loader) {
    State state = new State();
    try {
      state.addFields(Class.forName(className, true, loader), null);
      return state.finish();
    } catch (Exception | LinkageError | OutOfMemoryError unreadable) {
      return "";
    }
  }

  /** A hash for each of the named fields that the root has, or an object of the job's own classes under it. */
  static Map<String, String> ofFields(Object root, Collection<String> names) {
    Map<String, String> hashes = new TreeMap<>();
    State walk = new State();
    try {
      for (walk.add(root); !names.isEmpty() && !walk.pending.isEmpty(); ) {
        Object owner = walk.pending.poll();
        for (Class<?> type = owner.getClass(); !LIBRARY.matcher(type.getName()).matches(); type = type.getSuperclass()) {
          for (Field field : type.getDeclaredFields()) {
            if (names.contains(field.getName())) {
              field.setAccessible(true);
              hashes.merge(field.getName(), "#" + of(field.get(owner)), String::concat);
            }
          }
          walk.addFields(type, owner);
        }
      }
    } catch (IllegalAccessException | RuntimeException unreadable) {
      // The hash of the whole object fails too, and says so.
    }
    return hashes;
  }

  private void mix(long value) {
    hash = (hash + value) * 0x9E3779B97F4A7C15L + 1;
  }

  private void add(Object value) {
    if (value == null || IGNORED.get(value.getClass())) {
      mix(0);
    } else if (value instanceof Number || value instanceof CharSequence || value instanceof Character || value instanceof Boolean
        || value instanceof Enum || value instanceof Class || value instanceof Pattern || value instanceof java.nio.charset.Charset
        || value instanceof java.util.Locale || value instanceof org.apache.hadoop.fs.Path || value instanceof java.net.URI) {
      mix(value.toString().hashCode());
    } else if (seen.add(value)) {
      pending.add(value);
    }
  }

  private String finish() throws IOException, IllegalAccessException {
    while (!pending.isEmpty()) {
      if (seen.size() > MAX_OBJECTS) {
        return "";
      }
      visit(pending.poll());
    }
    return Long.toHexString(hash);
  }

  /** By content where there is a notion of it: a refilled Text or a cleared list keeps old bytes and a change count. */
  private void visit(Object value) throws IOException, IllegalAccessException {
    if (value instanceof Writable && written((Writable) value)) {
      mix(WritableComparator.hashBytes(buffer.getData(), buffer.getLength()));
    } else if (value instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        add(entry.getKey());
        add(entry.getValue());
      }
    } else if (value instanceof Collection) {
      ((Collection<?>) value).forEach(this::add);
    } else if (value instanceof Object[]) {
      for (Object element : (Object[]) value) {
        add(element);
      }
    } else if (value.getClass().isArray()) {
      mix(java.util.Arrays.deepHashCode(new Object[] {value}) + (long) Array.getLength(value));
    } else {
      for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
        addFields(type, value);
      }
    }
  }

  private boolean written(Writable value) {
    try {
      value.write(buffer.reset());
      return true;
    } catch (IOException | RuntimeException notFilledYet) {
      return false;
    }
  }

  private void addFields(Class<?> type, Object owner) throws IllegalAccessException {
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) == (owner == null)) {
        field.setAccessible(true);
        add(field.get(owner));
      }
    }
  }
}
