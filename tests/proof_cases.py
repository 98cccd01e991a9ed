"""Small jobs, each with exactly the aspects that it can notice. Most hazards stand beside their harmless twin."""

from tests.snippets import EMIT, SUM, Snippet

ALL = "order splits uber threads"
THROWS = "throws IOException, InterruptedException"
SETUP, CLEANUP = (f"protected void {name}(Context c) {THROWS}" for name in ("setup", "cleanup"))
EACH = "for (LongWritable v : vs)"
RARE = 'if (line.startsWith("#"))'
TEXTS = {"value": "Text", "map": "c.write(new Text(line.substring(1)), v);"}
LOAD = """int n; boolean load(String s) { if (s.isEmpty()) return false;
  try { n = Integer.parseInt(s); } catch (NumberFormatException bad) { return false; } return n > 0; }"""
MAPPERS, REDUCERS, SHARING = {}, {}, {}


def emit(key):
    return f'c.write(new Text("" + ({key})), offset);'


def result(value):
    return f'c.write(k, "" + ({value}));'


def reused(name, field, refill, reads):
    """Add a mapper that refills an object for every record, and one that does so only for some."""
    MAPPERS[f"{name} refilled"] = Snippet("", f"{refill} {emit(reads)}", field)
    MAPPERS[f"{name} refilled on some paths"] = Snippet("splits", f"{RARE} {{ {refill} }} {emit(reads)}", field)


reused("field", "String s;", "s = line;", "s")
reused("Text", "Text t = new Text();", "t.set(line);", "t")
reused("builder", "StringBuilder b = new StringBuilder();", "b.setLength(0); b.append(line);", "b")
reused("buffer", "StringBuffer b = new StringBuffer();", "b.delete(0, b.length()); b.append(line);", "b")
reused("list", "List<String> l = new ArrayList<>();", "l.clear(); l.add(line);", "l")
reused("matcher", 'Matcher m = Pattern.compile("a").matcher("");', "m.reset(line);", "m.find()")
reused("calendar", "Calendar d = Calendar.getInstance();", "d.setTimeInMillis(offset.get());", "d.get(1)")
reused("date", "Date d = new Date(0);", "d.setTime(offset.get());", "d")
reused("array", "int[] a = new int[9];", "Arrays.fill(a, 0); a[line.length()]++;", "a[3]")
reused("random", "Random r = new Random(1);", "r.setSeed(offset.get());", "r.nextInt()")
reused(
    "parser",
    "static class P { int n; void parse(String s) { n = s.length(); } } P p = new P();",
    "p.parse(line);",
    "p.n",
)
reused("set", "Set<String> s = new HashSet<>();", "s.clear(); s.add(line);", 's.contains("a")')

reused("pair of numbers", "long[] a = new long[2];", "a[0] = 1; a[1] = offset.get();", "Arrays.toString(a)")

