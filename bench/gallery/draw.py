"""Draws people with the covariances of real embeddings, and finds each probe's true nearest.

Arguments: a folder, the number of dimensions, the number of probes, then the gallery sizes.
Reads real.f32 and people.i32 there. Writes gallery.f32, album.f32 (ten photos each of 5,000 people), strangers.f32,
and for each size probes-SIZE.f32 (new photos of enrolled people) and nearest-SIZE.i32.
"""

import sys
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
    return photos


centres = draw_people(max(sizes))
gallery = photos_of(centres)
gallery.tofile(folder / "gallery.f32")
photos_of(np.repeat(centres[:5000], 10, axis=0)).tofile(folder / "album.f32")
photos_of(draw_people(probe_count)).tofile(folder / "strangers.f32")

for size in sizes:
    probes = photos_of(centres[random.integers(size, size=probe_count)])
    probes.tofile(folder / f"probes-{size}.f32")
    faiss.knn(probes, gallery[:size], 1)[1].astype(np.int32).tofile(folder / f"nearest-{size}.i32")
