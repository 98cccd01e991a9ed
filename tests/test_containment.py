"""Probes and dry runs leave no trace, end in time, and give nothing away."""

import contextlib
import os
import signal
import socket
import socketserver
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from mradvisor import scratch
from mradvisor.probe import contain, landlock, namespace
from tests.harness import MRADVISOR, changed, our_lines, slow, tree


@pytest.fixture
def service():
    """A loopback server that counts its calls."""
    calls = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            calls.append(self.request.recv(1))

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1], calls
        server.shutdown()


@pytest.mark.parametrize("effect", ["append", "socket", slow("hadoop"), slow("child")])
def test_a_tasks_effect_happens_as_often_as_under_hadoop_and_never_in_a_dry_run(gateway, jar, text, service, effect):
    port, calls = service
    target = gateway.folder / "effects"

    def count():
        files = len(tree(target)) if target.is_dir() else target.stat().st_size if target.exists() else 0
        return files + len(calls)

    words = jar, "Driver", f"-Deffect={effect}", f"-Deffect.target={port if effect == 'socket' else target}"
    words += "Effect", "Sum", "Sum", text
    advice = gateway.advise(*words, "dry")
    assert count() == 0
    assert advice["probe"]["ran"] or advice["probe"]["skipped"]["why"] == "denied"
    gateway.compare(*words, "OUT")
    assert count() == 8 + 8


def test_a_dry_runs_driver_and_a_probes_tasks_can_make_temporary_files(gateway, jar, text):
    advice = gateway.advise(jar, "Driver", "-Ddriver.temp=true", "TempFile", "Sum", "Sum", text, "out")
    assert advice["probe"]["ran"], advice["probe"]["skipped"]


def test_a_dry_run_leaves_the_output_that_its_driver_deletes(gateway, jar, text):
    words = jar, "Driver", "-Ddriver.delete=true", "Plain", "Sum", "Sum", text, "out"
    gateway.plain("jar", *words)
    before = tree(gateway.folder / "out")
    shown = gateway.ours("advise", *words).stdout
    assert "Would change" in shown
    assert "were not seen" in shown
    assert tree(gateway.folder / "out") == before != {}
    assert gateway.ours("report", check=False).returncode == 1


@pytest.mark.matrix
def test_dry_runs_of_terasort_and_pi_leave_nothing_behind(gateway, examples):
    gateway.plain("jar", examples, "teragen", "20000", "rows")
    gateway.ours("db", "list")
    before = set(gateway.folder.rglob("*"))
    assert gateway.advise(examples, "terasort", "rows", "sorted")["probe"]["ran"]
    assert gateway.advise(examples, "pi", "2", "10")["probe"]["ran"]
    assert set(gateway.folder.rglob("*")) == before
    assert not list(gateway.scratch.iterdir())


@pytest.mark.parametrize(
    ("trouble", "why"),
    [("hang", "deadline"), ("exit", "probe-failed"), slow("memory", "probe-failed"), slow("throw", "probe-failed")],
)
def test_a_probe_that_goes_wrong_ends_and_the_job_runs(gateway, jar, text, trouble, why):
    words = jar, "Driver", f"-Dtrouble={trouble}", "Trouble", "Sum", "Sum", text
    [job] = gateway.compare(*words, "OUT")
    assert job["probe"]["skipped"]["why"] == why
    assert len(our_lines(gateway.last)) == 1
    assert not list(gateway.scratch.iterdir())
    record = text.read_text()[:40]
    assert record not in gateway.last.stderr
    assert record.encode() not in (gateway.data / "mradvisor.db").read_bytes()


def test_an_interpreter_that_only_the_workers_have_is_a_named_reason(gateway, streaming, text):
    advice = gateway.advise(streaming, "-mapper", "/opt/workers-only/python m.py", "-input", text, "-output", "out")
    assert advice["probe"]["skipped"]["why"] == "no-interpreter"


