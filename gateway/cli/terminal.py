"""The commands' output. Results go to standard output; progress, notes and errors go to standard error."""

import json
import logging
import re
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gateway.events import Emit, Event

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

    from gateway.settings import Settings

# Control characters but tab and newline, the marks that reorder text, and halves of surrogate pairs.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
PROBLEM_WIDTH = 1000  # Room for a row with several faults.
LOG_INTERVAL_SECONDS = 10  # Between lines about one task, where there is no terminal to draw a bar on.


def printable(text: str) -> str:
    """Replaces control characters, so that imported text cannot send commands to the terminal."""
    return UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


class _Output:
    """A gateway that logs JSON prints nothing else, so that every line of its output can be parsed."""

    as_json: logging.Formatter | None = None

    @classmethod
    def line(cls, text: str, level: int = logging.INFO) -> str:
        if cls.as_json is None:
            return printable(text)
        return cls.as_json.format(logging.LogRecord("gateway.cli", level, "", 0, text, None, None))


def say(text: str = "") -> None:
    print(_Output.line(text))


def say_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())


def say_problems(problems: Sequence[str]) -> None:
    for problem in problems:
        say(f"  {one_line(problem, PROBLEM_WIDTH)}")


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def say_result(result: object, summary: str, as_json: bool) -> None:
    if as_json:
        say_json(result)
    else:
        say(summary)


def note(text: str, level: int = logging.INFO) -> None:
    print(_Output.line(text, level), file=sys.stderr)


def complain(text: str) -> None:
    note(f"Error: {text}", logging.ERROR)


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(printable(self.format(record)), file=sys.stderr)
        except Exception:  # Logging must not fail the code that logs.
            self.handleError(record)


def send_logs_to_terminal() -> None:
    logging.basicConfig(
        level=logging.WARNING, format="%(asctime)s %(message)s", datefmt="%X", handlers=[_StderrHandler()]
    )
    for library in ("neo4j", "jgo"):  # Each logs the failures that it also raises, and that we put in our own words.
        logging.getLogger(library).setLevel(logging.CRITICAL)


def use_gateway_logging(settings: "Settings") -> None:
    from gateway.monitoring.logs import set_up_logs

    formatter = set_up_logs(settings)
    _Output.as_json = formatter if settings.log_format == "json" else None


def _amount(event: Event) -> str:
    count = f"{event.done:,}/{event.total:,}" if event.total else f"{event.done:,}" if event.done else ""
    return f"{count} {event.detail}".strip()


class _ProgressLines:
    """Progress for a log or a pipe."""

    def __init__(self) -> None:
        self._shown: dict[str, float] = {}

    def show(self, event: Event) -> None:
        if event.kind == "finished":
            self._shown.pop(event.text, None)
        elif event.text not in self._shown or time.monotonic() - self._shown[event.text] >= LOG_INTERVAL_SECONDS:
            self._shown[event.text] = time.monotonic()
            note(f"{event.text}... {_amount(event)}".rstrip())

    def close(self) -> None:
        self._shown.clear()


class _ProgressBars:
    """Progress for a terminal. The bars are drawn only while a task is open, and leave nothing behind."""

    def __init__(self) -> None:
        self._progress: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    def show(self, event: Event) -> None:
        if event.kind == "progress":
            progress = self._progress = self._progress or self._open()
            amount = printable(_amount(event))
            if event.text not in self._tasks:
                self._tasks[event.text] = progress.add_task(
                    printable(one_line(event.text, 50)), total=None, amount=amount
                )
            progress.update(self._tasks[event.text], completed=event.done, total=event.total, amount=amount)
        elif self._progress and event.text in self._tasks:
            self._progress.remove_task(self._tasks.pop(event.text))
            if not self._tasks:
                self.close()

    def close(self) -> None:
        if self._progress:
            self._progress.stop()
        self._progress, self._tasks = None, {}

    @staticmethod
    def _open() -> "Progress":
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[amount]}", markup=False),
            TimeElapsedColumn(),
            console=Console(stderr=True, markup=False, emoji=False, highlight=False),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
            refresh_per_second=5,
        )
        progress.start()
        return progress


@contextmanager
def showing_progress() -> Iterator[Emit]:
    display = _ProgressBars() if sys.stderr.isatty() and not _Output.as_json else _ProgressLines()
    lock = threading.Lock()

    def emit(event: Event) -> None:
        with lock:
            if event.kind == "note":
                note(event.text)
            else:
                display.show(event)

    try:
        yield emit
    finally:
        display.close()
