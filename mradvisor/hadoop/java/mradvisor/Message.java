package mradvisor;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One line on the channel, encoded as a URL query. A repeated key is a list; parallel lists are a table. */
final class Message {
  /** File contents, in base64. They need no escaping, and are too large for it. */
  private static final String DATA = "data";

  private final Map<String, List<String>> fields = new LinkedHashMap<>();

  Message(String op) {
    add("op", op);
  }

  private Message() {}

  static Message readFrom(BufferedReader in) throws IOException {
    try {
      String line = in.readLine();
      if (line == null) {
        throw new EOFException("the advisor's process ended");
      }
      return parse(line);
    } catch (OutOfMemoryError full) {
      throw new IOException(full);
    }
  }

  /** Writes a value at a time, so that the heap need not hold the whole line. */
  synchronized void writeTo(OutputStream pipe) throws IOException {
    try {
      OutputStream out = new BufferedOutputStream(pipe);
      String separator = "";
      for (Map.Entry<String, List<String>> field : fields.entrySet()) {
        for (String value : field.getValue()) {
          write(out, separator + field.getKey() + "=");
          write(out, field.getKey().equals(DATA) ? value : URLEncoder.encode(value, "UTF-8"));
          separator = "&";
        }
      }
      out.write('\n');
      out.flush();
    } catch (OutOfMemoryError full) {
      throw new IOException(full);
    }
  }

  private static void write(OutputStream out, String text) throws IOException {
    out.write(text.getBytes(StandardCharsets.UTF_8));
  }

  private static Message parse(String line) throws IOException {
    Message message = new Message();
    for (String pair : line.split("&")) {
      int equals = pair.indexOf('=');
      String key = pair.substring(0, equals);
      String value = pair.substring(equals + 1);
      message.add(key, key.equals(DATA) ? value : URLDecoder.decode(value, "UTF-8"));
    }
    return message;
  }

  synchronized Message add(String key, Object value) {
    List<String> values = fields.get(key);
    if (values == null) {
      fields.put(key, values = new ArrayList<>());
    }
    values.add(value instanceof byte[] ? Base64.getUrlEncoder().encodeToString((byte[]) value) : String.valueOf(value));
    return this;
  }

  List<String> all(String key) {
    return fields.containsKey(key) ? fields.get(key) : Collections.<String>emptyList();
  }

  String get(String key) {
    return fields.containsKey(key) ? fields.get(key).get(0) : null;
  }

  boolean is(String op) {
    return op.equals(get("op"));
  }

  boolean flag(String key) {
    return Boolean.parseBoolean(get(key));
  }

  long number(String key, int row) {
    return Long.parseLong(all(key).get(row));
  }

  byte[] bytes(String key, int row) {
    return Base64.getUrlDecoder().decode(all(key).get(row));
  }
}
