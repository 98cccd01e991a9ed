"""What is known of workers, and the codec and collector that follow from it. No Hadoop runs here."""

import time

import pytest
from msgspec.structs import replace

from mradvisor.decide import compression, memory, survey
from mradvisor.decide.plan import decide
from mradvisor.decide.rules.codec import PORTABLE_SNAPPY, Codec
from mradvisor.decide.rules.native_collector import IO, NativeCollector
from mradvisor.hadoop import sightings
from mradvisor.hadoop.messages.common import Count
from mradvisor.model import collectors, footprint, settings
from mradvisor.model.outcome import Outcome
from mradvisor.model.past import Pin
from mradvisor.model.policy import Mode, Policy
from mradvisor.model.proof import Proof
from mradvisor.model.risk import Reach
from mradvisor.model.shape import UNTUNED, Shape
from mradvisor.model.workers import NATIVE_LIBRARY, Workers, like_gateway
from mradvisor.pipeline import workers
from mradvisor.store import database
from tests import records

EVERYTHING = "cores=0.45 snappy native native-snappy"
SNAPPY = frozenset({"snappy"})
EQUIPPED = Workers(codecs=SNAPPY, has_native_collector=True, native_codecs=SNAPPY, looks=8)
SITE = {"yarn.resourcemanager.address": "manager:8032", "mapreduce.job.output.key.class": f"{IO}Text"}
SPREAD = {settings.REDUCERS: "4"}
SLOW, FAST = 2e6, 1e10
COMPRESSING, NATIVE = Shape(compress=True), Shape(native_sort=True)


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setenv("MRADVISOR_HOME", str(tmp_path))
    return database.connect()


def four_nodes(**fields):
    return records.cluster(**{"nodes": 4, "link_bytes_per_second": SLOW} | fields)


def sort(seen=EQUIPPED, site=None, user=None, **fields):
    job = records.job(site=SITE | (site or {}), user=user)
    return records.situation("terasort", job=job, cluster=four_nodes(workers=seen), **fields)


def advised(db, site=SITE, **cluster):
    profile = records.REFERENCES["terasort"].profile
    return records.advised(db, records.job(site=site, user=SPREAD), profile, cluster=four_nodes(**cluster))


def planned(kind="terasort", input_bytes=10**10, site=None, user=SPREAD, past=(), **cluster):
    job = records.job(input_bytes, site=SITE | (site or {}), user=user)
    return decide(records.situation(kind, job=job, past=past, cluster=four_nodes(**{"workers": EQUIPPED} | cluster)))


def report(db, *names, days_ago=0):
    counters = [Count(group=sightings.GROUP, name=name, value=4) for name in names]
    workers.learn(db, advised(db), list(sightings.among(counters, time.time() - days_ago * 86400, "3.4.3")))


def surveys(plan):
    return plan.values.get(settings.COLLECTOR, "").startswith(collectors.SURVEY)


def test_a_first_run_gets_portable_snappy_and_the_survey_and_the_next_what_was_seen(db):
    first = advised(db).decision.plan
    assert first.values[settings.CODEC] == PORTABLE_SNAPPY
    assert first.values[settings.COLLECTOR] == f"{collectors.SURVEY},{collectors.STOCK}"
    assert first.reach is Reach.JVM
    report(db, EVERYTHING)
    second = advised(db).decision
    assert second.cluster.workers.cores == 0.45
    assert second.plan.values[settings.CODEC] == compression.SNAPPY
    assert second.plan.values[settings.COLLECTOR] == f"{collectors.NATIVE},{collectors.STOCK}"


def test_a_first_run_tries_the_native_collector_of_the_gateway_until_a_worker_is_seen_without_it(db):
    assert like_gateway(["libhadoop.so"]) == Workers()
    guess = like_gateway(["libhadoop.so", NATIVE_LIBRARY])
    first = advised(db, workers=guess).decision.plan
    assert first.values[settings.CODEC] == PORTABLE_SNAPPY
    assert first.values[settings.COLLECTOR] == f"{collectors.SURVEY},{collectors.NATIVE},{collectors.STOCK}"
    report(db, "cores=2.00 snappy")
    assert settings.COLLECTOR not in advised(db, workers=guess).decision.plan.values


def test_the_codec_is_chosen_where_the_link_or_the_disk_is_the_limit_and_nowhere_else():
    assert planned(link_bytes_per_second=SLOW, disk_bytes_per_second=FAST).shape.compress
    assert planned(input_bytes=10**11, link_bytes_per_second=FAST, disk_bytes_per_second=SLOW).shape.compress
    assert not planned(input_bytes=10**11, link_bytes_per_second=FAST, disk_bytes_per_second=FAST).shape.compress


