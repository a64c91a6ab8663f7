"""Rendering an example costs more than learning from it, so each is remembered and seen again."""

import threading
from collections.abc import Iterator

import torch

from .hardware import DEVICE, IS_GPU, PRECISION
from .lessons import Batch

BYTES = torch.cuda.mem_get_info()[0] / 3 if IS_GPU else 1.5e9


class Memory:
    """The latest examples, kept on the training device. A thread replaces the oldest."""

    def __init__(self, stream: Iterator[Batch]) -> None:
        first = next(stream)
        self.capacity = int(BYTES / sum(array.nbytes for array in first.values()))
        self.arrays = {
            name: torch.empty(
                (self.capacity, *array.shape),
                dtype=PRECISION if name in ("input", "mate") else array.dtype,
                device=DEVICE,
            )
            for name, array in first.items()
        }
        self.count, self.is_open = 0, True
        self.arrival = threading.Condition()
        self.filler = threading.Thread(target=self.fill, args=(stream,), daemon=True)
        self.filler.start()

    def fill(self, stream: Iterator[Batch]) -> None:
        for example in stream:
            with self.arrival:
                for name, array in example.items():
                    # From pinned memory, a copy need not wait for the steps that are queued.
                    source = array.pin_memory() if IS_GPU else array
                    self.arrays[name][self.count % self.capacity].copy_(source, non_blocking=True)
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
            rows = torch.randperm(min(self.count, self.capacity), device=DEVICE)[:size]
            batch = {name: array[rows].flatten(0, 1) for name, array in self.arrays.items()}
        return batch | {"input": batch["input"].contiguous(memory_format=torch.channels_last)}

    def close(self) -> None:
        self.is_open = False
        self.filler.join()