MAPPERS |= {
    "half of a pair refilled": Snippet(
        "splits", f"a[0] = 1; {emit('a[1]')} a[1] = offset.get();", "long[] a = new long[2];"
    ),
    "parser that says whether it refilled": Snippet("", f"if (load(line)) {emit('n')}", LOAD),
    "parser whose answer is misread": Snippet("splits", f"if (!load(line)) {emit('n')}", LOAD),
    "cleared after use": Snippet("", f"l.add(line); {emit('l')} l.clear();", "List<String> l = new ArrayList<>();"),
    "cleared after some uses": Snippet(
        "splits", f"l.add(line); {emit('l')} {RARE} return; l.clear();", "List<String> l = new ArrayList<>();"
    ),
    "recursion": Snippet(
        "", emit("f(line, 0)"), "static int f(String s, int n) { return n > 99 ? s.length() : f(s + n, n + 1); }"
    ),
    "recursion that builds": Snippet(
        "",
        emit("chain(line).size()"),
        """static class L { L next; int size() { return next == null ? 1 : 1 + next.size(); } }
        static L chain(String s) { L l = new L(); if (s.length() > 1) l.next = chain(s.substring(1)); return l; }""",
    ),
    "recursion that reads state deep down": Snippet(
        "splits", emit("f(0)") + " last = line;", "String last; String f(int n) { return n == 7 ? last : f(n + 1); }"
    ),
    "recursion with state deep down": Snippet(
        "splits uber threads", emit("f(0)"), "int calls; int f(int n) { return n == 7 ? calls++ : f(n + 1); }"
    ),
    "library that is followed": Snippet("", emit("com.google.common.base.Strings.padStart(line, 9, ' ')")),
    "library that is too large": Snippet(
        "splits uber threads",
        emit('json.readTree(line).get("a").asText()'),
        "com.fasterxml.jackson.databind.ObjectMapper json = new com.fasterxml.jackson.databind.ObjectMapper();",
    ),
    "refill that can throw": Snippet(
        "splits", f"try {{ n = Integer.parseInt(line); }} catch (NumberFormatException bad) {{}} {emit('n')}", "int n;"
    ),
    "refill that gives up": Snippet(
        "", f"try {{ n = Integer.parseInt(line); }} catch (RuntimeException bad) {{ return; }} {emit('n')}", "int n;"
    ),
    "state only in a handler": Snippet(
        "splits", f"try {{ Integer.parseInt(line); }} catch (Exception e) {{ {emit('n++')} }}", "int n;"
    ),
    "set through a helper": Snippet(
        "splits",
        f"if (isNew(seen, line)) {EMIT}",
        "Set<String> seen = new HashSet<>(); static boolean isNew(Set<String> s, String x) { return s.add(x); }",
    ),
    "state in a lambda": Snippet("splits", emit("next.getAsInt()"), "int[] n = {0}; IntSupplier next = () -> n[0]++;"),
    "state through forEach": Snippet(
        "splits", f'Arrays.asList(line.split(" ")).forEach(w -> n += w.length()); {emit("n")}', "int n;"
    ),
    "state through a view": Snippet(
        "splits",
        f"{RARE} m.keySet().remove(line); {emit('m.size()')}",
        'Map<String, String> m = new HashMap<>(); { m.put("a", "b"); }',
    ),
    "state in a member": Snippet(
        "splits", emit("m.get(1)[0]++"), "Map<Integer, int[]> m = new HashMap<>(); { m.put(1, new int[1]); }"
    ),
    "state in toString": Snippet(
        "splits", emit("o"), 'static class O { int n; public String toString() { return "" + n++; } } O o = new O();'
    ),
    "state in a grouped list": Snippet(
        "splits",
        f"for (List<int[]> l : Stream.of(n).collect(Collectors.groupingBy(a -> 1)).values()) {emit('l.get(0)[0]++')}",
        "int[][] n = {{0}};",
    ),
    "previous record's object": Snippet(
        "splits", f"Text t = new Text(line); {emit('last')} last = t;", "Text last = new Text();"
    ),
    "order of a cleared hash table": Snippet(
        "splits",
        f's.clear(); s.addAll(Arrays.asList(line.split(" "))); {emit("s")}',
        "Set<String> s = new HashSet<>();",
    ),
    "map in access order": Snippet(
        "splits uber threads", emit("m.get(line)"), "Map<String, String> m = new LinkedHashMap<>(9, 1f, true);"
    ),
    "spare bytes of a Text": Snippet("splits", emit("new String(v.getBytes())")),
    "bytes in use of a Text": Snippet("", emit('new String(v.getBytes(), 0, v.getLength(), "UTF-8")')),
    "date format": Snippet(
        "",
        f"try {{ {emit('f.format(f.parse(line))')} }} catch (ParseException bad) {{}}",
        'SimpleDateFormat f = new SimpleDateFormat("yyyy-MM-dd");',
    ),
    "date format that takes a zone": Snippet(
        "splits",
        f"{emit('f.format(new Date(0))')} try {{ f.parse(line); }} catch (ParseException bad) {{}}",
        'SimpleDateFormat f = new SimpleDateFormat("HH z");',
    ),
    "digest": Snippet(
        "",
        emit("d.digest(line.getBytes())[0]"),
        """java.security.MessageDigest d; { try { d = java.security.MessageDigest.getInstance("MD5");
          } catch (Exception e) {} }""",
    ),
    "table loaded in setup": Snippet(
        "",
        emit("table.get(line)"),
        f"""Map<String, String> table = new HashMap<>();
        {SETUP} {{ try (BufferedReader in = new BufferedReader(new FileReader("t"))) {{
          for (String s; (s = in.readLine()) != null; ) table.put(s.split(",")[0], s); }} }}""",
    ),
    "file read a line a record": Snippet(
        "splits",
        emit("in.readLine()"),
        f'BufferedReader in; {SETUP} {{ in = new BufferedReader(new FileReader("t")); }}',
    ),
    "count that is only logged": Snippet(
        "",
        f'if (++n % 1000 == 0) {{ LOG.info("read {{}}", n); c.setStatus("at " + n); }} {EMIT}',
        "long n; static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(M.class);",
    ),
    "chain of records": Snippet(
        "splits", f"L l = new L(); l.next = all; all = l; {emit('l.next == null')}", "static class L { L next; } L all;"
    ),
    "list that only grows": Snippet("splits", f"l.add(line); {EMIT}", "List<String> l = new ArrayList<>();"),
    "counter": Snippet("", f"c.getCounter(K.A).increment(1); {EMIT}", "enum K { A }"),
    "counter read": Snippet("splits", emit('c.getCounter("a", "b").getValue()')),
    "counter in setup": Snippet("splits", mapper=f'{SETUP} {{ c.getCounter("a", "b").increment(1); }}'),
    "emits in cleanup": Snippet("splits", mapper=f"{CLEANUP} {{ c.write(new Text(), new LongWritable()); }}"),
    "own loop": Snippet("splits", mapper=f"public void run(Context c) {THROWS} {{ c.nextKeyValue(); super.run(c); }}"),
    "file name": Snippet("", emit("((FileSplit) c.getInputSplit()).getPath().getName()")),
    "split's start": Snippet("splits", emit("((FileSplit) c.getInputSplit()).getStart()")),
    "split as text": Snippet("splits", emit("c.getInputSplit()")),
    "all the settings": Snippet(ALL, f"for (Map.Entry<String, String> e : c.getConfiguration()) {emit('e')}"),
    "task id": Snippet("splits", emit("c.getTaskAttemptID().getTaskID().getId()")),
    "task id by a setting": Snippet(
        "splits", emit('c.getConfiguration().get("mapred.task." + name)'), 'String name = "partition";'
    ),
    "own setting": Snippet("", emit('c.getConfiguration().get("app." + line)')),
    "setting with a task's variable": Snippet(
        "splits", emit('c.getConfiguration().get("app.x")'), settings=(("app.x", "${mapreduce.task.id}"),)
    ),
    "setting made from a tuned one": Snippet(
        ALL, emit('c.getConfiguration().get("a")'), settings=(("a", "${b}"), ("b", "${mapreduce.task.io.sort.mb}"))
    ),
    "reads ahead": Snippet("splits", f"{RARE} c.nextKeyValue(); {EMIT}"),
    "number of maps": Snippet(ALL, emit('c.getConfiguration().getInt("mapreduce.job.maps", 1)')),
    "clock read once": Snippet("splits", emit("began"), "long began = System.currentTimeMillis();"),
    "unseeded random": Snippet("", f"if (r.nextDouble() < 0.5) {EMIT}", "Random r = new Random();"),
    "enum and switch": Snippet(
        "", f"switch (K.valueOf(line)) {{ case A: {EMIT} break; default: {emit('K.B')} }}", "enum K { A, B }"
    ),
    "stream": Snippet(
        "",
        emit('Arrays.stream(line.split(" ")).map(String::trim).filter(w -> !w.isEmpty()).collect(Collectors.toList())'),
    ),
    "reflection": Snippet(
        "splits uber threads", f"try {{ {emit('M.class.getField(line).get(null)')} }} catch (Exception e) {{}}"
    ),
    "failed maps are dropped": Snippet("splits", settings=(("mapreduce.map.failures.maxpercent", "5"),)),
    "delimiter that overlaps": Snippet("splits", settings=(("textinputformat.record.delimiter", "\n\n"),)),
    "codec of its own": Snippet(
        ALL,
        outer="public static class Z extends org.apache.hadoop.io.compress.DefaultCodec {}",
        settings=(("mapreduce.map.output.compress.codec", "@$Z"),),
    ),
    "format that keeps Hadoop's reader": Snippet(
        "",
        outer="""public static class F extends TextInputFormat {
          protected boolean isSplitable(JobContext c, Path p) { return true; } }""",
        settings=(("mapreduce.job.inputformat.class", "@$F"),),
    ),
    "reader of its own": Snippet(
        "splits",
        outer="""public static class F extends TextInputFormat {
          public RecordReader<LongWritable, Text> createRecordReader(InputSplit s, TaskAttemptContext c) {
            return new LineRecordReader() { public boolean nextKeyValue() throws IOException {
          super.nextKeyValue(); return super.nextKeyValue(); } }; } }""",
        settings=(("mapreduce.job.inputformat.class", "@$F"),),
    ),
    "partitioner with state": Snippet(
        "splits",
        outer="""public static class P extends Partitioner<Text, LongWritable> { int n;
          public int getPartition(Text k, LongWritable v, int all) { return n++ % all; } }""",
        settings=(("mapreduce.job.partitioner.class", "@$P"), ("mapreduce.job.reduces", "3")),
    ),
}
PROPERTIES = f'int n; Properties p = new Properties(); {SETUP} {{ p.load(new FileReader("p")); }}'
HOLDER = "static class H { int n; public int hashCode() { return n; } } H h = new H();"
BUFFER = "byte[] b = new byte[64];"
DECODES = "org.apache.commons.codec.binary.Hex.decodeHex(line.toCharArray());"
# Each keeps state where an entry in the table could lose sight of it.
for title, fields, code in (
    (
        "array copied",
        BUFFER,
        f"byte[] o = new byte[64]; System.arraycopy(b, 0, o, 0, 64); b[line.length()]++; {emit('o[3]')}",
    ),
    (
        "Writable around an array",
        f"{BUFFER} BytesWritable w = new BytesWritable(b);",
        f"b[line.length()]++; {emit('w.getBytes()[0]')}",
    ),
    ("array that a decoder fills", BUFFER, f"Base64.getDecoder().decode(line.getBytes(), b); {emit('b[9]')}"),
    (
        "callback given null",
        "int n;",
        emit("new HashMap<String, Integer>().compute(line, (a, b) -> b == null ? n++ : b)"),
    ),
    ("loaded properties", PROPERTIES, f"if (p.get(line) != null) n++; {emit('n')}"),
    ("padded copy", "int n;", f'if (Arrays.copyOf(line.split(","), 3)[2] == null) n++; {emit("n")}'),
    (
        "library's exception",
        "int n;",
        f"try {{ {DECODES} }} catch (org.apache.commons.codec.DecoderException e) {{ {emit('n++')} }}",
    ),
    (
        "append out of bounds",
        "int n;",
        f"try {{ new StringBuilder().append(line, 0, 9); }} catch (Exception e) {{ {emit('n++')} }}",
    ),
    ("hash code as text", HOLDER, f"h.n++; {emit('Optional.of(h).toString()')}"),
    (
        "library's consumer",
        "IntSummaryStatistics s = new IntSummaryStatistics();",
        f"IntStream.of(1).forEach(s); {emit('s')}",
    ),
    ("split among other arguments", "", emit('String.format("%s", c.getInputSplit())')),
):
    MAPPERS[title] = Snippet("splits", code, fields)
