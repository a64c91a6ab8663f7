"""Runs the built product."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("HOVERPRINT", ROOT / "target/release/hoverprint"))


def run(*command: object, cores: int | None = None) -> str:
    """Returns stdout. Exit status 1, no match or a refusal, is a result like any other."""
    words = [str(word) for word in command]
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    pinned = ["taskset", "--cpu-list", allowed] if cores else []
    done = subprocess.run([*pinned, *words], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in ((0, 1) if command[0] == BINARY else (0,)):
        raise SystemExit(f"{words[0]} {words[1]} failed with status {done.returncode}")
    return done.stdout


def simulate(folder: Path, fingers: int, photos: int, prints: int, latents: int = 0) -> Path:
    """Returns the manifest."""
    counts = ["--fingers", fingers, "--photos", photos, "--prints", prints, "--latents", latents]
    run(BINARY, "simulate", folder, *counts, "--seed", 2718)
    return folder / "manifest.csv"


def native(*arguments: object) -> Any:
    """Runs crates/cli/benches/native.rs."""
    bench = ["cargo", "bench", "--quiet", "--locked", "--manifest-path", ROOT / "Cargo.toml"]
    return json.loads(run(*bench, "--bench", "native", "--", *arguments))


def time_leader(frames: list[Path]) -> float:
    python = ["env", "KERAS_BACKEND=tensorflow", "TF_CPP_MIN_LOG_LEVEL=2", sys.executable]
    return float(run(*python, ROOT / "bench/leader.py", *frames, cores=1))
