"""Draws people with the covariances of real embeddings, and times FAISS's flat index on them.

Arguments: a folder, the number of dimensions, the number of probes, then the gallery sizes.
Reads real.f32 and people.i32 there. Writes gallery.f32, album.f32 (ten photos each of 5,000 people),
strangers.f32, and for each size probes-SIZE.f32 and nearest-SIZE.i32.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import faiss
import numpy as np

folder = Path(sys.argv[1])
dimensions, probe_count, *sizes = map(int, sys.argv[2:])
real = np.fromfile(folder / "real.f32", np.float32).reshape(-1, dimensions).astype(np.float64)
people = np.fromfile(folder / "people.i32", np.int32)

counts = np.bincount(people)
means = np.stack([real[people == person].mean(0) for person in range(len(counts))])
residuals = real - means[people]
within = residuals.T @ residuals / (len(real) - len(counts))
# A mean of few photos still holds some of their variation.
between = np.cov(means.T) - within * np.mean(1 / counts)


def root(covariance):
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(values.clip(0))).T.astype(np.float32)


random = np.random.default_rng(0)
between_root, within_root = root(between), root(within)


def draw(count, factor):
    return random.standard_normal((count, dimensions), np.float32) @ factor


def draw_people(count):
    return draw(count, between_root) + means.mean(0).astype(np.float32)


def photos_of(centres):
    photos = draw(len(centres), within_root)
    photos += centres
    faiss.normalize_L2(photos)
    return photos


def median_ms(work, runs):
    times = []
    for run in range(runs + 1):
        start = time.perf_counter()
        work(run)
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times[1:])


centres = draw_people(max(sizes))
gallery = photos_of(centres)
gallery.tofile(folder / "gallery.f32")
photos_of(np.repeat(centres[:5000], 10, axis=0)).tofile(folder / "album.f32")
photos_of(draw_people(probe_count)).tofile(folder / "strangers.f32")

figures = {}
for size in sizes:
    probes = photos_of(centres[random.integers(size, size=probe_count)])
    probes.tofile(folder / f"probes-{size}.f32")
    index = faiss.IndexFlatL2(dimensions)
    index.add(gallery[:size])
    index.search(probes, 1)[1].astype(np.int32).tofile(folder / f"nearest-{size}.i32")
    # One query does not always gain from threads, so FAISS gets the better of the two.
    threads = faiss.omp_get_max_threads()
    singles = []
    for count in (1, threads):
        faiss.omp_set_num_threads(count)
        singles.append(median_ms(lambda run: index.search(probes[run : run + 1], 1), 15 if size > 100_000 else 200))
    figures[f"one {size}"] = min(singles)
    figures[f"batch {size}"] = median_ms(lambda run: index.search(probes[:256], 1), 1 if size > 100_000 else 9)

faiss.write_index(index, str(folder / "flat.index"))
del index
figures["open"] = median_ms(lambda run: faiss.read_index(str(folder / "flat.index")).search(probes[:1], 1), 1)
figures["bytes"] = (folder / "flat.index").stat().st_size / gallery.size
(folder / "flat.index").unlink()
print(json.dumps(figures))
