"""Puts a program's texts into the classes and settings of either of Hadoop's APIs."""

import re

IMPORTS = """
java.io.* java.nio.ByteBuffer java.nio.charset.StandardCharsets java.text.SimpleDateFormat java.util.*
java.util.concurrent.atomic.AtomicInteger java.util.function.* java.util.regex.* java.util.stream.Collectors
java.util.zip.CRC32 org.apache.hadoop.conf.Configuration org.apache.hadoop.fs.FileSystem org.apache.hadoop.fs.Path
org.apache.hadoop.io.* org.apache.hadoop.util.ReflectionUtils
"""
API_IMPORTS = {
    "new": "org.apache.hadoop.mapreduce.* org.apache.hadoop.mapreduce.lib.input.*",
    "old": "org.apache.hadoop.mapred.*",
}
NEW_TASK = """
    public static class NAME extends PARENT {
      MEMBERS
      protected void setup(Context ctx) throws IOException, InterruptedException {
        Configuration conf = ctx.getConfiguration(); SETUP
      }
      protected void METHOD, Context ctx) throws IOException, InterruptedException { BODY }
      protected void cleanup(Context ctx) throws IOException, InterruptedException { CLEANUP }
    }"""
OLD_TASK = """
    public static class NAME extends PARENT {
      private JobConf job; MEMBERS
      public void configure(JobConf conf) { job = conf; SETUP }
      public void METHOD, OutputCollector<OUTPUT> out, Reporter ctx) throws IOException { BODY }
      public void close() throws IOException { CLEANUP }
    }"""
NEW_PARTITIONER = "extends Partitioner<$K, $V> {"
OLD_PARTITIONER = "implements Partitioner<$K, $V> { public void configure(JobConf conf) {}"
CLASS_SETTINGS = {
    "mapper": {"new": "mapreduce.job.map.class", "old": "mapred.mapper.class"},
    "combiner": {"new": "mapreduce.job.combine.class", "old": "mapred.combiner.class"},
    "reducer": {"new": "mapreduce.job.reduce.class", "old": "mapred.reducer.class"},
    "partitioner": {"new": "mapreduce.job.partitioner.class", "old": "mapred.partitioner.class"},
}


