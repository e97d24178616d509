"""The command that runs a model by its own rules."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    INTERRUPTED,
    AsJson,
    Changes,
    File,
    TaskName,
    Trust,
    cancel_on_interrupt,
    prepare,
    tell,
    wrong_call,
)
from workbench.cli.projects import ModelName
from workbench.debugger.why_not import has_stalled, nearest_rules
from workbench.debugger.wording import with_nearest
from workbench.engine import TraceLine
from workbench.engine.simulation import LONGEST_RUN_S
from workbench.jobs import Progress
from workbench.jobs.progress import BATCH_SECONDS
from workbench.project import Project
from workbench.project.plain_run import PlainRun
from workbench.project.relevance import run_work
from workbench.tasks.seeds import LARGEST_SEED
from workbench.tasks.table import read_screens

Detail = StrEnum("Detail", "low medium high")
Seconds = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=LONGEST_RUN_S,
        metavar="S",
        help="Seconds of model time: by default 60, or a participant's whole task.",
    ),
]
Seed = Annotated[
    int | None, typer.Option(min=0, max=LARGEST_SEED, metavar="N", help="Overrides :seed.")
]
Participant = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Replay this one of `simulate` with the same --seed."),
]


def with_simulation_seed(
    project: Project, seed: int | None, participant: int | None
) -> tuple[Project, int | None]:
    """Return the project and the seed. Beside a participant, --seed is the project's."""
    if participant is None or seed is None:
        return project, seed
    with wrong_call():
        return project.changed(seed=seed), None


def run(
    file: File,
    time: Seconds = None,
    task: TaskName = None,
    model: ModelName = None,
    screens: Annotated[
        Path | None, typer.Option(metavar="X.task.json", help="Show these screens instead.")
    ] = None,
    seed: Seed = None,
    participant: Participant = None,
    detail: Annotated[Detail | None, typer.Option(help="Overrides :v and :trace-detail.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print no trace.")] = False,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Run a model with no agent, and print ACT-R's trace, then its accuracy and times."""
    if task and screens:
        raise typer.BadParameter("Give either --task or --screens.")
    project = prepare(file, changes, run_work(participant), trust, task=task, model_name=model)
    if screens:
        project = project.replaced(
            {("tasks",): {"screens": read_screens(screens)}, ("training",): {}}
        )
    project, seed = with_simulation_seed(project, seed, participant)
    traced = detail or project.program().params.v
    lines: list[TraceLine] = []
    trace = None if quiet or as_json else lines.append
    plain = PlainRun(project, time, seed, trace, detail if traced else "off", participant)
    with cancel_on_interrupt(Progress()) as progress:
        while not plain.done:
            if progress.cancelled:
                tell(plain.stop())
                raise typer.Exit(INTERRUPTED)
            try:
                plain.advance(BATCH_SECONDS)
            finally:  # The lines before an error are the ones that explain it.
                sys.stdout.write("".join([f"{line}\n" for line in lines]))
                lines.clear()
    if not (traced or quiet or as_json):
        tell(f"{plain.reason}, at {plain.simulation.time:.3f} s. Add --detail medium for a trace.")
    simulation, score = plain.simulation, plain.score()
    if as_json:
        print(json.dumps(score.as_json() | {"seconds": simulation.time, "reason": plain.reason}))
    elif str(score) and not quiet:
        tell("\n  ".join([str(score), *score.by_condition()]))
    fired_ms = simulation.clock.now or None
    if not quiet and has_stalled(project, simulation, plain.reason, fired_ms, score):
        stalled = "The run ended with no rule matching. The command `why` says more."
        tell(with_nearest(stalled, nearest_rules(simulation)))
    tested = {
        clause.buffer for rule in project.program().model.productions for clause in rule.tested("=")
    }
    if "VISUAL" in tested and not (quiet or project.settings.tasks):
        tell("The model looks at a screen, but has no task. Give it one with --screens.")
