"""`throughline eval`."""

import io
import json
import os
from pathlib import Path
from typing import Annotated, Any, cast, get_args

import typer

from gateway.calls import Result
from gateway.cli.exporting import save_whole
from gateway.cli.options import DataDir, Json, Workspace
from gateway.cli.searching import Mode
from gateway.cli.session import perform_once
from gateway.cli.terminal import note, say, say_json
from gateway.settings import WrongCall, load_settings

FIRST = 10
TOLERANCE = "0.01"
THRESHOLD = "[MODE.][TAG.]MEASURE=N"


def _repeated(name: str, metavar: str, help_: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{help_} Repeat it, or put commas between several.")


def eval_command(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[SUITE]", help="Your questions and expected edges, in YAML, JSON Lines or CSV."),
    ] = None,
    mode: Annotated[
        list[str] | None, _repeated("--mode", "MODE", "hybrid, knowledge or graph. By default, all.")
    ] = None,
    first: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"How many hits count. By default, {FIRST} or the baseline's."),
    ] = None,
    rerank: Annotated[
        bool | None, typer.Option("--rerank/--no-rerank", help="Use the reranker. By default, the settings decide.")
    ] = None,
    least: Annotated[
        list[str] | None, _repeated("--min", THRESHOLD, "Fail if hit-rate, recall, ndcg or answers is below N.")
    ] = None,
    most: Annotated[
        list[str] | None, _repeated("--max", THRESHOLD, "Fail if the p50 or p95 latency is above N ms.")
    ] = None,
    least_edges: Annotated[
        str | None,
        typer.Option("--min-edge-recall", metavar="N", help="Fail if the recall of expected edges is below N."),
    ] = None,
    targets: Annotated[
        bool, typer.Option("--precision-targets", help="Fail if a detector's precision is below its target.")
    ] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail if scores fall below this saved run's.")
    ] = None,
    save_baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Save this run.")] = None,
    tolerance: Annotated[
        str | None, typer.Option(metavar="N", help=f"How far a score may fall. By default, {TOLERANCE}.")
    ] = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Do not wait for the indexes to catch up.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Only read the suite. No engine is started.")] = False,
    data_dir: DataDir = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Score search on your own questions, and the graph on your expected edges and review decisions."""
    from gateway.cli.eval_report import show_report
    from gateway.operations.evaluation import edges, thresholds
    from gateway.operations.evaluation.measures import by_mode
    from gateway.operations.evaluation.suite import Run, Suite
    from gateway.operations.evaluation.suite_file import read_suite

    settings, modes = load_settings(data_dir=data_dir, workspace=workspace), _modes(mode)
    file, baseline, save_baseline = (
        path and Path(os.path.expanduser(path)) for path in (file, baseline, save_baseline)
    )
    given = [("--min", one) for one in _each(least)] + [("--max", one) for one in _each(most)]
    limits = [thresholds.Threshold.parse(*one) for one in given]
    allowed = thresholds.share(tolerance or TOLERANCE)
    if allowed is None or (tolerance and not baseline):
        raise WrongCall("--tolerance takes a value from 0 to 1, and goes with --baseline")
    if save_baseline and (save_baseline.is_dir() or not save_baseline.parent.is_dir() or _same(save_baseline, file)):
        raise WrongCall(f"--save-baseline is {save_baseline}; name a file of its own, in a folder that exists")
    if file is None and (check or baseline or save_baseline or limits):
        raise WrongCall("Name a suite. Without one, `eval` reports only the precision of review decisions")
    suite, notes = read_suite(file) if file else (Suite(), [])
    edge_recall = None if least_edges is None else thresholds.share(least_edges)
    if least_edges is not None and (edge_recall is None or not suite.edges):
        raise WrongCall("--min-edge-recall takes a value from 0 to 1, and a suite that lists `edges`")
    for text in notes:
        note(text)
    if suite.questions and not any(question.is_asked_in(one) for question in suite.questions for one in modes):
        raise WrongCall("The suite expects only answers, and the knowledge mode gives none")
    for threshold in limits:
        threshold.check_applies(suite, modes)
    earlier = baseline and thresholds.read_baseline(baseline, modes)
    if earlier and first not in (None, earlier.first):
        raise WrongCall(f"--first is {first}, but the baseline counted {earlier.first} hits")
    if check:
        expected = f", {len(suite.edges):,} edges" if suite.edges else ""
        say_json(suite.model_dump()) if as_json else say(f"{file}: {len(suite.questions):,} questions{expected}")
        return

    first = first or (earlier.first if earlier else FIRST)
    arguments = {"suite": suite.model_dump(), "modes": modes, "first": first, "rerank": rerank, "wait": not no_wait}
    run = Run.model_validate(perform_once(settings, "eval", **arguments))
    asked, recall = run.questions, edges.recall(run.edges)
    drift = thresholds.drift(earlier, asked.outcomes, allowed) if earlier else None
    failures = [failure for threshold in limits for failure in threshold.failures(asked.outcomes)]
    failures += drift.failures if drift else []
    failures += edges.precision_failures(run.precision) if targets else []
    if targets and not run.precision:
        note("--precision-targets checked nothing, since no relationship has been judged.")
    if edge_recall is not None and recall["recall"] < edge_recall - thresholds.ROUNDING:
        failures.append(f"edges: recall is {recall['recall']:.3f}, below {edge_recall:g}")
    questions = {"modes": by_mode(asked.outcomes), **asked.model_dump()}
    if as_json:
        say_json(
            {
                "passed": not failures,
                "failures": failures,
                "questions": questions | {"drift": drift and drift.model_dump()},
                "edges": recall | {"outcomes": [one.model_dump() for one in run.edges]},
                "precision": [one.model_dump() for one in run.precision],
            }
        )
    else:
        show_report(run, drift, failures)
    if save_baseline:
        _save(save_baseline, {"questions": questions}, kept=bool(failures) and save_baseline.exists())
    if failures:
        raise typer.Exit(1)


def _each(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",")]


def _modes(written: list[str] | None) -> list[Mode]:
    known = list(get_args(Mode))
    modes = list(dict.fromkeys(name.lower() for name in _each(written))) or known
    if unknown := [name for name in modes if name not in known]:
        raise WrongCall(f"--mode is {unknown[0]!r}; use {', '.join(known)}")
    return cast(list[Mode], modes)


def _same(one: Path, other: Path | None) -> bool:
    return other is not None and one.exists() and other.exists() and one.samefile(other)


def _save(file: Path, run: Result, kept: bool) -> None:
    """A failed run must not replace the baseline, or the next run would pass against it."""
    if kept:
        note(f"Kept {file} as it was, since this run failed.")
    else:
        save_whole(file, io.BytesIO(json.dumps(run, indent=2).encode() + b"\n"))
        note(f"Saved the baseline {file}.")
