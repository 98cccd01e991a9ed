"""Small jobs, each with exactly what it can notice of files, turns and ranges, and the settings that must stay.

Order and splits, on which those three rest, are not listed. Most hazards stand beside their harmless twin.
"""

from mradvisor.model import settings
from tests import proof_cases
from tests.proof_cases import BY_BOTH, CLEANUP, EACH, PAIR, RARE, SETUP, THROWS, emit, result
from tests.snippets import EMIT, SUM, Snippet

ALL = "files turns ranges"
CONF = "c.getConfiguration()"
OF_MAP_OUTPUT = f"{settings.COMPRESS} {settings.CODEC} {settings.COLLECTOR}"
OF_MAP_HEAP = f"{settings.MAP_MB} {settings.MAP_OPTIONS} {OF_MAP_OUTPUT}"
OF_REDUCE_HEAP = f"{settings.REDUCE_MB} {settings.REDUCE_OPTIONS} {OF_MAP_OUTPUT}"
COUNT = 'c.getCounter("a", "b").increment(1);'
CASES = {}

# What the other aspects' cases come to.
for name, refuses in {
    "field refilled on some paths": "",
    "table loaded in setup": "",
    "emits in cleanup": "",
    "counter in setup": "",
    "own loop": "",
    "reads ahead": "",
    "reader of its own": "",
    "clock read once": "",
    "stateful chain": "",
    "constants": "",
    "static date format": "",
    "static Text": "",
    "static set in setup": "",
    "prints to a task's log": "",
    "combined sum": "",
    "keys sorted downwards": "",
    "identity of like values": "",
    "file name": "files",
    "split's start": "files",
    "identity of files' names": "files",
    "harmless second input": "files",
    "task id": "turns",
    "setting with a task's variable": "turns",
    "counter read": "turns",
    "failed maps are dropped": "turns",
    "partitioner with state": "turns",
    "static count": "turns",
    "static count of tasks": "turns",
    "last line for the driver": "turns",
    "static initializer": "turns",
    "id drawn once for the JVM": "turns",
    "prints in local mode": "turns",
    "mapper's static in the reducer": "",
    "driver that counts maps": "turns",
    "calls a service": "turns ranges",
    "sum across keys": "ranges",
    "named outputs": "ranges",
    "writes a local file": "ranges",
    "closes the file system": "ranges",
    "secondary sort": "ranges",
    "combiner that changes the key": "ranges",
    "reflection": "files turns",
    "number of maps": ALL,
    "codec of its own": ALL,
    "all the settings": f"{ALL} {settings.ARCHIVES} {settings.MAP_MB} {settings.REDUCE_MB} {OF_MAP_OUTPUT}",
    "free heap": f"turns {OF_MAP_HEAP}",
    "system property": f"turns {settings.ARCHIVES}",
}.items():
    CASES[f"{name}, regrouped"] = proof_cases.CASES[name]._replace(refused=refuses)

WRITTEN = ("mapreduce.job.outputformat.class", "@$F")
STREAM_FORMAT = """public static class F extends FileOutputFormat<Text, LongWritable> {{
  public RecordWriter<Text, LongWritable> getRecordWriter(TaskAttemptContext c) throws IOException {{
    Path file = {file};
    org.apache.hadoop.fs.FSDataOutputStream raw = file.getFileSystem(c.getConfiguration()).create({create});
    DataOutputStream out = {stream}; {opening}
    return new RecordWriter<Text, LongWritable>() {{ long n;
      public void write(Text k, LongWritable v) throws IOException {{ {write} }}
      public void close(TaskAttemptContext c) throws IOException {{ {closing} }} }}; }} }}"""
