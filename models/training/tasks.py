from .aligner import Aligner
from .describer import Describer
from .embedder import Embedder
from .patch_aligner import PatchAligner
from .segmenter import Segmenter
from .task import Task

# In the order of `Network::ALL` in crates/extract.
EXTRACTOR: dict[str, type[Task]] = {
    "segmenter": Segmenter,
    "aligner": Aligner,
    "describer": Describer,
    "embedder": Embedder,
}
TASKS = EXTRACTOR | {"patch_aligner": PatchAligner}