def test_a_slow_link_gets_no_codec_where_little_crosses_it_or_nothing_shrinks():
    assert not planned(nodes=1, disk_bytes_per_second=FAST).shape.compress
    assert not planned(user={settings.REDUCERS: "0"}).shape.compress
    noise = records.past("SUCCEEDED", shape=COMPRESSING, sent_bytes=100, shuffled_bytes=100)
    assert not planned(past=(noise,)).shape.compress


def test_local_mode_gets_no_codec_and_no_word_about_one():
    local = records.cluster(framework="local", seek_ms=12.5)
    assert not Codec().options(records.situation("terasort", job=records.job(site=records.LOCAL), cluster=local))


def test_snappy_replaces_a_sites_slow_codec_but_not_a_quick_one_or_the_users():
    deflating = {settings.COMPRESS: "true", settings.CODEC: compression.DEFLATE}
    quick = deflating | {settings.CODEC: f"{IO}compress.Lz4Codec"}
    assert planned(site=deflating, link_bytes_per_second=FAST).values[settings.CODEC] == compression.SNAPPY
    assert settings.CODEC not in planned(site=quick).values
    assert settings.CODEC not in planned(user=SPREAD | deflating, link_bytes_per_second=FAST).values


def test_the_codec_stays_off_a_merge_whose_open_files_would_crowd_the_container():
    def fits(container_mb):
        job = records.job(10**11, site=SITE | {settings.SORT_FACTOR: "100", settings.REDUCE_MB: container_mb})
        return Codec().fits(records.situation("terasort", job=job, cluster=four_nodes()), COMPRESSING)

    assert (fits("1024"), fits("2048")) == (False, True)
    assert Codec().objection(sort(site={compression.SNAPPY_BUFFER: "8388608"}))


def test_the_native_collector_is_chosen_for_a_job_that_sorts_where_workers_have_it():
    assert planned("wordcount").shape.native_sort
    assert not planned("wordcount", workers=replace(EQUIPPED, has_native_collector=False)).shape.native_sort
    assert not planned("wordcount", user={settings.REDUCERS: "0"}).shape.native_sort


@pytest.mark.parametrize("shape", [NATIVE, replace(NATIVE, lean_maps=True), replace(NATIVE, sort_mb=400)])
def test_the_container_holds_the_heap_and_the_native_buffer_beside_it(shape):
    situation = sort(site={settings.SORT_MB: "200"})
    values = NativeCollector().settings(situation, shape)
    size = memory.size(situation, shape, "map")
    assert f"-Xmx{size.heap_mb}m" in values[settings.MAP_OPTIONS]
    assert size.heap_mb + footprint.SERIAL_OUTSIDE_MB["map"] + situation.sort_mb(shape) <= values[settings.MAP_MB]


def test_a_container_that_the_user_chose_gets_the_native_collector_only_if_its_buffer_fits():
    def fits(options):
        return NativeCollector().fits(sort(user={settings.MAP_MB: "1024", settings.MAP_OPTIONS: options}), NATIVE)

    assert (fits("-Xmx800m"), fits("-Xmx500m")) == (False, True)


def test_one_worker_that_lacks_a_thing_rules_it_out_until_that_has_expired(db):
    report(db, "cores=2.00", days_ago=10)
    report(db, EVERYTHING)
    decision = advised(db).decision
    assert decision.cluster.workers == Workers(cores=1.23, looks=8)
    assert not {settings.CODEC, settings.COLLECTOR} & set(decision.plan.values)


@pytest.mark.parametrize(("days_ago", "is_known"), [(7, True), (16, False)])
def test_old_knowledge_is_renewed_before_it_expires(db, days_ago, is_known):
    report(db, EVERYTHING, days_ago=days_ago)
    plan = advised(db).decision.plan
    assert surveys(plan)
    assert (collectors.NATIVE in plan.values[settings.COLLECTOR]) == is_known


def test_knowledge_holds_for_one_cluster_and_one_version(db):
    report(db, EVERYTHING)
    assert advised(db).decision.cluster.workers.looks
    assert not advised(db, hadoop_version="3.5.0").decision.cluster.workers.looks
    assert not advised(db, SITE | {"yarn.resourcemanager.address": "other:8032"}).decision.cluster.workers.looks


def test_a_rescue_of_a_plan_that_rested_on_it_drops_it(db):
    report(db, EVERYTHING)
    workers.learn(db, advised(db).with_outcome(Outcome(state="FAILED", rescue=Outcome(state="SUCCEEDED"))), [])
    assert advised(db).decision.cluster.workers == Workers()


def test_a_counter_that_is_not_the_surveys_says_nothing():
    counters = [
        Count(group="own", name=EVERYTHING, value=1),
        Count(group=sightings.GROUP, name="cores=1.00 sna", value=1),
    ]
    assert not list(sightings.among(counters, 0, "3.4.3"))


