package mradvisor;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Two inherited pipes to Python. The JVM always speaks first, and waits for one answer. */
final class Channel {
  private static BufferedReader in;
  private static OutputStream out;
  private static volatile boolean open;

  /** Takes "fd,inode,fd,inode". A driver's child inherits the options but not the pipes; the inodes tell it so. */
  static void connect(String pipes) {
    try {
      String[] part = pipes.split(",");
      for (int i = 0; i < 4; i += 2) {
        if (!Files.getAttribute(Paths.get("/dev/fd", part[i]), "unix:ino").toString().equals(part[i + 1])) {
          return;
        }
      }
      in = new BufferedReader(new InputStreamReader(new FileInputStream("/dev/fd/" + part[0]), StandardCharsets.UTF_8));
      out = new FileOutputStream("/dev/fd/" + part[2]);
      open = true;
    } catch (IOException | RuntimeException notOurs) {
      open = false;
    }
  }

  static boolean isOpen() {
    return open;
  }

  static synchronized Message ask(Message question) throws IOException {
    open = false;
    question.writeTo(out);
    Message answer = Message.readFrom(in);
    open = true;
    return answer;
  }
}
