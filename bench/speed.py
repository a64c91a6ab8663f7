"""Times Hoverprint natively and in Chromium, beside its peers, and prints Markdown tables."""

import argparse
import os
import tempfile
from pathlib import Path
from typing import Any

import browser_rows
import native_rows
import product
from inputs import prepare
from report import Row, ms, print_table


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "--frames", nargs="+", type=Path, help="one-finger photos (default: simulated)"
    )
    parser.add_argument(
        "--prints", nargs="+", type=Path, help="500 ppi prints (default: simulated)"
    )
    parser.add_argument("--quick", action="store_true", help="few inputs and rounds, to try it out")
    return parser.parse_args()


def stage_rows(native: Any, frames: Any) -> list[Row]:
    in_native = dict(native["stages_ms"]) | {"total": native["total_ms"]}
    stages = {"read": "read the frame's pixels"} | {name: name for name, _ in native["stages_ms"]}
    stages |= {"total": "**frame to template**", "guidance": "live guidance, a frame"}
    return [
        [label, ms(in_native.get(name)), ms(frames["one"].get(name))]
        for name, label in stages.items()
    ]


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(
        (line.split(": ")[1] for line in lines if line.startswith("model name")), "Unknown CPU"
    )


def main(arguments: argparse.Namespace, folder: Path) -> None:
    galleries, rounds = ([50_000], 1) if arguments.quick else ([50_000, 1_100_000], 5)
    inputs = prepare(arguments, folder)
    native = product.native(
        *["time", "--rounds", rounds, "--galleries", *galleries, "--frames", *inputs.frames],
        *["--prints", *inputs.prints, "--wsq", *inputs.wsq, "--large-wsq", *inputs.large_wsq],
    )
    browser = browser_rows.start(inputs, folder)
    frames = browser.open(browser_rows.frames_page(inputs, rounds))
    peak_mb = browser.open(browser_rows.frames_page(inputs, 1), watch_memory=True)["peak_mb"]
    rows = [
        *browser_rows.frame_rows(frames, inputs),
        *browser_rows.first_template_rows(browser, inputs, rounds),
        *browser_rows.network_rows(browser, rounds),
        *native_rows.library_rows(native, inputs, galleries, rounds),
        native_rows.compare_row(inputs, rounds),
        native_rows.register_row(inputs, rounds),
        *native_rows.two_core_rows(inputs, rounds),
    ]

    version = " ".join(product.run(browser.binary, "--version").split()[:2])
    print(f"{processor()}, {len(os.sched_getaffinity(0))} cores, {version}.")
    print(
        f"{len(inputs.frames)} frames, {len(inputs.hands)} hands and {len(inputs.prints)} prints."
    )
    if refused := frames["one"]["refused"] + frames["four"]["refused"]:
        print(f"The browser refused {refused} of the frames.")
    print_table(["Work", "Hoverprint", "Peer", "Peer's time", "Ratio", "Goal"], rows)
    print_table(["Stage, one thread", "Native", "Chromium"], stage_rows(native["frame"], frames))
    sizes = [
        ["Peak memory of the page", f"{peak_mb:.0f} MB", "150 MB"],
        ["Largest template of a photo", f"{native['frame']['bytes']:,} bytes", "6 KB"],
        ["Largest template of a print", f"{native['print_bytes']:,} bytes", "6 KB"],
    ]
    print_table(["Size", "Hoverprint", "Goal, at most"], sizes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(parse_arguments(), Path(scratch))
