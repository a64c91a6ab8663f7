"""The open way from a photo to minutiae: OpenCV finds the fingertip, and LEADER reads it.

`product.time_leader` runs this on one core. It prints the median milliseconds of a frame.
"""

# These exist only in the benchmark's own environment.
# mypy: disable-error-code="import-not-found"

import functools
import statistics
import sys
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import pyfing

from report import median_ms

# Our canvas, at LEADER's 500 ppi.
CROP_PX = (336, 480)
SHRINK = 4


def fingertip(frame: Any) -> Any:
    """The upper end of the largest patch of skin, upright, as a scanner would show it."""
    small = cv2.resize(frame, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)
    redness = cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb)[..., 1]
    _, skin = cv2.threshold(redness, 0, 255, cv2.THRESH_OTSU)
    outlines, _ = cv2.findContours(skin, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    corners = cv2.boxPoints(cv2.minAreaRect(max(outlines, key=cv2.contourArea))) * SHRINK
    top = corners[np.argmin(corners[:, 1])]
    across, along, _ = sorted((corner - top for corner in corners), key=np.linalg.norm)[1:]
    width, height = CROP_PX
    down = along / np.linalg.norm(along) * np.linalg.norm(across)
    frame_from_crop = np.column_stack([-across / width, down / width, top + across])
    crop = cv2.warpAffine(
        frame, frame_from_crop, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )
    return 255 - cv2.createCLAHE(4.0).apply(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY))


def main(paths: list[str]) -> None:
    network = pyfing.Leader().model

    def compiled(batch: Any, training: bool) -> Any:
        """pyfing would run the network a layer at a time, which is slower."""
        return SimpleNamespace(numpy=lambda: network.predict_on_batch(batch))

    leader = pyfing.Leader(model=compiled)

    def minutiae(frame: Any) -> Any:
        return leader.run(fingertip(frame))

    works = [functools.partial(minutiae, cv2.imread(path)) for path in paths]
    print(statistics.median(median_ms(1, work) for work in works))


if __name__ == "__main__":
    main(sys.argv[1:])
