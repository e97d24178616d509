"""What is particular to the files of PsychoPy, jsPsych, E-Prime, Gorilla, OpenSesame and others."""

import re
from typing import NamedTuple

from workbench.exchange.tables.columns import texts_in
from workbench.exchange.tables.human_values import score_of
from workbench.exchange.tables.numbers import is_missing
from workbench.tables import Table


class Program(NamedTuple):
    """A program that writes people's data. Each pattern matches whole headings."""

    name: str = ""
    signature: str = ""  # A heading that only this program writes.
    bookkeeping: str = ""  # Columns that say nothing about a trial.
    has_other_rows: bool = False  # Whether it writes rows for instructions and the like.
    row_kinds: str = ""  # If each screen gets a row: the columns that may say which screen.
    experiment: str = ""  # The columns that name the experiment.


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
    r"|Reaction Onset|Absolute .+|(Onset|Clock) Time|Proportion|Tag|Store: .+|Manipulation: .+",
    has_other_rows=True,
    row_kinds=r"display|Screen( Name| Number)?",
    experiment="Task Name",
)
JSPSYCH = Program(
    "jsPsych",
    r"internal_node_id|time_elapsed|plugin_version",
    r"trial_type|trial_index|time_elapsed|internal_node_id|plugin_version|view_history|success"
    r"|timeout|failed_\w+|question_order|recorded_at|ip|user_agent|referer|source_code_version",
    has_other_rows=True,
    row_kinds=r"trial_type|task|(\w+_)?(part|phase|stage|screen|display|event|tag)"
    r"|trial_?(id|name|kind)|(screen|event)_?(id|name|type)",
)
OPENSESAME = Program(
    "OpenSesame",
    r"subject_nr|opensesame_version",
    r"acc|accuracy|avg_rt|average_response_time|(count|time|total|live|font|sound|opensesame)_\w+"
    r"|\w+_backend|datetime|logfile|experiment_\w+|subject_parity|repeat_cycle|coroutines_\w+"
    r"|title|description|height|width|start|(back|fore)ground|jatos\w+|browser|platform",
    experiment="title|task",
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

_PLUGIN = re.compile(r"[a-z]+(-[a-z]+)*-(response|stim)")


def matches(pattern: str, heading: str) -> bool:
    """Return whether a heading fits a pattern, also as R or a spreadsheet may have respelt it."""
    return bool(re.fullmatch(re.sub("[ _]", "[ _.]", pattern), heading, re.IGNORECASE))


def program_of(table: Table) -> Program:
    """Return the program that wrote a table, or one with no name."""
    for program in PSYCHOPY, GORILLA, JSPSYCH, OPENSESAME, EPRIME, HDDM, HBAYESDM:
        if any(matches(program.signature, heading) for heading in table.columns):
            return program
    has_plugins = any(map(_PLUGIN.fullmatch, set(_column(table, "trial_type"))))
    return JSPSYCH if has_plugins else Program()


def gorilla_responses(table: Table) -> tuple[list[bool], list[bool]]:
    """Return whether each of Gorilla's events is a first response, and whether it is a time-out.

    Other events are onsets, buttons that go on, and screens that only stay up for their time.
    """
    kinds = _column(table, "Response Type", "Zone Type")
    if not any(kinds):
        return [True] * len(table), [False] * len(table)
    names = ("display",), ("Screen Number", "Screen")
    screens = list(zip(*(_column(table, *each) for each in names), strict=True))
    answered = [
        kind.startswith("response") and (is_missing(attempt) or score_of(attempt) == 1)
        for kind, attempt in zip(kinds, _column(table, "Attempt"), strict=True)
    ]
    asking = {screen for screen, is_answer in zip(screens, answered, strict=True) if is_answer}
    timed_out = [
        screen in asking and (kind == "timedOut" or score_of(flag) == 1)
        for screen, kind, flag in zip(screens, kinds, _column(table, "Timed Out"), strict=True)
    ]
    return [a or b for a, b in zip(answered, timed_out, strict=True)], timed_out


def _column(table: Table, *headings: str) -> list[str]:
    """Return the first of these columns that the table has, or else empty cells."""
    found = [
        at for name in headings for at, each in enumerate(table.columns) if matches(name, each)
    ]
    return texts_in(table, found[0]) if found else [""] * len(table)
