import os
import shutil
from dataclasses import dataclass
from pathlib import Path

SHIPPED = Path(__file__).resolve().parent.parent
LESSONS = (
    Path(os.environ.get("CARGO_TARGET_DIR", SHIPPED.parent / "target"))
    / "release"
    / "hoverprint-lessons"
)


@dataclass(frozen=True)
class Setup:
    """Where training reads and writes."""

    # The ONNX files and what goes with them: what `--models` takes.
    models: Path = SHIPPED
    data: Path | None = None
    pairs: Path | None = None

    @property
    def checkpoints(self) -> Path:
        """The exported networks before their batch normalisation is folded, to train on from."""
        return self.models / "checkpoints"

    @property
    def runs(self) -> Path:
        """Resumable state and grown masters. Git ignores it."""
        return self.models / "runs"

    def prepare(self) -> None:
        """Starts a new folder as a copy of the shipped models."""
        self.runs.mkdir(parents=True, exist_ok=True)
        if not self.checkpoints.exists():
            for pattern in ("*.onnx", "*.bin", "calibration.json"):
                for file in SHIPPED.glob(pattern):
                    shutil.copy(file, self.models)
            shutil.copytree(Setup().checkpoints, self.checkpoints)