@pytest.mark.matrix
def test_with_no_containment_nothing_is_probed_unless_the_user_says_so(gateway, jar, text):
    # This kernel can contain a process, so that it cannot is the one thing that is faked.
    code = "from mradvisor.probe import contain; contain.confinement = lambda: None; "
    code += "import mradvisor.__main__ as m; m.main()"
    ours = sys.executable, "-c", code, "--probe", "always"
    target = gateway.folder / "effects"
    words = jar, "Driver", "-Deffect=append", f"-Deffect.target={target}", "Effect", "Sum", "Sum", text
    [line] = our_lines(gateway.run(*ours, "jar", *words, "first"))
    assert "no-containment" in line
    assert target.stat().st_size == 8
    refused = gateway.run(*ours, "advise", *words, "dry", check=False)
    assert (refused.returncode, target.stat().st_size) == (1, 8)

    # This is the harm that containment prevents.
    gateway.run(*ours, "--allow-uncontained", "jar", *words, "second")
    assert target.stat().st_size > 8 + 8 + 40


@pytest.mark.parametrize("way", [landlock, namespace])
def test_a_contained_process_can_change_nothing_outside_its_folder(tmp_path, monkeypatch, way):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path / "home"))
    if not (landlock.version() if way is landlock else namespace.works()):
        pytest.skip("this machine cannot contain a process in that way")
    monkeypatch.setattr(contain, "confinement", lambda: way.confine)
    (victim := tmp_path / "victim").write_text("whole")
    victim.chmod(0o644)
    before = victim.stat()
    script = """
import os, socket, sys
victim = sys.argv[1]
attempts = [lambda: open(victim, "a"), lambda: os.truncate(victim, 0), lambda: os.unlink(victim), os.setsid,
    lambda: os.rename(victim, "taken"), lambda: os.link(victim, "linked"), lambda: os.mkdir(victim + ".d"),
    lambda: open(f"/proc/{os.getppid()}/root{victim}", "a"), lambda: open(f"/dev/shm/mradvisor-{os.getpid()}", "w"),
    socket.socket, lambda: socket.socket(type=socket.SOCK_DGRAM), lambda: socket.socket(socket.AF_UNIX)]
for attempt in attempts:
    try:
        attempt()
        print("allowed")
    except OSError:
        print("refused")
os.chmod(victim, 0)
os.utime(victim, (0, 0))
print(open("own", "w").write(open(victim).read()))
"""
    command = [sys.executable, "-c", script, str(victim)]
    with scratch.folder() as folder, contain.process(command, folder, {}, cwd=folder, stdout=subprocess.PIPE) as child:
        assert child.stdout.read().split() == [b"refused"] * 12 + [b"5"]
        assert folder.stat().st_mode & 0o077 == 0
    assert (victim.stat().st_mode, victim.stat().st_mtime, victim.read_text()) == (
        before.st_mode,
        before.st_mtime,
        "whole",
    )


def processes_using(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.fsencode(folder) in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found


def parent(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().split()[3])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@contextlib.contextmanager
def hanging_probe(gateway, jar, text):
    """Yields the command's process, and the advisor's pid, once the probe has begun."""
    command = [
        *MRADVISOR,
        "--probe",
        "always",
        "jar",
        jar,
        "Driver",
        "-Dtrouble=hang",
        "Trouble",
        "Sum",
        "Sum",
        text,
        "out",
    ]
    # A test run in the background may have inherited an ignored SIGINT, and the JVM would inherit it too.
    options = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, cwd=gateway.folder, env=gateway.env, text=True, **options) as process:
        wait_until(lambda: list(gateway.scratch.glob("*/local*")))
        [probe] = processes_using(gateway.scratch)
        yield process, parent(probe)


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_acts_as_on_a_jvm_and_leaves_no_probe(gateway, jar, text, sent, code):
    with hanging_probe(gateway, jar, text) as (process, _):
        process.send_signal(sent)
        process.communicate()
    assert process.returncode == code
    wait_until(lambda: not processes_using(gateway.folder))
    assert not list(gateway.scratch.iterdir())
    assert not (gateway.folder / "out").exists()


