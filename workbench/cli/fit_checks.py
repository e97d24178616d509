"""The commands that check a fit: recovery, trade-offs, and the comparison of two models."""

import json
from functools import partial
from typing import Annotated

import typer

from workbench.cli.common import (
    AsJson,
    Changes,
    File,
    Overwrite,
    Scheduler,
    TaskName,
    Trust,
    Workers,
    prepare,
)
from workbench.cli.experiments import (
    Figure,
    FreeOption,
    Seed,
    TrainedRun,
    call_with_bar,
    check_exports,
    freed,
    present,
    tell_caveats,
)
from workbench.experiments import calls
from workbench.experiments.stored import FITS, is_result_file, load_result
from workbench.project.relevance import Work, with_agent
from workbench.reports.contents import contents
from workbench.reports.figures import save_figure
from workbench.reports.fit_figures import trade_off_figure


def recover(
    file: File,
    free: FreeOption = None,
    studies: Annotated[int | None, typer.Option(metavar="N", help="How many; usually 20.")] = None,
    people: Annotated[int | None, typer.Option(metavar="N", help="In each study.")] = None,
    task: TaskName = None,
    seed: Seed = None,
    run: TrainedRun = None,
    figure: Figure = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Fit studies that were simulated with known values, to see how well those are recovered."""
    check_exports(None, None, figure, overwrite)
    work: tuple[Work, ...] = "recover", *with_agent("fit", run)
    options = {"task": task, "seed": seed, "studies": studies, "study_participants": people}
    project = freed(prepare(file, changes, work, trust, **options), free)
    found = call_with_bar(calls.recover, project, run, workers, scheduler, trust)
    present(found, as_json, None, None, figure)


def trade_offs(
    file: Annotated[
        str, typer.Argument(metavar="FIT-or-FILE", help="A stored fit, or a project to fit first.")
    ],
    free: FreeOption = None,
    task: TaskName = None,
    seed: Seed = None,
    figure: Figure = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Show how a fit's parameters trade off against each other."""
    check_exports(None, None, figure, overwrite)
    if not is_result_file(file):
        project = freed(prepare(file, changes, ["fit"], trust, task=task, seed=seed), free)
        fit = call_with_bar(calls.fit, project, None, workers, scheduler, trust)
    elif not FITS.owns(file):
        raise typer.BadParameter(f"{file} is no fit, whose name would end in {FITS.suffix}.")
    elif free or task or changes or seed is not None:
        raise typer.BadParameter("A stored fit cannot be changed. Name its project, to fit again.")
    else:
        fit = load_result(file)
    if as_json:
        print(json.dumps(fit.trade_offs.as_json()))
    else:
        tables = [each.text() for each in contents(fit).tables if each.name == "trade-offs"]
        print("\n\n".join([fit.trade_offs.verdict, *tables]))
    tell_caveats(fit)
    if figure:
        save_figure(trade_off_figure(fit), figure)


def compare_models(
    file: File,
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="The second model; by default FILE.")
    ] = None,
    free: FreeOption = None,
    other_free: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY[=LOW,HIGH]", help="The second model's free parameters."),
    ] = None,
    other_changes: Annotated[
        list[str] | None,
        typer.Option("--other-set", metavar="KEY=VALUE", help="Change only the second model."),
    ] = None,
    task: TaskName = None,
    seed: Seed = None,
    run: TrainedRun = None,
    figure: Figure = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Compare two models on FILE's people, by how well each predicts a person who is left out."""
    check_exports(None, None, figure, overwrite)
    work, options = with_agent("fit", run), {"task": task, "seed": seed}
    first = freed(prepare(file, changes, work, trust, **options), free)
    changes = [*(changes or ()), *(other_changes or ())]
    second = prepare(other or file, changes, work, trust, **options)
    second = freed(second, other_free or (None if other else free))
    comparing = partial(calls.compare_models, other=second)
    found = call_with_bar(comparing, first, run, workers, scheduler, trust)
    present(found, as_json, None, None, figure)