PLAIN_STREAM = {
    "file": 'getDefaultWorkFile(c, "")',
    "create": "file",
    "stream": "raw",
    "opening": "",
    "write": "out.write(k.getBytes(), 0, k.getLength()); v.write(out);",
    "closing": "raw.hsync(); out.close();",
}
for name, (refuses, parts) in {
    "only appends": ("", {}),
    "may not overwrite": ("", {"create": "file, false"}),
    "flushes each record": ("", {"write": "k.write(out); out.flush();"}),
    "has a header": ("ranges", {"opening": "out.writeInt(7);"}),
    "has a footer": ("ranges", {"closing": "out.writeInt(7); out.close();"}),
    "numbers its records": ("ranges", {"write": "out.writeLong(n++);"}),
    "marks every millionth record": ("ranges", {"write": "if (++n % 1000000 == 0) out.write(0); k.write(out);"}),
    "writes its position": ("ranges", {"write": "out.writeLong(raw.getPos());"}),
    "writes its size": ("ranges", {"write": "out.writeInt(out.size());"}),
    "compresses": ("ranges", {"stream": "new DataOutputStream(new java.util.zip.GZIPOutputStream(raw))"}),
    "loses a buffer's rest": (
        "ranges",
        {"stream": "new DataOutputStream(new BufferedOutputStream(raw))", "closing": "raw.close();"},
    ),
    "is left open": ("ranges", {"closing": ""}),
    "may be left open": ("ranges", {"closing": 'if (c.getConfiguration().getBoolean("a", true)) out.close();'}),
    "has an extension": ("", {"file": 'getDefaultWorkFile(c, ".bin")'}),
    "has a folder for an extension": ("ranges", {"file": 'getDefaultWorkFile(c, ".d/data")'}),
    "has the time for an extension": ("ranges", {"file": 'getDefaultWorkFile(c, "." + System.nanoTime())'}),
    "has another name": ("ranges", {"file": 'new Path(getDefaultWorkFile(c, "").getParent(), "all")'}),
    "has its own replication": ("ranges", {"create": "file, (short) 1"}),
    "is made anew for a record": ("ranges", {"write": "file.getFileSystem(c.getConfiguration()).create(file);"}),
}.items():
    CASES[f"format whose stream {name}"] = Snippet(
        refuses,
        outer=STREAM_FORMAT.format(**PLAIN_STREAM | parts),
        settings=(WRITTEN,),
    )

OLD_STREAM_JOB = """public static class OldMap extends {old}.lib.IdentityMapper<Text, LongWritable> {{}}
  public static class F extends {old}.FileOutputFormat<Text, LongWritable> {{
    public {old}.RecordWriter<Text, LongWritable> getRecordWriter(FileSystem fs, {old}.JobConf job, String name,
        org.apache.hadoop.util.Progressable progress) throws IOException {{
      Path file = getTaskOutputPath(job, {name});
      DataOutputStream out = file.getFileSystem(job).create(file, progress);
      return new {old}.RecordWriter<Text, LongWritable>() {{
        public void write(Text k, LongWritable v) throws IOException {{ k.write(out); }}
        public void close({old}.Reporter reporter) throws IOException {{ out.close(); }} }}; }} }}"""
OLD_STREAM_SETTINGS = (
    *((f"mapred.{role}.new-api", "false") for role in ("mapper", "reducer")),
    ("mapred.mapper.class", "@$OldMap"),
    ("mapred.output.format.class", "@$F"),
)
for name, (refuses, file_name) in {"only appends": ("", "name"), "has an extension": ("ranges", 'name + ".b"')}.items():
    CASES[f"old format whose stream {name}"] = Snippet(
        refuses,
        outer=OLD_STREAM_JOB.format(old="org.apache.hadoop.mapred", name=file_name),
        settings=OLD_STREAM_SETTINGS,
    )

PARTITIONER = """public static class P extends Partitioner<Text, LongWritable> implements Configurable {
  Configuration conf; int n; public Configuration getConf() { return conf; }
  public void setConf(Configuration given) { conf = given; %s }
  public int getPartition(Text k, LongWritable v, int all) { return %s %% all; } }"""
PARTITIONED = (("mapreduce.job.partitioner.class", "@$P"), ("mapreduce.job.reduces", "3"))
WRITER = """public static class F extends TextOutputFormat<Text, LongWritable> {
  public RecordWriter<Text, LongWritable> getRecordWriter(TaskAttemptContext c) %s {
    RecordWriter<Text, LongWritable> out = super.getRecordWriter(c); %s return out; } }"""
