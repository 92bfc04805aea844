"""`throughline verify` and `throughline reindex`."""

from typing import Annotated

import typer

from gateway.calls import Result
from gateway.cli.options import DataDir, Json, Workspace
from gateway.cli.session import perform_once
from gateway.cli.terminal import one_line, say, say_json, say_result
from gateway.settings import load_settings

STORES = {"keyword": "Meilisearch", "sparse": "BM25", "dense": "Embeddings", "payloads": "Raw payloads"}
NOT_COMPARED = {"keyword": "it is not in use", "dense": "another model is taking over"}
KINDS = ("missing", "stale", "orphaned")
SHOWN = 5


def verify_command(
    repair: Annotated[bool, typer.Option("--repair", help="Reindex the faulty entries, then compare again.")] = False,
    data_dir: DataDir = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Compare a workspace's indexes and raw payloads with Neo4j."""
    result = perform_once(load_settings(data_dir=data_dir, workspace=workspace), "verify", repair=repair)
    if as_json:
        say_json(result)
    else:
        _show(result, repair)
    if not result["clean"]:
        raise typer.Exit(1)


def reindex_command(data_dir: DataDir = None, workspace: Workspace = None, as_json: Json = False) -> None:
    """Rebuild a workspace's indexes from Neo4j. Search works meanwhile."""
    result = perform_once(load_settings(data_dir=data_dir, workspace=workspace), "reindex")
    rebuilt = f"Rebuilt the indexes of the workspace {result['workspace']!r}: {result['entities']:,} entities."
    say_result(result, rebuilt, as_json)


def _show(result: Result, repair: bool) -> None:
    stores = result["stores"]
    for name, store in stores.items():
        counts = [f"{store[kind]:,} {kind}" for kind in ("checked", *KINDS, "pending") if store[kind]]
        failure = [f"not compared in full: {one_line(store['error'], 300)}"] if store["error"] else []
        say(f"{STORES[name]:<14}{', '.join(counts + failure) or 'nothing to check'}")
        for one in store["examples"][:SHOWN]:
            fields = f" ({', '.join(one['fields'])})" if one["fields"] else ""
            say(f"  {one['kind']}: entity {one_line(one['entityId'], 64)}{fields}")
    for name in result["notCompared"]:
        say(f"{STORES[name]:<14}not compared, since {NOT_COMPARED[name]}")
    if result["repaired"]:
        say(f"Repaired {result['repaired']:,}.")
    say(f"The workspace {result['workspace']!r} is {'clean' if result['clean'] else 'not clean'}.")
    if not repair and any(store[kind] for name, store in stores.items() if name != "payloads" for kind in KINDS):
        say("`throughline verify --repair` mends the indexes.")
    if stores["payloads"]["missing"]:
        say("To get raw payloads back, import or sync their source in full, or restore a backup.")
