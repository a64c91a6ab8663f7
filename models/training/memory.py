"""Rendering an example costs more than learning from it, so each is remembered and seen again."""

import threading
from collections.abc import Iterator

import torch

from .lessons import Batch

BYTES = {"cpu": 1.5e9, "cuda": 12e9}


class Memory:
    """The latest examples, kept on the training device. A thread replaces the oldest."""

    def __init__(self, stream: Iterator[Batch], device: torch.device) -> None:
        first = next(stream)
        self.capacity = int(BYTES[device.type] / sum(array.nbytes for array in first.values()))
        self.arrays = {
            name: torch.empty(
                (self.capacity, *array.shape),
                dtype=torch.bfloat16 if name in ("input", "mate") else array.dtype,
                device=device,
            )
            for name, array in first.items()
        }
        self.device, self.count, self.is_open = device, 0, True
        self.arrival = threading.Condition()
        self.filler = threading.Thread(target=self.fill, args=(stream,), daemon=True)
        self.filler.start()

    def fill(self, stream: Iterator[Batch]) -> None:
        for example in stream:
            with self.arrival:
                for name, array in example.items():
                    self.arrays[name][self.count % self.capacity].copy_(array, non_blocking=True)
                self.count += 1
                self.arrival.notify()
            if not self.is_open:
                return

    def draw(self, size: int) -> Batch:
        with self.arrival:
            while self.filler.is_alive() and self.count < size:
                self.arrival.wait(1)
            if not self.filler.is_alive():
                raise SystemExit("the lesson ended early")
            rows = torch.randperm(min(self.count, self.capacity), device=self.device)[:size]
            batch = {name: array[rows].flatten(0, 1) for name, array in self.arrays.items()}
        return batch | {"input": batch["input"].contiguous(memory_format=torch.channels_last)}

    def close(self) -> None:
        self.is_open = False
        self.filler.join()