HEADER = 'out.write(new Text("header"), null);'
MAP_ONLY = ("mapreduce.job.reduces", "0")
STATIC_LIST = "static List<String> l = new ArrayList<>();"
STREAMING = "org.apache.hadoop.streaming"
CASES |= {
    "split that is only logged": Snippet("files", f"System.err.println(c.getInputSplit()); {EMIT}"),
    "file by a variable": Snippet("files", emit(f'{CONF}.get("a")'), settings=(("a", "${map.input.file}"),)),
    "split's start by a setting": Snippet("files", emit(f'{CONF}.get("mapreduce.map.input.start")')),
    "file's name in the combiner": Snippet("files turns", combine=f'{CONF}.get("map.input.file").length(); {SUM}'),
    "input format's class": Snippet(ALL, f"try {{ {emit('c.getInputFormatClass()')} }} catch (Exception e) {{}}"),
    "mapper's class by its setting": Snippet(ALL, emit(f'{CONF}.get("mapreduce.job.map.class")')),
    "combines in the mapper": Snippet(
        "",
        "m.merge(line, 1L, Long::sum);",
        f"""Map<String, Long> m = new TreeMap<>();
        {CLEANUP} {{ for (String s : m.keySet()) c.write(new Text(s), new LongWritable(m.get(s))); }}""",
    ),
    "changes its settings": Snippet("files turns", f'{CONF}.set("a", line); {EMIT}'),
    "changes settings of its own": Snippet("", f'new Configuration(false).set("a", line); {EMIT}'),
    "static list that grows": Snippet("turns", f"l.add(line); {EMIT}", STATIC_LIST),
    "static list that grows in setup": Snippet("turns", mapper=f'{STATIC_LIST} {SETUP} {{ l.add("a"); }}'),
    "static list made in setup": Snippet("", f"l.add(line); {EMIT}", f"{STATIC_LIST} {SETUP} {{ l = new Stack<>(); }}"),
    "static list cleared in setup": Snippet("", f"l.add(line); {EMIT}", f"{STATIC_LIST} {SETUP} {{ l.clear(); }}"),
    "static string that grows": Snippet("turns", f"s += line; {EMIT}", 'static String s = "";'),
    "static string that is replaced": Snippet("", f"{RARE} s = line; {EMIT}", 'static String s = "";'),
    "static chain": Snippet(
        "turns",
        mapper=f"static class L {{ L next; }} static L all; {SETUP} {{ L l = new L(); l.next = all; all = l; }}",
    ),
    "static count that is only logged": Snippet("", f"System.err.println(n++); {EMIT}", "static long n;"),
    "mapper that closes the file system": Snippet("turns", mapper=f"{CLEANUP} {{ FileSystem.get({CONF}).close(); }}"),
    "mapper with named outputs": Snippet("turns ranges", 'new MultipleOutputs(c).write(v, null, "bad");'),
    "partitioner of its own": Snippet("", outer=PARTITIONER % ("", "k.getLength()"), settings=PARTITIONED),
    "partitioner that is never made": Snippet("", outer=PARTITIONER % ("", "n++"), settings=PARTITIONED[:1]),
    "partitioner that counts what cleanup emits": Snippet(
        "turns",
        "",
        f"{CLEANUP} {{ c.write(new Text(), new LongWritable()); }}",
        outer=PARTITIONER % ("", "n++"),
        settings=PARTITIONED,
    ),
    "partitioner that is set up by file": Snippet(
        "files turns", outer=PARTITIONER % ('n = conf.get("map.input.file").length();', "n"), settings=PARTITIONED
    ),
    "partitioner that asks for the file": Snippet(
        "files turns", outer=PARTITIONER % ("", 'conf.get("map.input.file").length()'), settings=PARTITIONED
    ),
    "map's writer": Snippet("", outer=WRITER % (THROWS, ""), settings=(WRITTEN, MAP_ONLY)),
    "map's writer with a header": Snippet("turns", outer=WRITER % (THROWS, HEADER), settings=(WRITTEN, MAP_ONLY)),
    "reducer's writer with a header": Snippet("ranges", outer=WRITER % (THROWS, HEADER), settings=(WRITTEN,)),
    "streaming scripts": Snippet(
        ALL,
        settings=(
            *((f"mapred.{role}.new-api", "false") for role in ("mapper", "reducer")),
            ("mapred.mapper.class", f"{STREAMING}.PipeMapper"),
            ("mapred.reducer.class", f"{STREAMING}.PipeReducer"),
            ("mapreduce.map.output.value.class", "org.apache.hadoop.io.Text"),
        ),
    ),
}

