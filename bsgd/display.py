"""Prose, tables and equations computed in a chapter, for both the website and JupyterLab."""

from collections.abc import Callable, Iterable, Sequence
from inspect import cleandoc, getsource

from IPython.display import Markdown, display
from sympy import Basic, Mul, latex


def say(text: str) -> None:
    display(Markdown(cleandoc(text)))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    say("\n".join("| " + " | ".join(map(_cell, line)) + " |" for line in lines))


def _cell(value: object) -> str:
    if isinstance(value, Basic):
        return rf"$\displaystyle {_tex(value)}$"
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e6 else f"{value:.3g}"
    return str(value).replace("|", r"\|").replace("\n", " ")


def equations(*sides: tuple[str, Basic]) -> None:
    """Aligned lines, each a TeX name and a SymPy expression. "=" joins them, unless & does."""
    lines = r" \\[4pt] ".join(
        f"{name}{'' if '&' in name else ' &='} {_tex(value)}" for name, value in sides
    )
    say(rf"$$\begin{{aligned}} {lines} \end{{aligned}}$$")


def source(function: Callable) -> None:
    """Show a derivation that lives in the package, so that the book has no second copy of it."""
    say(f"```python\n{getsource(function)}```")


def _tex(value: Basic) -> str:
    """TeX with (1 - ρ) where SymPy would write -(ρ - 1)."""

    def flipped(product: Mul) -> Basic:
        for power in (1, -1):
            for base, exponent in sorted(
                product.as_powers_dict().items(), key=lambda x: len(str(x))
            ):
                if exponent == power and base.is_Add and "-" in str(base):
                    return Mul(-product / base**power, (-base) ** power)
        return product

    return latex(value.replace(lambda e: e.is_Mul and e.could_extract_minus_sign(), flipped))
