package mradvisor;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.JobConf;

/** The trusted side of a contained JVM's file systems. It holds the credentials, and it only ever reads. */
public final class FileServer implements Closeable {
  private final Configuration conf;
  private Path openPath;
  private FSDataInputStream open;

  FileServer(Configuration conf) {
    this.conf = conf;
  }

  /** A dry run's driver is contained too, so this JVM serves it. Other commands ask it about the cluster, or for a trial. */
  public static void main(String[] args) throws IOException {
    try (FileServer files = new FileServer(new JobConf())) {
      Message request = Channel.ask(new Message("ready"));
      while (true) {
        request = Channel.ask(request.is("trial") ? Trial.run(request) : files.serve(request));
      }
    }
  }

  Message serve(Message request) {
    try {
      if (request.is("cluster")) {
        return Facts.cluster(conf);
      }
      if (request.is("history")) {
        return Ending.lookUp(conf, request.get("id"));
      }
      if (request.is("classes")) {
        return classes(request);
      }
      Path path = new Path(java.net.URI.create(request.get("path")));
      FileSystem fs = path.getFileSystem(conf);
      Message reply = new Message("reply");
      if (request.is("home")) {
        reply.add("home", fs.getHomeDirectory().toUri()).add("block_bytes", fs.getDefaultBlockSize(path));
      } else if (request.is("status")) {
        describe(reply, fs.getFileStatus(path));
      } else if (request.is("list")) {
        for (FileStatus status : fs.listStatus(path)) {
          describe(reply, status);
        }
      } else {
        reply.add("data", read(fs, path, request.number("offset", 0), (int) request.number("length", 0)));
      }
      return reply;
    } catch (FileNotFoundException absent) {
      return new Message("reply");
    } catch (Exception error) {
      return failure(error);
    }
  }

  /** Each class file as the job's own loader finds it, and no bytes for one that it does not. */
  private Message classes(Message request) throws IOException {
    Message reply = new Message("reply");
    for (String name : request.all("name")) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (InputStream in = conf.getClassLoader().getResourceAsStream(name + ".class")) {
        if (in != null) {
          IOUtils.copyBytes(in, bytes, 1 << 16, false);
        }
      }
      reply.add("data", bytes.toByteArray());
    }
    return reply;
  }

  static Message failure(Throwable error) {
    Message failure = new Message("failed").add("text", error);
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      failure.add("class", cause.getClass().getName()).add("message", cause.getMessage());
    }
    return failure;
  }

  private static void describe(Message reply, FileStatus status) {
    reply.add("name", status.getPath().getName()).add("length", status.getLen()).add("folder", status.isDirectory());
    reply.add("block_bytes", status.getBlockSize()).add("modified", status.getModificationTime());
  }

  private byte[] read(FileSystem fs, Path path, long offset, int length) throws IOException {
    if (!path.equals(openPath)) {
      close();
      open = fs.open(path);
      openPath = path;
    }
    byte[] data = new byte[length];
    int filled = 0;
    open.seek(offset);
    for (int count; filled < length && (count = open.read(data, filled, length - filled)) > 0; ) {
      filled += count;
    }
    return Arrays.copyOf(data, filled);
  }

  @Override
  public void close() {
    IOUtils.closeStream(open);
    openPath = null;
  }
}
