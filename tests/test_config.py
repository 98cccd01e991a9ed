import getpass
import json
import os
import time
from pathlib import Path

import pytest
from msgspec.structs import asdict, replace
from sqlite_utils import Database

from benchmarks import cluster
from mradvisor import config
from mradvisor.hadoop import queues
from mradvisor.model.errors import AdvisorError
from mradvisor.model.job import Job
from mradvisor.model.policy import Mode
from mradvisor.model.proof import Word
from tests.harness import Gateway
from tests.records import job


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "SITE_FILE", tmp_path / "site.toml")
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))

    def write_and_load(site, user=""):
        (tmp_path / "site.toml").write_text(site, newline="")
        (tmp_path / "config.toml").write_text(user)
        return config.load()

    return write_and_load


def test_rules_match_by_user_queue_and_job_and_the_last_wins(load):
    loaded = load("""
        mode = "off"
        [[rule]]
        user = "etl*"
        mode = "tune"
        [[rule]]
        queue = "prod"
        job = "billing-*"
        mode = "observe"
    """)
    billing = job(site={"mapreduce.job.queuename": "prod", "mapreduce.job.name": "billing-7"})
    assert not loaded.is_off
    assert loaded.policy(replace(job(), user="other")).mode is Mode.OFF
    assert loaded.policy(replace(job(), user="etl2")).mode is Mode.TUNE
    assert loaded.policy(replace(billing, user="etl2")).mode is Mode.OBSERVE


def test_the_user_can_tighten_but_not_loosen(load):
    site = 'mode = "observe"\nsample = false\nallow_layout = false\n[bounds]\n"mapreduce.task.io.sort.mb" = [8, 64]\n'
    user = 'mode = "tune"\nsample = true\nallow_layout = true\n[bounds]\n"mapreduce.task.io.sort.mb" = [16, 999]\n'
    policy = load(f"{site}[workers]\ncores = 4", f"{user}[workers]\ncores = 64").policy(job(), allow_layout=True)
    assert (policy.mode, policy.sample, policy.allow_layout, policy.worker_cores) == (Mode.OBSERVE, False, False, 4)
    assert policy.bounds == {"mapreduce.task.io.sort.mb": (16, 64)}
    assert load("", 'mode = "off"').is_off


def test_the_workers_cores_link_and_disks(load):
    policy = load("[workers]\ncores = 0.45\nlink_mbit_per_second = 100", "workers.disk_mb_per_second = 120").policy()
    assert (policy.worker_cores, policy.link_bytes_per_second, policy.disk_bytes_per_second) == (0.45, 12.5e6, 120e6)


@pytest.mark.parametrize(("pattern", "sampled"), [("/in", False), ("/", False), ("/i*", False), ("/i", True)])
def test_paths_can_be_kept_from_sampling(load, pattern, sampled):
    assert load(f'no_sample = ["{pattern}"]').policy(job()).sample is sampled


