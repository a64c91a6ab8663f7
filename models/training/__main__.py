import argparse
from pathlib import Path

import torch

from .calibration import calibrate
from .export import export
from .loop import train
from .tasks import TASKS

parser = argparse.ArgumentParser(prog="./dev train", description="Train and ship the networks.")
parser.add_argument("step", choices=[*TASKS, "export", "calibrate"])
parser.add_argument("--minutes", type=float, default=30, help="of the whole run, resumed or not")
parser.add_argument("--data", type=Path, help="absolute path of the real training data")
parser.add_argument("--from-shipped", action="store_true", help="start from the shipped weights")
parser.add_argument("--threads", type=int, default=1)
arguments = parser.parse_args()

torch.set_num_threads(arguments.threads)
if arguments.step == "export":
    export({name: task() for name, task in TASKS.items()})
elif arguments.step == "calibrate":
    calibrate(arguments.data)
else:
    task = TASKS[arguments.step]()
    train(arguments.step, task, arguments.minutes, arguments.data, arguments.from_shipped)
