from .aligner import Aligner
from .describer import Describer
from .embedder import Embedder
from .segmenter import Segmenter
from .task import Task

# In the order of `Network::ALL` in crates/extract.
TASKS: dict[str, type[Task]] = {
    "segmenter": Segmenter,
    "aligner": Aligner,
    "describer": Describer,
    "embedder": Embedder,
}
