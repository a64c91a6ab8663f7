"""The rows of the libraries and of the command line."""

import itertools
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import peers
import product
from inputs import Inputs
from report import Row, beside, median_ms


def library_rows(native: Any, inputs: Inputs, galleries: list[int], rounds: int) -> list[Row]:
    def each_ms(work: Callable[[Any], object], items: Sequence[object]) -> float:
        return median_ms(min(rounds, 3), lambda: [work(item) for item in items]) / len(items)

    def read(paths: list[Path]) -> list[bytes]:
        return [path.read_bytes() for path in paths]

    prints = read(inputs.prints)
    pairs = list(itertools.combinations(map(peers.NBIS.extract_minutiae, prints), 2))
    print_ms = each_ms(peers.NBIS.extract_minutiae, prints)
    pair_ms = each_ms(lambda pair: pair[0].compare(pair[1]), pairs)
    rows = [
        beside("Contact print, PNG to template", native["print_ms"], "NBIS", print_ms, 2),
        beside(
            f"One of all {len(pairs):,} pairs of prints", native["pair_ms"], "NBIS", pair_ms, 20
        ),
    ]
    for ours_ms, paths in zip(native["wsq_ms"], [inputs.wsq, inputs.large_wsq], strict=True):
        files = read(paths)
        work = "WSQ decoding, {}×{}".format(*peers.decode(files[0]).size)
        rows.append(beside(work, ours_ms, "NIST's decoder", each_ms(peers.decode, files), 2))
    for scan, size in zip(native["scans"], galleries, strict=True):
        work, faiss_ms = (
            f"Shortlist of 500 from {size:,}",
            median_ms(rounds, peers.faiss_scan(size)),
        )
        rows.append(beside(work, scan["ms"], "FAISS, flat binary", faiss_ms, 2))
    return [*rows, beside(work, scan["ms"], "only reading its memory", scan["reading_ms"], 0.8)]


def compare_row(inputs: Inputs, rounds: int) -> Row:
    photos = inputs.large_photos
    command = (product.BINARY, "compare", *photos, "--no-quality-gate")
    ours_ms = median_ms(rounds, lambda: product.run(*command, cores=2))
    peer_ms = median_ms(rounds, lambda: [peers.decode(path.read_bytes()) for path in photos])
    work, peer = "`compare` of two 12 MP JPEGs", "libjpeg-turbo, decoding alone"
    return beside(work, ours_ms, peer, peer_ms, 0.5)


def register_row(inputs: Inputs, rounds: int) -> Row:
    command = (product.BINARY, "register", *inputs.latent_and_print)
    ours_ms = median_ms(rounds, lambda: product.run(*command, cores=1))
    return beside("`register` of an 800×768 pair", ours_ms, "its budget", 300, 1)


def two_core_rows(inputs: Inputs, rounds: int) -> list[Row]:
    files = sorted(inputs.manifest.parent.glob("finger-*"))
    commands: dict[str, Callable[[str], list[object]]] = {
        "extract": lambda out: [*files, "--no-quality-gate", "-o", out],
        "evaluate": lambda _: [inputs.manifest],
        "import": lambda out: [inputs.manifest, "--no-quality-gate", "--consent=-", "--data", out],
    }

    def run(name: str, cores: int) -> None:
        with tempfile.TemporaryDirectory() as out:
            product.run(product.BINARY, name, *commands[name](out), cores=cores)

    rows = []
    for name in commands:
        one, two = (median_ms(min(rounds, 3), partial(run, name, cores)) for cores in (1, 2))
        rows.append(beside(f"`{name}` of {len(files)} files, two cores", two, "one core", one, 1.8))
    return rows
