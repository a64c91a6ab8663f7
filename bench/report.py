"""Timing, and Markdown tables."""

import statistics
import time
from collections.abc import Callable, Sequence

Row = list[str]


def median_ms(rounds: int, work: Callable[[], object]) -> float:
    """After one run to warm up."""
    laps = []
    for _ in range(1 + rounds):
        start = time.perf_counter()
        work()
        laps.append((time.perf_counter() - start) * 1000)
    return statistics.median(laps[1:])


def ms(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f} ms" if value >= 100 else f"{value:.3g} ms"


def beside(work: str, ours_ms: float, peer: str, peer_ms: float, goal: float | None) -> Row:
    """The ratio is the peer's time over ours, and `goal` the least that it should be."""
    ratio = peer_ms / ours_ms
    verdict = f"{goal:g}×, {'met' if ratio >= goal else '**not met**'}" if goal else ""
    return [work, ms(ours_ms), peer, ms(peer_ms), f"{ratio:.2f}×", verdict]


def print_table(header: Sequence[str], rows: Sequence[Row]) -> None:
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
