"""Prints Markdown tables."""

from collections.abc import Iterable, Sequence


def figures(values: Iterable[float], separator: str = ", ") -> str:
    """To three digits, and without an exponent for thousands."""
    return separator.join(f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}" for value in values)


def print_table(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = ["| " + " | ".join(cells) + " |" for cells in (heading, *rows)]
    print(f"### {title}\n", lines[0], "|---" * len(heading) + "|", *lines[1:], "", sep="\n", flush=True)
