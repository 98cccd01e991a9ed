package org.apache.hadoop.mapred;

import java.io.IOException;
import org.apache.hadoop.io.RawComparator;

/** Feeds a reducer of the old API. It is in Hadoop's package because Hadoop's iterator of values is not public. */
@SuppressWarnings({"rawtypes", "unchecked"})
public final class OldReduce {
  private OldReduce() {}

  public static void run(JobConf job, Reducer reducer, RawComparator grouping, RawKeyValueIterator records,
      OutputCollector output, Reporter reporter) throws IOException {
    Task.ValuesIterator values = new Task.ValuesIterator(
        records, grouping, job.getMapOutputKeyClass(), job.getMapOutputValueClass(), job, reporter);
    while (values.more()) {
      reducer.reduce(values.getKey(), values, output, reporter);
      values.nextKey();
    }
    reducer.close();
  }
}
