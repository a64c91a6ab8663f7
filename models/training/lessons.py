"""Reads examples from `hoverprint-lessons`, which simulates and preprocesses them in Rust."""

import json
import math
import random
import subprocess
from collections.abc import Iterator

import torch
from torch import Tensor

from .setup import LESSONS, Setup

Batch = dict[str, Tensor]


def examples(lesson: str, setup: Setup, seed: int) -> Iterator[Batch]:
    options = vars(setup) | {"cache": setup.runs / "masters", "seed": seed}
    command = [str(LESSONS), lesson, *(f"--{key}={value}" for key, value in options.items() if value)]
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


def compact(example: Batch) -> Batch:
    """In the layout and precision that the CPU convolves fastest, apart from the read buffer."""
    pixels = example["input"].to(torch.bfloat16, memory_format=torch.channels_last)
    return {name: pixels if name == "input" else a.clone() for name, a in example.items()}


def batches(stream: Iterator[Batch], size: int, fresh: int, memory: int) -> Iterator[Batch]:
    """Fills each batch up with remembered examples, since rendering costs as much as learning."""
    seen: list[Batch] = []
    while True:
        new = [compact(next(stream)) for _ in range(fresh if len(seen) >= size else size)]
        yield joined(new + random.sample(seen, size - len(new)))
        seen = seen[-memory:] + new
