"""Commands by name, and the monitors that hear of their calls."""

import sys
import traceback
from collections.abc import Callable
from typing import Any, Final, TypeAlias

from mypy_extensions import mypyc_attr

from workbench.engine.commands import COMMANDS
from workbench.engine.commands.table import Unavailable
from workbench.engine.procedural.runtime import Break
from workbench.errors import WorkbenchError
from workbench.jobs import Cancelled
from workbench.language.lisp import LispError
from workbench.language.lisp.built_ins import FAULTS

Values: TypeAlias = tuple[Any, ...]  # Those of one call, as a script has them.

_SIGNALS: Final = """output-key output-speech click-mouse move-cursor trigger-reward run-start
run-stop reset-start reset-step1 reset-step2 reset-step3 clear-all-start creating-model""".split()


class Unsupported(WorkbenchError):
    """A script has asked for something of ACT-R's that this program lacks."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Dispatcher:
    """Looks for a command among the script's, then the session's, and then the model's."""

    def __init__(self) -> None:
        self._functions: dict[str, Callable[..., Any]] = {}  # The script's commands.
        self._own: dict[str, Callable[..., Any]] = {}  # The session's.
        self._monitors: dict[str, list[str]] = {}
        self._awaited = ""  # The command after which `run-until-action` stops.
        self._has_occurred = False

    def call(self, name: str, values: Values) -> Any:
        """Carry out a command. If its values are wrong, warn and return None, as ACT-R does."""
        try:
            if (function := self._functions.get(name)) is not None:
                result = self._guarded(name, function, values)
            elif (function := self._own.get(name)) is not None:
                result = function(*values)
            else:
                result = self._call_model(name, values)
        except LispError as error:
            if isinstance(error, Unavailable):
                raise Unsupported(f"{name}: {error}") from None
            return self._warn(f"{name}: {error}")
        except FAULTS:
            return self._warn(f"{name} cannot be given {list(values)!r:.200}. Check its values.")
        # The engine signals a reward, whoever gives it.
        if (name in self._monitors or self._awaited) and name != "trigger-reward":
            self._signal(name, values)
        return result

    def _call_model(self, name: str, values: Values) -> Any:
        raise NotImplementedError

    def _warn(self, problem: str) -> None:
        raise NotImplementedError

    def names(self) -> list[str]:
        """Return the name of every command."""
        return [*self._functions, *self._own, *map(str.lower, COMMANDS), *_SIGNALS]

    def _guarded(self, name: str, function: Callable[..., Any], values: Values) -> Any:
        """As in ACT-R, a run goes on after an exception in one of the script's commands."""
        try:
            return function(*values)
        except (WorkbenchError, Break, Cancelled):
            raise
        except Exception as error:
            print(f"The command {name} failed, and gives nil:", file=sys.stderr)
            traceback.print_exception(error.with_traceback(sys.exc_info()[2].tb_next))  # type: ignore[union-attr]
            return None

    def add_command(self, name: str, function: Callable[..., Any] | None, encoded: object) -> bool:
        self._functions[name] = function or (lambda *_: True)
        return True

    def remove_command(self, name: str) -> bool:
        self._monitors.pop(name, None)
        for original in list(self._monitors):
            self.remove_monitor(original, name)
        return self._functions.pop(name, None) is not None

    def add_monitor(self, original: str, monitor: str) -> bool:
        for name in original, monitor:
            if name not in _SIGNALS and name not in self._functions and name not in self.names():
                self._warn(f"There is no command {name}, so nothing is monitored. Add it first.")
                return False
        if monitor not in (monitors := self._monitors.get(original, [])):
            self._monitors[original] = [monitor, *monitors]
        return True

    def remove_monitor(self, original: str, monitor: str) -> bool:
        if others := [name for name in self._monitors.pop(original, []) if name != monitor]:
            self._monitors[original] = others
        return True

    def _signal(self, name: str, values: Values) -> None:
        """Tell the monitors of a command that it has been called."""
        if name == self._awaited:
            self._has_occurred = True
        if (monitors := self._monitors.get(name)) is not None:
            for monitor in monitors:
                self.call(monitor, values)