MAPPERS["counts by compute"] = Snippet(
    "", emit("new HashMap<String, Integer>().compute(line, (a, b) -> b == null ? 1 : b + 1)")
)
PLUGINS = """public static class Pure implements UnaryOperator<String> { public String apply(String s) {
          return s.trim(); } }
  public static class Numbers implements UnaryOperator<String> { int n; public String apply(String s) {
          return s + n++; } }"""
LOADS = f"""UnaryOperator<String> f; {SETUP} {{ Configuration conf = c.getConfiguration();
  Class<?> named = conf.getClass("any", Pure.class);
  f = (UnaryOperator<String>) org.apache.hadoop.util.ReflectionUtils.newInstance(named, conf); }}"""
SECOND = """public static class N extends Mapper<Text, LongWritable, Text, LongWritable> { long n;
  protected void map(Text k, LongWritable v, Context c) throws IOException, InterruptedException {
          c.write(k, new LongWritable(%s)); } }"""
LIB = "org.apache.hadoop.mapreduce.lib"
CHAIN = (
    ("mapreduce.job.map.class", f"{LIB}.chain.ChainMapper"),
    ("mapreduce.chain.mapper.size", "2"),
    ("mapreduce.chain.mapper.mapper.class.0", "@$M"),
    ("mapreduce.chain.mapper.mapper.class.1", "@$N"),
)
TAGGED = (
    ("mapreduce.job.map.class", f"{LIB}.input.DelegatingMapper"),
    ("mapreduce.job.inputformat.class", f"{LIB}.input.DelegatingInputFormat"),
    ("mapreduce.input.multipleinputs.dir.formats", f"/a;{LIB}.input.TextInputFormat,/b;{LIB}.input.TextInputFormat"),
    ("mapreduce.input.multipleinputs.dir.mappers", "/a;@$M,/b;@$N"),
)
OTHER = "public static class N extends M { int n; protected void map(LongWritable offset, Text v, Context c) " + THROWS
for twin, refuses, plugin, number in ("harmless", "", "Pure", "v.get()"), ("stateful", "splits", "Numbers", "n++"):
    named = (("any", f"@${plugin}"),)
    MAPPERS[f"{twin} class from a setting"] = Snippet(
        refuses, emit("f.apply(line)"), LOADS, outer=PLUGINS, settings=named
    )
    MAPPERS[f"{twin} chain"] = Snippet(refuses, outer=SECOND % number, settings=CHAIN)
    second = f"{OTHER} {{ {emit(number.replace('v.', 'offset.'))} }} }}"
    MAPPERS[f"{twin} second input"] = Snippet(refuses, outer=second, settings=TAGGED)


