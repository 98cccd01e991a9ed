"""Makes whole jobs from a few lines of Java each, compiles them together, and proves them with no JVM."""

import subprocess
from typing import NamedTuple

from mradvisor.hadoop import embedded
from mradvisor.model.job import Job
from mradvisor.proof import prove
from mradvisor.proof.rules import REGROUPINGS
from tests.class_path import ClassPath

SOURCE = """
import java.io.*; import java.text.*; import java.util.*; import java.util.function.*; import java.util.regex.*;
import java.util.stream.*; import org.apache.hadoop.conf.*; import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.FileSystem; import org.apache.hadoop.io.*; import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*; import org.apache.hadoop.mapreduce.lib.output.*;

public class {name} {{
  {s.outer}
  public static class M extends Mapper<LongWritable, Text, {s.key}, {s.value}> {{
    {s.mapper}
    protected void map(LongWritable offset, Text v, Context c) throws IOException, InterruptedException {{
      String line = v.toString();
      {s.map}
    }}
  }}
  public static class R extends Reducer<{s.key}, {s.value}, Object, Object> {{
    {s.reducer}
    protected void reduce({s.key} k, Iterable<{s.value}> vs, Context c) throws IOException, InterruptedException {{
      {s.reduce}
    }}
  }}
  public static class C extends Reducer<{s.key}, {s.value}, {s.key}, {s.value}> {{
    protected void reduce({s.key} k, Iterable<{s.value}> vs, Context c) throws IOException, InterruptedException {{
      {s.combine}
    }}
  }}
}}
"""
SUM = "long sum = 0; for (LongWritable v : vs) sum += v.get(); c.write(k, new LongWritable(sum));"
EMIT = "c.write(new Text(line), offset);"


class Snippet(NamedTuple):
    refused: str
    """The aspects that the proof must refuse. It must grant the others."""
    map: str = EMIT
    mapper: str = ""
    reduce: str = SUM
    reducer: str = ""
    combine: str = ""
    outer: str = ""
    key: str = "Text"
    value: str = "LongWritable"
    settings: tuple[tuple[str, str], ...] = ()
    """In a value, @ stands for the job's own class."""
    local: bool = False


def compile_all(snippets, folder, release):
    """Give the class path of all the jobs. The class of each is J and its number."""
    folder.mkdir()
    for number, snippet in enumerate(snippets):
        (folder / f"J{number}.java").write_text(SOURCE.format(name=f"J{number}", s=snippet))
    jars = embedded.local_mode().parents[1] / "lib/*"
    options = ["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", *release, "-cp", jars, "-d", folder]
    built = subprocess.run(["javac", *options, *folder.glob("*.java")], capture_output=True, text=True)
    assert built.returncode == 0, built.stderr[-3000:]
    return ClassPath([folder])


def job_of(snippet, number):
    def class_of(kind):
        return f"org.apache.hadoop.io.{kind}" if kind == "Text" or kind.endswith("Writable") else f"J{number}${kind}"

    values = {
        "mapreduce.framework.name": "local" if snippet.local else "yarn",
        **dict.fromkeys(("mapred.mapper.new-api", "mapred.reducer.new-api"), "true"),
        "mapreduce.job.map.class": f"J{number}$M",
        "mapreduce.job.reduce.class": f"J{number}$R",
        "mapreduce.job.combine.class": f"J{number}$C" if snippet.combine else "",
        "mapreduce.map.output.key.class": class_of(snippet.key),
        "mapreduce.map.output.value.class": class_of(snippet.value),
        **{name: value.replace("@", f"J{number}") for name, value in snippet.settings},
    }
    return Job(values=values, chosen=frozenset(values), final=frozenset(), splits=(), block_bytes=0)


def refused(job, classes):
    """Give each aspect that the proof refuses, with its first obstacle. The regroupings have cases of their own."""
    found = reversed(prove.obstacles(job, classes))
    return {aspect: str(obstacle) for obstacle in found for aspect in obstacle.aspects if aspect not in REGROUPINGS}
