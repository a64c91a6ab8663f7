import os
from pathlib import Path

MODELS = Path(__file__).resolve().parent.parent
# Resumable state and grown masters. Git ignores it.
RUNS = MODELS / "runs"
# The shipped networks before their batch normalisation is folded, to train on from.
CHECKPOINTS = MODELS / "checkpoints"
LESSONS = (
    Path(os.environ.get("CARGO_TARGET_DIR", MODELS.parent / "target"))
    / "release"
    / "hoverprint-lessons"
)