def test_a_file_saved_on_windows_reads_like_any_other(load):
    assert load('\ufeff# site\r\n\r\nmode = "observe"\r\n').policy().mode is Mode.OBSERVE


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('mode = "tune"\n[[rule]]\nmode = "off"\n[[rule]]\nmode = "on"', "line 5, key mode"),
        ('mode = "OBSERVE"', "it takes off, observe, tune"),
        ('[workers]\ndisks = "ssd"', "line 2, key disks: .*it takes flash, spinning"),
        ("# mod\nmod = 1", "line 2, key mod"),
        ("[workers]\ncores = 0", "line 2, key cores"),
        ("[workers]\ncores = nan", "line 2, key cores"),
        ("[workers]\nlink_mbit_per_second = 0", "line 2, key link_mbit_per_second"),
        ("[workers]\ndisk_mb_per_second = inf", "line 2, key disk_mb_per_second"),
        ('forbid = ["io.sort"]', "line 1, key io.sort"),
        ('[bounds]\n"mapreduce.task.io.sort.mb" = [9, 1]', "line 2, key mapreduce.task.io.sort.mb"),
        ('[bounds]\n"mapreduce.task.io.sort.mb" = [nan, 1]', "line 2, key mapreduce.task.io.sort.mb"),
        ('[bounds]\n"mapreduce.task.io.sort.mb" = [inf, inf]', "line 2, key mapreduce.task.io.sort.mb"),
        ('\n"a - at b" = 1', "line 2, key a - at b"),
        ("\nmode = tune", "line 2"),
        ("#" * (2 << 20), "larger than the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_an_invalid_file_names_the_line_and_the_key(load, text, said):
    with pytest.raises(AdvisorError, match=said):
        load(text)


EXCESSIVE = {
    "arrays": ("\nforbid = " + "[" * 100_000, r"nested more than 16 deep \(at line 2\)"),
    "inline tables": ("workers = " + "{a=" * 100_000, "nested more than 16 deep"),
    "nesting after strings": ('a = ["""x"""", \'\\\', "\\"#", ' + "[" * 100_000, "nested more than 16 deep"),
    "dotted key": ("a." * 400_000 + "a = 1", "more than 16 parts"),
    "quoted dotted key": ('"a" . ' * 100_000 + "a = 1", "more than 16 parts"),
    "table header": ("[" + "a." * 400_000 + "a]", "more than 16 parts"),
    "decimal": ("workers.cores = " + "9" * 1_000_000, "more than 200 characters"),
    "hexadecimal": ("workers.cores = 0x" + "f" * 1_000_000, "more than 200 characters"),
    "cores": ("workers.cores = " + "9" * 100, "line 1, key cores"),
    "rules": ("[[rule]]\n" * 100_000, "more than 50,000"),
    "values": ("forbid = [" + "1," * 500_000 + "]", "more than 50,000"),
    "one pattern": (f'no_sample = ["{"[" * 100_000}"]', "key no_sample"),
    "patterns": (f"no_sample = {[f'/{n:0900}' for n in range(1000)]}", "100,000 characters"),
    "sets": (f"no_sample = {['[' * n for n in range(100)]}", "1,000 sets"),
    "quoted key": (f'"{"k" * 1_000_000}" = 1', "unknown field"),
    "value": (f'mode = "{"v" * 1_000_000}"', "line 1, key mode"),
    "blank lines": ("\n" * 1_000_000 + "mod = 1", "line 1000001, key mod"),
    "open strings": ('"\\' * 500_000, "cannot be read"),
}


@pytest.mark.parametrize("kind", EXCESSIVE)
def test_excessive_config_gets_a_short_refusal_within_a_second(load, kind):
    text, said = EXCESSIVE[kind]
    began = time.process_time()
    with pytest.raises(AdvisorError, match=said) as refusal:
        load(text)
    assert time.process_time() - began < 1
    assert len(str(refusal.value)) < 1000


def test_a_large_site_is_within_the_limits_and_free_text_does_not_count(load):
    noise = "[{." * 20
    rules = "".join(f'[[rule]] # {noise}\nuser = "u{n}"\nqueue = "q.*"\nmode = "off"\n' for n in range(3000))
    [site, _] = load(f"no_sample = ['{noise}', \"{noise}\", '''\n{noise}''', \"\"\"\n{noise}\"\"\"]\n{rules}").files
    assert (site.no_sample, len(site.rule)) == ((noise,) * 4, 3000)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (os.mkfifo, "did not end within 0.5 s"),
        (os.mkdir, "Is a directory"),
        (lambda path: path.symlink_to("/dev/zero"), "larger than the limit of 1 MB"),
        (lambda path: path.write_bytes('mode = "off"'.encode("utf-16")), r"not UTF-8 \(at line 1\)"),
        (lambda path: path.write_bytes("\n# caf\xe9".encode("cp1252")), r"not UTF-8 \(at line 2\)"),
    ],
)
def test_config_that_is_no_text_file_is_refused(tmp_path, make, said):
    make(tmp_path / "config.toml")
    with pytest.raises(AdvisorError, match=said):
        config.read(tmp_path / "config.toml")


def test_config_may_be_a_pipe_that_ends_or_the_null_device():
    reader, writer = os.pipe()
    os.write(writer, b'mode = "observe"\r')
    os.close(writer)
    assert config.read(Path(f"/dev/fd/{reader}")).mode is Mode.OBSERVE
    os.close(reader)
    assert config.read(Path(os.devnull)).mode is None


