"""One rule a file. The order here is the order of search and of reports; where two share a setting, the later wins."""

from mradvisor.decide.rule import Rule
from mradvisor.decide.rules.heartbeat import Heartbeat
from mradvisor.decide.rules.io_buffer import IoBuffer
from mradvisor.decide.rules.local_threads import LocalThreads
from mradvisor.decide.rules.map_jvm import MapJvm
from mradvisor.decide.rules.master_jvm import MasterJvm
from mradvisor.decide.rules.merge_factor import MergeFactor
from mradvisor.decide.rules.polling import Polling
from mradvisor.decide.rules.reduce_jvm import ReduceJvm
from mradvisor.decide.rules.reducers import Reducers
from mradvisor.decide.rules.shuffle_memory import ShuffleMemory
from mradvisor.decide.rules.slow_start import SlowStart
from mradvisor.decide.rules.sort_buffer import SortBuffer
from mradvisor.decide.rules.speculation import Speculation
from mradvisor.decide.rules.splits import Splits
from mradvisor.decide.rules.uber import Uber

RULES: tuple[Rule, ...] = (
    LocalThreads(),
    MergeFactor(),
    Splits(),
    SortBuffer(),
    Reducers(),
    MapJvm(),
    ReduceJvm(),
    ShuffleMemory(),
    MasterJvm(),
    Uber(),
    SlowStart(),
    Speculation(),
    IoBuffer(),
    Heartbeat(),
    Polling(),
)