class Skeleton:
    def __init__(self, texts, api, reducers, chance):
        self.texts, self.api, self.reducers, self.chance = texts, api, reducers, chance
        self.new = api == "new"
        self.key, self.value = texts["key"] or "Text", texts["value"] or "IntWritable"
        self.classes = {}

    def source(self):
        texts = self.texts
        classes = [texts["classes"], self.mapper()]
        if self.reducers:
            classes += [self.reducer(), self.combiner(), self.partitioner()]
        imports = "".join(f"import {name};" for name in (IMPORTS + API_IMPORTS[self.api]).split())
        source = f"package $package; {imports} public class App {{ {' '.join(classes)} }}"
        words = {
            "K": self.key,
            "V": self.value,
            "write": "ctx.write" if self.new else "out.collect",
            "conf": "ctx.getConfiguration()" if self.new else "job",
            "values": "values.iterator()" if self.new else "values",
        }
        source = re.sub(r"\$each\(v\) \{", lambda _: self.loop(), source)
        return re.sub(r"\$(K|V|write|conf|values)\b", lambda word: words[word[1]], source)

    def settings(self):
        """Give what a driver would set. The source must have been made first."""
        settings = {
            "mapred.mapper.new-api": str(self.new).lower(),
            "mapred.reducer.new-api": str(self.new).lower(),
            "mapreduce.job.reduces": str(self.reducers),
        }
        for part, name in ("key", self.key), ("value", self.value):
            of_hadoop = name == "Text" or name.endswith("Writable")
            full_name = f"org.apache.hadoop.io.{name}" if of_hadoop else f"$package.App${name}"
            settings[f"mapreduce.map.output.{part}.class"] = settings[f"mapreduce.job.output.{part}.class"] = full_name
        settings |= {CLASS_SETTINGS[role][self.api]: name for role, name in self.classes.items()}
        own = {name: text for name, text in self.texts.items() if name.startswith("settings.")}
        return settings | {name.removeprefix("settings."): text for name, text in own.items()}

    def mapper(self):
        texts = self.texts
        key_of, value_of = texts["key-of"] or "name", texts["of"] or "n"
        if self.chance.random() < 0.5:
            emit = f"$write(new $K({key_of}), new $V({value_of}));"
        else:
            texts["mapper.members"] += " private final $K outKey = new $K(); private final $V outValue = new $V();"
            emit = f"outKey.set({key_of}); outValue.set({value_of}); $write(outKey, outValue);"
        body = f"""
            String[] fields = line.toString().split(",");
            int n = Integer.parseInt(fields[1]); String tag = fields[2];
            $emit(fields[0]); {self.steps("mapper", '$emit("z" + mix % 101);')}"""
        source = self.task("mapper", "LongWritable, Text", "$K, $V", "map(LongWritable offset, Text line", body)
        return re.sub(r"\$emit\((.*?)\);", lambda call: f"{{ String name = {call[1]}; {emit} }}", source)

    def reducer(self):
        if self.texts["reducer.class"]:
            self.classes["reducer"] = self.texts["reducer.class"]
        if not self.texts["reduce"]:
            return ""
        body = self.texts["reduce"]
        if steps := self.steps("reducer", '$write(new Text("mix"), new IntWritable(mix));'):
            named = "String tag = key.toString(); int n = Character.toLowerCase(tag.charAt(0)) - 'a';"
            body = f"{{ {named} {steps} }} {body}"
        return self.folding_task("reducer", "$K, $V" if self.texts["combine"] == "same" else "Writable, Writable", body)

    def combiner(self):
        if self.texts["combine"] == "same":
            self.classes["combiner"] = self.classes["reducer"]
        elif self.texts["combine"]:
            return self.folding_task("combiner", "$K, $V", self.texts["combine"])
        return ""

    def partitioner(self):
        if not self.texts["partition"]:
            return ""
        self.classes["partitioner"] = "$package.App$ThePartitioner"
        return f"""
            public static class ThePartitioner {NEW_PARTITIONER if self.new else OLD_PARTITIONER}
              {self.texts["partitioner.members"]}
              public int getPartition($K key, $V value, int parts) {{ {self.texts["partition"]} }}
            }}"""

    def steps(self, role, write_mix):
        """Give the role's steps, and then a statement that lets the number which they made be seen."""
        if not self.texts[f"{role}.each"]:
            return ""
        shown = self.chance.choice([write_mix, write_mix, 'ctx.getCounter("app", "mix").increment(mix * (n + 1L));'])
        return f"int mix = 0; {self.texts[f'{role}.each']} {shown}"

    def folding_task(self, role, output, body):
        for declaration, kind, name, first in re.findall(r"(\$keep\((\w+), (\w+), ([\w.]+)\);)", body):
            style = self.chance.choice(["local", "local", "field", "array"])
            if style == "field":
                self.texts[f"{role}.members"] += f" private {kind} {name};"
            elif style == "array":
                body = re.sub(rf"(?<![\w\"])(?<!keep\({kind}, ){name}\b", f"{name}[0]", body)
            declared = {"local": f"{kind} {name} = {first};", "field": f"{name} = {first};"}
            body = body.replace(declaration, declared.get(style, f"{kind}[] {name} = {{{first}}};"))
        method = f"reduce($K key, {'Iterable' if self.new else 'Iterator'}<$V> values"
        return self.task(role, "$K, $V", output, method, body)

    def task(self, role, taken, output, method, body):
        name = f"The{role.title()}"
        self.classes[role] = f"$package.App${name}"
        contract = f"{'Mapper' if role == 'mapper' else 'Reducer'}<{taken}, {output}>"
        parent = contract if self.new else f"MapReduceBase implements {contract}"
        base = ""
        if inherited := self.texts[f"{role}.inherited"]:
            base, parent = f"abstract static class {name}Base extends {parent} {{ {inherited} }}", f"{name}Base"
        parts = {"NAME": name, "PARENT": parent, "METHOD": method, "OUTPUT": output, "BODY": body}
        parts |= {part.upper(): self.texts[f"{role}.{part}"] for part in ("members", "setup", "cleanup")}
        return base + re.sub("|".join(parts), lambda part: parts[part[0]], NEW_TASK if self.new else OLD_TASK)

    def loop(self):
        if not self.new:
            return "while (values.hasNext()) { $V v = values.next();"
        by_iterator = "for (Iterator<$V> rest = values.iterator(); rest.hasNext(); ) { $V v = rest.next();"
        return self.chance.choice(["for ($V v : values) {", "for ($V v : values) {", by_iterator])
