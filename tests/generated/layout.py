"""Lays a program out, one statement a line, and makes its twin.

The proof reads the program. The oracle runs the twin, which differs only in calls that note each branch taken and let
another thread run.
"""

import re
from typing import NamedTuple

TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'.'|[{}();]|[^"'{}();]+""")
CLASS_HEAD = re.compile(r"(^|\s)(class|enum|interface) \w|\bnew [\w.]+(<[^()]*>)?\(\)$")
BRANCH_HEAD = re.compile(r"(for|while|catch) \(")
LABEL = re.compile(r"(case \w+|default):")
# What an `if` tests, or a conditional expression's test of the record.
CONDITION = re.compile(r'(?<=\bif \().*(?=\) \{$)|(?:\bn [%<=>\d ]+?|tag\.endsWith\("\?"\))(?= \?)')
NOT_A_STATEMENT = re.compile(r"[}),.;]|(else|catch|finally)\b|(super|this)\(")


class Line(NamedTuple):
    text: str
    depth: int
    in_code: bool


class Twin(NamedTuple):
    source: str
    branches: dict[int, str]
    """The marks that the input must reach, each with its line."""


def lines_of(source):
    lines, text = [], ""
    # What each open bracket holds: "class", "code", or "inline" for parentheses and the elements of an array.
    inside = ["class"]

    def end_line():
        nonlocal text
        if text.strip():
            depth = len(inside) - inside.count("inline") - 1
            lines.append(Line(text.strip(), depth, inside[-1] == "code"))
        text = ""

    for token in TOKEN.findall(" ".join(source.split())):
        head = text.strip()
        if token == "}" and inside[-1] != "inline":
            end_line()
            inside.pop()
            text = token
            end_line()
            continue
        text += token
        if token == "(" or (token == "{" and (inside[-1] == "inline" or head.endswith(("]", "=")))):
            inside.append("inline")
        elif token in (")", "}"):
            inside.pop()
        elif token == "{":
            end_line()
            inside.append("class" if CLASS_HEAD.search(head) else "code")
        elif token == ";" and inside[-1] != "inline":
            end_line()
    return lines


def laid_out(source):
    return "".join(f"{'  ' * line.depth}{line.text}\n" for line in lines_of(source))


def twin_of(source):
    written, branches = [], {}
    before = ""
    for number, line in enumerate(lines_of(source), 1):
        text, mark = line.text, 3 * number
        if line.in_code:
            label = found[0] if (found := LABEL.match(text)) else ""
            text = text.removeprefix(label).strip()
            if CONDITION.search(text) and "/* fixed */" not in text:
                branches |= {mark + 1: f"{text} holds", mark + 2: f"{text} fails"}
                text = CONDITION.sub(rf"oracle.Steps.test({mark + 1}, \g<0>)", text, count=1)
            if not NOT_A_STATEMENT.match(text):
                if (label or BRANCH_HEAD.match(before)) and "/* never */" not in text:
                    branches[mark] = f"{before} {line.text}"
                text = f"oracle.Steps.at({mark}); {text}"
            text = label + text
        written.append(text.replace("new SimpleDateFormat(", "oracle.Steps.dateFormat("))
        before = line.text
    return Twin("\n".join(written), branches)
