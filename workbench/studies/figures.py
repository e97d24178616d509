"""Figures as files."""

import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure_formats(figure: "Figure", name: str) -> dict[str, bytes]:
    """The contents of its PNG and its PDF, by their file names."""
    files = {}
    for kind in ("png", "pdf"):
        data = io.BytesIO()
        figure.savefig(data, format=kind, dpi=200)
        files[f"{name}.{kind}"] = data.getvalue()
    return files
