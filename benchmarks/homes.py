"""Keeps what mradvisor has learnt in each contender's runs, apart from what belongs to its installation."""

import shutil
from pathlib import Path

from benchmarks import contenders
from benchmarks.cases import Case
from mradvisor import locks
from mradvisor.pipeline.learning import LOCK_NAME


class Homes:
    """A run works on a copy, so one that is interrupted teaches nothing."""

    def __init__(self, kept: Path, installed: Path, work: Path) -> None:
        """`installed` is the cache that all runs share, with the compiled shim."""
        self._kept, self._installed = kept, installed
        self._data, self._empty_cache = work / "data", work / "empty-cache"

    def has_run(self, case: Case, contender: str) -> bool:
        return self._of(case, contender).exists()

    def empty(self, *, cold: bool = False) -> dict[str, str]:
        """Clear the working home, and give the variables that select it."""
        for folder in self._data, self._empty_cache, self._proofs:
            shutil.rmtree(folder, ignore_errors=True)
        cache = self._empty_cache if cold else self._installed
        return {"XDG_DATA_HOME": str(self._data), "XDG_CONFIG_HOME": str(self._data), "XDG_CACHE_HOME": str(cache)}

    def lay_out(self, case: Case, contender: str, config: str) -> dict[str, str]:
        """Make the home that the contender's next run begins with."""
        variables = self.empty(cold=contenders.kind(contender) == "cold")
        if first := contenders.first_run(contender):
            source = self._of(case, contender if self.has_run(case, contender) else first)
            _copy(source / "data", self._data)
            _copy(source / "proofs", self._proofs)
        if config:
            (self._data / "mradvisor/config.toml").write_text(config)
        return variables

    def keep(self, case: Case, contender: str) -> None:
        """Keep the working home. A new first run takes the place of all that was learnt since the last."""
        if contenders.kind(contender) in contenders.VARIANTS:
            return
        later = [name for name in contenders.OURS if contenders.first_run(name) == contender]
        for name in *later, contender:
            shutil.rmtree(self._of(case, name), ignore_errors=True)
        with locks.held(self._data / "mradvisor" / LOCK_NAME):  # The run may still be being learned from.
            _copy(self._data, self._of(case, contender) / "data")
        _copy(self._proofs, self._of(case, contender) / "proofs")

    @property
    def _proofs(self) -> Path:
        return self._installed / "mradvisor/proofs"

    def _of(self, case: Case, contender: str) -> Path:
        return self._kept / case.label / contender


def _copy(source: Path, target: Path) -> None:
    if source.exists():
        shutil.copytree(source, target)
