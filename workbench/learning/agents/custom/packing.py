"""A `state_dict` as bytes. Unlike a pickle, reading them can run no code."""

import json
import sys
from base64 import b64decode, b64encode
from collections import deque
from typing import Any

import numpy as np

_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set}


def pack(state: object) -> bytes:
    """Turn a `state_dict` into bytes. Raise `TypeError` for a value that cannot be stored."""
    return json.dumps(_plain(state), separators=(",", ":")).encode()


def unpack(packed: bytes) -> Any:
    return json.loads(packed, object_hook=_restored)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {"dict": [[_plain(key), _plain(each)] for key, each in value.items()]}
    if isinstance(value, deque):
        return {"deque": [list(map(_plain, value)), value.maxlen]}
    for name, kind in _COLLECTIONS.items():
        if isinstance(value, kind):
            return {name: list(map(_plain, value))}  # type: ignore[call-overload]
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc":
        parts = [value.dtype.str, value.shape, b64encode(value.tobytes()).decode()]
        return {"array" if isinstance(value, np.ndarray) else "scalar": parts}
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return {"tensor": _plain(value.numpy(force=True))}
    raise TypeError(
        f"state_dict returned a {type(value).__name__}, which cannot be stored. Return arrays,"
        " tensors, numbers and strings, in dictionaries, lists and tuples."
    )


def _restored(tagged: dict[str, Any]) -> Any:
    ((kind, value),) = tagged.items()
    match kind:
        case "dict":
            return dict(value)
        case "deque":
            return deque(*value)
        case "array" | "scalar":
            dtype, shape, data = value
            array = np.frombuffer(b64decode(data), dtype).reshape(shape).copy()
            return array if kind == "array" else array[()]
        case "tensor":
            import torch

            return torch.from_numpy(value)
    return _COLLECTIONS[kind](value)
