"""Markdown tables for the benchmarks' output."""

from collections.abc import Iterable


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print_row("---" for _ in titles)


def print_row(cells: Iterable[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
