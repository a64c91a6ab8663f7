"""The rows that are measured in Chromium."""

import os
import statistics
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import peers
import product
from chromium import CAMERA, GPU_FLAGS, Chromium
from inputs import Inputs
from report import Row, beside

BENCH = product.ROOT / "bench"
PEER = "onnxruntime-web"


def start(inputs: Inputs, folder: Path) -> Chromium:
    folders = {
        "": BENCH / "pages",
        "app": product.ROOT / "dist",
        "ort": BENCH / "node_modules/onnxruntime-web/dist",
        "float": peers.save_float_models(product.ROOT / "models", folder / "float"),
        CAMERA: inputs.folder,
    }
    return Chromium(os.environ.get("CHROMIUM", "chromium"), folders)


def frames_page(inputs: Inputs, rounds: int) -> str:
    names = {"one": inputs.frames, "four": inputs.hands}
    query = {key: [path.name for path in paths] for key, paths in names.items()}
    return f"frames.html?{urlencode(query, doseq=True)}&rounds={rounds}"


def frame_rows(frames: Any, inputs: Inputs) -> list[Row]:
    one_ms, four_ms = frames["one"]["total"], frames["four"]["total"]
    leader_ms = product.time_leader(inputs.frames[:5])
    return [
        beside("1080p frame to a template, Chromium", one_ms, "OpenCV and LEADER", leader_ms, 5),
        beside("Four fingers, Chromium, two cores", four_ms, "our one finger", one_ms, 0.4),
    ]


def first_template_rows(browser: Chromium, inputs: Inputs, rounds: int) -> list[Row]:
    def cold_ms(engine: str, mbit_s: float | None, rounds: int) -> float:
        page = f"first-template.html?engine={engine}&frame={inputs.frames[0].name}"
        return float(statistics.median(browser.open(page, mbit_s)["ms"] for _ in range(rounds)))

    engines = ["ours", "peer"]
    # The server compresses each file when it is first asked for it.
    for engine in engines:
        cold_ms(engine, None, 1)
    rows = []
    for link, mbit_s, count in [("loopback", None, min(rounds, 3)), ("10 Mbit/s", 10, 1)]:
        ours_ms, peer_ms = (cold_ms(engine, mbit_s, count) for engine in engines)
        rows.append(beside(f"Page opened to first template, {link}", ours_ms, PEER, peer_ms, 2))
    return rows


def network_rows(browser: Chromium, rounds: int) -> list[Row]:
    rows = []
    with_gpu = replace(browser, flags=GPU_FLAGS)
    for backend, name, host in [("cpu", "browser CPU", browser), ("webgpu", "WebGPU", with_gpu)]:
        work = f"The four networks, {name}"
        result = host.open(f"networks.html?backend={backend}&rounds={6 * rounds + 1}")
        if "networks" in result:
            times = result["networks"].values()
            ours_ms, peer_ms = (sum(each[key] for each in times) for key in ("ours_ms", "peer_ms"))
            rows.append(beside(work, ours_ms, PEER, peer_ms, 2))
        else:
            rows.append([work, "", PEER, "", "", "2×, unmeasured: no GPU"])
    return rows
