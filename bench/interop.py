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


def check_prints(sources: list[Path], identities: list[str], folder: Path) -> bool:
    wsq_agrees = image_is_found = 0
    exported, own = [], []
    for source in sources:
        png, wsq, iso, an2 = (
            convert(source, folder / f"print.{extension}", "--kind", "contact", "--ppi", "500")
            for extension in ("png", "wsq", "iso", "an2")
        )
        ours = grey_levels(convert(folder / "print.wsq", folder / "decoded.png", "--kind=contact"))
        wsq_agrees += bool(abs(grey_levels(wsq) - ours).max() <= 1)
        image_is_found += peers.type_14_images(an2) == [wsq]
        exported.append(peers.load_iso_minutiae(iso))
        own.append(peers.NBIS.extract_minutiae(png))

    scores = np.array([[ours.compare(theirs) for theirs in own] for ours in exported])
    mates = scores.diagonal()
    strangers = np.where(np.not_equal.outer(identities, identities), scores, 0).max(axis=1)
    print(
        f"NBIS scores our minutiae against its own at a median of {np.median(mates):.0f}; "
        f"{(mates >= NBIS_MATCH).sum()} of {len(mates)} reach {NBIS_MATCH}, "
        f"and other fingers reach {strangers.max()} at most"
    )
    counts = {
        "NBIS ranks our minutiae's own print above every other finger": (mates > strangers).sum(),
        "NIST's decoder reads our WSQ as we do": wsq_agrees,
        "nistitl finds the image in our transaction": image_is_found,
    }
    for check, count in counts.items():
        print(f"{check}: {count} of {len(sources)} prints")
    # Two extractors disagree on a poor print, so only the typical one must match.
    return wsq_agrees == image_is_found == len(sources) and bool(np.median(mates) >= NBIS_MATCH)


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
    prints = [row for row in rows if row["kind"] == "contact"]
    sources = [manifest.parent / row["path"] for row in prints]
    passed = check_prints(sources, [row["identity"] for row in prints], folder)
    rate = nbis_true_accept_rate(rows, print_of)
    print(f"NBIS's TAR at 0.1% FAR on our flat prints of the photos: {rate:.0%}")
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev bench interop", description=__doc__)
    parser.add_argument(
        "manifest", nargs="?", type=Path, help="photos and prints (default: simulated)"
    )
    with tempfile.TemporaryDirectory() as scratch:
        main(
            parser.parse_args().manifest or product.simulate(Path(scratch), 10, 1, 1), Path(scratch)
        )