def test_if_the_advisor_is_killed_the_job_runs_and_the_next_run_removes_the_sample(gateway, jar, text):
    with hanging_probe(gateway, jar, text) as (process, advisor):
        os.kill(advisor, signal.SIGKILL)
        said = process.communicate()[1]
    assert process.returncode == 0
    assert said.count("mradvisor: not tuned") == 1
    assert (gateway.folder / "out/_SUCCESS").exists()
    assert not processes_using(gateway.scratch)
    assert list(gateway.scratch.iterdir())
    gateway.ours("jar", jar, "Driver", "Plain", "Sum", "Sum", text, "next")
    assert not list(gateway.scratch.iterdir())


@pytest.mark.matrix
def test_if_the_advisor_is_killed_a_hung_script_of_the_probe_ends_too(gateway, streaming, text):
    script = gateway.folder / "hang.sh"
    script.write_text('[ -z "$MRADVISOR_SCRATCH" ] || { touch "$TMPDIR/hung"; sleep 600; }\nexec cat\n')
    words = "--probe", "always", "jar", streaming, "-mapper", f"sh {script}", "-input", text, "-output", "out"
    with subprocess.Popen([*MRADVISOR, *words], cwd=gateway.folder, env=gateway.env) as process:
        wait_until(lambda: list(gateway.scratch.glob("*/tmp/hung")))
        os.kill(parent(os.getpgid(processes_using(gateway.scratch)[0])), signal.SIGKILL)
    assert process.returncode == 0
    wait_until(lambda: not processes_using(gateway.scratch))
    gateway.ours("jar", streaming, "-input", script, "-output", "sweeps")


def advisors_own_kb(gateway):
    """The process that learns from a job is not the advisor. It starts when the job ends, and may go at any moment."""
    found = []
    for pid in processes_using(gateway.folder / "data"):
        with contextlib.suppress(OSError):
            command, status = (Path(f"/proc/{pid}/{name}").read_text() for name in ("cmdline", "status"))
            if "python" in command.partition("\0")[0] and "learning" not in command and "RssAnon:" in status:
                # The rest is pages of Python's and numpy's libraries, which all advisors on a gateway share.
                found.append(int(status.partition("RssAnon:")[2].split()[0]))
    return found


def test_while_a_probed_job_runs_the_advisor_holds_under_50_mb_of_its_own(gateway, jar, text):
    release = gateway.folder / "release"
    words = "--probe", "always", "jar", jar, "Driver", f"-Ddriver.until={release}", "InHouse", "Sum", "Sum", text, "out"
    with subprocess.Popen([*MRADVISOR, *words], cwd=gateway.folder, env=gateway.env) as process:
        try:
            wait_until((gateway.folder / "out/_SUCCESS").exists)
            held_kb = advisors_own_kb(gateway)
        finally:
            release.touch()
    assert max(held_kb) < 50 * 1024
    assert (process.returncode, gateway.report()[0]["probe"]["ran"]) == (0, True)


def test_a_job_that_finds_no_slot_launches_at_once(gateway, jar, text):
    with socket.socket(socket.AF_UNIX) as first, socket.socket(socket.AF_UNIX) as second:
        first.bind("\0mradvisor-probe-0")
        second.bind("\0mradvisor-probe-1")
        [job] = gateway.compare(jar, "Driver", "Plain", "Sum", "Sum", text, "OUT")
    assert job["probe"]["skipped"]["why"] == "no-slot"


def test_no_secret_and_no_record_is_kept_or_shown(gateway, jar, text):
    gateway.env["SERVICE_TOKEN"] = "s3cr3t-env"
    secrets = (
        "-Dfs.s3a.secret.key=s3cr3t-key",
        "-Ddb.url=jdbc:x://u:s3cr3t-url@h",
        "-Dmapred.child.java.opts=-Dpw=s3cr3t-opt",
    )
    [job] = gateway.compare(jar, "Driver", *secrets, "InHouse", "Sum", "Sum", text, "OUT")
    assert changed(job)
    shown = "".join(our_lines(gateway.last)) + gateway.ours("report").stdout + gateway.ours("report", "--json").stdout
    kept = b"".join(file.read_bytes() for file in gateway.data.rglob("*") if file.is_file()) + shown.encode()
    assert b"s3cr3t" not in kept
    assert not any(word.encode() in kept for word in text.read_text()[:5000].split() if len(word) > 7)