def fold(name, refuses, before, step, after, **more):
    REDUCERS[name] = Snippet(refuses, reduce=f"{before} {EACH} {{ long x = v.get(); {step} }} {result(after)}", **more)


fold("count", "", "int n = 0;", "n++;", "n")
fold("mean of whole numbers", "", "long s = 0, n = 0;", "s += x; n++;", "(double) s / n")
fold("sum under a filter", "", "long s = 0;", "if (x < 0) continue; s -= x * x;", "s")
fold("sum into an int", "", "int s = 0;", "s += x;", "s")
fold("boxed sum", "", "Long s = 0L;", "s += x;", "s")
fold("sum in a Writable", "", "LongWritable s = new LongWritable();", "s.set(s.get() + x);", "s")
fold("sum in an inner loop", "", "long s = 0;", "for (int i = 0; i < x; i++) s += i;", "s")
fold(
    "exact sum",
    "",
    "java.math.BigDecimal s = java.math.BigDecimal.ZERO;",
    "s = s.add(new java.math.BigDecimal(x));",
    "s",
)
fold("sum across keys", "", "", "s += x;", "s", reducer="long s;")
fold("histogram", "", "int[] h = new int[9];", "h[(int) x]++;", "Arrays.toString(h)")
fold("sum and count in an array", "", "long[] a = new long[2];", "a[0] += x; a[1] += 1;", "a[0] / a[1]")
fold("array in order", "order", "long[] h = new long[9]; int n = 0;", "h[n++] = x;", "h[0]")
fold("weighted by position", "order", "long s = 0, n = 0;", "s += x * n++;", "s")
fold("sum of sums", "order", "long s = 0, t = 0;", "s += x; t += s;", "t")
fold("sum and product", "order", "long s = 0;", "s = s * 31 + x;", "s")
fold("difference", "order", "long s = 0;", "s = x - s;", "s")
fold("sum with a ceiling", "order", "long s = 0;", "if (s < 100) s += x;", "s")
fold("sum that is reset", "order", "long s = 0;", "if (x == 0) s = 0; else s += x;", "s")
fold("cap on values", "order", "long s = 0; int n = 0;", "if (++n > 99) break; s += x;", "s")
fold("stop at a value", "order", "long s = 0;", "if (x < 0) break; s += x;", "s")
fold("floats", "order", "double s = 0;", "s += x;", "s")
fold("maximum", "", "long m = 0;", "m = Math.max(m, x);", "m")
fold("maximum by a test", "", "long m = 0;", "if (x != 9 && x >= m) m = x;", "m")
fold("minimum by a choice", "", "long m = 99;", "m = m < x ? m : x;", "m")
fold("maximum of floats", "", "double m = 0;", "m = Math.max(m, x);", "m")
fold("maximum of floats by a test", "order", "double m = -1;", "if (x * 0.0 > m) m = x * 0.0;", "m")
fold("greatest string", "", "String m = null;", 'String s = "" + x; if (m == null || s.compareTo(m) > 0) m = s;', "m")
fold("earliest date", "", "Date m = null;", "Date d = new Date(x); if (m == null || d.before(m)) m = d;", "m")
FIRST = "long m = 0; boolean first = true;"
fold("minimum from the first value", "", FIRST, "if (first || x < m) m = x; first = false;", "m")
fold("the same in two branches", "", FIRST, "if (first) { m = x; first = false; } else if (x < m) m = x;", "m")
fold(
    "first value taken in another way",
    "order",
    FIRST,
    "if (first) m = x + 1; else m = Math.min(m, x); first = false;",
    "m",
)
fold("first value that skips a filter", "order", FIRST, "if (first || x > 0 && x < m) m = x; first = false;", "m")
fold("flag that is not always turned", "order", FIRST, "if (first || x < m) m = x; if (x > 9) first = false;", "m")
fold("first value left out", "order", FIRST, "if (!first && x < m) m = x; first = false;", "m")
fold("first value by a flag", "order", FIRST, "if (first) m = x; first = false;", "m")
fold("ties in a maximum", "order", "long m = 0, at = 0;", "if (x / 10 > m) { m = x / 10; at = x; }", "at")
fold("maximum by a margin", "order", "long m = 0;", "if (x > m + 1) m = x;", "m")
fold("last that differs", "order", "long m = 0;", "if (x != m) m = x;", "m")
fold("flag", "", "boolean any = false;", "if (x > 9) any = true;", "any")
fold(
    "flag that is cleared",
    "order",
    "boolean any = false;",
    "if (x > 9) any = true; else if (x < 0) any = false;",
    "any",
)
fold("keep the last", "order", "long last = 0;", "last = x;", "last")
fold("keep the last object", "order", "LongWritable last = null;", "last = new LongWritable(x);", "last")
fold("keep the first object", "order", "long[] one = null;", "if (one == null) one = new long[] {x};", "one[0]")
fold("keep the last lambda", "order", "LongSupplier f = () -> 0;", "f = () -> x;", "f.getAsLong()")
fold("keep the reused value", "order", "LongWritable last = null;", "last = v;", "last")
fold("concatenation", "order", "StringBuilder b = new StringBuilder();", "b.append(x);", "b")
LIST = "List<Long> l = new ArrayList<>();"
fold("list", "order", LIST, "l.add(x);", "l")
fold("size of a list", "", LIST, "l.add(x);", "l.size() + Collections.max(l)")
fold("sorted copy of a list", "", LIST, "l.add(x);", "new TreeSet<>(l)")
fold("sorted stream", "", LIST, "l.add(x);", "l.stream().sorted().collect(Collectors.toList())")
fold(
    "sorted start of a stream", "order", LIST, "l.add(x);", "l.stream().limit(2).sorted().collect(Collectors.toList())"
)
fold("capped list", "order", LIST, "if (l.size() < 5) l.add(x);", "Collections.max(l)")
fold("distinct count", "", "Set<Long> s = new HashSet<>();", "s.add(x);", "s.size()")
fold("order of a hash set", "order", "Set<Long> s = new HashSet<>();", "s.add(x);", "s")
fold("sorted set", "", "Set<Long> s = new TreeSet<>();", "s.add(x);", "s")
fold(
    "sorted set with ties", "order", "Set<Long> s = new TreeSet<>(Comparator.comparing(x -> x / 9));", "s.add(x);", "s"
)
fold("duplicate hash keys", "order", "Map<Long, Long> m = new TreeMap<>();", "m.put(x / 9, x);", "m")
COUNTS = "Map<Long, Long> m = new %sMap<>();"
fold("counts in a sorted map", "", COUNTS % "Tree", "m.merge(x / 9, x, Long::sum);", "m")
fold("counts in a hash map", "order", COUNTS % "Hash", "m.merge(x / 9, x, Long::sum);", "m")
fold("counts sorted afterwards", "", COUNTS % "Hash", "m.merge(x / 9, x, Long::sum);", "new TreeMap<>(m)")
fold("merged in two ways", "order", COUNTS % "Tree", "m.merge(1L, x, Long::sum); m.merge(1L, x, Math::max);", "m")
fold("merged by keeping the first", "order", COUNTS % "Tree", "m.merge(1L, x, (a, b) -> a);", "m")
fold("maximum in an array", "", "long[] m = {0};", "m[0] = Math.max(m[0], x);", "m[0]")
fold("bits", "", "b.clear();", "b.set((int) x);", "b.cardinality()", reducer="BitSet b = new BitSet();")
fold("counter for each value", "", "", 'if (x > 9) c.getCounter("a", "" + x).increment(x);', "1")
fold("counter for each rise", "order", "long m = 0;", 'if (x > m) { m = x; c.getCounter("a", "b").increment(1); }', "m")
fold("check of each value", "", "long s = 0;", "if (x < 0) throw new IOException(); s += x;", "s")
fold("check of the sum so far", "order", "long s = 0;", "s += x; if (s < 0) throw new IOException();", "s")

