"""Measures how an import's time and memory grow with its files."""

import argparse
import os
import random
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import product
from report import Row, print_table

DISTINCT_PRINTS = 20


def random_record(seed: int) -> bytes:
    """ISO 19794-2:2005, with 40 minutiae on 300 by 400 pixels."""
    draw = random.Random(seed).randrange
    points = [struct.pack(">HHBB", draw(300), draw(400), draw(256), 80) for _ in range(40)]
    body = struct.pack(">5H6B", 0, 300, 400, 197, 197, 1, 0, 0, 0, 80, 40) + b"".join(points)
    return b"FMR\0 20\0" + struct.pack(">I", 14 + len(body)) + body + bytes(2)


def measure(name: str, count: int, write: Callable[[int, Path], object], *options: str) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        files, data = Path(scratch, "files"), Path(scratch, "data")
        files.mkdir()
        for number in range(count):
            write(number, files / str(number))
        naming = ["--pattern={subject}", "--consent=-", "--no-quality-gate"]
        start = time.perf_counter()
        process = subprocess.Popen(
            [product.BINARY, "import", files, "--data", data, *naming, *options],
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"the import of {count} {name} did not take every file")
    each_ms = [1000 * total / count for total in (seconds, usage.ru_utime + usage.ru_stime)]
    return [
        name,
        f"{count:,}",
        *(f"{ms:.1f} ms" for ms in each_ms),
        f"{usage.ru_maxrss / 977:.0f} MB",
    ]


def write_record(number: int, path: Path) -> None:
    path.write_bytes(random_record(number))


def print_linker(folder: Path) -> Callable[[int, Path], object]:
    product.simulate(folder, DISTINCT_PRINTS, photos=0, prints=1)
    prints = sorted(folder.glob("*.png"))
    return lambda number, path: path.hardlink_to(prints[number % len(prints)])


def main(counts: list[int], files: str, folder: Path) -> None:
    write = print_linker(folder) if files == "prints" else write_record
    options = [] if files == "checked-records" else ["--allow-duplicates"]
    rows = [measure(files, count, write, *options) for count in counts]
    print_table(["Files", "Count", "Time a file", "CPU time a file", "Peak memory"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev bench imports", description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000])
    parser.add_argument(
        "--files",
        choices=["prints", "records", "checked-records"],
        default="prints",
        help="scanner prints, or random minutiae without or with the duplicate check",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.counts, arguments.files, Path(scratch))
