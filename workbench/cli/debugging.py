"""The commands that say why a rule fired or did not, and where two traces part."""

import json
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.common import AsJson, Changes, File, TaskName, Trust, prepare
from workbench.cli.running import Detail, Participant, Seconds, Seed, with_simulation_seed
from workbench.debugger import wording
from workbench.debugger.debugger import debug, debug_episode
from workbench.debugger.traces import first_difference, read_trace
from workbench.experiments.results import Fit
from workbench.experiments.stored import FITS, SIMULATIONS, load_result, run_of
from workbench.project import SUFFIX, example_names
from workbench.project.relevance import run_work
from workbench.training.runs.file import RUNS, find_run, latest_run

Kind = StrEnum("Kind", "test training reference")


def why(
    file: File,
    rule: Annotated[
        str | None, typer.Argument(metavar="[RULE]", help="Judge each of its conditions.")
    ] = None,
    at: Annotated[
        float | None, typer.Option(min=0, max=1e12, metavar="S", help="By default, the run's end.")
    ] = None,
    retrieval: Annotated[
        bool, typer.Option("--retrieval", help="Show the latest retrieval's candidates.")
    ] = False,
    memory: Annotated[
        str | None, typer.Option(metavar="WORDS", help="List the chunks with these words.")
    ] = None,
    episode: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Play this episode of a run, or of the latest."),
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="Of that episode; by default test.")] = None,
    participant: Participant = None,
    run: Annotated[
        str | None,
        typer.Option("--run", metavar="RUN", help="That participant's agent: a file, or `latest`."),
    ] = None,
    time: Seconds = None,
    task: TaskName = None,
    seed: Seed = None,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Show a moment of a run: its buffers, the rules that match, and what the others lack."""
    if run and not participant:
        raise typer.BadParameter("--run chooses a participant's agent. Add --participant N.")
    if episode or kind or RUNS.owns(file):
        if participant:
            remedy = "Name its project, with --run for an agent, and no --episode or --kind."
            raise typer.BadParameter(f"A participant is not an episode of a run. {remedy}")
        if task or changes or seed is not None:
            raise typer.BadParameter("An episode has its run's task, settings and seed.")
        chosen: Any = kind or "test"
        debugger = debug_episode(find_run(file, trust), chosen, episode or 1)
    elif FITS.owns(file) or SIMULATIONS.owns(file):
        if not participant or task or changes or run or seed is not None:
            raise typer.BadParameter(
                "A simulation has its own settings. Give only --participant N."
            )
        stored = load_result(file)
        results = stored.results if isinstance(stored, Fit) else stored
        project = results.project.trusting() if trust else results.project
        agent = run_of(results, [Path(file).parent])
        debugger = debug(
            project, time, participant=participant, run=agent and find_run(agent, trust)
        )
    else:
        project = prepare(file, changes, run_work(participant, run), trust, task=task)
        project, seed = with_simulation_seed(project, seed, participant)
        trained = latest_run(project) if run == "latest" else run
        debugger = debug(project, time, seed=seed, participant=participant, run=trained)
    if at is not None:
        debugger.go_to_time(at)
    report = wording.MomentReport(
        debugger.moment(),
        debugger.why_not(rule) if rule else None,
        retrieval,
        None if memory is None else debugger.memory(memory),
    )
    print(json.dumps(report.as_json()) if as_json else report)


def diff(
    first: Annotated[str, typer.Argument(metavar="FILE", help="A saved trace, or a model to run.")],
    second: Annotated[str, typer.Argument(metavar="OTHER", help="Likewise.")],
    time: Seconds = None,
    task: TaskName = None,
    seed: Seed = None,
    detail: Annotated[Detail | None, typer.Option(help="Overrides :trace-detail.")] = None,
    trust: Trust = False,
) -> None:
    """Show the first line at which two traces differ."""

    def trace(file: str) -> Iterable[object]:
        if Path(file).suffix.lower() not in (SUFFIX, ".lisp") and file not in example_names():
            return read_trace(file)
        project = prepare(file, None, ["run"], trust, task=task)
        return debug(project, time, seed=seed, detail=detail).recording.lines()

    print(first_difference(trace(first), trace(second)) or "The traces are the same.")
