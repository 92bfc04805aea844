"""`throughline erase`."""

import sys
from typing import Annotated

import typer

from gateway.cli.options import DataDir, Json, Workspace
from gateway.cli.session import perform_once
from gateway.cli.terminal import printable, say_result
from gateway.settings import WrongCall, load_settings


def erase_command(
    origin: Annotated[
        str | None, typer.Option(metavar="NAME", help="One folder, file or repository, as `status` names it.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Every origin of one kind, such as git or graph-tsv.")
    ] = None,
    everything: Annotated[bool, typer.Option("--everything", help="The whole workspace.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")] = False,
    data_dir: DataDir = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Erase an origin, a source or a workspace for good, history included."""
    settings = load_settings(data_dir=data_dir, workspace=workspace)
    names = {kind: name.strip() for kind, name in (("origin", origin), ("source", source)) if name is not None}
    if len(names) + everything != 1 or not all(names.values()):
        raise WrongCall("Give exactly one of --origin NAME, --source NAME and --everything")
    subject = next((f"the {kind} {name!r}" for kind, name in names.items()), "everything")
    subject += f" in the workspace {settings.workspace!r}"
    if not yes:
        if not (sys.stdin and sys.stdin.isatty()):
            raise WrongCall(f"There is no terminal to confirm on; add --yes to erase {subject}")
        typer.confirm(printable(f"Erase {subject}? This cannot be undone."), abort=True, err=True)
    result = perform_once(settings, "erase", everything=everything, **names)
    say_result(result, f"Erased {subject}: {result['erased']:,} entities.", as_json)