BY_ALL = PAIR % BY_BOTH
EMITS_PAIR = "Pair p = new Pair(); p.a = line; c.write(p, offset);"
REGISTERED = """public static class B extends WritableComparator { B() { super(Pair.class, true); } }
  static { WritableComparator.define(Pair.class, new B()); } String a;"""
OLD_REDUCER = """public static class O extends org.apache.hadoop.mapred.MapReduceBase
    implements org.apache.hadoop.mapred.Reducer<%s, LongWritable, Object, Object> {
  public void reduce(%s k, Iterator<LongWritable> vs, org.apache.hadoop.mapred.OutputCollector<Object, Object> out,
      org.apache.hadoop.mapred.Reporter r) throws IOException { %s out.collect(k, null); } }"""
OLD = (("mapred.reducer.new-api", "false"), ("mapred.reducer.class", "@$O"))
NAMED = "public static class S extends WritableComparator { public S() { super(Pair.class, true); } }"
SORTED = (("mapreduce.job.output.key.comparator.class", "@$S"),)
RANK = "static int n;"
CASES |= {
    "reducer with scratch": Snippet("", reduce=f"t.set(k); {result('t')}", reducer="Text t = new Text();"),
    "previous key": Snippet("ranges", reduce=f"{result('t')} t.set(k);", reducer="Text t = new Text();"),
    "spare bytes of the key": Snippet("ranges", reduce=result("new String(k.getBytes())")),
    "first keys only": Snippet("ranges", reduce=f"if (n++ < 10) {result(1)}", reducer="int n;"),
    "keys that are counted for the log": Snippet("", reduce=f"System.err.println(n++); {SUM}", reducer="int n;"),
    "counter for each key": Snippet("", reduce=f"{COUNT} {SUM}"),
    "counter for each reducer": Snippet("ranges", reducer=f"{SETUP} {{ {COUNT} }}"),
    "header": Snippet("ranges", reducer=f'{SETUP} {{ c.write("key", "sum"); }}'),
    "total": Snippet("ranges", reduce="n++;", reducer=f'int n; {CLEANUP} {{ c.write("keys", n); }}'),
    "fails with no keys": Snippet(
        "ranges", reduce="n++;", reducer=f"int n; {CLEANUP} {{ if (n == 0) throw new IOException(); }}"
    ),
    "reducer that reads a setting": Snippet(
        "", reduce=result("n"), reducer=f'int n; {SETUP} {{ n = {CONF}.getInt("n", 0); }}'
    ),
    "reducer that changes a setting": Snippet("ranges", reduce=f'{CONF}.set("a", "" + k); {SUM}'),
    "reducer's id": Snippet("ranges", reduce=result("c.getTaskAttemptID().getTaskID().getId()")),
    "reducer's partition": Snippet("ranges", reduce=result(f'{CONF}.get("mapred.task.partition")')),
    "reducer's clock": Snippet("ranges", reduce=result("began"), reducer="long began = System.nanoTime();"),
    "reducer's own loop": Snippet("ranges", reducer=f"public void run(Context c) {THROWS} {{ c.nextKey(); }}"),
    "reducer that skips a key": Snippet("ranges", reduce=f"c.nextKey(); {SUM}"),
    "reducer that prints to its log": Snippet("", reduce=f"System.out.println(k); {SUM}"),
    "reducer that prints in local mode": Snippet("ranges", reduce=f"System.out.println(k); {SUM}", local=True),
    "count of reducers in a static": Snippet("", reduce=result("n"), reducer=f"{RANK} {SETUP} {{ n++; }}"),
    "count of reducers in local mode": Snippet(
        "ranges", reduce=result("n"), reducer=f"{RANK} {SETUP} {{ n++; }}", local=True
    ),
    "static that a reducer finds in uber mode": proof_cases.CASES["mapper's static in the reducer"]._replace(
        refused="turns ranges", settings=((settings.UBER, "true"),)
    ),
    "static Text with threads for reducers": proof_cases.CASES["static Text"]._replace(
        refused="ranges", settings=((settings.LOCAL_REDUCE_THREADS, "2"),)
    ),
    "number of reducers in the mapper": Snippet("ranges", emit("line.hashCode() % c.getNumReduceTasks()")),
    "number of reducers by its old name": Snippet("ranges", reduce=result(f'{CONF}.get("mapred.reduce.tasks")')),
    "number of reducers in a JobConf": Snippet(
        "ranges", emit(f"((org.apache.hadoop.mapred.JobConf) {CONF}).getNumReduceTasks()")
    ),
    "number of reducers in the log": Snippet("", f"System.err.println(c.getNumReduceTasks()); {EMIT}"),
    "failed reducers are dropped": Snippet("ranges", settings=(("mapreduce.reduce.failures.maxpercent", "50"),)),
    "key of its own": Snippet("", EMITS_PAIR, outer=BY_ALL, key="Pair"),
    "key that is no order": Snippet("ranges", EMITS_PAIR, outer=PAIR % "(int) (b - o.b)", key="Pair"),
    "key that counts its writes": Snippet(
        "ranges", EMITS_PAIR, outer=BY_ALL.replace("Long(b)", "Long(b++)"), key="Pair"
    ),
    "comparator for each task": Snippet("", EMITS_PAIR, outer=BY_ALL + NAMED, key="Pair", settings=SORTED),
    "comparator that threads share": Snippet(
        "ranges", EMITS_PAIR, outer=BY_ALL.replace("String a;", REGISTERED, 1), key="Pair"
    ),
    "old reducer": Snippet("", outer=OLD_REDUCER % ("Text", "Text", "while (vs.hasNext()) vs.next();"), settings=OLD),
    "old reducer that changes its key": Snippet(
        "ranges", outer=OLD_REDUCER % ("Text", "Text", "k.clear();"), settings=OLD
    ),
    "old reducer with a key of its own": Snippet(
        "", EMITS_PAIR, outer=BY_ALL + OLD_REDUCER % ("Pair", "Pair", ""), key="Pair", settings=OLD
    ),
    "old reducer with a comparator": Snippet(
        "ranges",
        EMITS_PAIR,
        outer=BY_ALL + NAMED + OLD_REDUCER % ("Pair", "Pair", ""),
        key="Pair",
        settings=OLD + SORTED,
    ),
    "unknown code in a reducer": Snippet("ranges", reduce=f"new Thread().start(); {SUM}"),
    "joined strings": Snippet("", reduce=f'String s = ""; {EACH} s += v; {result("s")}'),
    "chain of values": Snippet(
        "",
        reduce=f"L all = null; {EACH} {{ L l = new L(); l.next = all; all = l; }} {SUM}",
        reducer="static class L { L next; }",
    ),
    "list of keys": Snippet("", reduce=f'l.add("" + k); {SUM}', reducer="List<String> l = new ArrayList<>();"),
    "combiner with a list": Snippet("", combine=f"List<Long> l = new ArrayList<>(); {EACH} l.add(v.get()); {SUM}"),
}

