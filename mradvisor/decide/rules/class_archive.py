"""A short JVM spends much of its time reading and verifying Hadoop's classes. An archive has them ready."""

import re
from collections.abc import Mapping, Sequence

from mradvisor.decide import jvm_options, shipping
from mradvisor.decide.rule import Rule
from mradvisor.decide.situation import Situation
from mradvisor.model import classes, settings
from mradvisor.model.reasons import Objection, Why
from mradvisor.model.shape import Shape

# These choose where classes come from, change them as they are loaded, or lay them out as no archive of ours does.
LOADING = re.compile(
    r"(^|\s)(-cp|-classpath|--class-path)\b|java\.class\.path|java\.system\.class\.loader|-Xbootclasspath|-Xshare"
    r"|--(patch|upgrade|limit)-module|-(java)?agent|-Xrun|Archive|AOT|UseZGC|UseCompressed|CompactObjectHeaders"
    r"|java\.security\.manager=(?!allow)"
)


class ClassArchive(Rule):
    field = "class_archive"
    names = tuple(settings.ADMIN_OPTIONS.values())
    needs_measures = False

    def options(self, situation: Situation) -> Sequence[object]:
        return [True] if situation.has_class_archive else []

    def objection(self, situation: Situation) -> Objection | None:
        if situation.cluster.workers.takes_class_archive is False:
            detail = "workers have another Java or other jars than the gateway, so its class-data archive is of no use"
            return Objection(why=Why.LIMITS, detail=detail)
        if situation.job.flag("mapreduce.app-submission.cross-platform"):
            return Objection(why=Why.LIMITS, detail="the workers may not start their containers with bash")
        if any(situation.chooses(jvm, LOADING) for jvm in situation.jvms):
            return Objection(why=Why.TASK_OPTIONS, detail="a JVM's options may choose how it loads its classes")
        return shipping.objection(situation)

    def settings(self, situation: Situation, shape: Shape) -> Mapping[str, object]:
        job, values = situation.job, {}
        for jvm in situation.jvms:
            key = settings.ADMIN_OPTIONS[jvm]
            kept = [] if jvm == "master" or key in job.values else [settings.PLAIN_TASK_ADMIN_OPTIONS]
            asking = classes.ARCHIVE_OPTIONS.format("master" if jvm == "master" else "task")
            values[key] = jvm_options.extended(job, key, key, [*kept, asking])
        return values

    def reason(self, situation: Situation, shape: Shape) -> str:
        return "the master and the tasks take Hadoop's classes from a class-data archive"
