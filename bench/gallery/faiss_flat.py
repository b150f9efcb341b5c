"""Times FAISS's flat index. Arguments: the folder that draw.py filled, the dimensions, the sizes."""

import json
import statistics
import sys
import time
from pathlib import Path

import faiss
import numpy as np

folder = Path(sys.argv[1])
dimensions, *sizes = map(int, sys.argv[2:])


def load(size):
    index = faiss.IndexFlatL2(dimensions)
    index.add(np.memmap(folder / "gallery.f32", np.float32, "r", shape=(size, dimensions)))
    return index


def median_ms(work, runs):
    times = []
    for run in range(runs + 1):
        start = time.perf_counter()
        work(run)
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times[1:])


figures = {}
for size in sizes:
    probes = np.fromfile(folder / f"probes-{size}.f32", np.float32).reshape(-1, dimensions)
    index = load(size)
    figures[f"one {size}"] = median_ms(lambda run: index.search(probes[run : run + 1], 1), 9 if size > 100_000 else 200)
    figures[f"batch {size}"] = median_ms(lambda run: index.search(probes[:256], 1), 1 if size > 100_000 else 9)

# The last size's, from a file that the system has cached, as ours is.
figures["open"] = median_ms(lambda run: load(size).search(probes[:1], 1), 1)
figures["bytes"] = index.code_size / dimensions
print(json.dumps(figures))
