"""The user as the oracle, on standard input."""

import signal
import sys
from collections.abc import Sequence

from workbench.cli.common import tell
from workbench.learning.snapshot import Snapshot
from workbench.project import Project

_SKIP = "-"


class Prompt:
    """Shows the situation, and reads the action to take. It falls silent when the input ends."""

    def __init__(self) -> None:
        self._closed = False

    def __call__(self, snapshot: Snapshot, actions: Sequence[str]) -> int | None:
        if self._closed:
            return None
        tell(_situation(snapshot))
        tell("  ".join(f"[{number}] {name}" for number, name in enumerate(actions, 1)))
        answers = {name.lower(): at for at, name in enumerate(actions)}
        answers |= {str(at + 1): at for at in range(len(actions))}
        while (line := self._read()) not in (None, _SKIP):
            if line in answers:
                return answers[line]
            tell(f"Type a number from 1 to {len(actions)}, or one of the names.")
        return None

    def _read(self) -> str | None:
        print(f"Which? ({_SKIP} leaves this episode to the agent) ", end="", file=sys.stderr)
        sys.stderr.flush()
        line = _interruptible_line()
        if not line:
            self._closed = True
            tell("\nNo more answers, so the agent is on its own.")
        return line.strip().lower() if line else None


def prompt_for(project: Project) -> Prompt | None:
    """Return a prompt if the project's agent asks the user."""
    return Prompt() if project.asks_user else None


def _interruptible_line() -> str:
    """Read a line, or stop reading at Ctrl+C and pass that on to the usual handler."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return sys.stdin.readline()
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, handler)
        signal.raise_signal(signal.SIGINT)
        return ""
    finally:
        signal.signal(signal.SIGINT, handler)


def _situation(snapshot: Snapshot) -> str:
    time = f" at {snapshot.seconds:.3f} s" if snapshot.seconds else ""
    seen = " ".join(item.text or item.shape for item in snapshot.screen)
    lines = [f"\nSeen{time}: {seen or 'nothing'}"]
    for buffer in snapshot.buffers:
        remarks = [word for word in (buffer.state, buffer.content) if word in ("busy", "failure")]
        if parts := [*remarks, *(f"{slot} {value}" for slot, value in buffer.slots)]:
            lines.append(f"  {buffer.name:<16} {', '.join(parts)}")
    return "\n".join(lines)
