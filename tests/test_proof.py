"""The proof on small jobs, as Java 8 and as this JDK compile them; its store; and damaged class files."""

import random
import zipfile

import pytest
from msgspec.structs import replace

from mradvisor.model.policy import Policy
from mradvisor.model.proof import Word
from mradvisor.model.reasons import Objection, Why
from mradvisor.proof import prove, stored
from mradvisor.proof.classfile import ClassFile
from mradvisor.proof.plays import PLAYS
from mradvisor.proof.rules import REGROUPINGS
from mradvisor.proof.table import TABLE
from tests import proof_cases, recent_cases, regrouping_cases
from tests.records import situation
from tests.snippets import compile_all, job_of, refused

IN_JAVA_8 = proof_cases.CASES | regrouping_cases.CASES
CASES = IN_JAVA_8 | recent_cases.CASES
NUMBERS = {name: number for number, name in enumerate(CASES)}
CHANGES = {"order", "splits", "uber", "threads"}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("snippets")
    return {
        "old": compile_all(IN_JAVA_8.values(), folder / "old", ["-source", "8", "-target", "8"]),
        "new": compile_all(CASES.values(), folder / "new", []),
    }


@pytest.fixture
def classes(compiled, tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    return compiled["new"]


def job(name):
    return job_of(CASES[name], NUMBERS[name])


def with_jar(name, classes, folder):
    """Give the job a jar, in which the proof looks for its driver."""
    with zipfile.ZipFile(folder / "job.jar", "w") as jar:
        for cls in (f"J{NUMBERS[name]}{nested}" for nested in ("", "$M", "$R", "$C")):
            jar.writestr(f"{cls}.class", classes([cls])[0])
    return replace(job(name), code_urls=((folder / "job.jar").as_uri(),))


def with_class(classes, name, data):
    return lambda names: [data if asked == name else classes([asked])[0] for asked in names]


@pytest.mark.parametrize("name", proof_cases.CASES)
def test_a_job_is_refused_just_what_it_can_notice(compiled, name):
    for classes in compiled.values():
        found = refused(job(name), classes)
        assert set(found) == set(CASES[name].refused.split()), found


@pytest.mark.parametrize("name", regrouping_cases.CASES)
def test_a_job_is_refused_just_the_regroupings_and_settings_that_it_can_notice(compiled, name, tmp_path):
    for classes in compiled.values():
        found = prove.obstacles(with_jar(name, classes, tmp_path), classes)
        aspects = {aspect for obstacle in found for aspect in obstacle.aspects if aspect in REGROUPINGS}
        kept = {obstacle.setting for obstacle in found if obstacle.setting}
        assert aspects | kept == set(CASES[name].refused.split()), list(map(str, found))


@pytest.mark.parametrize("name", recent_cases.CASES)
def test_a_job_in_recent_java_is_refused_just_what_it_can_notice(classes, name):
    found = refused(job(name), classes)
    assert set(found) == set(CASES[name].refused.split()), found


def test_the_cases_have_names_of_their_own():
    assert len(CASES) == len(proof_cases.CASES) + len(regrouping_cases.CASES) + len(recent_cases.CASES)


def test_a_refusal_names_the_class_the_method_and_the_line(classes):
    number = NUMBERS["set through a helper"]
    assert refused(job("set through a helper"), classes)["splits"].startswith(
        f"for one record J{number}$M.isNew, line 10, leaves data in the HashSet in seen; J{number}$M.map, line 13,"
    )


def test_the_table_names_every_play_and_no_other():
    assert {effect.play for entries in TABLE.values() for effect in entries.values()} - {""} == set(PLAYS)


@pytest.mark.parametrize(
    ("name", "aspect", "word"),
    [
        ("concatenation", "order", Word.REORDER),
        ("combiner that overflows", "order", Word.REORDER),
        ("combiner that counts", "order", None),
        ("combiner that filters", "order", None),
        ("set through a helper", "splits", Word.STATELESS),
        ("reflection", "uber", Word.STATELESS),
        ("static date format", "threads", None),
        ("static initializer", "uber", None),
        ("reader of its own", "splits", None),
        ("reflection", "files", None),
        ("reflection", "turns", Word.STATELESS),
        ("unknown code in a reducer", "ranges", None),
        ("streaming scripts", "files", None),
        ("streaming scripts", "turns", Word.STATELESS),
        ("streaming scripts", "ranges", None),
        ("file name", "files", None),
        ("static count", "turns", Word.STATELESS),
        ("task id", "turns", None),
        ("sum across keys", "ranges", None),
        ("comparator that overflows", "ranges", None),
    ],
)
def test_a_word_lifts_only_what_it_speaks_of(classes, name, aspect, word):
    proof = stored.proof_of(job(name), classes)
    assert [said for said in Word if not proof.objection(aspect, {said})] == ([word] if word else [])


def test_the_word_covers_an_unproved_combiner_only_where_the_sample_agrees(classes):
    vouched = {
        "proof": stored.proof_of(job("combiner that overflows"), classes),
        "policy": Policy(words={Word.REORDER}),
    }
    clean = situation(**vouched)
    seen = Objection(why=Why.ORDER_MATTERS, detail="the sample's output changed with more spills")
    assert clean.objection("order") is None
    assert situation(**vouched, profile=None).objection("order").why is Why.NO_PROFILE
    assert situation(**vouched, profile=replace(clean.profile, objections={"order": seen})).objection("order") == seen


@pytest.mark.parametrize(
    ("name", "grows"),
    [
        ("list that only grows", True),
        ("static count", False),
        ("field refilled on some paths", False),
        ("set through a helper", True),
        ("chain of records", True),
        ("array refilled on some paths", False),
    ],
)
def test_state_counts_against_memory_only_if_it_can_grow(classes, name, grows):
    assert bool(stored.proof_of(job(name), classes).growth) == grows


@pytest.mark.parametrize(
    ("name", "folds"),
    [
        *((name, True) for name in ("count", "combined sum", "maximum", "greatest string", "histogram", "identity")),
        *((name, True) for name in ("bad values skipped", "keep the last object", "reflection", "secondary sort")),
        *((name, False) for name in ("list", "distinct count", "concatenation", "counts in a sorted map")),
        *((name, False) for name in ("joined strings", "chain of values", "list of keys", "combiner with a list")),
        *((name, False) for name in ("unknown code in a reducer", "reducer's own loop")),
    ],
)
def test_a_reducer_folds_its_values_only_if_it_keeps_nothing_that_grows(classes, name, folds):
    assert stored.proof_of(job(name), classes).folds_values == folds


def test_a_stored_proof_serves_until_a_class_a_setting_or_the_proof_changes(classes, monkeypatch):
    made, find = [], prove.find
    monkeypatch.setattr(prove, "find", lambda *given: made.append(1) or find(*given))
    harmless = job("harmless class from a setting")
    assert stored.proof_of(harmless, classes).refusals == {}
    assert stored.proof_of(replace(harmless, values=harmless.values | {"day": "2"}), classes).refusals == {}
    assert len(made) == 1

    plugin = harmless.values["any"]
    stateful = replace(harmless, values=harmless.values | {"any": plugin.replace("Pure", "Numbers")})
    assert set(stored.proof_of(stateful, classes).refusals) == {"splits"}
    assert stored.proof_of(harmless, classes).refusals == {}
    assert set(stored.proof_of(harmless, with_class(classes, plugin, b"")).refusals) >= {"splits", "uber"}
    stored.proof_of(harmless, classes)
    monkeypatch.setattr(stored, "version", lambda: "the next release")
    stored.proof_of(harmless, classes)
    assert len(made) == 6


def test_a_damaged_stored_proof_is_made_again(classes, tmp_path):
    before = stored.proof_of(job("list"), classes)
    [file] = tmp_path.glob("proofs/*")
    file.write_bytes(file.read_bytes()[:50])
    assert stored.proof_of(job("list"), classes) == before


def test_a_class_that_tasks_get_in_another_version_is_not_taken_on_trust(classes, tmp_path):
    harmless = job("count")
    with zipfile.ZipFile(tmp_path / "job.jar", "w") as jar:
        jar.writestr(harmless.role("reducer") + ".class", b"another")
    shipped = replace(harmless, values=harmless.values | {"mapreduce.job.jar": str(tmp_path / "job.jar")})
    assert set(stored.proof_of(shipped, classes).refusals) == {*CHANGES, *REGROUPINGS}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("static scratch", {"threads"}),
        ("last line for the driver", None),
        ("driver that reads what was combined", {"order", "splits"}),
        ("driver that makes a cache", {"order", "splits", "threads", "rerun"}),
        ("driver that counts maps", {"splits"}),
    ],
)
def test_what_the_drivers_jar_reads_counts_as_output(classes, tmp_path, name, expected):
    found = refused(with_jar(name, classes, tmp_path), classes)
    assert set(found) == (expected or set(CASES[name].refused.split()))


