import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
IS_GPU = DEVICE.type == "cuda"
# Older processors emulate bfloat16, many times slower than float32.
HAS_BFLOAT16 = IS_GPU or torch.backends.cpu.get_cpu_capability() == "AVX512"
PRECISION = torch.bfloat16 if HAS_BFLOAT16 else torch.float32