@pytest.mark.parametrize(
    ("site", "user", "option", "setting", "given"),
    [
        ("", "", False, "false", False),
        ("", "", True, "false", True),
        ("", "", False, " TRUE", True),
        ("allow_reorder = true", "", False, "", True),
        ("", '[[rule]]\njob = "night*"\nallow_reorder = true', False, "", True),
        ("", '[[rule]]\njob = "day*"\nallow_reorder = true', False, "", False),
        ("allow_reorder = false", "allow_reorder = true", True, "true", False),
        ('allow_reorder = true\n[[rule]]\njob = "night*"\nallow_reorder = false', "", True, "true", False),
    ],
)
def test_anyone_can_allow_reordering_unless_a_file_says_no(load, site, user, option, setting, given):
    nightly = job(user={"mapreduce.job.name": "nightly", "mradvisor.reorder": setting})
    assert load(site, user).policy(nightly, allow_reorder=option).words == ({Word.REORDER} if given else set())


def test_neither_word_implies_the_other(load):
    assert load("").policy(job(user={"mradvisor.stateless": "true"})).words == {Word.STATELESS}


def located(values=None, **facts):
    return Job(**asdict(job(user=values)) | {"splits": (), "user": "ann"} | facts)


@pytest.mark.parametrize(
    ("pattern", "path", "sampled"),
    [
        ("/secure", "hdfs://vault:8020/secure/a", False),
        ("hdfs://vault/*", "hdfs://vault:8020/a", False),
        ("hdfs://vault:8020", "hdfs://vault:8020/a", False),
        ("hdfs://vault/*", "hdfs://other/a", True),
        ("file:///secure", "file:/secure/a", False),
        ("/*/secure", "hdfs://vault/a#b?/secure/a", False),
        ("/secure", "hdfs://vault/secure2/a", True),
    ],
)
def test_a_path_is_known_however_it_is_spelt(load, pattern, path, sampled):
    assert load(f'no_sample = ["{pattern}"]').policy(located(more_paths=("/open", path))).sample is sampled


@pytest.mark.parametrize(
    ("folders", "sampled"),
    [
        ("hdfs://nn/data/open,hdfs://nn/logs/2027-*", True),
        ("hdfs://nn/data/secure2", True),
        ("hdfs://nn/data/open,hdfs://nn/data/secure/a", False),
        ("hdfs://nn/data", False),
        ("hdfs://nn/data/{open\\,secure}", False),
        ("hdfs://nn/*/secure", False),
        ("secure", False),
        ("", False),
    ],
)
def test_splits_that_hide_their_files_are_judged_by_the_input_settings(load, folders, sampled):
    hiding = located({"mapreduce.input.fileinputformat.inputdir": folders}, hides_paths=True)
    assert load('no_sample = ["/data/secure"]').policy(hiding).sample is sampled
    assert load("").policy(hiding).sample


CAPACITY = {"root.queues": "default, org,people", "root.org.queues": "finance,lab"}
FAIR = {
    "yarn.resourcemanager.scheduler.class": "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
}


def mapped(mappings, **more):
    return CAPACITY | {"queue-mappings": mappings} | more


def by_json(*rules):
    return CAPACITY | {"mapping-rule-format": "json", "mapping-rule-json": json.dumps({"rules": rules})}


def policy_of(rules):
    declared = '<queue name="root"><queue name="org"><queue name="finance"/></queue></queue>'
    return f"<allocations>{declared}<queuePlacementPolicy>{rules}</queuePlacementPolicy></allocations>"


