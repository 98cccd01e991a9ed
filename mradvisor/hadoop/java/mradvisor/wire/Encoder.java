package mradvisor.wire;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** Writes a message as msgpack, a value at a time, so that the heap need not hold it twice. */
final class Encoder {
  private static final OutputStream NOWHERE = new OutputStream() {
    @Override public void write(int one) {}
    @Override public void write(byte[] many, int offset, int length) {}
  };

  private final DataOutputStream out;

  private Encoder(OutputStream to) {
    out = new DataOutputStream(to);
  }

  /** Gives the length of the message's frame. So a field that is not set is found before any byte has been sent. */
  static int measure(Message message) throws IOException {
    Encoder counting = new Encoder(NOWHERE);
    counting.envelope(message);
    return counting.out.size();
  }

  static void write(Message message, int length, OutputStream to) throws IOException {
    Encoder encoder = new Encoder(to);
    encoder.out.writeInt(length);
    encoder.envelope(message);
    to.flush();
  }

  private void envelope(Message message) throws IOException {
    header(Marks.ARRAY_32, 2);
    text(message.className());
    part(message);
  }

  private void part(Part part) throws IOException {
    header(Marks.MAP_32, part.names.length);
    for (int field = 0; field < part.names.length; field++) {
      if (!part.has(field)) {
        throw new WireException(part.nameOf(field) + " is not set");
      }
      text(part.names[field]);
      try {
        value(part.types[field], part.get(field));
      } catch (WireException inside) {
        throw new WireException(part.nameOf(field) + ": " + inside.getMessage());
      }
    }
  }

  private void value(Type type, Object value) throws IOException {
    if (value == null) {
      if (!type.mayBeNull) {
        throw new WireException("null is not allowed");
      }
      out.write(Marks.NIL);
      return;
    }
    switch (type.form) {
      case FLAG:
        out.write((Boolean) value ? Marks.TRUE : Marks.FALSE);
        break;
      case WHOLE:
        out.write(Marks.INT_64);
        out.writeLong((Long) value);
        break;
      case REAL:
        out.write(Marks.FLOAT_64);
        out.writeDouble((Double) value);
        break;
      case TEXT:
      case CHOICE:
        text(value.toString());
        break;
      case BYTES:
        bytes(Marks.BIN_32, (byte[]) value);
        break;
      case PART:
        part((Part) value);
        break;
      case LIST:
        header(Marks.ARRAY_32, ((List<?>) value).size());
        for (Object item : (List<?>) value) {
          value(type.item, item);
        }
        break;
      case MAP:
        header(Marks.MAP_32, ((Map<?, ?>) value).size());
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          value(Type.TEXT, entry.getKey());
          value(type.item, entry.getValue());
        }
        break;
    }
  }

  /** A lone surrogate becomes a question mark, so Python always gets valid UTF-8. */
  private void text(String text) throws IOException {
    bytes(Marks.STR_32, text.getBytes(StandardCharsets.UTF_8));
  }

  private void bytes(int mark, byte[] bytes) throws IOException {
    header(mark, bytes.length);
    out.write(bytes);
  }

  private void header(int mark, int count) throws IOException {
    out.write(mark);
    out.writeInt(count);
  }
}
