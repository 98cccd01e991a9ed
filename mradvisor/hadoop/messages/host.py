"""What only the trusted JVM is asked, which runs no driver."""

from mradvisor.hadoop.messages.common import FileSummary, Message
from mradvisor.hadoop.messages.hook import JobEnd


class AskHistory(Message):
    job_id: str
    max_tasks: int
    """A job that launched more is reported without its tasks."""


class PastJob(Message):
    name: str
    user: str | None
    start_ms: int
    finish_ms: int
    history_file: str | None
    conf_file: str | None
    end: JobEnd


class AskWeb(Message):
    """Asks for a page of the history server's."""

    path: str
    media_type: str
    max_bytes: int


class WebPage(Message):
    content: bytes


class AskHistoryFolders(Message):
    pass


class HistoryFolders(Message):
    """Each is a path with its file system."""

    done: str
    intermediate: str
    is_local_mode: bool


class RunTiming(Message):
    """Has the host run a job in full. The hook's messages about that job follow, and then Output."""

    settings: dict[str, str]
    code_urls: list[str]
    folder: str
    """It holds the output, and is removed afterwards."""
    sums_up: bool
    """Whether the output's files are read before that."""


class Output(Message):
    files: dict[str, FileSummary]
    """By their paths in the output folder. Empty if they were not asked for."""
