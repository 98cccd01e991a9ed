package mradvisor.hook;

import mradvisor.shared.Edits;
import mradvisor.shared.Formats;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.util.Progressable;

/**
 * Takes the OutputFormat's place for the second submission's output check. The job has passed that check, which is the
 * driver's own code and runs once. It puts the real class back as it answers: the workers never see it.
 */
public final class CheckedOutput extends NullOutputFormat<Object, Object>
    implements org.apache.hadoop.mapred.OutputFormat<Object, Object> {
  private static final String REAL = "mradvisor.real.output.format";

  static void install(JobConf conf) {
    String key = Formats.outputKey(conf);
    Edits.restore(conf, REAL, conf.getRaw(key));
    conf.set(key, CheckedOutput.class.getName());
  }

  private static void remove(Configuration conf) {
    Edits.restore(conf, Formats.outputKey((JobConf) conf), conf.getRaw(REAL));
    conf.unset(REAL);
  }

  @Override
  public void checkOutputSpecs(JobContext job) {
    remove(job.getConfiguration());
  }

  @Override
  public void checkOutputSpecs(FileSystem ignored, JobConf conf) {
    remove(conf);
  }

  @Override
  public org.apache.hadoop.mapred.RecordWriter<Object, Object> getRecordWriter(
      FileSystem ignored, JobConf conf, String name, Progressable progress) {
    throw new IllegalStateException("the stand-in format reached a task");
  }
}
