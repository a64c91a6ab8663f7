"""Other people's implementations, each on one thread."""

# These exist only in the benchmark's own environment.
# mypy: disable-error-code="import-not-found"

import io
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import nbis
import nistitl
import numpy as np
import onnxruntime
import wsq  # noqa: F401  Registers NIST's codec with Pillow.
from PIL import Image

CODE_BITS = 512
SHORTLIST = 500

# NFIQ 2 is off, so that NBIS does no work beyond its template.
NBIS = nbis.new_nbis_extractor(
    nbis.NbisExtractorSettings(
        min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=None
    )
)


def decode(file: bytes) -> Any:
    """With NIST's decoder for WSQ, and libjpeg-turbo for JPEG."""
    image = Image.open(io.BytesIO(file))
    image.load()
    return image


def save_float_models(models: Path, folder: Path) -> Path:
    """The networks with their weights as plain floats, which onnxruntime runs fastest."""
    folder.mkdir()
    for name in ["segmenter.onnx", "aligner.onnx", "describer.onnx", "embedder.onnx"]:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        options.optimized_model_filepath = str(folder / name)
        onnxruntime.InferenceSession(models / name, options)
    return folder


def faiss_scan(gallery: int) -> Callable[[], object]:
    """An exact search of random codes, ready to be timed."""
    faiss.omp_set_num_threads(1)
    codes = np.random.default_rng(1).integers(0, 256, (gallery + 1, CODE_BITS // 8), dtype=np.uint8)
    index = faiss.IndexBinaryFlat(CODE_BITS)
    index.add(codes[1:])
    return lambda: index.search(codes[:1], SHORTLIST)


def load_iso_minutiae(record: bytes) -> Any:
    """The first view of an ISO 19794-2:2005 record.

    nbis-py's own "ISO" layout has a shorter header, and angles that point the opposite way.
    """
    count = record[27]
    minutiae = struct.iter_unpack(">HHBB", record[28 : 28 + 6 * count])
    body = b"".join(
        struct.pack(">HHBB", x, y, (angle + 128) % 256, quality * 63 // 100)
        for x, y, angle, quality in minutiae
    )
    header = (
        record[:8] + struct.pack(">I", 26 + len(body)) + record[12:18] + bytes(7) + bytes([count])
    )
    return NBIS.load_iso_19794_2_2005(header + body)


def type_14_images(transaction: bytes) -> list[bytes]:
    message = nistitl.Message()
    message.parse(transaction)
    return [record.DATA for record in message.iter(14)]
