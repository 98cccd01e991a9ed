"""Small jobs in the Java that only recent compilers take, each with exactly the aspects that it can notice."""

from tests.proof_cases import EACH, emit, result
from tests.snippets import Snippet

SHAPES = """sealed interface Row permits Order, Note {} record Order(String id, long sum) implements Row {}
  record Note(String text) implements Row {} enum Kind { A, B }
  static Row parse(String s) { return s.isEmpty() ? new Note(s) : new Order(s, s.length()); }"""
ROW = "String s = switch (parse(line)) { %s }; " + emit("s")
KIND = "String s = switch (line.isEmpty() ? Kind.A : Kind.B) { %s }; " + emit("s")
LISTED = f"var all = new ArrayList<Long>(); {EACH} all.add(v.get());"
LAST = "Object last;"


def switching(refused, code):
    return Snippet(refused, code, f"{LAST} int n;", outer=SHAPES)


CASES = {
    "switch on types": switching("", ROW % "case Order o -> o.id(); case Note t -> t.text();"),
    "switch with state in a case": switching("splits", ROW % 'case Order o -> o.id(); case Note t -> "" + n++;'),
    "switch with a guard": switching("", ROW % 'case Order o when o.sum() > 3 -> o.id(); case Row r -> "";'),
    "switch with state behind a guard": switching(
        "splits", ROW % 'case Order o when o.sum() > 3 -> o.id(); case Order o -> "" + n++; case Row r -> "";'
    ),
    "switch on records' parts": switching("", ROW % "case Order(var id, _) -> id; case Note(String t) -> t;"),
    "switch with a case that is never met": switching(
        "", f"Row r = new Note(line); {emit('switch (r) { case Order o -> o.id(); case Note t -> t.text(); }')}"
    ),
    "switch on the last record's type": switching(
        "splits", emit("switch (last) { case null -> 0; case Note t -> 1; default -> 2; }") + "last = parse(line);"
    ),
    "switch on whether there was a record": switching(
        "splits", emit("switch (last) { case null -> 0; case Object o -> 1; }") + "last = line;"
    ),
    "switch on strings and patterns": switching(
        "", emit('switch (line) { case "a" -> 1; case String s when s.isBlank() -> 2; default -> 3; }')
    ),
    "switch with state after a string": switching(
        "splits", emit('switch (line) { case "a" -> 1; case String s -> n++; }')
    ),
    "switch on constants and patterns": switching("", KIND % 'case A -> "a"; case Kind k -> k.name();'),
    "switch with state in a constant's case": switching("splits", KIND % 'case A -> "" + n++; case Kind k -> "";'),
    "switch on values in a reducer": Snippet(
        "order", reduce=f"{EACH} {result('switch ((Long) v.get()) { case Long x when x > 0 -> 1; default -> 0; }')}"
    ),
    "record pattern": switching("", f"if (parse(line) instanceof Order(String id, long sum)) {emit('id + sum')}"),
    "fields set before the super constructor": Snippet(
        "splits",
        emit("p.next()"),
        "static class P { int n; P() { n = 1; super(); } int next() { return n++; } } P p = new P();",
    ),
    "last of a sorted list": Snippet("", reduce=f"{LISTED} all.sort(null); {result('all.reversed().getFirst()')}"),
    "last of a list": Snippet("order", reduce=f"{LISTED} {result('all.removeLast()')}"),
    "list that grows at its front": Snippet(
        "splits", f"l.addFirst(line); {emit('l.getLast()')}", "List<String> l = new ArrayList<>();"
    ),
    "list that grows through its reverse": Snippet(
        "splits", f"l.reversed().add(line); {emit('l.size()')}", "List<String> l = new ArrayList<>();"
    ),
    "builder that repeats": Snippet("", emit("new StringBuilder().repeat(line, 2)")),
    "reused builder that repeats": Snippet(
        "splits", emit("b.repeat(line, 2)"), "StringBuilder b = new StringBuilder();"
    ),
    "printing through IO": Snippet("splits threads rerun", "IO.println(line);", local=True),
    "printing through IO to a log": Snippet("", "IO.println(line);"),
    "state in mapMulti": Snippet("splits", emit("Stream.of(line).mapMulti((s, out) -> n++).count() + n"), "int n;"),
    "gatherer of its own": Snippet(
        "splits uber threads",
        emit("Stream.of(line).gather(new G()).toList()"),
        outer="""static int n; static class G implements Gatherer<String, Void, Integer> {
          public Integrator<Void, String, Integer> integrator() { return (none, s, out) -> out.push(n++); } }""",
    ),
}
