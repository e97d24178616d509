"""The work of one cell, as a worker does it."""

from statistics import fmean
from typing import Any

from workbench.experiments.simulating import simulate_participants
from workbench.experiments.sweeps.plan import Kind, varied
from workbench.experiments.sweeps.results import condition_name
from workbench.jobs import Progress
from workbench.project import Project
from workbench.project.results import Caveat
from workbench.training.evaluator import held_out_accuracy
from workbench.training.runs.run import Run
from workbench.training.trainer import trained
from workbench.training.training import Training

Measures = dict[str, float | None]


def measure_cell(
    project: Project, of: Kind, settings: dict[str, Any], progress: Progress
) -> tuple[Measures, tuple[Caveat, ...]]:
    """Train or simulate with these `settings`, which include the seed. Nothing is audited."""
    project = varied(project, settings)
    if of == "participants":
        return _simulate(project, None, progress)
    training = trained(project, progress)
    measures, fault = _training_measures(training), training.greedy and training.greedy.fault
    caveats = (Caveat("fault", fault),) if fault else ()
    if of == "training":
        return measures, caveats
    simulated, more = _simulate(project, training.result(), progress)
    return measures | simulated, (*caveats, *more)


def _training_measures(training: Training) -> Measures:
    greedy, learned = training.greedy, training.learned_at
    assert greedy
    tested = {"return": greedy.total_reward, "accuracy": greedy.accuracy, "steps": greedy.steps}
    measures: Measures = {n: v for n, v in tested.items() if n in training.reference.kind.measures}
    measures |= {
        "learned": float(learned is not None),
        "learned_at": learned,
        "training_return": fmean(training.curves["return"]),
    }
    if training.project.model_task.held_out:
        memory = getattr(training.env, "memory", None)
        accuracy = held_out_accuracy(training.project, training.agent, memory=memory)
        measures["held_out_accuracy"] = accuracy
    if "queries" in training.curves:
        measures["queries"] = training.queries
    return measures


def _simulate(
    project: Project, run: Run | None, progress: Progress
) -> tuple[Measures, tuple[Caveat, ...]]:
    results = simulate_participants(project, None, progress, run)
    measures: Measures = {}
    for comparison in results.comparisons:
        name = comparison.name
        if comparison.measure.human:
            measures |= {f"{name}.rmse": comparison.rmse, f"{name}.r": comparison.r}
        measures |= {name: comparison.mean, f"{name}.no_response": comparison.no_response}
    measures["unfinished"] = results.unfinished / results.participants
    measures["stalled"] = len(results.stalls) / results.participants
    for comparison in results.comparisons:
        name = comparison.name
        for each in comparison.conditions:
            if any(each.at) or len(comparison.conditions) > 1:
                measures[condition_name(name, each.at)] = each.mean
                measures[condition_name(f"{name}.no_response", each.at)] = each.no_response
    return measures, results.header.caveats
