import compileall

import pytest
from hypothesis import settings

from benchmarks import cluster, workloads
from mradvisor import places
from mradvisor.curate import corpus
from mradvisor.hadoop import embedded
from tests.harness import JOBS, Gateway

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# These start no Hadoop, but make many plans, proofs or pages. With them the quick tests would take six minutes.
LENGTHY = {
    "test_advised_values",
    "test_decide",
    "test_learning",
    "test_lessons",
    "test_nightly",
    "test_no_failure",
    "test_plan_limits",
    "test_predictions",
    "test_proof",
    "test_range_plans",
    "test_scan",
    "test_scan_page",
    "test_setbacks",
    "test_workers",
}


def pytest_sessionstart():
    """Compile as an install does. Under PYTHONDONTWRITEBYTECODE every command would otherwise do it again."""
    compileall.compile_dir(places.PACKAGE, quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        starts_hadoop = {"hadoop", "yarn_hadoop", "examples"} & set(item.fixturenames)
        if not (starts_hadoop or item.get_closest_marker("matrix") or item.path.stem in LENGTHY):
            item.add_marker("quick")


@pytest.fixture(scope="session")
def hadoop():
    return embedded.local_mode()


@pytest.fixture(scope="session")
def examples():
    return embedded.tool_jars()[0]


@pytest.fixture(scope="session")
def streaming():
    return embedded.tool_jars()[1]


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Shared, so that the shim is compiled once."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def jar(hadoop, cache):
    return workloads.build_jar(hadoop, cache / "jobs.jar", JOBS)


@pytest.fixture(scope="session")
def text(cache):
    corpus.write_text(cache / "text", 2_000_000)
    return cache / "text"


@pytest.fixture
def gateway(hadoop, tmp_path, cache):
    return Gateway(hadoop, tmp_path, cache)


@pytest.fixture(scope="module")
def yarn_hadoop(tmp_path_factory, request):
    """A module's CLUSTER_SITE holds more settings for it."""
    with cluster.running(tmp_path_factory.mktemp("yarn"), getattr(request.module, "CLUSTER_SITE", None)) as command:
        yield command


@pytest.fixture
def yarn(yarn_hadoop, tmp_path, cache):
    return Gateway(yarn_hadoop, tmp_path, cache, local=False)
