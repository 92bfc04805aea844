"""`throughline export`."""

import io
import os
import shutil
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, BinaryIO, Literal, get_args

import typer

from gateway.calls import Result
from gateway.cli.importing import locate
from gateway.cli.options import DataDir, Json, Workspace
from gateway.cli.session import perform_once
from gateway.cli.terminal import PROBLEM_WIDTH, complain, note, one_line, say, say_json
from gateway.data_dir import replacing
from gateway.settings import Settings, WrongCall, load_settings
from ingest.sources.sql.address import is_mysql_url
from ingest.sources.sql.tables import NINE, RECORDS

Format = Literal["jsonl", "graph-tsv"]
SUFFIXES: dict[str, Format] = {".jsonl": "jsonl", ".ndjson": "jsonl", ".tsv": "graph-tsv"}


def export_command(
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="A file or a mysql:// URL. By default, standard output.")
    ] = None,
    format_: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="jsonl: everything. graph-tsv: statements and links."),
    ] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="TARGET", help="The same as TARGET.")] = None,
    origin: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only what came from this origin, in any format.")
    ] = None,
    restricted: Annotated[
        bool, typer.Option("--include-restricted/--public-only", help="Also write what is restricted to groups.")
    ] = False,
    no_extras: Annotated[bool, typer.Option("--no-extra-tables", help="MySQL: write the nine tables alone.")] = False,
    schema: Annotated[bool, typer.Option("--schema", help="Only print the statements that create the tables.")] = False,
    data_dir: DataDir = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Write a workspace to MySQL, as JSON Lines, or as graph.tsv."""
    if schema:
        say("\n".join(f"{table.creation()};" for table in (*NINE, *([] if no_extras else [RECORDS]))))
        return
    settings = load_settings(data_dir=data_dir, workspace=workspace)
    if target is not None and output is not None:
        raise WrongCall("Give the target once: by itself, or with --output")
    if origin is not None and not origin.strip():
        raise WrongCall("--origin is empty; `throughline status` lists the origins")
    target, public = target or output or "-", not restricted
    if is_mysql_url(target):
        if format_:
            raise WrongCall("--format does not go with a mysql:// URL")
        _to_tables(settings, locate(target, settings), origin and origin.strip(), not no_extras, public, as_json)
        return
    if "://" in target:
        raise WrongCall("The target is a URL, and only mysql:// can be written to")
    file = None if target == "-" else Path(os.path.expanduser(target))
    if file and (file.is_dir() or not file.parent.is_dir()):
        raise WrongCall(f"--output is {file}; name a file in a folder that exists")
    if (format_ := format_ or (SUFFIXES.get(file.suffix.lower()) if file else None)) is None:
        raise WrongCall(f"Name a mysql:// URL, or a --format: {' or '.join(get_args(Format))}")
    if no_extras or as_json:
        raise WrongCall("--no-extra-tables and --json go with a mysql:// URL")
    if restricted and file is None:
        _keep_redirected_output_private()
    _to_file(settings, format_, file, origin and origin.strip(), public)


def _to_file(settings: Settings, format_: Format, file: Path | None, origin: str | None, public: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="throughline-") as folder:
        scratch = Path(folder) / "export"
        result = perform_once(settings, "export", format=format_, target=str(scratch), origin=origin, public=public)
        with io.BytesIO(result["text"].encode()) if "text" in result else scratch.open("rb") as stream:
            _deliver(stream, file)
    if "lines" in result:
        written = ", ".join(f"{count:,} {kind} lines" for kind, count in result["lines"].items())
        for line in (written or "There was nothing to write.", *_counted("Left out", result["leftOut"])):
            note(line)
    _note_restricted(result)


def _note_restricted(result: Result) -> None:
    if counts := result["restricted"]:
        listed = ", ".join(f"{kind}: {count:,}" for kind, count in sorted(counts.items()))
        note(f"Left out what is restricted to groups ({listed}). --include-restricted writes it too.")


def _to_tables(settings: Settings, url: str, origin: str | None, extras: bool, public: bool, as_json: bool) -> None:
    result = perform_once(settings, "export", format="mysql", target=url, origin=origin, extras=extras, public=public)
    if as_json:
        say_json(result)
    else:
        _show_tables(result, extras)
        _note_restricted(result)
    if result["refused"]:
        complain(f"MySQL refused {result['refused']:,} rows. The rest were written.")
        raise typer.Exit(1)


def _show_tables(result: Result, extras: bool) -> None:
    say(f"{result['target']}, workspace_id {result['workspaceId']}")
    for table in (*NINE, RECORDS):
        if counts := result["tables"].get(table.name):
            say(f"  {table.name:<22}" + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    kept = f" (whole in {RECORDS.name})" if extras else ""
    for line in (*_counted(f"Shortened{kept}", result["shortened"]), *_counted(f"Left out{kept}", result["leftOut"])):
        say(line)
    for problem in result["problems"]:
        say(one_line(problem, PROBLEM_WIDTH))


def _counted(title: str, counts: dict[str, int]) -> list[str]:
    return [f"{title}:", *(f"  {count:,} {what}" for what, count in sorted(counts.items()))] if counts else []


def _keep_redirected_output_private() -> None:
    with suppress(OSError, AttributeError):  # It may be another account's file, and Windows has no such modes.
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            os.fchmod(sys.stdout.fileno(), 0o600)


def _deliver(data: BinaryIO, file: Path | None) -> None:
    if file:
        save_whole(file, data)
        note(f"Wrote {file}.")
    else:
        shutil.copyfileobj(data, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def save_whole(file: Path, data: BinaryIO) -> None:
    """An earlier file is replaced only by a whole one, which only its owner may read."""
    is_special = file.exists() and not file.is_file()  # A pipe or a device.
    with file.open("wb") if is_special else replacing(file.resolve()) as stream:
        shutil.copyfileobj(data, stream)
