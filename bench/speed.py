"""Times Hoverprint natively and in Chromium, beside its peers, and prints Markdown tables."""

import argparse
import itertools
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import peers
import product


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "--frames", nargs="+", type=Path, help="one-finger photos (default: simulated)"
    )
    parser.add_argument(
        "--prints", nargs="+", type=Path, help="500 ppi prints (default: simulated)"
    )
    parser.add_argument("--quick", action="store_true", help="few inputs and rounds, to try it out")
    parser.add_argument("--no-browser", action="store_true", help="leave out Chromium")
    return parser.parse_args()


def median_ms(rounds: int, work: Callable[[], object]) -> float:
    """After one run to warm up."""
    laps = []
    for _ in range(1 + rounds):
        start = time.perf_counter()
        work()
        laps.append((time.perf_counter() - start) * 1000)
    return statistics.median(laps[1:])


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")


def ms(value: float | None) -> str:
    if value is None:
        return "not run"
    return f"{value:,.0f} ms" if value >= 100 else f"{value:.3g} ms"


def beside(work: str, ours_ms: float, peer: str, peer_ms: float) -> list[str]:
    return [work, ms(ours_ms), peer, ms(peer_ms), f"{peer_ms / ours_ms:.2f}x"]


def stage_rows(native: Any, browser: Any) -> list[list[str]]:
    in_browser = browser.get("stages_ms", {})
    rows = [[name, ms(value), ms(in_browser.get(name))] for name, value in native["stages_ms"]]
    rows.append(["**frame to template**", ms(native["total_ms"]), ms(browser.get("total_ms"))])
    rows.append(["live guidance, a frame", "", ms(browser.get("guidance_ms"))])
    return rows


def library_rows(
    native: Any, prints: list[Path], wsq: list[Path], gallery: int, rounds: int
) -> list[list[str]]:
    print_files, wsq_files = ([path.read_bytes() for path in paths] for paths in (prints, wsq))
    pairs = list(itertools.combinations(map(peers.NBIS.extract_minutiae, print_files), 2))

    def each_ms(work: Callable[[Any], object], inputs: Sequence[object]) -> float:
        return median_ms(rounds, lambda: [work(item) for item in inputs]) / len(inputs)

    extraction_ms = each_ms(peers.NBIS.extract_minutiae, print_files)
    pair_ms = each_ms(lambda pair: pair[0].compare(pair[1]), pairs)
    scan_ms = median_ms(rounds, peers.faiss_scan(gallery))
    return [
        beside("Contact print, PNG to template", native["print_ms"], "NBIS", extraction_ms),
        beside(f"One of all {len(pairs):,} pairs of prints", native["pair_ms"], "NBIS", pair_ms),
        beside(
            "WSQ decoding", native["wsq_ms"], "NIST's decoder", each_ms(peers.decode, wsq_files)
        ),
        beside(
            f"Shortlist of 500 from {gallery:,}", native["scan_ms"], "FAISS, flat binary", scan_ms
        ),
    ]


def process_rows(
    frames: list[Path], prints: list[Path], folder: Path, rounds: int
) -> list[list[str]]:
    def process_ms(threads: int, *arguments: object) -> float:
        command = (product.BINARY, *arguments, "--no-quality-gate")
        return median_ms(rounds, lambda: product.run(*command, threads=threads))

    large = [
        peers.enlarge_to_12_megapixels(frames[index], folder / f"12mp{index}.jpg")
        for index in (0, -1)
    ]
    decoding_ms = median_ms(rounds, lambda: [peers.decode(path.read_bytes()) for path in large])
    compare_ms = process_ms(2, "compare", *large)
    rows = [
        beside(
            "`compare` of two 12 MP JPEGs", compare_ms, "libjpeg-turbo, decoding alone", decoding_ms
        )
    ]
    if len(os.sched_getaffinity(0)) > 1:
        one, two = (
            process_ms(threads, "extract", *frames, *prints, "-o", folder) for threads in (1, 2)
        )
        rows.append(
            beside(f"`extract` of {len(frames + prints)} files, two cores", two, "one core", one)
        )
    return rows


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(
        (line.split(": ")[1] for line in lines if line.startswith("model name")), "Unknown CPU"
    )


def main(arguments: argparse.Namespace, folder: Path) -> None:
    fingers, gallery, rounds = (2, 50_000, 1) if arguments.quick else (10, 1_100_000, 5)
    product.simulate(folder, fingers, photos=1, prints=4)
    frames = arguments.frames or sorted(folder.glob("*-photo-*"))
    frames = [path.resolve() for path in frames]
    sources = arguments.prints or sorted(folder.glob("*-contact-*"))
    prints = [
        peers.save_grey(path, folder / f"print{index}.png") for index, path in enumerate(sources)
    ]
    wsq = [peers.save_grey(path, path.with_suffix(".wsq")) for path in prints]

    inputs = ["--frames", *frames, "--prints", *prints, "--wsq", *wsq]
    native = product.time_native(*inputs, "--gallery", gallery, "--rounds", rounds)
    rows = library_rows(native, prints, wsq, gallery, rounds) + process_rows(
        frames, prints, folder, rounds
    )
    browser = {} if arguments.no_browser else product.time_browser(frames)

    cores = len(os.sched_getaffinity(0))
    print(f"{processor()}, {cores} cores, {browser.get('browser', 'no browser')}.")
    print(f"{len(frames)} frames and {len(prints)} prints; medians of {rounds} rounds.")
    if browser.get("refused"):
        print(f"The browser refused {browser['refused']} of the frames.")
    print_table(["Stage, one thread", "Native", "Chromium"], stage_rows(native["frame"], browser))
    print_table(["Work", "Hoverprint", "Peer", "Peer's time", "Ratio"], rows)
    sizes = [
        ["Photo", f"{native['frame']['bytes']:,}"],
        ["Contact print", f"{native['print_bytes']:,}"],
    ]
    print_table(["Largest template", "Bytes"], sizes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(parse_arguments(), Path(scratch))
