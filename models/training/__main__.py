import argparse
from pathlib import Path

import torch

from .calibration import calibrate
from .export import export
from .loop import train
from .setup import SHIPPED, Setup
from .tasks import TASKS

# Each network's share of a whole training, and of a fine-tuning.
PLANS = {
    "all": {
        "segmenter": 0.17,
        "describer": 0.5,
        "aligner": 0.15,
        "embedder": 0.16,
        "patch_aligner": 0.02,
    },
    "tune": {"describer": 0.7, "embedder": 0.3},
}


def path(text: str) -> Path:
    """`./dev` runs this in models/, and its users name paths from the project's root."""
    return (SHIPPED.parent / text).resolve()


parser = argparse.ArgumentParser(prog="./dev train", description="See docs/training.md.")
parser.add_argument("step", choices=[*PLANS, *TASKS, "export", "calibrate"])
parser.add_argument("--minutes", type=float, default=120, help="in all, resumed or not")
parser.add_argument("--data", type=path, help="folder of real training data")
parser.add_argument("--pairs", type=path, help="manifest of your own photos and prints")
parser.add_argument("--out", type=path, default=SHIPPED, help="folder for the models")
parser.add_argument("--warm", action="store_true", help="start from the exported weights")
parser.add_argument("--threads", type=int, default=1)
arguments = parser.parse_args()

torch.set_num_threads(arguments.threads)
torch.backends.cudnn.benchmark = True
setup = Setup(arguments.out, arguments.data, arguments.pairs)
setup.prepare()
step = arguments.step
for name, share in PLANS.get(step, {step: 1} if step in TASKS else {}).items():
    train(name, TASKS[name](), share * arguments.minutes, setup, arguments.warm or step == "tune")
    if step in PLANS:
        export(setup)
if step == "export":
    export(setup)
if step in [*PLANS, "calibrate"]:
    calibrate(setup)
