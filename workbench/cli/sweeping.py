"""The commands that run sweeps and list them."""

import json
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    FAULTY_FILE,
    INTERRUPTED,
    AsJson,
    Changes,
    File,
    Overwrite,
    Scheduler,
    TaskName,
    Trust,
    Workers,
    assignment_parts,
    check_outputs,
    parse_changes,
    prepare,
    progress_bar,
    tell,
    warn,
    wrong_call,
)
from workbench.errors import FileError
from workbench.experiments.stored import load_result
from workbench.experiments.sweeps import wording
from workbench.experiments.sweeps.file import (
    SWEEPS,
    load_sweep,
    stored_sweeps,
)
from workbench.experiments.sweeps.plan import MAX_CELLS, Plan, check_fixed, make_plan
from workbench.experiments.sweeps.results import Cell, Sweep
from workbench.experiments.sweeps.running import run_sweep
from workbench.project import open_project
from workbench.project.store import project_of
from workbench.reports.figures import FIGURE_KINDS, save_figure
from workbench.reports.sweep_figures import sweep_figure
from workbench.tables import save_csv
from workbench.training.curriculum import with_episodes


def _option(metavar: str, text: str, **limits: int) -> object:
    return typer.Option(metavar=metavar, help=text, **limits)  # type: ignore[call-overload]


def sweep(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A project, an example, or a stored sweep.")
    ],
    vary: Annotated[
        list[str] | None,
        _option("KEY=V1,V2", "A setting or :parameter with its values, or 'KEY=0 to 1 by 0.25'."),
    ] = None,
    seeds: Annotated[int, _option("K", "Seeds for each combination.", min=1, max=MAX_CELLS)] = 1,
    of: Annotated[
        str | None, _option("WHAT", "training, participants or trained-participants.")
    ] = None,
    task: TaskName = None,
    agent: Annotated[str | None, _option("NAME", "The agent.")] = None,
    episodes: Annotated[int | None, _option("N", "For each task.")] = None,
    participants: Annotated[int | None, _option("N", "In each cell.")] = None,
    seed: Annotated[int | None, _option("N", "The first seed.")] = None,
    changes: Changes = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Use no stored cell.")] = False,
    measure: Annotated[list[str] | None, _option("NAME", "Show only this measure.")] = None,
    csv: Annotated[Path | None, _option("FILE", "Write a row for each cell.")] = None,
    figure: Annotated[Path | None, _option("FILE", "Draw lines: .png, .svg or .pdf.")] = None,
    heat_map: Annotated[Path | None, _option("FILE", "Draw a heat map.")] = None,
    overwrite: Overwrite = False,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Run every combination of some values, on all cores. Run it again to resume."""
    check_outputs(overwrite, (csv, ["csv"]), (figure, FIGURE_KINDS), (heat_map, FIGURE_KINDS))
    options = {"task": task, "agent": agent, "seed": seed}
    options |= {"episodes": episodes, "participants": participants}
    stored = None
    if SWEEPS.owns(file):
        if vary or changes or of or fresh or seeds > 1 or set(options.values()) != {None}:
            raise typer.BadParameter("A stored sweep cannot be changed. Name its project instead.")
        stored = load_sweep(file, trust)
        plan = stored.plan
    else:
        if not vary and seeds == 1:
            raise typer.BadParameter("Say what to vary, as in --vary alpha=0.1,0.2, or --seeds 5.")
        project = with_episodes(prepare(file, changes, (), trust, **options), episodes)
        with wrong_call():
            plan = make_plan(
                project, [assignment_parts(v, "--vary") for v in vary or ()], seeds, of
            )
            given = [key for key, value in options.items() if value is not None]
            check_fixed(plan, [*given, *parse_changes(changes)])
    if stored and stored.complete:
        results = stored
    else:
        results = _run(stored or plan, workers, scheduler, fresh)
    if stored and (home := project_of(Path(file))):
        results = results.checked_against(home)
    with wrong_call():
        _show(results, measure, as_json)
        if csv:
            save_csv(results.to_frame(), csv)
        first = measure[0] if measure else None
        for path, is_heat_map in ((figure, False), (heat_map, True)):
            if path and results.cells:
                save_figure(sweep_figure(results, first, heat_map=is_heat_map), path)
    if len(results.cells) + len(results.failures) < plan.size:
        again = " and --overwrite" * bool((csv or figure or heat_map) and not overwrite)
        tell(f'Stopped. Go on with the same command{again}, or: workbench sweep "{results.path}"')
        raise typer.Exit(INTERRUPTED)
    if results.failures:
        raise typer.Exit(FAULTY_FILE)


def sweeps(file: File, as_json: AsJson = False) -> None:
    """List a project's stored sweeps, oldest first, or show one without resuming it."""
    if SWEEPS.owns(file):
        _show(load_result(file), None, as_json)
        return
    found = []
    for path in stored_sweeps(project := open_project(file)):
        try:
            found.append(load_result(path, project))
        except FileError as error:
            tell(error)
    if as_json:
        print(json.dumps({"sweeps": [each.as_json() for each in found]}))
    else:
        entries = (f"{wording.headline(each)}\n  {each.path}" for each in found)
        print("\n".join(entries) or "No sweeps yet.")


def _run(what: Plan | Sweep, workers: int | None, scheduler: str | None, fresh: bool) -> Sweep:
    plan, faults = what if isinstance(what, Plan) else what.plan, set()

    def begun(results: Sweep) -> None:
        if results.cells:
            tell(f"{wording.standing(results)} before.")

    def ended(cell: Cell) -> None:
        if cell.error and cell.error not in faults:  # Each fault is told once, however many fail.
            faults.add(cell.error)
            tell(f"error: {wording.failure(plan, cell)}")

    with wrong_call(), progress_bar() as progress:
        return run_sweep(what, workers, scheduler, progress, fresh, begun, ended)


def _show(results: Sweep, measures: list[str] | None, as_json: bool) -> None:
    print(json.dumps(results.as_json()) if as_json else wording.describe(results, measures))
    warn(results.warnings)
