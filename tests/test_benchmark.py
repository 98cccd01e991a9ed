"""The benchmark's bookkeeping: whose figures it prints, what it compares, and what it runs next."""

import io
import math
import subprocess
import sys

import pytest
from msgspec.structs import replace

from benchmarks import baselines, cases, commits, contenders, outputs, runs, tables, where
from benchmarks.figures import Figures, Verdict
from benchmarks.runs import Run
from benchmarks.timeline import Attempt, Timeline
from mradvisor.model import settings

FOUR = where.bed(where.usual_layout(4))
CASE = cases.named("exim", on_workers=True)


def output(*parts):
    return outputs.of((f"part-r-{number:05}", io.BytesIO(part)) for number, part in enumerate(parts))


def run(by, seconds=60, commit="new", case=CASE, **fields):
    given = baselines.given(by, case, FOUR) if by in baselines.NAMES else None
    usual = {"id": f"{commit}-{by}-{seconds}", "given": given, "output": output(b"a\nb\n"), "where": FOUR.label}
    return Run(commit=commit, case=case.label, by=by, seconds=seconds, **usual | fields)


def test_an_earlier_commits_baselines_count_only_when_asked_for_and_its_runs_of_ours_never(tmp_path, capsys):
    weaker = run("site", 90, "old", given=baselines.Given({settings.SORT_MB: "1"}))
    elsewhere = run("rules", 5, where=where.LOCAL.label)
    for stored in run("stock", 80, "old"), weaker, elsewhere, run("known", 10, "old"), run("known", 20):
        runs.save(tmp_path, stored)
    own = Figures(runs.load(tmp_path), "new", FOUR)
    assert math.isnan(own.gain(CASE, "known"))
    tables.show(own, [CASE])
    assert "old" not in capsys.readouterr().out
    reusing = Figures(runs.load(tmp_path), "new", FOUR, ["old"])
    assert [counted.id for counted in reusing.tried(CASE)] == ["new-known-20", "old-stock-80"]
    tables.show(reusing, [CASE])
    printed = capsys.readouterr().out
    assert "Baselines are reused from old." in printed
    assert "| stock | 4.00* |" in printed


def test_a_gain_is_against_the_fastest_baselines_median():
    sites = [run("site", seconds) for seconds in (30, 50, 51)]
    stored = [run("stock", 70), run("rules", 55), run("rules", 1, failed=True), *sites, run("known", 25)]
    figures = Figures(stored, "new", FOUR)
    assert (figures.fastest(CASE), figures.gain(CASE, "known"), figures.lacks_baselines(CASE)) == ("site", 2, False)


def test_only_the_maps_of_a_sampled_run_are_scaled():
    attempts = [Attempt("m_0", 10, 20), Attempt("m_1", 20, 40), Attempt("r_0", 15, 45)]
    sampled = run("stock", 50, sampled_times=10, timelines=[Timeline("job", 2, 48, attempts=attempts)])
    assert sampled.scaled_seconds == 20 + 10 * 30


@pytest.mark.parametrize(
    ("name", "by", "parts", "verdict"),
    [
        ("exim", "known", [b"a\nb\n"], Verdict.BYTES),
        ("exim", "known", [b"b\na\n"], Verdict.DIFFERS),
        ("exim", "word+native", [b"a\n", b"b\n"], Verdict.DIFFERS),
        ("exim", "known", [b""], Verdict.EMPTY),
        ("exim", "site", [b"b\n", b"a\n"], Verdict.RECORDS),
        ("exim", "site", [b"b\n", b"c\n"], Verdict.DIFFERS),
        ("unordered-join", "known", [b"b\na\n"], Verdict.RECORDS),
    ],
)
def test_our_bytes_must_be_stocks_where_it_repeats_them(name, by, parts, verdict):
    case = cases.named(name, on_workers=True)
    judged = run(by, case=case, output=output(*parts))
    stored = [run("stock", case=case), run("rules", case=case, output=output(b"b\n", b"a\n")), judged]
    figures = Figures(stored, "new", FOUR)
    assert figures.verdict(case, judged) == verdict
    assert figures.verdict(case, replace(judged, failed=True)) == Verdict.FAILED
    assert Figures([judged], "new", FOUR).verdict(case, judged) in (Verdict.ALONE, Verdict.EMPTY)


def test_the_order_varies_and_a_known_job_follows_its_first_run():
    names = "stock", "site", "first", "known", "word", "first+native", "known+native"
    orders = [contenders.in_order(names, str(seed)) for seed in range(50)]
    assert {order[0] for order in orders} == {"stock", "site", "first", "first+native"}
    for order in orders:
        assert sorted(order) == sorted(names)
        assert order.index("first") < min(order.index("known"), order.index("word"))
        assert order.index("first+native") < order.index("known+native")


def test_an_edit_gets_a_name_of_its_own_and_never_reaches_a_commits_copy(tmp_path):
    project, results = tmp_path / "project", tmp_path / "results"
    (source := project / "mradvisor/code.py").parent.mkdir(parents=True)
    source.write_text("1")
    for words in "init", "add .", "-c user.name=test -c user.email=test@example.org commit -m first":
        subprocess.run(["git", "-C", project, *words.split()], check=True, capture_output=True)
    names = [commits.current(project)]
    commits.code(results, names[0], project)
    for text in "2", "3":
        source.write_text(text)
        names.append(commits.current(project))
    assert len(set(names)) == 3
    assert (commits.code(results, names[0], project) / "mradvisor/code.py").read_text() == "1"
    with pytest.raises(SystemExit, match="has no copy"):
        commits.code(results, names[1], project)


@pytest.mark.matrix
def test_a_benchmark_in_local_mode_is_stored_and_resumed(tmp_path):
    def compare(*words):
        command = [sys.executable, "-m", "benchmarks.compare", "--local", "--scale", "0.01", "--results", tmp_path]
        done = subprocess.run([*command, "terasort", *words], cwd=commits.PROJECT, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    compare("--only", "stock")
    assert "| terasort | 2 same bytes | 0 | none |" in compare("--only", "stock,site,word")
    stored = runs.load(tmp_path)
    assert sorted(found.by for found in stored) == ["site", "stock", "word", "word-first"]
    [known] = (found.jobs[0] for found in stored if found.by == "word")
    assert (sorted(known["words"]), known["probe"]["ran"]) == (["reorder", "stateless"], False)
    details = compare("--details", "--only", "word")
    assert settings.PROGRESS_POLL in details
    assert "| r_000000_0 |" in details
