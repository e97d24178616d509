"""How a setting is declared. Forms, `--set`, file checks and the manual all read declarations."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from workbench.errors import SettingError, suggest


class Settings(BaseModel):
    """A group of settings, declared beside the code that uses them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


S = TypeVar("S", bound=Settings)


def setting(default: Any, title: str, description: str, unit: str = "", **limits: Any) -> Any:
    """Declare a setting. `limits` are pydantic's: `ge`, `gt`, `le`, `lt` and so on."""
    return Field(
        default, title=title, description=description, json_schema_extra={"unit": unit}, **limits
    )


def validate(kind: type[S], raw: Any, prefix: str = "") -> S:
    """Check raw data against its declaration, and name the first fault by its dotted key."""
    try:
        return kind.model_validate(raw)
    except ValidationError as error:
        fault = error.errors()[0]
    path = [str(part)[:200] for part in fault["loc"]]
    if fault["type"] == "extra_forbidden":
        remedy = suggest(path[-1], _names(kind), "Remove it.")
        problem = f"There is no such setting. {remedy}"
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


def _names(kind: type[Settings]) -> set[str]:
    schema = kind.model_json_schema()
    groups = [schema, *schema.get("$defs", {}).values()]
    return {name for group in groups for name in group.get("properties", ())}


def unit_of(field: FieldInfo) -> str:
    extra = field.json_schema_extra
    return str(extra["unit"]) if isinstance(extra, dict) else ""