GATHER = f"{LIST} {EACH} l.add(v.get());"
COPIES = """List<Text> l = new ArrayList<>(); for (Text v : vs) l.add(%s); Collections.sort(l);
          for (Text t : l) c.write(k, t);"""
PARSES = "long s = 0; for (Text v : vs) try { s += Long.parseLong(v.toString()); } catch (NumberFormatException e) {}"
ESCAPES = "long s = 0; try { for (Text v : vs) s += Long.parseLong(v.toString()); } catch (NumberFormatException e) {}"
ROW = """static class Row implements Comparable<Row> { long a; String b; Row(long x) { a = x / 9; b = "" + x; }
  public int compareTo(Row o) { return %s; } }"""
SORTS = f"List<Row> l = new ArrayList<>(); {EACH} l.add(new Row(v.get())); Collections.sort(l); {result('l.get(0).b')}"
MAXIMUM = f"long m = %s; {EACH} m = Math.max(m, v.get()); c.write(k, new LongWritable(m));"
REDUCERS |= {
    "sorted list": Snippet("", reduce=f"{GATHER} Collections.sort(l); {result('l.get(l.size() / 2)')}"),
    "sorted array": Snippet("", reduce=f"{GATHER} Long[] a = l.toArray(new Long[0]); Arrays.sort(a); {result('a[0]')}"),
    "list sorted with ties": Snippet(
        "order", reduce=f"{GATHER} l.sort((a, b) -> (int) (a / 9 - b / 9)); {result('l')}"
    ),
    "list sorted on some paths": Snippet(
        "order", reduce=f"{GATHER} if (l.size() > 2) Collections.sort(l); {result('l')}"
    ),
    "floats from a list": Snippet("order", reduce=f"{GATHER} double s = 0; for (long x : l) s += x; {result('s')}"),
    "sorted copies": Snippet("", reduce=COPIES % "new Text(v)", **TEXTS),
    "sorted reused value": Snippet("order", reduce=COPIES % "v", **TEXTS),
    "bad values skipped": Snippet("", reduce=PARSES + result("s"), **TEXTS),
    "bad value ends the sum": Snippet("order", reduce=ESCAPES + result("s"), **TEXTS),
    "first": Snippet("order", reduce="c.write(k, vs.iterator().next());"),
    "first and then the rest": Snippet("", reduce=MAXIMUM % "vs.iterator().next().get()"),
    "first and the rest in another way": Snippet("order", reduce=MAXIMUM % "-vs.iterator().next().get()"),
    "objects sorted by all their fields": Snippet(
        "", reduce=SORTS, outer=ROW % "a != o.a ? Long.compare(a, o.a) : b.compareTo(o.b)"
    ),
    "objects sorted by one field": Snippet("order", reduce=SORTS, outer=ROW % "Long.compare(a, o.a)"),
    "list sorted downwards": Snippet("", reduce=f"{GATHER} l.sort((a, b) -> b.compareTo(a)); {result('l')}"),
    "all but the first": Snippet("order", reduce=f"vs.iterator().next(); {SUM}"),
    "every other": Snippet(
        "order", reduce=f"long s = 0; {EACH} {{ s += v.get(); vs.iterator().next(); }} {result('s')}"
    ),
    "identity": Snippet("order", reduce=f"{EACH} c.write(k, v);"),
    "identity of like values": Snippet("", "c.write(v, new LongWritable(1));", reduce=f"{EACH} c.write(k, v);"),
    "identity of two constants": Snippet(
        "order",
        f"{RARE} c.write(v, new LongWritable(2)); c.write(v, new LongWritable(1));",
        reduce=f"{EACH} c.write(k, v);",
    ),
    "identity of files' names": Snippet(
        "order",
        'c.write(v, new Text(c.getConfiguration().get("map.input.file")));',
        reduce="for (Text v : vs) c.write(k, v);",
        value="Text",
    ),
    "reused value in a sorted set": Snippet(
        "order", reduce=f"Set<Text> s = new TreeSet<>(); for (Text v : vs) s.add(v); {result('s.size()')}", **TEXTS
    ),
    "sizes of MapWritables": Snippet(
        "",
        "MapWritable m = new MapWritable(); m.put(v, offset); c.write(v, m);",
        reduce=f"int n = 0; for (MapWritable m : vs) n += m.size(); {result('n')}",
        value="MapWritable",
    ),
    "values ignored": Snippet("", reduce=f"{EACH} c.write(k, null);"),
    "sum by forEach": Snippet("", reduce=f"long[] s = {{0}}; vs.forEach(v -> s[0] += v.get()); {result('s[0]')}"),
    "value kept for the next key": Snippet(
        "order", reduce=f"{result('last')} {EACH} last = v.get();", reducer="long last;"
    ),
    "pairs swapped from a SequenceFile": Snippet(
        "",
        settings=(
            ("mapreduce.job.map.class", f"{LIB}.map.InverseMapper"),
            ("mapreduce.job.inputformat.class", f"{LIB}.input.SequenceFileInputFormat"),
        ),
    ),
    "keys sorted downwards": Snippet(
        "",
        "c.write(offset, offset);",
        key="LongWritable",
        settings=(
            ("mapreduce.job.output.key.comparator.class", "org.apache.hadoop.io.LongWritable$DecreasingComparator"),
        ),
    ),
    "combined sum": Snippet("", combine=SUM),
    "combiner that checks a setting": Snippet(
        "", combine=f'if (c.getConfiguration().get("a") == null) throw new IOException(); {SUM}'
    ),
    "combined maximum": Snippet("", reduce=MAXIMUM % 0, combine=MAXIMUM % "Long.MIN_VALUE"),
    "combiner with a floor": Snippet("order", reduce=MAXIMUM % "Long.MIN_VALUE", combine=MAXIMUM % 0),
    "combiner of another kind": Snippet("order", combine=MAXIMUM % 0),
    "combiner that filters": Snippet("order", combine=SUM.replace("c.write", "if (sum > 1) c.write")),
    "combiner that skips": Snippet("order", combine=SUM.replace("sum +=", "if (v.get() < 9) sum +=")),
    "combiner that adds one": Snippet("order", combine=SUM.replace("= 0", "= 1")),
    "combiner that subtracts": Snippet("order", combine=SUM.replace("+=", "-=")),
    "combiner that overflows": Snippet("order", combine=SUM.replace("long sum", "int sum")),
    "combiner that counts": Snippet("order", combine=f'{SUM} c.getCounter("a", "b").increment(1);'),
    "combiner that changes the key": Snippet("order", combine=SUM.replace("(k,", '(new Text("a"),')),
    "count after a combiner": Snippet("order", reduce=f"int n = 0; {EACH} n++; {result('n')}", combine=SUM),
    "squares after a combiner": Snippet("order", reduce=SUM.replace("+= v.get()", "+= v.get() * v.get()"), combine=SUM),
}
PAIR = """public static class Pair implements WritableComparable<Pair> { String a; long b;
  public void write(DataOutput out) throws IOException { out.writeUTF(a); out.writeLong(b); }
  public void readFields(DataInput in) throws IOException { a = in.readUTF(); b = in.readLong(); }
  public int hashCode() { return a.hashCode(); }
  public String toString() { return a + b; }
  public int compareTo(Pair o) { int first = a.compareTo(o.a); return %s; } }
  public static class G extends WritableComparator { public G() { super(Pair.class, true); }
  public int compare(WritableComparable x, WritableComparable y) { return ((Pair) x).a.compareTo(((Pair) y).a); } }"""
