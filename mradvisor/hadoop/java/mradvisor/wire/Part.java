package mradvisor.wire;

import java.util.Arrays;

/** The base of the classes in mradvisor.messages, which are made from Python's schema and give each field its type. */
public abstract class Part {
  /** Not null, so that a field which may be null must still be set. */
  private static final Object UNSET = new Object();

  final String[] names;
  final Type[] types;
  private final Object[] values;

  protected Part(String[] names, Type[] types) {
    this.names = names;
    this.types = types;
    values = new Object[names.length];
    Arrays.fill(values, UNSET);
  }

  protected final Object get(int field) {
    if (!has(field)) {
      throw new IllegalStateException(nameOf(field) + " is not set");
    }
    return values[field];
  }

  protected final void set(int field, Object value) {
    values[field] = value;
  }

  final boolean has(int field) {
    return values[field] != UNSET;
  }

  final String className() {
    return getClass().getSimpleName();
  }

  final String nameOf(int field) {
    return className() + "." + names[field];
  }
}