# Less usual ways to the file's name, the task's number and the number of reducers.
BY_FILE = (("app.a", "${mapreduce.map.input.file}"),)
JOB_CONF = f"((org.apache.hadoop.mapred.JobConf) {CONF})"
CASES |= {
    "file by a padded name": Snippet("files", emit(f'{CONF}.get(" mapreduce.map.input.file ")')),
    "file in a default": Snippet("files", emit(f'{CONF}.get("a", "${{map.input.file}}")')),
    "file in a default that is built": Snippet(ALL, emit(f'{CONF}.get("a", "${{map.input." + line + "}}")')),
    "default with a price": Snippet("", emit(f'{CONF}.get("a", "$5")')),
    "file by a name that is built": Snippet("files", emit(f'{CONF}.get("app." + line)'), settings=BY_FILE),
    "other name that is built": Snippet("", emit(f'{CONF}.get("other." + line)'), settings=BY_FILE),
    "file through a copy of the settings": Snippet("files", emit(f'new Configuration({CONF}).get("map.input.file")')),
    "file by a variable that the reducer sets": Snippet(
        ALL, reducer=f'{SETUP} {{ {CONF}.set("a", "${{mapred.task.partition}}"); }}'
    ),
    "file by a pattern": Snippet(ALL, emit(f'{CONF}.getValByRegex("input.file")')),
    "file in cleanup": Snippet("files", mapper=f"{CLEANUP} {{ c.setStatus(String.valueOf(c.getInputSplit())); }}"),
    "file through a reference": Snippet("files", f"Supplier<InputSplit> s = c::getInputSplit; {emit('s.get()')}"),
    "partition in a default": Snippet("ranges", reduce=result(f'{CONF}.get("a", "${{mapred.task.partition}}")')),
    "reducers by a name that is built": Snippet(
        f"ranges {settings.REDUCERS}",
        reduce=result(f'{CONF}.get("app." + k)'),
        settings=(("app.a", "${mapreduce.job.reduces}"),),
    ),
    "reducer's file name": Snippet("ranges", reduce=result('FileOutputFormat.getUniqueFile(c, "a", "")')),
    "partitioner's class": Snippet(ALL, reduce=result(f'{CONF}.getClass("mapreduce.job.partitioner.class", null)')),
    "class of its own by a setting": Snippet("", reduce=result(f'{CONF}.getClass("a", Text.class)')),
}

