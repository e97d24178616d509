"""The command that writes any stored result's figures and tables."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.common import Overwrite, assignment_parts, check_outputs, tell, warn, wrong_call
from workbench.cli.stored import ResultFile, result_path
from workbench.reports.contents import contents
from workbench.reports.figures import FIGURE_KINDS, draw_plot, save_figure
from workbench.reports.parts import Contents
from workbench.reports.style import FigureOptions, Style
from workbench.settings import validate
from workbench.tables import aligned, save_csv


def _repeated(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{text} Can be repeated.")


def figure(
    file: ResultFile,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Which one; by default the first.")
    ] = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option("-o", "--output", metavar="FILE", help=".png, .svg, .pdf; a table is .csv."),
    ] = None,
    changes: Annotated[
        list[str] | None, _repeated("--set", "KEY=VALUE", "A figure option, such as width=3.3.")
    ] = None,
    panels: Annotated[list[str] | None, _repeated("--panel", "NAME", "Draw only this.")] = None,
    labels: Annotated[list[str] | None, _repeated("--label", "OLD=NEW", "Reword a label.")] = None,
    colours: Annotated[list[str] | None, _repeated("--colour", "#RRGGBB", "Your own.")] = None,
    others: Annotated[list[Path] | None, _repeated("--with", "RESULT", "Compare with it.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a figure or a table of a stored result. Without -o, list those that it has."""
    check_outputs(overwrite, *((path, (*FIGURE_KINDS, "csv")) for path in outputs or ()))
    given: dict[str, Any] = {
        "panels": panels or (),
        "labels": dict(assignment_parts(each, "--label") for each in labels or ()),
        "colours": colours or (),
    }
    with wrong_call():
        given |= dict(assignment_parts(each, "--set") for each in changes or ())
        options = validate(FigureOptions, given)
    found = contents([result_path(file), *others] if others else result_path(file))
    if not outputs:
        print(_listing(found))
    for output in outputs or ():
        if output.suffix.lower() == ".csv":
            save_csv(found.table(name), output)
            tell(f"Wrote {output}")
        else:
            plot = found.plot(name)
            with wrong_call():
                save_figure(draw_plot(plot, Style(options)), output, options.dpi)
            tell(f"Wrote {output}\n{plot.caption}".strip())
    warn(found.warnings)


def _listing(found: Contents) -> str:
    rows = [
        ("figure", plot.name, f"{plot.title}. Panels: {'; '.join(s.name for s in plot.subplots)}")
        for plot in found.plots
    ]
    rows += [("table", table.name, table.title) for table in found.tables]
    return f"{found.answer}\n{aligned(rows, '  ')}"
