"""Prose, tables and equations computed in a chapter, for both the website and JupyterLab."""

from collections.abc import Iterable, Sequence
from inspect import cleandoc

from IPython.display import Markdown, display


def say(text: str) -> None:
    display(Markdown(cleandoc(text)))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    say("\n".join("| " + " | ".join(map(_cell, line)) + " |" for line in lines))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e6 else f"{value:.3g}"
    return str(value).replace("|", r"\|").replace("\n", " ")
