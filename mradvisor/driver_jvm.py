"""The caller's environment in, the same with flags for the driver's JVM out. In local mode that JVM runs the tasks.

It starts before the job, or what the site's hadoop-env.sh adds, can be seen. So it gets only flags that no other flag
contradicts: a second collector would stop it from starting.
"""

import re
from pathlib import Path

from mradvisor.decide import jvm_options
from mradvisor.model import settings

HUGE_PAGE_MODE = Path("/sys/kernel/mm/transparent_hugepage/enabled")
PAGES = re.compile(r"(Huge|Large)Page")


def flags(environment: dict[str, str]) -> list[str]:
    own = " ".join(value for name, value in environment.items() if name.endswith(("_OPTS", "_OPTIONS")))
    # At "always" the flag is not needed, and at "never" the JVM would print a warning among the driver's output.
    on_request = HUGE_PAGE_MODE.exists() and "[madvise]" in HUGE_PAGE_MODE.read_text()
    return [
        *([jvm_options.HUGE_PAGES] if on_request and not PAGES.search(own) else []),
        *([] if jvm_options.COMPILER.search(own) else jvm_options.LATE_OPTIMIZER),
    ]


def tuned(environment: dict[str, str]) -> dict[str, str]:
    name = settings.DRIVER_OPTIONS
    return environment | {name: " ".join([*flags(environment), environment.get(name, "")]).strip()}
