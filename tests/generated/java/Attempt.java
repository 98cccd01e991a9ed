package oracle;

import java.io.IOException;
import java.lang.reflect.Constructor;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OldReduce;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.counters.GenericCounter;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.hadoop.mapreduce.task.ReduceContextImpl;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Makes one task's objects and runs them in Hadoop's own contexts, as MapTask and ReduceTask do. */
@SuppressWarnings({"rawtypes", "unchecked"})
final class Attempt {
  final JobConf job;
  final boolean newApi;
  final Class keyClass;
  final Class valueClass;
  final Tally reporter = new Tally();
  private final TaskAttemptID id;
  private final TaskAttemptContext context;
  private Object partitioner;

  interface Output {
    void write(Object key, Object value) throws IOException;
  }

  Attempt(JobConf job, TaskType type, int number) {
    this.job = job;
    newApi = job.getUseNewMapper();
    keyClass = job.getMapOutputKeyClass();
    valueClass = job.getMapOutputValueClass();
    id = new TaskAttemptID("1", 1, type, number, 0);
    // Task.localizeConfiguration
    job.set("mapreduce.task.id", id.getTaskID().toString());
    job.set("mapreduce.task.attempt.id", id.toString());
    job.setBoolean("mapreduce.task.ismap", type == TaskType.MAP);
    job.setInt("mapreduce.task.partition", number);
    context = new TaskAttemptContextImpl(job, id, reporter);
  }

  void map(FileSplit split, Output output) throws Exception {
    if (job.getNumReduceTasks() > 1) {
      partitioner = make(newApi ? context.getPartitionerClass() : job.getPartitionerClass());
    }
    if (newApi) {
      mapInNewApi(split, output);
    } else {
      mapInOldApi(split, output);
    }
  }

  private void mapInNewApi(FileSplit bounds, Output output) throws Exception {
    InputSplit split = new org.apache.hadoop.mapreduce.lib.input.FileSplit(
        bounds.getPath(), bounds.getStart(), bounds.getLength(), new String[0]);
    if (job.get(MultipleInputs.DIR_MAPPERS) != null) {
      split = tagged(split);
    }
    Mapper mapper = make(context.getMapperClass());
    InputFormat format = make(context.getInputFormatClass());
    try (RecordReader reader = format.createRecordReader(split, context)) {
      Mapper.Context wrapped = new WrappedMapper()
          .getMapContext(new MapContextImpl(job, id, reader, writer(output), null, reporter, split));
      reader.initialize(split, wrapped);
      mapper.run(wrapped);
    }
  }

  /** Names the mapper in the split, as DelegatingInputFormat does with a class that is not public. */
  private InputSplit tagged(InputSplit split) throws ReflectiveOperationException {
    Constructor<?> tagged = Class.forName("org.apache.hadoop.mapreduce.lib.input.TaggedInputSplit")
        .getConstructor(InputSplit.class, Configuration.class, Class.class, Class.class);
    tagged.setAccessible(true);
    Class<?> format = job.getClassByName(job.get(MultipleInputs.DIR_FORMATS).split(";")[1]);
    Class<?> mapper = job.getClassByName(job.get(MultipleInputs.DIR_MAPPERS).split(";")[1]);
    return (InputSplit) tagged.newInstance(split, job, format, mapper);
  }

  private void mapInOldApi(FileSplit split, Output output) throws IOException {
    // MapTask.updateJobWithSplit
    job.set("mapreduce.map.input.file", split.getPath().toString());
    job.setLong("mapreduce.map.input.start", split.getStart());
    job.setLong("mapreduce.map.input.length", split.getLength());
    reporter.split = split;
    org.apache.hadoop.mapred.RecordReader reader = job.getInputFormat().getRecordReader(split, job, reporter);
    make(job.getMapRunnerClass()).run(reader, output::write, reporter);
    reader.close();
  }

  int partition(Object key, Object value, int partitions) {
    if (partitioner == null) {
      return 0;
    }
    return newApi
        ? ((Partitioner) partitioner).getPartition(key, value, partitions)
        : ((org.apache.hadoop.mapred.Partitioner) partitioner).getPartition(key, value, partitions);
  }

  boolean hasCombiner() {
    return job.get(newApi ? "mapreduce.job.combine.class" : "mapred.combiner.class") != null;
  }

  void combine(RawKeyValueIterator records, Output output) throws IOException {
    try {
      Class<?> combiner = newApi ? context.getCombinerClass() : job.getCombinerClass();
      fold(combiner, job.getCombinerKeyGroupingComparator(), records, output);
    } catch (ClassNotFoundException | InterruptedException thrown) {
      throw new IOException(thrown);
    }
  }

  void reduce(RawKeyValueIterator records, Output output) throws Exception {
    Class<?> reducer = newApi ? context.getReducerClass() : job.getReducerClass();
    fold(reducer, job.getOutputValueGroupingComparator(), records, output);
  }

  private void fold(Class<?> reducer, RawComparator grouping, RawKeyValueIterator records, Output output)
      throws IOException, InterruptedException {
    if (newApi) {
      ((Reducer) make(reducer)).run(new WrappedReducer().getReducerContext(new ReduceContextImpl(job, id, records,
          new GenericCounter(), new GenericCounter(), writer(output), null, reporter, grouping, keyClass, valueClass)));
    } else {
      OldReduce.run(job, (org.apache.hadoop.mapred.Reducer) make(reducer), grouping, records, output::write, reporter);
    }
  }

  private <T> T make(Class<? extends T> type) {
    return ReflectionUtils.newInstance(type, job);
  }

  private static RecordWriter writer(Output output) {
    return new RecordWriter() {
      @Override
      public void write(Object key, Object value) throws IOException {
        output.write(key, value);
      }

      @Override
      public void close(TaskAttemptContext context) {}
    };
  }
}
