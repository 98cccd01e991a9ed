"""Makes one step of a cell, a place for it and a use of it. Each access to the cell takes a path of its own."""

import itertools
import re

# A helper's declaration, and the statement that stands for the refill. BODY names the cell by its place, and HANDED
# by the variable `it`. @ is a number that no other path has.
REFILL_PATHS = [
    ("", "{ BODY }"),
    ("", "{ BODY }"),
    ("private void refill@(int n, String tag) { BODY }", "refill@(n, tag);"),
    ("final ObjIntConsumer<String> refill@ = (tag, n) -> { BODY };", "this.refill@.accept(tag, n);"),
    ("", "{ Runnable refill@ = () -> { BODY }; refill@.run(); }"),
    ("", "new Runnable() { public void run() { BODY } }.run();"),
    (
        "void refill@(String tag, int n) { BODY }",
        "{ ObjIntConsumer<String> bound@ = this::refill@; bound@.accept(tag, n); }",
    ),
    ("", "{ $type it = $c; HANDED }"),
    ("static void refill@($type it, int n, String tag) { HANDED }", "refill@($c, n, tag);"),
]
READ_PATHS = [
    ("", "BODY"),
    ("", "BODY"),
    ("private int read@(int n, String tag) { return BODY; }", "read@(n, tag)"),
    ("", "((IntSupplier) () -> BODY).getAsInt()"),
    ("static int read@($type it, int n, String tag) { return HANDED; }", "read@($c, n, tag)"),
]


def step(cell, place, use, chance):
    """Join the three fragments' texts into those of a step."""
    numbers = itertools.count()
    helpers = []

    def access(macro):
        body = cell[macro[1]]
        paths = REFILL_PATHS if macro[1] == "refill" else READ_PATHS
        if macro[1] == "refill" and "assigned" in cell:
            paths = [path for path in paths if "HANDED" not in "".join(path)]
        suffix = f"#_{next(numbers)}"
        helper, call = (
            text.replace("@", suffix).replace("BODY", body).replace("HANDED", body.replace("$c", "it"))
            for text in chance.choice(paths)
        )
        helpers.append(helper)
        return call

    texts = {name: re.sub(r"\$(refill|read)\b", access, text) for name, text in use.items()}
    texts["task.members"] = " ".join([*helpers, texts.get("task.members", "")])
    for name, text in [*place.items(), ("classes", cell.get("classes", ""))]:
        texts[name] = f"{text} {texts.get(name, '')}"
    words = {"c": place["at"], "type": cell["type"], "new": cell["new"]}
    return {name: re.sub(r"\$(c|type|new)\b", lambda word: words[word[1]], text) for name, text in texts.items()}
