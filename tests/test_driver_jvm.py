"""The flags that the driver's own JVM is started with."""

import pytest

from mradvisor import driver_jvm
from mradvisor.decide.jvm_options import HUGE_PAGES, LATE_OPTIMIZER


@pytest.mark.parametrize(
    ("config", "own", "tuned"),
    [
        ("", "-XX:+UseParallelGC", True),
        ("", "-XX:Tier4BackEdgeThreshold=50000", False),
        ('forbid = ["HADOOP_CLIENT_OPTS"]', "", False),
        ('mode = "observe"', "", False),
        ('[[rule]]\nqueue = "finance"\nmode = "off"', "", False),
    ],
)
def test_a_real_driver_gets_them_unless_somebody_chose_otherwise(gateway, jar, config, own, tuned):
    gateway.configure(config)
    gateway.env["HADOOP_CLIENT_OPTS"] = f"-XX:+PrintCommandLineFlags {own}"
    started_with = gateway.ours("jar", jar, "Absent", check=False).stdout.split()
    assert {"-XX:+PrintCommandLineFlags", *own.split()} <= set(started_with)
    assert [flag in started_with for flag in LATE_OPTIMIZER] == [tuned] * len(LATE_OPTIMIZER)


@pytest.mark.parametrize(
    ("kernel", "environment", "asked"),
    [
        ("always [madvise] never", {}, True),
        ("always [madvise] never", {"JAVA_TOOL_OPTIONS": "-XX:-UseTransparentHugePages"}, False),
        ("always [madvise] never", {"HADOOP_OPTS": "-XX:+UseLargePages"}, False),
        ("always [madvise] never", {"HADOOP_OPTS": "-XX:+UseZGC"}, False),
        ("always madvise [never]", {}, False),
        (None, {}, False),
    ],
)
def test_huge_pages_are_asked_for_only_where_the_kernel_waits_to_be(tmp_path, monkeypatch, kernel, environment, asked):
    monkeypatch.setattr(driver_jvm, "HUGE_PAGE_MODE", tmp_path / "enabled")
    if kernel:
        (tmp_path / "enabled").write_text(kernel)
    assert (HUGE_PAGES in driver_jvm.flags(environment)) == asked
