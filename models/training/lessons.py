"""Reads examples from `hoverprint-lessons`, which simulates and preprocesses them in Rust."""

import json
import math
import subprocess
from collections.abc import Iterator

import torch
from torch import Tensor

from .setup import LESSONS, Setup

Batch = dict[str, Tensor]


def examples(lesson: str, setup: Setup, seed: int) -> Iterator[Batch]:
    options = vars(setup) | {"cache": setup.runs / "masters", "seed": seed}
    command = [
        str(LESSONS),
        lesson,
        *(f"--{key}={value}" for key, value in options.items() if value),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, pipesize=1 << 20) as process:
        assert process.stdout
        layout = json.loads(process.stdout.readline() or "[]")
        sizes = [math.prod(shape) for _, shape in layout]
        while record := process.stdout.read(4 * sum(sizes)):
            arrays = torch.frombuffer(bytearray(record), dtype=torch.float32).split(sizes)
            yield {name: a.view(shape) for (name, shape), a in zip(layout, arrays, strict=True)}
    if process.returncode:
        raise SystemExit(f"the {lesson} lesson failed")


def joined(parts: list[Batch]) -> Batch:
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