@pytest.mark.parametrize(
    ("asked", "scheduler", "pattern", "matches"),
    [
        ("finance", CAPACITY, "root.org.*", "yes"),
        ("root.org.finance", CAPACITY, "finance", "yes"),
        ("root.org.finance", CAPACITY, "org.finance", "yes"),
        ("lab", CAPACITY, "finance", "no"),
        ("default", CAPACITY, "finance", "no"),
        ("default", mapped("u:bob:lab, u:ann:finance"), "finance", "yes"),
        ("default", mapped("u:ann:finance"), "default", "no"),
        ("lab", mapped("u:ann:finance"), "finance", "no"),
        ("lab", mapped("u:ann:finance", **{"queue-mappings-override.enable": "true"}), "finance", "yes"),
        ("default", mapped("g:accounts:finance,u:ann:lab"), "finance", "maybe"),
        ("default", mapped("g:accounts:finance,u:ann:lab"), "root.org.*", "yes"),
        ("default", mapped("u:%user:people.%user"), "root.people.ann", "maybe"),
        ("default", mapped("u:%user:people.%user"), "finance", "no"),
        ("default", mapped("u:%user:%primary_group"), "finance", "maybe"),
        (
            "default",
            by_json({"type": "user", "matches": "*", "policy": "custom", "customPlacement": "lab"}),
            "lab",
            "yes",
        ),
        ("default", by_json({"type": "user", "matches": "bob", "policy": "primaryGroup"}), "lab", "no"),
        ("default", by_json({}), "lab", "maybe"),
        ("default", {}, "finance", "maybe"),
        ("default", {}, "*", "yes"),
        ("finance", {}, "finance", "yes"),
        ("finance", {}, "root.org.finance", "maybe"),
        ("finance", {}, "root.org.lab", "no"),
        ("default", "<allocations/>", "root.ann", "yes"),
        ("org.finance", "<allocations/>", "root.org.finance", "yes"),
        ("default", None, "finance", "maybe"),
        ("lab", None, "finance", "no"),
        ("lab", policy_of('<rule name="default" queue="org.finance"/>'), "finance", "yes"),
        ("lab", policy_of('<rule name="specified" create="false"/><rule name="user"/>'), "ann", "maybe"),
        ("org.finance", policy_of('<rule name="specified" create="false"/><rule name="user"/>'), "ann", "no"),
        ("default", policy_of('<rule name="nestedUserQueue"><rule name="primaryGroup"/></rule>'), "ann", "yes"),
        ("default", policy_of('<rule name="nestedUserQueue"><rule name="primaryGroup"/></rule>'), "lab.*", "maybe"),
        ("lab", "<allocations", "finance", "maybe"),
    ],
)
def test_a_rule_tightens_if_the_job_may_land_in_its_queue_and_loosens_if_it_must(
    load, asked, scheduler, pattern, matches
):
    is_capacity = isinstance(scheduler, dict)
    submitted = located({"mapreduce.job.queuename": asked} | ({} if is_capacity else FAIR))
    capacity = {f"yarn.scheduler.capacity.{name}": value for name, value in scheduler.items()} if is_capacity else {}
    allocations = scheduler.encode() if isinstance(scheduler, str) else None
    submitted = replace(submitted, queues=queues.possible(submitted, capacity, allocations))
    policy = load(f'[[rule]]\nqueue = "{pattern}"\nmode = "off"\nallow_layout = true').policy(submitted)
    assert (policy.mode is Mode.OFF, policy.allow_layout) == (matches != "no", matches == "yes")


@pytest.mark.matrix
@pytest.mark.parametrize("scheduler", ["capacity", "fair"])
def test_a_rule_holds_for_the_queue_in_which_a_real_scheduler_places_the_job(tmp_path, cache, jar, scheduler):
    allocations = tmp_path / "allocations.xml"
    rules = '<rule name="specified"/><rule name="default" queue="org.finance"/>'
    allocations.write_text(policy_of(rules))
    shares = {"default": 0, "org": 100, "people": 0, "org.finance": 50, "org.lab": 50}
    capacity = mapped(f"u:{getpass.getuser()}:finance") | {f"root.{name}.capacity": n for name, n in shares.items()}
    site = {f"yarn.scheduler.capacity.{name}": value for name, value in capacity.items()}
    site = site if scheduler == "capacity" else FAIR | {"yarn.scheduler.fair.allocation.file": allocations}
    with cluster.running(tmp_path, site) as hadoop:
        gateway = Gateway(hadoop, tmp_path, cache, local=False)
        gateway.configure('sample = false\n[[rule]]\nqueue = "root.org.finance"\nsample = true')
        gateway.plain("fs", "-put", allocations, "/in")
        seen = {}
        for number, options in enumerate([[], ["-Dmapred.job.queue.name=root.org.lab"]]):
            gateway.ours("--probe", "never", "jar", jar, "Driver", *options, "Plain", "-", "-", "/in", f"/out{number}")
            [run] = gateway.report()
            application = run["outcome"]["job_id"].replace("job", "application")
            queue = cluster.get(f"http://127.0.0.1:8088/ws/v1/cluster/apps/{application}")["app"]["queue"]
            seen[queue] = run["probe"]["skipped"]["why"]
    assert seen == {"root.org.finance": "probe-off", "root.org.lab": "not-sampled"}
    recorded = Database(gateway.data / "mradvisor.db")["jobs"].rows_where(order_by="id")
    assert [row["queue"] for row in recorded] == ["org.finance", "org.lab"]
