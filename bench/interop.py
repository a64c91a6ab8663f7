"""Checks that other people's software reads what `hoverprint convert` writes."""

import argparse
import csv
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import peers
import product

# Bozorth3's customary threshold for a match.
NBIS_MATCH = 40
FALSE_ACCEPT_RATE = 0.001


def convert(source: Path, target: Path, *options: str) -> bytes:
    product.run(product.BINARY, "convert", source, target, *options)
    return target.read_bytes()


def grey_levels(file: bytes) -> Any:
    return np.asarray(peers.decode(file), dtype=int)


def check_print(source: Path, folder: Path) -> dict[str, bool]:
    def write(name: str) -> bytes:
        return convert(source, folder / name, "--kind", "contact", "--ppi", "500")

    png, wsq = write("print.png"), write("print.wsq")
    ours = grey_levels(convert(folder / "print.wsq", folder / "decoded.png"))
    exported = peers.load_iso_minutiae(write("print.iso"))
    return {
        "NIST's decoder reads our WSQ as we do": bool(abs(grey_levels(wsq) - ours).max() <= 1),
        "nistitl finds the image in our transaction": peers.type_14_images(write("print.an2"))
        == [wsq],
        "NBIS matches our minutiae with its own": exported.compare(peers.NBIS.extract_minutiae(png))
        >= NBIS_MATCH,
    }


def nbis_true_accept_rate(
    rows: list[dict[str, str]], print_of: Callable[[dict[str, str]], bytes | None]
) -> float:
    """Of probes against the gallery. An image that gives no print scores zero."""
    minutiae = [file and peers.NBIS.extract_minutiae(file) for file in map(print_of, rows)]
    probes, gallery = (
        [
            (row["identity"], found)
            for row, found in zip(rows, minutiae, strict=True)
            if row["role"] == role
        ]
        for role in ("probe", "gallery")
    )
    trials = [(a == b, x.compare(y) if x and y else 0) for a, x in probes for b, y in gallery]
    impostors = sorted((score for genuine, score in trials if not genuine), reverse=True)
    bar = impostors[int(len(impostors) * FALSE_ACCEPT_RATE)]
    return float(np.mean([score > bar for genuine, score in trials if genuine]))


def main(manifest: Path, folder: Path) -> None:
    def print_of(row: dict[str, str]) -> bytes | None:
        target = folder / "flat.png"
        target.unlink(missing_ok=True)
        product.run(
            product.BINARY, "convert", manifest.parent / row["path"], target, "--kind", row["kind"]
        )
        return target.read_bytes() if target.exists() else None

    rows = list(csv.DictReader(manifest.read_text().splitlines()))
    results = [
        check_print(manifest.parent / row["path"], folder)
        for row in rows
        if row["kind"] == "contact"
    ]
    passed = {check: sum(result[check] for result in results) for check in results[0]}
    for check, count in passed.items():
        print(f"{check}: {count} of {len(results)} prints")
    rate = nbis_true_accept_rate(rows, print_of)
    print(f"NBIS's TAR at 0.1% FAR on our flat prints of the photos: {rate:.0%}")
    raise SystemExit(min(passed.values()) < len(results))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev bench interop", description=__doc__)
    parser.add_argument(
        "manifest", nargs="?", type=Path, help="photos and prints (default: simulated)"
    )
    with tempfile.TemporaryDirectory() as scratch:
        main(
            parser.parse_args().manifest or product.simulate(Path(scratch), 10, 1, 1), Path(scratch)
        )
