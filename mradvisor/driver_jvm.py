"""Chooses flags for the driver's JVM, which in local mode runs the tasks.

It starts before the job can be seen, so it keeps its collector and heap. Each flag comes with a pattern for the options
that rule it out, which is held against the JVM's whole command line once the site's scripts have made it.
"""

import re
from pathlib import Path

from mradvisor.decide import jvm_options
from mradvisor.hadoop import carrier

HUGE_PAGE_MODE = Path("/sys/kernel/mm/transparent_hugepage/enabled")
# ZGC's heap is shared memory, for which the kernel has another switch. If that is off, the JVM warns on stdout.
AGAINST_HUGE_PAGES = "(Huge|Large)Page|UseZGC"
# Bash has no \d.
AGAINST_LATE_OPTIMIZER = jvm_options.COMPILER.pattern.replace(r"\d", "[0-9]")


def flags(environment: dict[str, str]) -> list[str]:
    """List the flags that nothing in the caller's environment rules out."""
    # At "always" the flag is not needed, and at "never" the JVM would print a warning among the driver's output.
    on_request = HUGE_PAGE_MODE.exists() and "[madvise]" in HUGE_PAGE_MODE.read_text()
    wanted = [*([jvm_options.HUGE_PAGES] if on_request else []), *jvm_options.LATE_OPTIMIZER]
    return [flag for flag in wanted if not re.search(_against(flag), carrier.own_options(environment))]


def guarded(environment: dict[str, str]) -> dict[str, str]:
    return {flag: _against(flag) for flag in flags(environment)}


def _against(flag: str) -> str:
    return AGAINST_HUGE_PAGES if flag == jvm_options.HUGE_PAGES else AGAINST_LATE_OPTIMIZER
