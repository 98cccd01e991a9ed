package mradvisor.wire;

/** The type of a field, as the codec needs to know it. */
public final class Type {
  enum Form { FLAG, WHOLE, REAL, TEXT, BYTES, CHOICE, PART, LIST, MAP }

  public static final Type FLAG = plain(Form.FLAG);
  public static final Type WHOLE = plain(Form.WHOLE);
  public static final Type REAL = plain(Form.REAL);
  public static final Type TEXT = plain(Form.TEXT);
  public static final Type BYTES = plain(Form.BYTES);

  final Form form;
  /** The enum of a choice, or the class of a part. */
  final Class<?> named;
  /** The type of a list's items, or of a map's values. A map's keys are text. */
  final Type item;
  final boolean mayBeNull;

  private Type(Form form, Class<?> named, Type item, boolean mayBeNull) {
    this.form = form;
    this.named = named;
    this.item = item;
    this.mayBeNull = mayBeNull;
  }

  private static Type plain(Form form) {
    return new Type(form, null, null, false);
  }

  public static Type of(Class<?> named) {
    return new Type(named.isEnum() ? Form.CHOICE : Form.PART, named, null, false);
  }

  public static Type listOf(Type item) {
    return new Type(Form.LIST, null, item, false);
  }

  public static Type mapOf(Type value) {
    return new Type(Form.MAP, null, value, false);
  }

  public Type orNull() {
    return new Type(form, named, item, true);
  }
}