# In one run, each file's reader is opened after the mapper has begun.
FORMAT = "public static int n; public static class F extends TextInputFormat { public F() { %s } }"
READ_BY = (("mapreduce.job.inputformat.class", "@$F"),)
CASES |= {
    "setting for the next reader": Snippet(
        "files turns", mapper=f'{SETUP} {{ {CONF}.set("textinputformat.record.delimiter", ";"); }}'
    ),
    "format of its own": Snippet("", emit("n"), outer=FORMAT % "", settings=READ_BY),
    "format that counts its objects": Snippet("files turns", emit("n"), outer=FORMAT % "n++;", settings=READ_BY),
}

# Files that a task opens beside its output.
SIDE_WRITER = f"RecordWriter<Object, Object> side; {SETUP} {{ side = new TextOutputFormat<>().getRecordWriter(c); }}"
NAMING = """public static class F extends TextOutputFormat<Text, LongWritable> {
  public Path getDefaultWorkFile(TaskAttemptContext c, String end) { return new Path(%s); } }"""
CASES |= {
    "mapper with a writer of its own": Snippet("turns ranges", f"side.write(v, null); {EMIT}", SIDE_WRITER),
    "reducer with a writer of its own": Snippet("ranges", reduce="side.write(k, null);", reducer=SIDE_WRITER),
    "named output that stays empty": Snippet(
        "ranges", reduce=f'new org.apache.hadoop.mapred.lib.MultipleOutputs({JOB_CONF}).getCollector("a", null);'
    ),
    "named outputs that are never used": Snippet("", reduce=f"new MultipleOutputs(c).close(); {SUM}"),
    "map's file named after its input": Snippet(
        "files turns", outer=NAMING % f'{CONF}.get("map.input.file")', settings=(WRITTEN, MAP_ONLY)
    ),
    "key that is salted as it is written": Snippet(
        "ranges", EMITS_PAIR, outer=BY_ALL.replace("Long(b)", "Long(System.nanoTime())"), key="Pair"
    ),
    "key that is salted by the mapper": Snippet(
        "", EMITS_PAIR.replace("p.a =", "p.b = System.nanoTime(); p.a ="), outer=BY_ALL, key="Pair"
    ),
    "counter that a reducer sets": Snippet("ranges", reduce='c.getCounter("a", "b").setValue(1);'),
    "rank from a counter": Snippet("ranges", reduce=COUNT + result('c.getCounter("a", "b").getValue()')),
    "total for the driver": Snippet(
        "ranges", reduce="n++;", outer="static int n; static int after() { return n; }", local=True
    ),
    "rank in a ThreadLocal": Snippet(
        "ranges",
        reduce=result("n.get()[0]++"),
        reducer="static ThreadLocal<int[]> n = ThreadLocal.withInitial(() -> new int[1]);",
    ),
    "unknown code in a mapper that has no settings": Snippet("files turns", f"new Thread().start(); {EMIT}"),
    "unknown code beside a key of its own": Snippet(
        ALL, f"new Thread().start(); {EMITS_PAIR}", outer=BY_ALL, key="Pair"
    ),
    "unknown code in a combiner": Snippet(ALL, combine=f"new Thread().start(); {SUM}"),
}