BY_BOTH = "first != 0 ? first : -Long.compare(b, o.b)"
for title, refuses, comparing, value, reduces in (
    ("secondary sort", "", BY_BOTH, "p.b", f"{EACH} c.write(k, v);"),
    ("secondary sort with more in the value", "order", BY_BOTH, "v.getLength()", f"{EACH} c.write(k, v);"),
    ("first of a secondary sort", "", BY_BOTH, "line.length()", "c.write(k, null);"),
    ("key with a part that is not compared", "order", "first", "1", "c.write(k, null);"),
    ("only the compared part of a key", "", "first", "1", "c.write(k.a, null);"),
    ("comparator that overflows", "order", "first != 0 ? first : (int) (b - o.b)", "1", "c.write(k.a, null);"),
    ("comparator that never ties", "order", "first != 0 ? first : b < o.b ? -1 : 1", "1", "c.write(k.a, null);"),
):
    REDUCERS[title] = Snippet(
        refuses,
        f"Pair p = new Pair(); p.a = line; p.b = offset.get(); c.write(p, new LongWritable({value}));",
        reduce=reduces,
        outer=PAIR % comparing,
        key="Pair",
        settings=(("mapreduce.job.output.group.comparator.class", "@$G"),),
    )

DAY = 'new SimpleDateFormat("yyyy")'
FORMATS = "F.format(new Date(offset.get()))"
TOKYO = 'TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));'
SHARING |= {
    "constants": Snippet(
        "",
        f"if (S.contains(line) && P.matcher(line).find()) c.write(T[0], ONE);",  # noqa: F541
        """static final Set<String> S = new HashSet<>(Arrays.asList("a")); static final Text[] T = {new Text("t")};
        static Pattern P = Pattern.compile("a"); static final LongWritable ONE = new LongWritable(1);""",
        local=True,
    ),
    "static date format": Snippet("threads", emit(FORMATS), f"static final SimpleDateFormat F = {DAY};"),
    "static date format in local mode": Snippet("threads", emit(FORMATS), f"static DateFormat F = {DAY};", local=True),
    "date format for each thread": Snippet(
        "",
        emit(FORMATS.replace("F.", "F.get().")),
        f"static final ThreadLocal<DateFormat> F = ThreadLocal.withInitial(() -> {DAY});",
        local=True,
    ),
    "static Text": Snippet(
        "threads", "T.set(line); c.write(T, offset);", "private static Text T = new Text();", local=True
    ),
    # The driver is found only in its jar, which these three are given in a test of their own.
    "driver that reads what was combined": Snippet(
        "", combine=SUM, outer="Object n = TaskCounter.REDUCE_INPUT_RECORDS;"
    ),
    "driver that makes a cache": Snippet(
        "",
        emit("m.get(line)"),
        outer="static Map<String, String> m; static void start() { m = new LinkedHashMap<>(9, 1f, true); }",
        local=True,
    ),
    "driver that counts maps": Snippet("", outer="Object n = JobCounter.TOTAL_LAUNCHED_MAPS;"),
    "identity hash": Snippet("splits uber threads", emit("K.A.hashCode()"), "enum K { A }"),
    "enums in a hash table": Snippet(
        "splits uber threads", emit("new HashSet<>(Arrays.asList(K.values()))"), "enum K { A }"
    ),
    "function that the driver replaces": Snippet(
        "splits uber threads rerun",
        emit("f.apply(line)"),
        outer="private static Function<String, String> f = s -> s; static void use(Function g) { f = g; }",
        local=True,
    ),
    "initializer that reads a record": Snippet(
        ALL, f"now = line; {emit('H.FIRST')}", outer="static String now; static class H { static String FIRST = now; }"
    ),
    "static scratch": Snippet(
        "splits uber threads rerun", "T.set(line); c.write(T, offset);", outer="static Text T = new Text();", local=True
    ),
    "constant comparator": Snippet("", emit("new TreeSet<>(String.CASE_INSENSITIVE_ORDER).add(line)"), local=True),
    "static set in setup": Snippet(
        "threads", emit("n"), f'static int n; {SETUP} {{ n = c.getConfiguration().getInt("n", 0); }}', local=True
    ),
    "static count": Snippet("splits uber threads", emit("n++"), "static int n;"),
    "static count of tasks": Snippet("uber threads", emit("n"), f"static int n; {SETUP} {{ n++; }}"),
    "static count of tasks in local mode": Snippet(
        "splits uber threads rerun", emit("n"), f"static int n; {SETUP} {{ n++; }}", local=True
    ),
    "last line for the driver": Snippet(
        "splits uber threads rerun",
        f"last = line; {EMIT}",
        outer="static String last; static String result() { return last; }",
        local=True,
    ),
    "mapper's static in the reducer": Snippet(
        "uber threads", f"last = line; {EMIT}", reduce=result("last"), outer="static String last;"
    ),
    "mapper's static in the combiner": Snippet(
        "order uber threads",
        f"last = line; {EMIT}",
        combine=f"if (last == null) throw new IOException(); {SUM}",
        outer="static String last;",
    ),
    "static initializer": Snippet("splits uber threads", mapper=f"static {{ {TOKYO} }}"),
    "initializer of a helper": Snippet(
        "uber threads", reduce=result("H.N"), outer=f"static class H {{ static int N; static {{ {TOKYO} }} }}"
    ),
    "id drawn once for the JVM": Snippet("splits uber", emit("ID"), "static final UUID ID = UUID.randomUUID();"),
    "system property": Snippet("splits uber", emit('System.getProperty("a")')),
    "free heap": Snippet(ALL, f"if (Runtime.getRuntime().freeMemory() > 9) {EMIT}"),
    "closes the file system": Snippet(
        "uber threads", reducer=f"{SETUP} {{ try (FileSystem fs = FileSystem.get(c.getConfiguration())) {{}} }}"
    ),
    "prints to a task's log": Snippet("", f"System.out.println(line); {EMIT}"),
    "prints in local mode": Snippet("splits threads rerun", f"System.out.println(line); {EMIT}", local=True),
    "prints through a writer": Snippet(
        "splits threads rerun",
        f"out.println(line); {EMIT}",
        "PrintWriter out = new PrintWriter(System.out);",
        local=True,
    ),
    "prints to stderr": Snippet("", f"System.err.println(line); {EMIT}", local=True),
    "writes a local file": Snippet("uber threads rerun", reduce='new FileWriter("log", true).close();'),
    "calls a service": Snippet("splits uber threads rerun", f"new java.net.URL(line).openStream(); {EMIT}"),
    "named outputs": Snippet(
        "",
        reduce='out.write(k, null, "days/" + k);',
        reducer=f"MultipleOutputs out; {SETUP} {{ out = new MultipleOutputs(c); }} {CLEANUP} {{ out.close(); }}",
    ),
    "named outputs elsewhere": Snippet(
        "uber threads rerun",
        reduce='out.write(k, null, "/days/" + k);',
        reducer=f"MultipleOutputs out; {SETUP} {{ out = new MultipleOutputs(c); }}",
    ),
    "starts a thread": Snippet("splits uber threads", f"new Thread(() -> {{}}).start(); {EMIT}"),
}
CASES = MAPPERS | REDUCERS | SHARING
