"""What the checker must be told about the engine that will run a model."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from workbench.language.values import Slots, Value

# Chunk types, each with its slots, that a model may use without declaring them, as a lexicon's.
GivenTypes: TypeAlias = tuple[tuple[str, tuple[str, ...]], ...]

ANY = "*"  # In place of the name of a slot or a buffer.

COMMON_QUERIES: Mapping[str, tuple[Value, ...]] = {
    "BUFFER": ("EMPTY", "FULL", "FAILURE", "REQUESTED", "UNREQUESTED"),
    "STATE": ("FREE", "BUSY", "ERROR"),
    "ERROR": ("T", None),
}

SAME_RUN = "the run is the same"  # Marks the warning on a parameter that only affects output.


@dataclass(frozen=True, slots=True)
class BufferKind:
    """What a buffer accepts, and what its module puts in it."""

    description: str  # A sentence or two, for the editor's help.
    own_queries: Mapping[str, tuple[Value, ...]] = field(default_factory=dict)
    # Only a buffer that searches has request parameters, and only its requests may use - < >.
    request_parameters: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()  # The values that `cmd` may take, if the module has commands.
    modifiable: bool = False  # Whether `+` makes the chunk that it describes, and `*` changes it.
    slots: tuple[str, ...] = ()  # Those of the chunks that the module makes itself, or ANY.
    stuffed: bool = False  # Whether the module fills it without a request.

    @property
    def queries(self) -> Mapping[str, tuple[Value, ...]]:
        return {**COMMON_QUERIES, **self.own_queries}


class Hook(NamedTuple):
    """A parameter that names a function of the model."""

    takes_several: bool = False
    gives_lists: bool = False  # Whether a list that its function returns has a meaning.


HOOKS = {
    **dict.fromkeys(
        """:BL-HOOK :SPREADING-HOOK :SJI-HOOK :W-HOOK :PARTIAL-MATCHING-HOOK :SIM-HOOK :NOISE-HOOK
        :UTILITY-HOOK :PPM-HOOK :REWARD-HOOK :VISUAL-ENCODING-HOOK""".split(),
        Hook(),
    ),
    **dict.fromkeys(
        """:ACTIVATION-OFFSETS :RETRIEVAL-REQUEST-HOOK :RETRIEVED-CHUNK-HOOK :CHUNK-ADD-HOOK
        :CHUNK-MERGE-HOOK :UTILITY-OFFSETS :CYCLE-HOOK :ADD-PRODUCTION-HOOK
        :REWARD-NOTIFY-HOOK""".split(),
        Hook(takes_several=True),
    ),
    **dict.fromkeys([":RETRIEVAL-SET-HOOK", ":CONFLICT-SET-HOOK"], Hook(True, gives_lists=True)),
}
GOAL_LIKE = BufferKind("A buffer of this model's own, which works like the goal.", modifiable=True)


@dataclass(frozen=True, slots=True)
class Architecture:
    buffers: Mapping[str, BufferKind]
    chunk_types: Mapping[str, Slots]  # Each slot with its default, or None.
    chunks: Mapping[str, Slots]
    # Takes a command (SGP, SPP or SDP), a name, a value and the model's buffers. It returns a
    # warning if the parameter is ignored, and raises SettingError if the model must not run.
    check_parameter: Callable[[str, str, Value, Collection[str]], str | None]
    run_commands: Collection[str] = ()  # Those of ACT-R that Lisp may call during a run.
    given_types: GivenTypes = ()
