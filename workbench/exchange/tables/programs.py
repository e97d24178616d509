"""What is particular to the files of PsychoPy, jsPsych, E-Prime, Gorilla, OpenSesame and others."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.exchange.tables.human_values import (
    Column,
    Mask,
    changes_in,
    combined,
    is_present,
    is_time,
    score_of,
    without_html,
)

NOT_TRIALS = "not trials"
REPEATS = r"(.+\.)?thisRepN"  # The repetition of a loop of PsychoPy, counted from 0.

_PLUGIN = re.compile(r"[a-z]+(-[a-z]+)*-(response|stim)")


def matches(pattern: str, heading: str) -> bool:
    """Return whether a heading fits a pattern, also as R or a spreadsheet may have respelt it."""
    return bool(re.fullmatch(re.sub("[ _]", "[ _.]", pattern), heading, re.IGNORECASE))


def named(columns: list[Column], pattern: str) -> list[Column]:
    return [column for column in columns if matches(pattern, column.heading)]


def _any(columns: list[Column], pattern: str, test: Callable[[str], object]) -> Mask:
    """Return whether each row passes a test in any column whose heading fits a pattern."""
    none = np.zeros(len(columns[0].codes), bool)
    return np.logical_or.reduce([none, *(each.passing(test) for each in named(columns, pattern))])


def _prepare_gorilla(columns: list[Column], chosen: Mask) -> dict[str, Mask]:
    """Keep each screen's first response or time-out, and no onsets or buttons that go on."""
    kinds, screen = "(Response|Zone) Type", "display|Screen( Number)?"
    if not named(columns, kinds):
        return {}
    answered = _any(columns, kinds, lambda kind: kind.startswith("response"))
    answered &= ~_any(columns, "Attempt", lambda cell: is_present(cell) and score_of(cell) != 1)
    timed_out = _any(columns, kinds, "timedOut".__eq__) | _any(columns, "Timed Out", score_of)
    if screens := named(columns, screen):  # Others, such as a cross, only stay up for their time.
        codes = combined(screens)
        timed_out &= np.isin(codes, codes[answered])
    for column in named(columns, "(Absolute )?Reaction Time|Response"):
        columns[column.at] = column.blanked(timed_out, "None")
    is_first = (answered | timed_out) & chosen
    if named(columns, "Trial Number"):
        shown = f"Participant Private ID|Tree Node Key|Trial Number|Screen Counter|{screen}"
        is_first[is_first] = changes_in([each.on(is_first) for each in named(columns, shown)])
    return {NOT_TRIALS: answered | timed_out, "after a screen's first response": is_first}


def _prepare_jspsych(columns: list[Column], chosen: Mask) -> dict[str, Mask]:
    """Leave out fixation crosses, which a script may have scored."""
    is_cross = _any(columns, "stimulus", lambda cell: "+" in cell and without_html(cell) == "+")
    return {NOT_TRIALS: ~is_cross | _any(columns, "rt", is_time)}


def _prepare_opensesame(columns: list[Column], chosen: Mask) -> dict[str, Mask]:
    """Empty an item's response in the rows that only repeat it from an earlier run of the item."""
    for times in named(columns, "response_time_.+"):
        item = times.heading.lower().removeprefix("response_time")
        own = [column for column in columns if column.heading.lower().endswith(item)]
        names = ("response", "response_time", "correct")
        responses = [each for each in own if each.heading.lower().removesuffix(item) in names]
        is_new = changes_in([*own, *named(columns, "subject_nr|file")])
        # With no count or onset of the item, a few equal rows may be chance or time-outs.
        for column in responses if len(own) > len(responses) or is_new.mean() <= 0.5 else ():
            columns[column.at] = column.blanked(~is_new)
    return {}


