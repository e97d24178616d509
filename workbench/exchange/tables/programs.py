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


def _prepare_gorilla(columns: list[Column]) -> Mask | None:
    """Keep each screen's first response or time-out, and no onsets or buttons that go on."""
    kinds, screen = "(Response|Zone) Type", "display|Screen( Number)?"
    if not named(columns, kinds):
        return None
    answered = _any(columns, kinds, lambda kind: kind.startswith("response"))
    answered &= ~_any(columns, "Attempt", lambda cell: is_present(cell) and score_of(cell) != 1)
    timed_out = _any(columns, kinds, "timedOut".__eq__) | _any(columns, "Timed Out", score_of)
    if screens := named(columns, screen):  # Others, such as a cross, only stay up for their time.
        codes = combined(screens)
        timed_out &= np.isin(codes, codes[answered])
    kept = answered | timed_out
    if named(columns, "Trial Number"):
        shown = f"Participant Private ID|Tree Node Key|Trial Number|Screen Counter|{screen}"
        kept[kept] = changes_in(column.on(kept) for column in named(columns, shown))
    for column in named(columns, "(Absolute )?Reaction Time|Response"):
        columns[column.at] = column.blanked(timed_out, "None")
    return kept


def _prepare_jspsych(columns: list[Column]) -> Mask:
    """Leave out fixation crosses, which a script may have scored."""
    is_cross = _any(columns, "stimulus", lambda cell: "+" in cell and without_html(cell) == "+")
    return ~is_cross | _any(columns, "rt", is_time)


def _prepare_opensesame(columns: list[Column]) -> None:
    """Empty an item's response in the rows that only repeat it from an earlier run of the item."""
    by_heading = {column.heading: column for column in columns}
    person = named(columns, "subject_nr|file")
    for times in named(columns, "response_time_.+"):
        item = times.heading[len("response_time_") :]
        runs = by_heading.get(f"count_{item}")
        is_new = changes_in([times, *person, *filter(None, [runs])])
        if runs or is_new.mean() <= 0.5:  # With no count, two equal times may be chance.
            for heading in by_heading.keys() & {
                times.heading,
                f"response_{item}",
                f"correct_{item}",
            }:
                columns[by_heading[heading].at] = by_heading[heading].blanked(~is_new)


class Program(NamedTuple):
    """A program that writes people's data. Each pattern matches whole headings."""

    name: str = ""
    signature: str = ""  # A heading that only this program writes.
    bookkeeping: str = ""  # Columns that say nothing about a trial.
    has_other_rows: bool = False  # Whether it writes rows for instructions and the like.
    row_kinds: str = ""  # If each screen gets a row: the columns that may say which screen.
    experiment: str = ""  # The columns that name the experiment.
    # Mends the list of columns in place, and may return which rows could be trials.
    prepare: Callable[[list[Column]], Mask | None] = lambda columns: None


PSYCHOPY = Program(
    "PsychoPy",
    r"psychopyVersion|frameRate|.*\.this(Rep|Trial)?N",
    r".*\.(this\w+|started|stopped|duration|ran|order|t)|this(N|TrialN|RepN)"
    r"|session|date|expName|expStart|psychopyVersion|frameRate|notes|OS",
    experiment="expName",
    has_other_rows=True,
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
    has_other_rows=True,
    row_kinds=r"display|Screen( Name| Number)?",
    experiment="Task Name",
    prepare=_prepare_gorilla,
)
JSPSYCH = Program(
    "jsPsych",
    r"internal_node_id|time_elapsed|plugin_version",
    r"trial_type|trial_index|time_elapsed|internal_node_id|plugin_version|view_history|success"
    r"|timeout|failed_\w+|question_order|recorded_at|ip|user_agent|referer|source_code_version",
    has_other_rows=True,
    row_kinds=r"trial_type|task|(\w+_)?(part|phase|stage|screen|display|event|tag)"
    r"|trial_?(id|name|kind)|(screen|event)_?(id|name|type)",
    prepare=_prepare_jspsych,
)
OPENSESAME = Program(
    "OpenSesame",
    r"subject_nr|opensesame_version",
    r"acc|accuracy|avg_rt|average_response_time|(count|time|total|live|font|sound|opensesame)_\w+"
    r"|\w+_backend|datetime|logfile|experiment_\w+|subject_parity|repeat_cycle|coroutines_\w+"
    r"|title|description|height|width|start|(back|fore)ground|jatos\w+|browser|platform",
    has_other_rows=True,
    experiment="title|task",
    prepare=_prepare_opensesame,
)
EPRIME = Program(
    "E-Prime",
    r"ExperimentName|.+\.(ACC|RESP|RTTime)(\[\w+\])?",
    r".+\.(?!(ACC|RT|C?RESP)(\[\w+\])?$)[\w\[\]]+|Experiment\w*|Session\w+|RandomSeed"
    r"|RuntimeVersion\w*|RuntimeCapabilities|StudioVersion",
    experiment="ExperimentName",
    has_other_rows=True,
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
