"""The command that runs an experiment written for ACT-R's Python interface."""

import ast
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

import workbench
from workbench import actr
from workbench.cli.common import FAULTY_FILE, INTERRUPTED, ActrHome, tell
from workbench.errors import FileError, WorkbenchError
from workbench.files import read_text
from workbench.jobs import Cancelled
from workbench.tasks.scene import PersonWindow
from workbench.tasks.script.files import is_interface, script_path
from workbench.tasks.script.source import possible_calls

_OURS = str(Path(workbench.__file__).parent), "workbench/", "<"  # Compiled code has short paths.


def script(
    context: typer.Context,
    file: Annotated[
        str, typer.Argument(metavar="FILE.py", help="A script that has `import actr`.")
    ],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[ARGS]", help="Passed on to the script.")
    ] = None,
    trust: Annotated[bool, typer.Option("--trust", help="Agree to run the script.")] = False,
    actr_home: ActrHome = None,
    call: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help='Then print the value of this, as in "experiment(20)".'),
    ] = None,
) -> None:
    """Run an experiment that was written for ACT-R's actr.py."""
    path = script_path(file)
    if not trust:
        tell(
            f"{file} is a Python program. It can do whatever you can do on this computer."
            " If you wrote it or trust whoever did, add --trust."
        )
        raise typer.Exit(FAULTY_FILE)
    try:
        has_run = run_script(path, arguments or (), actr_home, call or (), context.obj)
    except Cancelled:
        tell("Stopped.")
        raise typer.Exit(INTERRUPTED) from None
    except Exception as error:
        sys.stdout.flush()
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if not frame.filename.startswith(_OURS)]
        if isinstance(error, WorkbenchError):
            place = f"{own[-1].filename}:{own[-1].lineno}: " if own else ""
            tell(place + (f"in {error}" if isinstance(error, FileError) else f"error: {error}"))
        else:  # A fault in the script itself.
            tell("".join([*traceback.format_list(own), *traceback.format_exception_only(error)]))
        raise typer.Exit(FAULTY_FILE) from None
    if not (has_run or call):
        calls = "".join(f"\n  {call}" for call in possible_calls(read_text(path)))
        remedy = f" Call one of its functions (in the terminal, with --call):{calls}"
        tell("The script did not run a model." + remedy * bool(calls))


class _Substitute(MetaPathFinder, Loader):
    """Answers for `actr`, and for a copy of ACT-R's file in a package or under a similar name."""

    def __init__(self) -> None:
        self.borrowed: list[str] = []

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        found = "act" in name.lower() and PathFinder.find_spec(name, path)
        if found and found.origin and is_interface(Path(found.origin)):
            self._borrow_functions(Path(found.origin))
        elif name != "actr":
            return None
        return ModuleSpec(name, self)

    def _borrow_functions(self, copy: Path) -> None:
        """Take over the functions that a lab has added to its copy. Nothing else in it is run."""
        tree = ast.parse(copy.read_bytes(), copy)
        functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
        added = [node for node in functions if node.name not in (*vars(actr), *actr._LACKING)]
        scope = {**vars(actr), **{name: import_module(name) for name in ("json", "os", "time")}}
        exec(compile(ast.Module([*added], []), copy, "exec"), scope)
        self.borrowed += [node.name for node in added]
        vars(actr).update({node.name: scope[node.name] for node in added})

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = actr


def run_script(
    path: Path,
    arguments: Sequence[str] = (),
    actr_home: Path | None = None,
    calls: Sequence[str] = (),
    person: PersonWindow | None = None,
) -> bool:
    """Run a script as `python FILE ARGUMENTS` would, and return whether it ran a model.

    Then each of `calls` is evaluated among its names, and its value is printed.
    """
    if is_interface(path):
        raise FileError(path, "This is ACT-R's interface itself. Name the script that imports it.")
    folder, finder, main = path.absolute().parent, _Substitute(), ModuleType("__main__")
    main.__file__, before = str(path.absolute()), (sys.argv, sys.modules["__main__"])
    actr.start_afresh(folder, actr_home)
    actr._session().person.window = person
    sys.meta_path.insert(0, finder)
    sys.path.insert(0, str(folder))
    sys.argv, sys.modules["__main__"] = [str(path), *arguments], main
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(main))
        vars(main).setdefault(path.stem, main)  # ACT-R's tutorial writes fan.experiment().
        for call in calls:
            if (value := eval(compile(call, "--call", "eval"), vars(main))) is not None:
                print(value)
        return actr._session().has_run or actr._session().person.has_shown
    finally:
        sys.argv, sys.modules["__main__"] = before
        sys.meta_path.remove(finder)
        for name in finder.borrowed:
            vars(actr).pop(name, None)
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
