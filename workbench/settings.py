"""How a setting is declared. Forms, `--set`, file checks and the manual all read declarations."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from reprlib import Repr
from typing import Any, TypeAlias, TypeVar, cast, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from workbench.errors import SettingError, suggest

_SHORT = Repr()
_SHORT.maxtuple = _SHORT.maxdict = 3
_SHORT.maxstring = _SHORT.maxother = 60


class Settings(BaseModel):
    """A group of settings, declared beside the code that uses them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __repr__(self) -> str:
        """Name the settings that are not at their defaults. A model or a list is cut short."""
        fields = type(self).model_fields
        given = (f"{k}={_SHORT.repr(v)}" for k, v in self if v != fields[k].default)
        return f"{type(self).__name__}({', '.join(given)})"

    @classmethod
    def kept_elsewhere(cls) -> dict[str, str]:
        """Return names that users may take for its settings, each with where it belongs."""
        return {}


S = TypeVar("S", bound=Settings)
Bounds: TypeAlias = tuple[float, float] | None
_Pattern = tuple[str, ...]
_ROW = "[0-9]*"


def setting(
    default: Any, title: str, description: str, unit: str = "", usual: Bounds = None, **limits: Any
) -> Any:
    """Declare a setting. `limits` are pydantic's: `ge`, `gt`, `le`, `lt` and so on.

    A fit searches the `usual` range, unless it is given bounds.
    """
    extra: dict[str, Any] = {"unit": unit, "usual": usual}
    return Field(default, title=title, description=description, json_schema_extra=extra, **limits)


def validate(kind: type[S], raw: Any, prefix: str = "") -> S:
    """Check raw data against its declaration, and name the first fault by its dotted key."""
    try:
        return kind.model_validate(raw)
    except ValidationError as error:
        fault = error.errors()[0]
    path = [str(part)[:200] for part in fault["loc"]]
    if fault["type"] == "extra_forbidden":
        problem = _unknown(kind, path)
    elif fault["type"] == "missing":
        problem = "This setting is missing. Add it."
    elif fault["type"] in ("float_parsing", "int_parsing"):
        example = "0.5" if fault["type"] == "float_parsing" else "1000"
        problem = f"{fault['input']!r:.60} is not a number. Write it like {example}."
    elif fault["type"] in ("too_long", "string_too_long"):
        things = "entries" if fault["type"] == "too_long" else "characters"
        problem = f"This is over the limit of {fault['ctx']['max_length']:,} {things}. Use fewer."
    elif fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    else:
        problem = f"{fault['msg'].replace('Input', 'The value')}, not {fault['input']!r:.60}."
    raise SettingError(".".join([prefix, *path] if prefix else path), problem)


def _unknown(kind: type[Settings], path: list[str]) -> str:
    """Say what was meant by a key that its table lacks, or in which table it belongs."""
    *table, name = path
    own: set[str] = set()
    homes = {name: [place] for name, place in kind.kept_elsewhere().items()}
    for pattern, group in _groups(kind):
        if len(pattern) == len(table) and all(map(fnmatchcase, table, pattern)):
            own.update(group.model_fields)
        for known in group.model_fields:
            homes.setdefault(known, []).append(_place(pattern))
    name = name.lower().replace("-", "_").removeprefix(":")
    if name in homes and name not in own:
        places = list(dict.fromkeys(homes[name]))
        where = " or ".join(places[:3]) + " or the like" * (len(places) > 3)
        return f"This setting belongs {where}. Move it there."
    remedy = suggest(name, homes, cutoff=0.8) or suggest(name, own, "Remove it.")
    if (meant := remedy.removesuffix("?").split()[-1]) in homes and meant not in own:
        remedy += f" That belongs {homes[meant][0]}."
    return f"There is no such setting. {remedy}"


def _groups(kind: Any, path: _Pattern = ()) -> Iterator[tuple[_Pattern, type[Settings]]]:
    """Yield each group of settings within a type, with a pattern for the keys that lead to it."""
    if isinstance(kind, type) and issubclass(kind, Settings):
        yield path, kind
        for name, field in kind.model_fields.items():
            yield from _groups(field.annotation, (*path, name))
    step = {dict: ("*",), tuple: (_ROW,)}.get(get_origin(kind), ())
    for part in get_args(kind):
        yield from _groups(part, path + step)


def _place(pattern: _Pattern) -> str:
    if _ROW in pattern:
        return f"in an entry of {pattern[-2]}"
    return f"under [{'.'.join(pattern).replace('*', 'NAME')}]" if pattern else "above all tables"


def unit_of(field: FieldInfo) -> str:
    extra = field.json_schema_extra
    return str(extra["unit"]) if isinstance(extra, dict) else ""


def usual_range(field: FieldInfo) -> Bounds:
    extra = field.json_schema_extra
    return cast(Bounds, extra["usual"]) if isinstance(extra, dict) else None
