"""What all modules share, and what each one must offer."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Final, NamedTuple

from mypy_extensions import mypyc_attr

from workbench.engine.buffers import Buffer
from workbench.engine.chunks import EMPTY, Names
from workbench.engine.clock import Action, Clock
from workbench.engine.command_state import CommandState
from workbench.engine.declarative.memory import Memory, PermanentNoise
from workbench.engine.parameters import ParameterGroup
from workbench.engine.randomness import RandomStream
from workbench.engine.trace import LOW
from workbench.language.architecture import BufferKind
from workbench.language.bindings import computed_variable
from workbench.language.lisp.state import LispState
from workbench.language.model import Model
from workbench.language.values import Slots, Value, names_a_chunk

CLEARED: Final = "CHANGE-STATE LAST NONE PREP FREE PROC FREE"
STAGE_QUERIES: Final = dict.fromkeys(
    ("MODALITY", "PREPARATION", "PROCESSOR", "EXECUTION"), ("FREE", "BUSY")
)


class Core:
    """The parts of a simulation that belong to no one module."""

    def __init__(self, model: Model, params: Any, built_in_chunks: Mapping[str, Slots]) -> None:
        self.model, self.model_name = model, model.name
        self.params = params.model_copy()  # Those of every module, which all share this object.
        self.commands: dict[str, Callable[..., Value]] = {}  # `sgp` and its kin, during a run.
        # Whether the last utility of each rule and activation of each chunk can be read later.
        self.keeps_scores = False
        self.clock = Clock()
        self.clock.model_warnings = params.model_warnings
        self.lisp = LispState()
        self.random = RandomStream(params.time_spread)
        self.names = Names(built_in_chunks)
        self.names.loose = set(model.loose_symbols)
        # Whether a run can put a symbol that is not yet a chunk into a slot.
        self.makes_chunks = bool(model.loose_symbols) or any(
            computed_variable(call) for rule in model.productions for call in rule.calls
        )
        self.memory = Memory(self.clock, params.kept_references)
        self.memory.orders_slots = params.mas is not None
        self.command_state = CommandState(self.memory)
        peers: list[Buffer] = []
        peers += [Buffer(name, self.names, self.memory, peers) for name in model.buffers]
        self.buffers = {buffer.name: buffer for buffer in peers}
        for buffer in peers:
            buffer.remembered = buffer.name not in params.ignore_buffers
        self.buffer_list = peers  # Quicker to go through than `buffers`.
        self.modules: dict[str, Module] = {}  # By the name of each of their buffers.
        self.devices: set[str] = set()  # KEYBOARD, MOUSE, MICROPHONE
        if params.pas:
            self.use_permanent_noise()

    def use_parameters(self, params: Any) -> None:
        """Overwrite the parameters. Modules that have read them must then be configured again."""
        vars(self.params).update(vars(params))
        self.params.model_fields_set.update(params.model_fields_set)
        self.random.spread = params.time_spread
        self.clock.model_warnings = params.model_warnings

    def use_permanent_noise(self) -> PermanentNoise:
        if self.memory.permanent_noise is None:
            self.memory.permanent_noise = PermanentNoise(self.random, self.params)
        return self.memory.permanent_noise

    def note_symbol(self, value: str) -> None:
        """Let a symbol that Lisp has computed become a chunk if it enters a slot."""
        if value in self.names.made or value in self.model.chunk_names or not names_a_chunk(value):
            return
        is_in_use = any(
            value == b.chunk_name or value in b.chunk.values() for b in self.buffer_list
        )
        if not is_in_use and self.names.slots(value) is None:
            self.names.loose.add(value)

    def create_missing_chunks(self, values: Iterable[Value]) -> None:
        """A symbol that enters a buffer's slot becomes a chunk, if it is not yet one."""
        names = self.names
        for value in values:
            if value in names.loose and value not in names.made:
                names.made[value] = {}
                self.clock.warn(f"Creating chunk {value} with no slots")

    def slots_of(self, name: Value) -> Slots | None:
        """Return a named chunk as it is now, which for one in a buffer includes any changes."""
        for buffer in self.buffer_list:
            if buffer.copying and buffer.chunk_name == name and buffer.chunk is not EMPTY:
                return buffer.chunk
        return self.names.slots(name)

    def slots_in_order(self, name: str, copying: bool) -> Slots:
        """Return a named chunk in the order in which an action takes its slots, or copies it."""
        chunk = self.slots_of(name) or {}
        if not self.memory.orders_slots:
            return chunk
        holder = next(
            (b for b in self.buffer_list if b.chunk is chunk and b.chunk_name == name), None
        )
        order = holder.slots_in_order() if holder else list(chunk)
        return {slot: chunk[slot] for slot in (order if copying else order[::-1])}


