"""Turns lexicons into what ACT-R has: an `add-dm` and a `set-base-levels` at the model's end."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from workbench.bulk import uncollected
from workbench.engine import Parameters, Program
from workbench.errors import SettingError
from workbench.language.architecture import GivenTypes
from workbench.language.model import ChunkDefinition, Command, DefineChunks
from workbench.language.parameters import MAX_REFERENCE_TIMES
from workbench.language.printer import print_value
from workbench.language.values import Slots, Text, Value, single
from workbench.project.lexicon import FREQUENCY, Lexicon, read_words

MOST_REFERENCE_TIMES = 2 * 10**7  # In one lexicon.

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+)?")
# Outside Latin letters, upper and lower case are not the same pairs in Lisp as here.
_SYMBOL = re.compile(r"[A-Za-z][A-Za-z0-9_+*/-]*")


class _Chunks(NamedTuple):
    statement: DefineChunks
    names: frozenset[str]
    symbols: frozenset[str]  # Those in its slots.


def given_types(lexicons: Mapping[str, Lexicon]) -> GivenTypes:
    """Return the lexicons' chunk types and slots, which are all that the checker needs."""
    return tuple((lexicon.type.upper(), lexicon.slots) for lexicon in lexicons.values())


@uncollected()
def with_lexicons(program: Program, lexicons: Mapping[str, Lexicon]) -> Program:
    model = program.model
    statements, loose = list(model.statements), model.loose_symbols
    taken = frozenset(c.name for s in statements if isinstance(s, DefineChunks) for c in s.chunks)
    for name, lexicon in lexicons.items():
        content = lexicon.words, lexicon.type.upper(), lexicon.strings
        chunks = _chunks(*content, frozenset())
        if not taken.isdisjoint(chunks.names):
            chunks = _chunks(*content, taken)
        statements.append(chunks.statement)
        if entries := tuple(_base_levels(name, lexicon, chunks.statement, program.params)):
            statements.append(Command("SET-BASE-LEVELS", entries))
        taken, loose = taken | chunks.names, loose - chunks.names - chunks.symbols
    return replace(program, model=replace(model, statements=tuple(statements), loose_symbols=loose))


def slot_value(cell: str) -> Value:
    """Return a number or a symbol, if the cell is the usual spelling of one; otherwise a string."""
    if number := _NUMBER.fullmatch(cell):
        return single(float(cell)) if number[1] else int(cell)
    return cell.upper() if _SYMBOL.fullmatch(cell) and cell.upper() != "NIL" else Text(cell)


def slot_reader(columns: Sequence[str], strings: Sequence[str]) -> Callable[[Sequence[str]], Slots]:
    """Return a function that gives a row's slots."""
    as_strings, read = {columns[0], *map(str.lower, strings)}, cache(slot_value)
    readers: list[tuple[int, str, Callable[[str], Value]]] = [
        (at, name.upper(), Text if name in as_strings else read)
        for at, name in enumerate(columns)
        if name != FREQUENCY
    ]
    return lambda row: {slot: value_of(row[at]) for at, slot, value_of in readers if row[at]}


@lru_cache(maxsize=4)
def _chunks(words: str, kind: str, strings: tuple[str, ...], taken: frozenset[str]) -> _Chunks:
    columns, rows, _ = read_words(words)
    slots_of, chunks, names = slot_reader(columns, strings), [], set()
    for number, row in enumerate(rows, 1):
        word = row[0]
        name = f"{kind}-{word.upper() if word.isascii() and word.isalpha() else number}"
        while name in names or name in taken:
            name = f"{name}-{number}"
        names.add(name)
        chunks.append(ChunkDefinition(name, slots_of(row)))
    symbols = frozenset(v for chunk in chunks for v in chunk.slots.values() if type(v) is str)
    return _Chunks(DefineChunks(tuple(chunks), store=True), frozenset(names), symbols)


def _base_levels(
    name: str, lexicon: Lexicon, statement: DefineChunks, params: Parameters
) -> Iterator[tuple[Value, ...]]:
    frequencies = lexicon.table.frequencies or []
    uses = {frequency: lexicon.past_uses(frequency) for frequency in set(frequencies)}
    levels: dict[float, tuple[float, ...]]
    if params.bll is None:
        levels = {f: (round(lexicon.base_level(n, lexicon.decay), 4),) for f, n in uses.items()}
    else:
        levels = {f: (n, -lexicon.age_s) for f, n in uses.items()}
    if params.kept_references and frequencies:
        kept = [min(uses[frequency], params.kept_references) for frequency in frequencies]
        if max(kept) > MAX_REFERENCE_TIMES or sum(kept) > MOST_REFERENCE_TIMES:
            raise SettingError(
                f"lexicons.{name}",
                f"With this :ol, the times of {sum(kept):,} past uses would be kept, which is too"
                " many. Set :ol to t or to a small number, or give fewer uses per unit.",
            )
    for chunk, frequency in zip(statement.chunks, frequencies, strict=False):
        yield chunk.name, *levels[frequency]


def chunk_text(lexicon: Lexicon, row: int, params: Parameters) -> str:
    """Return a row's chunk, as a rule would test it."""
    columns, rows, frequencies = lexicon.table
    if not 0 <= row < len(rows):
        return ""
    slots = slot_reader(columns, lexicon.strings)(rows[row])
    lines = [f"{print_value(slot)} {print_value(value):.60}" for slot, value in slots.items()]
    if frequencies and (params.bll or 0) < 1:
        uses, level = lexicon.past_uses(frequencies[row]), _level(lexicon, frequencies[row], params)
        lines.append(f"; {uses:,} uses, base level {level:.2f}")
    return "\n".join([f"isa {lexicon.type}", *lines])


def strength_text(lexicon: Lexicon, params: Parameters) -> str:
    """Say whether the words can be retrieved. With ACT-R's default threshold, few can."""
    _, rows, frequencies = lexicon.table
    size = f"Words: {len(rows):,}."
    if not frequencies or (params.bll or 0) >= 1:
        return size
    if not params.esc:
        return f"{size} Their frequencies have no effect until the model sets :esc t."
    levels = [(_level(lexicon, f, params), count) for f, count in Counter(frequencies).items()]
    span = f"{size} Base levels run from {min(levels)[0]:.2f} to {max(levels)[0]:.2f}."
    if weak := sum(count for level, count in levels if level < params.rt):
        return f"{span} Below the retrieval threshold (:rt {params.rt:g}): {weak:,}."
    return span


def _level(lexicon: Lexicon, frequency: float, params: Parameters) -> float:
    """Return a word's base level when a run starts."""
    uses = lexicon.past_uses(frequency)
    if params.bll is None:
        return lexicon.base_level(uses, lexicon.decay)
    return params.blc + lexicon.base_level(uses, params.bll)