class Program(NamedTuple):
    """A program that writes people's data. Each pattern matches whole headings."""

    name: str = ""
    signature: str = ""  # A heading that only this program writes.
    bookkeeping: str = ""  # Columns that say nothing about a trial.
    is_log: bool = False  # Whether it writes what happens, in order, instructions and the like too.
    row_kinds: str = ""  # If each screen gets a row: the columns that may say which screen.
    experiment: str = ""  # The columns that name the experiment.
    # Mends the list of columns, given the rows that the user chose. It returns the rows that could
    # be trials, by the reason for which the others are not.
    prepare: Callable[[list[Column], Mask], dict[str, Mask]] = lambda columns, chosen: {}


PSYCHOPY = Program(
    "PsychoPy",
    r"psychopyVersion|frameRate|.*\.this(Rep|Trial)?N",
    r".*\.(this\w+|started|stopped|duration|ran|order|t)|this(N|TrialN|RepN)"
    r"|session|date|expName|expStart|psychopyVersion|frameRate|notes|OS",
    experiment="expName",
    is_log=True,
)
GORILLA = Program(
    "Gorilla",
    r"Participant Private ID|Tree Node Key",
    r"(Event|UTC|Local|Experiment|Tree Node|Repeat|Schedule|Task|Zone|Object|Component) .+"
    r"|Participant (?!Private ID|Starting Group).+|Checkpoint|(checkpoint|branch|order)-\w+"
    r"|randomise_\w+|Spreadsheet( Name| Row)?|Current Spreadsheet|Screen (ID|Counter)|Room .+"
    r"|Attempt|Incorrect|Dishonest|[XY] Coordinate|Timed Out|Response (Type|Onset|Duration)"
    r"|Reaction Onset|Absolute .+|(Onset|Clock) Time|Proportion|Tag|Store: .+|Manipulation: .+"
    r"|Spreadsheet: display",
    is_log=True,
    row_kinds=r"display|Screen( Name| Number)?",
    experiment="Task Name",
    prepare=_prepare_gorilla,
)
JSPSYCH = Program(
    "jsPsych",
    r"internal_node_id|time_elapsed|plugin_version",
    r"trial_type|trial_index|time_elapsed|internal_node_id|plugin_version|view_history|success"
    r"|timeout|failed_\w+|question_order|recorded_at|ip|user_agent|referer|source_code_version",
    is_log=True,
    row_kinds=r"trial_type|task|(\w+_)?(part|phase|stage|screen|display|event|tag)"
    r"|trial_?(id|name|kind)|(screen|event)_?(id|name|type)",
    prepare=_prepare_jspsych,
)
OPENSESAME = Program(
    "OpenSesame",
    r"subject_nr|opensesame_version|count_logger|experiment_file|canvas_backend",
    r"acc|accuracy|avg_rt|average_response_time|(count|time|total|live|font|sound|opensesame)_\w+"
    r"|\w+_backend|datetime|logfile|experiment_\w+|subject_parity|repeat_cycle|coroutines_\w+"
    r"|title|description|height|width|start|(back|fore)ground|jatos\w+|browser|platform",
    is_log=True,
    experiment="title|task",
    prepare=_prepare_opensesame,
)
EPRIME = Program(
    "E-Prime",
    r"ExperimentName|.+\.(ACC|RESP|RTTime)(\[\w+\])?",
    r".+\.(?!(ACC|RT|C?RESP)(\[\w+\])?$)[\w\[\]]+|Experiment\w*|Session\w+|RandomSeed"
    r"|RuntimeVersion\w*|RuntimeCapabilities|StudioVersion",
    experiment="ExperimentName",
    is_log=True,
)
HDDM = Program("HDDM", r"subj_idx", r"q_init")
HBAYESDM = Program("hBayesDM", r"subjID")


def program_of(columns: list[Column]) -> Program:
    """Return the program that wrote these columns, or one with no name."""
    for program in PSYCHOPY, GORILLA, JSPSYCH, OPENSESAME, EPRIME, HDDM, HBAYESDM:
        if named(columns, program.signature):
            return program
    types = (value for column in named(columns, "trial_type") for value in column.values)
    return JSPSYCH if any(map(_PLUGIN.fullmatch, types)) else Program()