class Service(NamedTuple):
    """How a buffer takes a `+` or `*` request.

    `deliver` is called while the production fires. `start` is an event of its own, at the same
    time and the given priority. Both get `Tests` if the buffer searches, and otherwise `Slots`.
    """

    deliver: Action | None = None
    start: Action | None = None
    priority: int = 0
    supersedes: bool = False  # Whether, of two requests by one rule, only the later one starts.
    also: "Service | None" = None  # A further `start`, with a priority of its own.


@mypyc_attr(allow_interpreted_subclasses=True)
class Module:
    """The base class of ACT-R's modules. See "Adding a module" in docs/development.md.

    A module sets `busy` and `error` on its buffers, which answers their `state` queries.
    """

    NAME: ClassVar[str] = ""  # As the trace shows it.
    PARAMETERS: ClassVar[Mapping[str, type[ParameterGroup]]] = {}  # By their heading in forms.
    BUFFERS: ClassVar[Mapping[str, BufferKind]] = {}
    CHUNK_TYPES: ClassVar[Mapping[str, Slots]] = {}
    CHUNKS: ClassVar[Mapping[str, Slots]] = {}

    def __init__(self, core: Core) -> None:
        self.core, self.name = core, self.NAME
        self.clock, self.params, self.names = core.clock, core.params, core.names
        self.random = core.random
        self.requests: dict[str, Service] = {}  # By buffer.
        self.modifications: dict[str, Service] = {}
        # The model's own commands that this module carries out, again at each reset.
        self.commands: dict[str, Callable[..., None]] = {}

    def configure(self) -> None:
        """Work out whatever is kept from the parameters, at the start and after a rule's `sgp`."""

    def reset(self) -> None:
        """Return to the state before the model's commands. The buffers are already empty."""

    def query(self, buffer: str, name: str) -> Value:
        """Answer one of the buffer's own queries with its present value."""
        raise NotImplementedError

    def holds(self, buffer: str, name: str, value: Value) -> bool:
        """Test one of the buffer's own queries."""
        return bool(self.query(buffer, name) == value)

    def set_buffer(self, buffer: Buffer, chunk: Slots, name: str | None, requested: bool) -> None:
        """Put a copy of a named chunk, or with None a new one, in a buffer, and say so."""
        if self.clock.trace:
            event = "SET-BUFFER-CHUNK" if name else "SET-BUFFER-CHUNK-FROM-SPEC"
            unasked = "" if requested else " NIL"
            self.clock.log(LOW, self.name, f"{event} {buffer.name} {name or ''}{unasked}")
        buffer.put(chunk, name, requested)
        if self.core.makes_chunks:
            oldest_first = reversed(buffer.slots_in_order())
            self.core.create_missing_chunks(map(buffer.chunk.get, oldest_first))

    def modify_buffer(self, buffer: Buffer, changes: Slots) -> None:
        """Change the chunk in a buffer, and say so."""
        if self.clock.trace:
            self.clock.log(LOW, self.name, f"MOD-BUFFER-CHUNK {buffer.name}")
        if buffer.chunk is EMPTY:
            self.clock.alert(f"mod-buffer-chunk called with no chunk in buffer {buffer.name}")
            return
        buffer.modify(changes)
        if self.core.makes_chunks:
            self.core.create_missing_chunks(changes.values())


def slots(names: str = "", **defaults: Value) -> Slots:
    """Declare a built-in chunk type: its plain slots, then those with a default."""
    return dict.fromkeys(names.upper().split()) | {k.upper(): v for k, v in defaults.items()}


def constants(names: str, slot: str = "NAME") -> dict[str, Slots]:
    """Declare built-in chunks that hold their own name in one slot."""
    return {name: {slot: name} for name in names.upper().split()}


_STAGES: Final = list(STAGE_QUERIES)


def stage_state(
    query: str, modality: bool, preparation: bool, processor: bool, execution: bool
) -> str:
    """Answer one of `STAGE_QUERIES`, given which stages are busy."""
    busy = (modality, preparation, processor, execution)[_STAGES.index(query)]
    return "BUSY" if busy else "FREE"


def command_of(request: Slots) -> Value:
    """Return the command that a request to a perceptual or motor module names."""
    return request.get("CMD") or ("CLEAR" if "CLEAR" in request else None)
