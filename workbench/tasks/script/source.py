"""Reads, checks and compiles the text of a script that is a task. Nothing here runs it."""

import ast
import warnings
from functools import lru_cache
from itertools import pairwise
from types import CodeType

from workbench.errors import Diagnostic, SimulationError, suggest
from workbench.tasks.python.user_code import compile_checked

FILE_NAME = "<script>"

_MOST_EXAMPLES = 3
_RUNS = frozenset(
    "run run_full_time run_until_time run_until_condition run_until_action run_n_events".split()
)
_DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom
_PLAIN = (
    ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Dict, ast.UnaryOp, ast.USub, ast.Load,
    ast.keyword,
)  # fmt: skip


class ScriptError(SimulationError):
    """A script that failed, or whose data are not as its task's settings say."""


def parse_call(call: str) -> ast.Call | None:
    """Read a call. Its arguments are only values and names, so it needs no consent of its own."""
    if not call.strip():
        return None
    try:
        node = ast.parse(call.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        node = None
    if isinstance(node, ast.Call):
        parts = (part for child in ast.iter_child_nodes(node) for part in ast.walk(child))
        if isinstance(node.func, ast.Name) and all(isinstance(part, _PLAIN) for part in parts):
            return node
    raise ValueError(
        f"“{call:.80}” is not a call of one function with plain values."
        ' Write it like experiment() or task(20, "easy").'
    )


def diagnose(text: str, call: str = "") -> tuple[Diagnostic, ...]:
    """Return the problems in a script, by the lines of its text."""
    found = _compiled(text, call)
    return (found,) if isinstance(found, Diagnostic) else ()


def compiled(text: str, call: str) -> CodeType:
    """Return the code that loads a script, ready for this call."""
    if isinstance(found := _compiled(text, call), Diagnostic):
        is_of_call = not diagnose(text)
        raise ScriptError(f"Line {found.line} of the script: " * (not is_of_call) + found.message)
    return found


@lru_cache(maxsize=8)
def _compiled(text: str, call: str) -> CodeType | Diagnostic:
    if isinstance(found := compile_checked(text, FILE_NAME), Diagnostic):
        return found
    tree, code = found
    if (node := parse_call(call)) is None:
        return code
    name, known = ast.unparse(node.func), _function_names(tree)
    if name not in known and "*" not in known:
        remedy = suggest(name, known, "Name one of its functions.")
        return Diagnostic(1, 1, "error", f"The script has no function {name}. {remedy}")
    for word in (each.id for each in ast.walk(node) if isinstance(each, ast.Name)):
        if not {word, "*"} & (known | _variables(tree)):
            problem = f"In the call {call:.80}, write a value in place of {word}."
            problem += f' If the word itself is meant, write "{word}".'
            return Diagnostic(1, 1, "error", problem)
    tree.body = _before_its_own_run(tree)
    with warnings.catch_warnings(action="ignore"):
        return compile(tree, FILE_NAME, "exec", dont_inherit=True)


def _function_names(tree: ast.Module) -> set[str]:
    names = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    return names | {a.asname or a.name for a in ast.walk(tree) if isinstance(a, ast.alias)}


def _variables(tree: ast.Module) -> set[str]:
    statements = (node for node in tree.body if not isinstance(node, _DEFINITIONS))
    return {n.id for node in statements for n in ast.walk(node) if isinstance(n, ast.Name)}


def _before_its_own_run(tree: ast.Module) -> list[ast.stmt]:
    """Leave out the first statement that runs the model, and all but definitions after it."""
    running = _running_functions(tree)
    for at, node in enumerate(tree.body):
        is_guarded = isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)
        if not (is_guarded or isinstance(node, _DEFINITIONS)) and _called_in(node) & running:
            return [*tree.body[:at], *(n for n in tree.body[at:] if isinstance(n, _DEFINITIONS))]
    return tree.body


def _called_in(node: ast.AST) -> set[str]:
    return {_name_of(each) for each in ast.walk(node) if isinstance(each, ast.Call)}


def _name_of(call: ast.Call) -> str:
    return getattr(call.func, "id", "") or getattr(call.func, "attr", "")


def _running_functions(tree: ast.Module) -> set[str]:
    """Return the names of the functions that run the model, themselves or through others."""
    calls = {n.name: _called_in(n) for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)}
    running = set(_RUNS)
    while more := {name for name in calls.keys() - running if calls[name] & running}:
        running |= more
    return running


def possible_calls(text: str) -> list[str]:
    """Return the functions that run the model, likeliest first, with the arguments they need."""
    if isinstance(found := compile_checked(text, FILE_NAME), Diagnostic):
        return []
    running = _running_functions(found[0])
    functions = [node for node in found[0].body if isinstance(node, ast.FunctionDef)]
    functions = [each for each in functions if each.name in running] or functions
    parts = {name for f in functions if not _returns_nothing(f) for name in _called_in(f)}
    functions.sort(key=lambda f: (_returns_nothing(f), f.name in parts, -f.lineno))
    return [*dict.fromkeys(call for each in functions for call in _calls_of(each, found[0]))]


def _returns_nothing(function: ast.FunctionDef) -> bool:
    return not any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))


def _calls_of(function: ast.FunctionDef, tree: ast.Module) -> list[str]:
    """Return the script's own calls of a function with constants, or else one to be filled in."""
    names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    needed = names[: len(names) - len(function.args.defaults)]
    own = [
        ast.unparse(call)
        for call in ast.walk(tree)
        if isinstance(call, ast.Call)
        and ast.unparse(call.func) == function.name
        and all(
            isinstance(a, ast.Constant) for a in (*call.args, *(k.value for k in call.keywords))
        )
    ]
    return own[:_MOST_EXAMPLES] if needed and own else [f"{function.name}({', '.join(needed)})"]


def parameters_set(text: str) -> dict[str, set[str]]:
    """Return the parameters that a script plainly gives a value, for `sgp`, `spp` and `sdp`."""
    names: dict[str, set[str]] = {"sgp": set(), "spp": set(), "sdp": set()}
    found = compile_checked(text, FILE_NAME)
    for node in () if isinstance(found, Diagnostic) else ast.walk(found[0]):
        if isinstance(node, ast.Call):
            command, words = _name_of(node), [word for part in node.args for word in _words(part)]
            if command in ("call_command", "evaluate_single") and words:
                command = words.pop(0).lower()
            if command in ("set_parameter_value", "set-parameter-value") and words and words[0]:
                command, words = "sgp", [f":{words[0].lstrip(':')}", ""]
            given = (a.upper() for a, b in pairwise(words) if a[:1] == ":" and b[:1] != ":")
            names.get(command, set()).update(given)
    return names


def _words(node: ast.expr) -> list[str]:
    """Return the strings in an argument, with an empty one for any other value."""
    if isinstance(node, ast.List | ast.Tuple):
        return [word for item in node.elts for word in _words(item)]
    return [node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""]
