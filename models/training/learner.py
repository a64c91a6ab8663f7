"""One step of training, on a GPU where there is one."""

import torch
from torch import Tensor

from .hardware import DEVICE, HAS_BFLOAT16, IS_GPU
from .memory import Memory
from .optimiser import Optimiser
from .task import Task

BATCH_FACTOR = 4 if IS_GPU else 1


class Learner:
    """Networks this small take longer to launch on a GPU than to run, so there a step is recorded
    once and replayed. Whatever changes between steps therefore lives in tensors that stay put."""

    def __init__(self, task: Task, memory: Memory) -> None:
        for parameter in task.parameters():
            if parameter.dim() == 4:
                parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)
        self.task, self.memory, self.optimiser = task, memory, Optimiser(task)
        self.batch = memory.draw(BATCH_FACTOR * task.batch_size)
        self.progress, self.share = torch.zeros(2, device=DEVICE)
        self.recording = self.record() if IS_GPU else None

    def step(self, progress: float, share: float) -> dict[str, Tensor]:
        """Learns from a new batch at `share` of the full rate, and returns its losses."""
        for name, array in self.memory.draw(BATCH_FACTOR * self.task.batch_size).items():
            self.batch[name].copy_(array)
        self.progress.fill_(progress)
        self.share.fill_(share)
        if self.recording is None:
            return self.learn()
        graph, losses = self.recording
        graph.replay()
        return losses

    def learn(self) -> dict[str, Tensor]:
        with torch.autocast(DEVICE.type, torch.bfloat16, HAS_BFLOAT16, cache_enabled=False):
            losses = self.task.losses(self.batch, self.progress)
        torch.stack([loss for key, loss in losses.items() if key[0] != "_"]).sum().backward()
        self.optimiser.step(self.share)
        return {key: loss.detach() for key, loss in losses.items()}

    def record(self) -> tuple[torch.cuda.CUDAGraph, dict[str, Tensor]]:
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        # Nothing else may use the GPU during a recording.
        with self.memory.arrival:
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                for _ in range(3):
                    self.learn()
            with torch.cuda.graph(graph, stream=stream):
                return graph, self.learn()
