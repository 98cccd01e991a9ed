package mradvisor.task;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Finds what the shim has put into a job's staging folder. Only its owner can read that, and Hadoop removes it. */
public final class Shipped {
  public static Path file(Configuration conf, String name) {
    return new Path(conf.get(MRJobConfig.MAPREDUCE_JOB_DIR), "mradvisor-" + name);
  }
}
