"""`throughline dead-letters`."""

from typing import Annotated, Literal

import typer

from gateway.calls import Result
from gateway.cli.options import ConfigPath, DataDir, Json, Workspace
from gateway.cli.session import perform_once
from gateway.cli.terminal import PROBLEM_WIDTH, one_line, say, say_json
from gateway.settings import WrongCall, load_settings

Action = Literal["list", "retry", "discard"]


def dead_letters_command(
    action: Annotated[Action, typer.Argument(case_sensitive=False, help="By default, list.")] = "list",
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID...]", help="The events to retry or discard.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Retry or discard all of them.")] = False,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Only this source's events.")] = None,
    first: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many to list.")] = 100,
    config: ConfigPath = None,
    data_dir: DataDir = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List, retry or discard the webhook events that kept failing."""
    settings = load_settings(data_dir=data_dir, workspace=workspace, config=config)
    if action == "list":
        if ids:
            raise WrongCall("Ids go with retry or discard; list takes none")
        result = perform_once(settings, "dead letters", source=source, first=first)
        more = result["totalCount"] - len(result["deadLetters"])
        summary = f"and {more:,} more" if more > 0 else "" if result["totalCount"] else "There are no dead letters."
    elif bool(ids) == (everything or (source is not None and not ids)):
        raise WrongCall(f"Say which to {action}: give their ids, or --source NAME, or --all")
    else:
        result = perform_once(settings, f"{action} dead letters", ids=ids or None, source=source)
        summary = (
            f"{result['discarded']:,} discarded."
            if action == "discard"
            else f"{result['processed']:,} processed, {len(result['deadLetters']):,} still dead."
        )
    if as_json:
        say_json(result)
    else:
        _show(result.get("deadLetters", []), summary)
    if action == "retry" and result["deadLetters"]:
        raise typer.Exit(1)


def _show(letters: list[Result], summary: str) -> None:
    for one in letters:
        attempts = f"{one['attempts']} attempt{'' if one['attempts'] == 1 else 's'}"
        say("  ".join([one["id"], one["source"], one_line(one["type"], 60), one["receivedAt"], attempts]))
        say(f"    {one_line(one['error'] or '', PROBLEM_WIDTH)}")
    if summary:
        say(summary)
