"""`mradvisor doctor`'s findings: what was looked at, whether it is well, and what was found or how to fix it."""

import functools
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from mradvisor import config
from mradvisor.cli.shared import Prefix
from mradvisor.findings import fatal
from mradvisor.hadoop import describe, executions, hook, host, passage, shim, site_files
from mradvisor.hadoop.messages.hook import AskSite, SiteSettings
from mradvisor.model.decision import Decision
from mradvisor.model.errors import AdvisorError, cause
from mradvisor.model.plan import Plan
from mradvisor.model.policy import Policy
from mradvisor.probe import contain, landlock
from mradvisor.store import database, references, shared


def examine(prefix: Prefix) -> list[tuple[str, bool, str]]:
    findings: list[tuple[str, bool, str]] = []

    def check(what: str, look: Callable[[], object]) -> bool:
        try:
            findings.append((what, True, str(look())))
        except (AdvisorError, OSError) as error:
            findings.append((what, False, cause(error)))
        return findings[-1][1]

    policy = config.load().policy() if check("Config", _config) else Policy()
    if check("Hadoop", lambda: prefix.hadoop()[0]) and check("Shim", lambda: shim.build(prefix.hadoop())):
        if _has_sound_site_files(prefix.hadoop(), check):
            with host.start(prefix.hadoop(), shim.build(prefix.hadoop())) as trusted:
                if check("Cluster", lambda: _cluster(trusted, policy)):
                    check("Defaults", lambda: _defaults(trusted, policy))
        for command in passage.commands(prefix.hadoop()):
            check("Path", functools.partial(passage.verdict, command, shim.build(prefix.hadoop())))
    check("Probes", _containment)
    check("Database", lambda: f"{database.path()}, {len(references.in_use(database.connect(), None))} references")
    if team := policy.shared_db:
        check("Shared", lambda: f"{team}, {len(references.in_use(shared.read(Path(team)), None))} references")
    return findings


def _config() -> str:
    files = [str(path) for path in config.paths() if path.exists()]
    return f"mode {config.load().policy().mode}; {', '.join(files) or 'no config file'}"


def _has_sound_site_files(hadoop: list[str], check: Callable[[str, Callable[[], object]], bool]) -> bool:
    try:
        folder = hook.config_folder(hadoop)
    except AdvisorError:
        return True  # Hadoop then runs on its defaults.
    return check("Site files", lambda: site_files.check(folder))


def _defaults(trusted: host.Host, policy: Policy) -> str:
    """Check a job that sets nothing itself."""
    job = replace(describe.ANY_JOB, values=trusted.ask(AskSite(), SiteSettings).values)
    cluster = describe.cluster(describe.cluster_facts(trusted), policy, job)
    decision = Decision(fingerprint="", cluster=cluster, plan=Plan(maps=0))
    if found := fatal(executions.of_job(job, (), 0), decision):
        cure = "".join(f", {name}={value}" for name, value in found.values.items())
        raise AdvisorError(f"with the site's settings, {found.evidence}; in mapred-site.xml, {found.advice}{cure}")
    return "a job with the site's settings can start"


def _cluster(trusted: host.Host, policy: Policy) -> str:
    facts = describe.cluster_facts(trusted)
    found = describe.cluster(facts, policy)
    versions = f"Hadoop {found.hadoop_version} on Java {found.java_version}; files on {facts.default_fs}"
    if found.is_local:
        return f"{versions}; local mode, {found.cores} cores, {found.node_mb:,} MB of heap"
    return (
        f"{versions}; YARN, {found.nodes} x {found.node_mb:,} MB, {found.cores_per_node} cores each "
        f"(by {found.cores_from}); containers of {found.container_min_mb:,} to {found.container_max_mb:,} MB"
    )


def _containment() -> str:
    if not contain.confinement():
        raise AdvisorError(
            "neither Landlock nor a user namespace works here, so jobs are tuned without a probe; "
            "allow user namespaces, or use Linux 5.13 or later"
        )
    abi = landlock.version()
    return f"contained by {f'Landlock (ABI {abi})' if abi else 'a user namespace'} and seccomp"
