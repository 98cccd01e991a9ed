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
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;

/** Two inherited pipes to Python. The JVM always speaks first, and waits for one answer. */
final class Channel {
  private static final ReentrantLock TURN = new ReentrantLock();
  /** Reports that came while another thread had the turn. That thread delivers them. */
  private static final Queue<Report> UNSENT = new ConcurrentLinkedQueue<>();

  private static BufferedReader in;
  private static OutputStream out;
  private static volatile boolean open;

  private static final class Report {
    final Message message;
    final Runnable ifLost;

    Report(Message message, Runnable ifLost) {
      this.message = message;
      this.ifLost = ifLost;
    }
  }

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

  static Message ask(Message question) throws IOException {
    takeTurn();
    try {
      return exchange(question);
    } finally {
      endTurn();
    }
  }

  /** Sends a report that needs no answer, and never waits for another thread's conversation. */
  static void tell(Message report) {
    tell(report, () -> {});
  }

  static void tell(Message report, Runnable ifLost) {
    UNSENT.add(new Report(report, ifLost));
    deliverIfFree();
  }

  /** Keeps the channel for this thread, over any number of questions, until it ends its turn. */
  static void takeTurn() {
    TURN.lock();
    if (TURN.getHoldCount() == 1) {
      deliver();
    }
  }

  static void endTurn() {
    TURN.unlock();
    deliverIfFree();
  }

  /** As the JVM exits, breaks into another thread's conversation with the reports that wait for its end. */
  static void part() {
    if (UNSENT.isEmpty() || out == null) {
      return;
    }
    synchronized (out) {
      boolean heard = open && write(new Message("parting"));
      open = false;
      for (Report report; (report = UNSENT.poll()) != null; ) {
        if (!heard || !write(report.message)) {
          report.ifLost.run();
        }
      }
    }
  }

  private static boolean write(Message message) {
    try {
      message.writeTo(out);
      return true;
    } catch (IOException gone) {
      return false;
    }
  }

  private static void deliverIfFree() {
    while (!UNSENT.isEmpty() && !TURN.isHeldByCurrentThread() && TURN.tryLock()) {
      try {
        deliver();
      } finally {
        TURN.unlock();
      }
    }
  }

  private static void deliver() {
    for (Report report; (report = UNSENT.poll()) != null; ) {
      try {
        exchange(report.message);
      } catch (IOException gone) {
        report.ifLost.run();
      }
    }
  }

  private static Message exchange(Message question) throws IOException {
    if (out == null) {
      throw new IOException("there is no advisor");
    }
    try {
      synchronized (out) {
        if (!open) {
          throw new IOException("the advisor's process ended");
        }
        question.writeTo(out);
      }
      return Message.readFrom(in);
    } catch (IOException | RuntimeException | Error broken) {
      open = false; // Half a line may be in either pipe.
      throw broken;
    }
  }
}