def test_no_word_lifts_what_the_driver_reads_where_the_tasks_cannot_be_followed(classes, tmp_path):
    counting = with_jar("driver that counts maps", classes, tmp_path)
    proof = stored.proof_of(counting, with_class(classes, counting.role("mapper"), b"damaged"))
    assert "TOTAL_LAUNCHED_MAPS" in proof.objection("turns", set(Word)).detail
    assert not proof.objection("uber", set(Word))
    assert not proof.folds_values


def test_a_class_that_is_cut_short_or_too_long_is_refused(classes):
    harmless = job("sorted copies")
    name = harmless.role("reducer")
    [data] = classes([name])
    for damaged in [*(data[:size] for size in range(0, len(data), 7)), data + b"\0"]:
        assert set(refused(harmless, with_class(classes, name, damaged))) == CHANGES


@pytest.mark.parametrize(
    ("case", "role", "aspect"), [("set through a helper", "mapper", "splits"), ("list", "reducer", "order")]
)
def test_random_damage_is_never_a_crash_or_a_grant(classes, case, role, aspect):
    unsafe = job(case)
    name = unsafe.role(role)
    [data], chance = classes([name]), random.Random(case)
    instructions = [method.code.bytes for method in ClassFile(data).methods.values()]
    for _ in range(200):
        damaged = bytearray(data)
        for _ in range(chance.choice([1, 1, 4])):
            damaged[chance.randrange(len(data))] = chance.randrange(256)
        found = refused(unsafe, with_class(classes, name, bytes(damaged)))
        # Other instructions are another program, which may well be harmless.
        assert aspect in found or not all(code in damaged for code in instructions)