# Settings that code reads through an accessor, or by another name.
CACHE = "org.apache.hadoop.mapreduce.filecache.DistributedCache"
for title, refuses, read in (
    ("cached files", "", "c.getCacheFiles().length"),
    ("archives", settings.ARCHIVES, "c.getCacheArchives().length"),
    ("local archives", settings.ARCHIVES, "c.getLocalCacheArchives()[0]"),
    ("archives on the class path", settings.ARCHIVES, "c.getArchiveClassPaths().length"),
    ("archives in the old way", settings.ARCHIVES, f"{CACHE}.getLocalCacheArchives({CONF}).length"),
    ("archives by an old name", settings.ARCHIVES, f'{CONF}.get("mapred.cache.localArchives")'),
    ("working folder's files", settings.ARCHIVES, 'new File(".").list().length'),
    ("compression by its old name", f"{ALL} {settings.COMPRESS}", f'{CONF}.get("mapred.compress.map.output")'),
    ("collector", f"{ALL} {settings.COLLECTOR}", f'{CONF}.get("{settings.COLLECTOR}")'),
    ("container by its old name", f"{ALL} {settings.MAP_MB}", f'{CONF}.get("mapred.job.map.memory.mb")'),
    ("codec", f"{ALL} {OF_MAP_OUTPUT}", f"((org.apache.hadoop.mapred.JobConf) {CONF}).getCompressMapOutput()"),
):
    CASES[f"mapper that reads {title}"] = Snippet(refuses, emit(read))
HEAP = "Runtime.getRuntime().maxMemory()"
CASES |= {
    "heap's size in the log": Snippet("", f"System.err.println({HEAP}); {EMIT}"),
    "heap's size in an initializer": Snippet(f"turns {OF_MAP_HEAP}", emit("MOST"), f"static long MOST = {HEAP};"),
    "heap's size in the reducer": Snippet(f"ranges {OF_REDUCE_HEAP}", reduce=result(HEAP)),
}

OF_EVERY_COUNTER = f"turns ranges {OF_MAP_OUTPUT}"
for title, refuses, code in (
    (
        "reads its own counter",
        "",
        'System.out.println(job.getCounters().findCounter("a", "BYTES_WRITTEN").getValue());',
    ),
    ("reads the records", "", "Counters all = job.getCounters(); all.findCounter(TaskCounter.MAP_INPUT_RECORDS);"),
    ("lists its own group", "", 'for (Counter one : job.getCounters().getGroup("a")) System.out.println(one);'),
    ("logs all counters", "", 'org.slf4j.LoggerFactory.getLogger("a").info("{}", job.getCounters());'),
    ("counts reducers", "ranges", "job.getCounters().findCounter(JobCounter.TOTAL_LAUNCHED_REDUCES);"),
    ("reads the output's size", "ranges", "job.getCounters().findCounter(FileOutputFormatCounter.BYTES_WRITTEN);"),
    ("reads reports", "turns ranges", "job.getTaskReports(TaskType.REDUCE);"),
    ("reads the maps' bytes", settings.COLLECTOR, "job.getCounters().findCounter(TaskCounter.MAP_OUTPUT_BYTES);"),
    ("reads the shuffle's bytes", OF_MAP_OUTPUT, "job.getCounters().findCounter(TaskCounter.REDUCE_SHUFFLE_BYTES);"),
    ("lists all groups", OF_EVERY_COUNTER, "for (CounterGroup group : job.getCounters()) group.getName();"),
    ("prints all counters", OF_EVERY_COUNTER, "System.out.println(job.getCounters());"),
    ("formats all counters", OF_EVERY_COUNTER, 'System.out.printf("%s %s", job.getCounters(), 1);'),
    ("joins all counters", OF_EVERY_COUNTER, 'Counters all = job.getCounters(); System.out.println("all " + all);'),
    (
        "lists Hadoop's group",
        OF_EVERY_COUNTER,
        "for (Counter one : job.getCounters().getGroup(JobCounter.class.getName())) one.getValue();",
    ),
):
    CASES[f"driver that {title}"] = Snippet(refuses, outer=f"static void after(Job job) throws Exception {{ {code} }}")
