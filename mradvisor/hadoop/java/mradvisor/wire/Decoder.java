package mradvisor.wire;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.InflaterInputStream;

/** Reads msgpack straight into a message's fields, and refuses one that is missing, unknown or of another type. */
public final class Decoder {
  private final DataInputStream in;
  /** What is left of the frame. No count inside it is believed beyond that. */
  private long left;

  private Decoder(InputStream from, long length) {
    in = new DataInputStream(from);
    left = length;
  }

  /** Reads one frame to its end, even if it then throws a WireException. */
  static Message read(InputStream from) throws IOException {
    try {
      Decoder decoder = new Decoder(from, Integer.toUnsignedLong(new DataInputStream(from).readInt()));
      try {
        return decoder.envelope();
      } finally {
        while (decoder.left > 0) {
          decoder.next();
        }
      }
    } catch (EOFException ended) {
      throw new EOFException("the advisor's process ended");
    }
  }

  /** Reads a part that came deflated inside a message. */
  public static <T extends Part> T inflate(byte[] deflated, Class<T> type) throws IOException {
    try (InputStream from = new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(deflated)))) {
      return type.cast(new Decoder(from, Integer.MAX_VALUE).value(Type.of(type)));
    }
  }

  private Message envelope() throws IOException {
    require(listSize(next()) == 2, "a kind and its fields");
    String kind = text(next());
    try {
      Class<?> type = Class.forName("mradvisor.messages." + kind, false, Decoder.class.getClassLoader());
      return (Message) part(type.asSubclass(Message.class), next());
    } catch (ClassNotFoundException | ClassCastException unknown) {
      throw new WireException("there is no message " + kind);
    }
  }

  private Object value(Type type) throws IOException {
    int mark = next();
    if (mark == Marks.NIL && type.mayBeNull) {
      return null;
    }
    switch (type.form) {
      case FLAG:
        require(mark == Marks.TRUE || mark == Marks.FALSE, "true or false");
        return mark == Marks.TRUE;
      case WHOLE:
        return whole(mark);
      case REAL: // To Python's type checker an int is a float.
        return mark == Marks.FLOAT_64 ? Double.longBitsToDouble(unsigned(8)) : (double) whole(mark);
      case TEXT:
        return text(mark);
      case BYTES:
        require(Marks.BIN_8 <= mark && mark <= Marks.BIN_32, "bytes");
        return bytes(unsigned(1 << (mark - Marks.BIN_8)));
      case CHOICE:
        return choice(type.named, text(mark));
      case PART:
        return part(type.named, mark);
      case LIST:
        return list(type.item, mark);
      default:
        return map(type.item, mark);
    }
  }

  private Part part(Class<?> type, int mark) throws IOException {
    Part part;
    try {
      part = (Part) type.getConstructor().newInstance();
    } catch (ReflectiveOperationException notGenerated) {
      throw new IllegalStateException(notGenerated);
    }
    for (long size = mapSize(mark); size > 0; size--) {
      String name = text(next());
      int field = Arrays.asList(part.names).indexOf(name);
      if (field < 0) {
        throw new WireException(part.className() + " has no field " + name);
      }
      try {
        part.set(field, value(part.types[field]));
      } catch (WireException inside) {
        throw new WireException(part.nameOf(field) + ": " + inside.getMessage());
      }
    }
    for (int field = 0; field < part.names.length; field++) {
      if (!part.has(field)) {
        throw new WireException(part.nameOf(field) + " is missing");
      }
    }
    return part;
  }

  private List<Object> list(Type item, int mark) throws IOException {
    List<Object> list = new ArrayList<>();
    for (long size = listSize(mark); size > 0; size--) {
      list.add(value(item));
    }
    return list;
  }

  private Map<String, Object> map(Type item, int mark) throws IOException {
    Map<String, Object> map = new LinkedHashMap<>();
    for (long size = mapSize(mark); size > 0; size--) {
      map.put(text(next()), value(item));
    }
    return map;
  }

  private static Object choice(Class<?> type, String text) throws WireException {
    for (Object constant : type.getEnumConstants()) {
      if (constant.toString().equals(text)) {
        return constant;
      }
    }
    throw new WireException("expected a " + type.getSimpleName());
  }

  private long whole(int mark) throws IOException {
    if (mark < Marks.FIX_MAP || mark >= Marks.NEGATIVE_FIX_INT) {
      return (byte) mark;
    }
    if (Marks.UINT_8 <= mark && mark <= Marks.UINT_64) {
      long number = unsigned(1 << (mark - Marks.UINT_8));
      require(number >= 0, "a number that fits a long");
      return number;
    }
    require(Marks.INT_8 <= mark && mark <= Marks.INT_64, "a whole number");
    int width = 1 << (mark - Marks.INT_8);
    int unusedBits = Long.SIZE - Byte.SIZE * width;
    return unsigned(width) << unusedBits >> unusedBits;
  }

  private String text(int mark) throws IOException {
    boolean isShort = (mark & 0xe0) == Marks.FIX_STR;
    require(isShort || (Marks.STR_8 <= mark && mark <= Marks.STR_32), "text");
    long length = isShort ? mark - Marks.FIX_STR : unsigned(1 << (mark - Marks.STR_8));
    return new String(bytes(length), StandardCharsets.UTF_8);
  }

  private long listSize(int mark) throws IOException {
    if ((mark & 0xf0) == Marks.FIX_ARRAY) {
      return mark - Marks.FIX_ARRAY;
    }
    require(mark == Marks.ARRAY_16 || mark == Marks.ARRAY_32, "a list");
    return unsigned(mark == Marks.ARRAY_16 ? 2 : 4);
  }

  private long mapSize(int mark) throws IOException {
    if ((mark & 0xf0) == Marks.FIX_MAP) {
      return mark - Marks.FIX_MAP;
    }
    require(mark == Marks.MAP_16 || mark == Marks.MAP_32, "a map");
    return unsigned(mark == Marks.MAP_16 ? 2 : 4);
  }

  private byte[] bytes(long length) throws IOException {
    require(length <= Math.min(left, Integer.MAX_VALUE), "a longer frame");
    byte[] bytes = new byte[(int) length];
    in.readFully(bytes);
    left -= length;
    return bytes;
  }

  private long unsigned(int width) throws IOException {
    long number = 0;
    for (int i = 0; i < width; i++) {
      number = number << Byte.SIZE | next();
    }
    return number;
  }

  private int next() throws IOException {
    require(left > 0, "a longer frame");
    left--;
    return in.readUnsignedByte();
  }

  private static void require(boolean holds, String expected) throws WireException {
    if (!holds) {
      throw new WireException("expected " + expected);
    }
  }
}
