"""A training run that lasts a stated time, and goes on from where it was stopped."""

import itertools
import time
from collections import defaultdict

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from .hardware import DEVICE
from .learner import Learner
from .lessons import examples
from .memory import Memory
from .setup import Setup
from .task import Task

SAVE_EVERY_S = 60
AVERAGE_EVERY_STEPS = 4
WARM_UP_STEPS = 40
# The learning rate falls to zero over this last share of the run.
COOLING_SHARE = 0.65


def train(name: str, task: Task, minutes: float, setup: Setup, from_exported: bool) -> None:
    file = setup.runs / f"{name}.pt"
    seconds, steps = 0.0, 0
    if from_exported:
        task.load_state_dict(torch.load(setup.checkpoints / f"{name}.pt"))
    task.prepare(setup)
    task.to(DEVICE)
    if file.exists():
        state = torch.load(file, "cpu")
        task.load_state_dict(state["weights"])
        seconds, steps = state["seconds"], state["steps"]
        if seconds >= 60 * minutes:
            return
    average = AveragedModel(task, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)
    memory = Memory(examples(name, setup, seed=steps))
    learner = Learner(task, memory)

    start, saved, recent = time.monotonic() - seconds, seconds, defaultdict(list)
    with tqdm(total=round(60 * minutes), desc=name, unit="s", disable=None) as bar:
        for step in itertools.count(1):
            seconds = time.monotonic() - start
            progress = min(1.0, seconds / (60 * minutes))
            share = min(1.0, step / WARM_UP_STEPS, (1 - progress) / COOLING_SHARE + 0.01)
            losses = learner.step(progress, share)
            if step % AVERAGE_EVERY_STEPS == 1:
                average.update_parameters(task)
                for key, loss in losses.items():
                    recent[key.lstrip("_")].append(loss.item())

            bar.update(round(seconds) - bar.n)
            if seconds - saved > SAVE_EVERY_S or progress == 1:
                state = {"weights": task.state_dict(), "average": average.module.state_dict()}
                torch.save(
                    state | {"seconds": seconds, "steps": steps + step}, file.with_suffix(".new")
                )
                file.with_suffix(".new").replace(file)
                means = " ".join(f"{key} {sum(v) / len(v):.3f}" for key, v in recent.items())
                bar.write(
                    f"{seconds / 60:.0f} min, step {steps + step}, {memory.count} examples: {means}"
                )
                saved, recent = seconds, defaultdict(list)
            if progress == 1:
                return memory.close()