@pytest.mark.parametrize(
    "fields",
    [
        {"user": {settings.COLLECTOR: collectors.STOCK}},
        {"site": {settings.COLLECTOR: "com.example.RemoteShuffle"}},
        {"user": {settings.REDUCERS: "0"}},
        {"user": {"mapreduce.map.env": "LD_LIBRARY_PATH=/mine"}},
        {"user": {settings.MAP_OPTIONS: "-Djava.library.path=/mine"}},
        {"site": {"mapreduce.job.counters.max": "20"}},
        {"proof": records.refusing("rerun")},
        {"proof": records.refusing("uber")},
        {"proof": Proof(settings_read=(settings.ARCHIVES,))},
        {"policy": Policy(mode=Mode.OBSERVE)},
        {"pin": Pin(run="1", shape=UNTUNED)},
        {"past": (*[records.past("SUCCEEDED")] * 9, records.past("FAILED"))},
    ],
    ids=str,
)
def test_the_survey_stays_off_a_job_that_cannot_carry_it(fields):
    situation = sort(Workers(), **fields)
    assert not surveys(survey.added(situation, decide(situation)))


def test_both_levers_need_the_order_grant():
    situation = sort(proof=records.refusing("order"))
    assert Codec().objection(situation) == NativeCollector().objection(situation) == situation.objection("order")
    assert situation.objection("order")


def test_hadoops_own_snappy_is_named_only_where_it_is_known_to_work():
    def named(situation):
        return Codec().settings(situation, COMPRESSING)[settings.CODEC]

    assert named(sort(Workers(), site={settings.CODEC: compression.SNAPPY})) == compression.SNAPPY
    assert named(sort(user={"mapreduce.job.user.classpath.first": "true"})) == PORTABLE_SNAPPY
    assert Codec().objection(sort(Workers(), proof=Proof(settings_read=(settings.ARCHIVES,))))


def test_a_codecs_share_comes_from_a_run_or_else_from_the_probe():
    assert compression.of(sort(), UNTUNED) == compression.Compression()
    deflating = compression.of(sort(site={settings.COMPRESS: "true"}), UNTUNED)
    probed = compression.of(sort(), COMPRESSING)
    assert deflating.share == pytest.approx(0.28, abs=0.02)
    assert deflating.share < probed.share < 0.6
    assert deflating.pack_seconds_per_byte > probed.pack_seconds_per_byte
    run = records.past("SUCCEEDED", shape=COMPRESSING, sent_bytes=90, shuffled_bytes=100)
    plain = replace(run, shape=UNTUNED, sent_bytes=100)
    assert compression.of(sort(past=(plain, run)), COMPRESSING).share == pytest.approx(0.9)


@pytest.mark.parametrize(
    "site",
    [
        *({"mapreduce.map.output.key.class": f"{IO}{kind}Writable"} for kind in ("Float", "Double", "Null", "Short")),
        {"mapreduce.map.output.value.class": "com.example.Pair"},
        {"mapreduce.job.output.key.comparator.class": "com.example.Backwards"},
        {"mapreduce.job.combiner.group.comparator.class": "com.example.ByUser"},
        {"mapreduce.job.encrypted-intermediate-data": "true"},
        {"mapreduce.shuffle.ssl.enabled": "true"},
        {"io.serializations": f"com.example.Mine,{IO}serializer.WritableSerialization"},
        {settings.MAX_TASK_WRITES: "1000000000"},
        {settings.MAP_ATTEMPTS: "1"},
        {settings.UBER: "true"},
    ],
    ids=str,
)
def test_the_native_collector_is_refused_where_it_differs(site):
    assert not NativeCollector().objection(sort())
    assert NativeCollector().objection(sort(site=site))


def test_the_native_collector_fits_neither_uber_mode_nor_a_codec_that_it_lacks():
    rule, both = NativeCollector(), replace(NATIVE, compress=True)
    assert rule.fits(sort(), both)
    assert not rule.fits(sort(), replace(NATIVE, uber=True))
    assert not rule.fits(sort(replace(EQUIPPED, native_codecs=frozenset())), both)
    assert not rule.fits(sort(site={settings.COMPRESS: "true"}), NATIVE)
    assert rule.fits(sort(site={settings.COMPRESS: "true"}), both)
    small_buffer = {settings.COMPRESS: "true", settings.CODEC: compression.SNAPPY, compression.SNAPPY_BUFFER: "65536"}
    assert not rule.fits(sort(site=small_buffer), NATIVE)
    assert rule.objection(sort(past=(records.past("SUCCEEDED", shape=NATIVE, retried=True),)))
