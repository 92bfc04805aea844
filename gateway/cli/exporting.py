"""`throughline export`."""

import os
import shutil
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.options import DataDir, Workspace
from gateway.cli.session import perform_once
from gateway.cli.terminal import note
from gateway.settings import WrongCall, load_settings


class Format(StrEnum):
    """The keys of `ingest.exports.EXPORTERS`, which is too slow to import for `--help`."""

    GRAPH_TSV = "graph-tsv"


def export_command(
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="graph-tsv: statements and links.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")
    ] = None,
    origin: Annotated[str | None, typer.Option(metavar="NAME", help="Only what came from this origin.")] = None,
    data_dir: DataDir = None,
    workspace: Workspace = None,
) -> None:
    """Write a workspace out in another format."""
    settings = load_settings(data_dir=data_dir, workspace=workspace)
    if origin is not None and not origin.strip():
        raise WrongCall("--origin is empty; `throughline status` lists the origins")
    file = None if output is None or str(output) == "-" else Path(os.path.expanduser(output))
    if file and (file.is_dir() or not file.parent.is_dir()):
        raise WrongCall(f"--output is {file}; name a file in a folder that exists")
    result = perform_once(settings, "export", format=format_.value, origin=origin and origin.strip())
    data = result["text"].encode()  # UTF-8 and line feeds, whatever the locale and the platform.
    if file:
        save_whole(file, data)
        note(f"Wrote {file}.")
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def save_whole(file: Path, data: bytes) -> None:
    """An earlier file is replaced only by a whole one."""
    if file.exists() and not file.is_file():  # A pipe or a device.
        file.write_bytes(data)
        return
    file = file.resolve()
    partial = file.with_name(f".throughline-{os.getpid()}.partial")
    try:
        with partial.open("wb") as stream:
            if file.exists():
                shutil.copymode(file, partial)
            stream.write(data)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
