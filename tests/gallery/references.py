"""Holds what a shipped pipeline has saved in a folder against numpy. Usage: references.py NAME FOLDER"""

import json
import os
import sys

import meshio
import numpy as np


def waves():
    """Three frames of five steps, without rain."""
    y, x = np.mgrid[269:-1:-1, 0:480]
    height = 4 * np.exp(-((x - 160.0) ** 2 + (y - 135.0) ** 2) / 40)
    rate = np.zeros_like(height)
    for _ in range(15):
        h = np.pad(height, 1, "edge")
        rate = (rate + (h[:-2, 1:-1] + h[2:, 1:-1] + h[1:-1, :-2] + h[1:-1, 2:] - 4 * height) / 4) * 0.998
        height = height + rate
    np.testing.assert_allclose(np.load("water.npy"), np.dstack([height, rate]), atol=1e-5)


def lens():
    """The scene's red and green are its own coordinates, and its blue is 0.5."""
    bent = np.load("bent.npy").astype(float)
    seen = (bent[..., :2].min(axis=2) > 0.02) & (bent[..., :2].max(axis=2) < 0.98)
    ray = (bent[..., :2] - 0.5) / 0.9
    landed = ray * (1 - 0.25 * (ray**2).sum(axis=2, keepdims=True)) * 0.9 * 64 + 31.5
    y, x = np.mgrid[63:-1:-1, 0:64]
    assert seen.mean() > 0.6
    np.testing.assert_allclose(landed[seen], np.dstack([x, y])[seen], atol=0.01)
    electrons = np.load("result.npy")[..., 2][seen].astype(float) ** 2.2 * 1500
    expected = 0.5**2.2 * 1500 * 2  # One stop more.
    deviation = np.sqrt(expected + 6**2)
    assert abs(electrons.mean() - expected) < 4 * deviation / np.sqrt(electrons.size)
    assert abs(electrons.std() / deviation - 1) < 4 / np.sqrt(2 * electrons.size)


def stereo():
    distance, found = np.load("range.npy"), np.load("disparity.npy")
    y, x = np.mgrid[0:270, 0:480]
    drawn = distance > 0
    miss = np.abs(found[drawn] - 520 * 10 / (distance * 520 / np.hypot(np.hypot(x - 239.5, y - 134.5), 520))[drawn])
    np.testing.assert_allclose(np.load("miss.npy")[drawn], miss, atol=1e-3)
    assert drawn.mean() > 0.4 and (miss < 1).mean() > 0.9 and np.median(miss) < 0.25


def dataset():
    """Each pixel goes back into the world by OpenCV's model, and must lie on the shape that its id names."""
    for frame in range(3):
        with open(f"camera{frame}.json") as file:
            camera = json.load(file)
        fx, fy, cx, cy = camera["intrinsics"]
        v, u = np.mgrid[0:360, 0:640]
        ray = np.dstack([(u - cx) / fx, (v - cy) / fy, np.ones(u.shape)])
        local = ray / np.linalg.norm(ray, axis=2, keepdims=True) * np.load(f"range{frame}.npy")[..., None]
        world = (local - camera["translation"]) @ np.array(camera["rotation"])
        label = np.load(f"label{frame}.npy")
        of = {name: world[label == int(number)] for number, name in camera["ids"].items()}
        angle = frame * np.pi / 4
        np.testing.assert_allclose(camera["position"], [10 * np.sin(angle), -10 * np.cos(angle), 4], atol=1e-4)
        assert len(of["ball"]) > 3000 and len(of["ground"]) > 30000
        np.testing.assert_allclose(np.linalg.norm(of["ball"] - [2.5, -1.5, 1], axis=1), 1, atol=0.008)  # Facets.
        assert np.all((np.abs(of["ground"][:, 2]) < 1e-3) | (np.abs(of["ground"][:, :2]).max(axis=1) > 5.99))
        colour = np.load(f"colour{frame}.npy").astype(int)
        assert np.all(colour[label == 0] == [158, 194, 229, 255], where=[True, True, False, True])


def lidar():
    """One second along its path, in room.osgt: without noise, and then with."""
    eye = np.array([10, -20, 8]) * 0.6 + np.array([12.68, -26, 8]) * 0.4
    beams = np.radians(np.load("elevations.npy"))[::-1, None]
    turn = np.radians(270 + 12) + np.arange(2048) * 2 * np.pi / 2048
    ways = np.stack(np.broadcast_arrays(np.cos(beams) * np.cos(turn), np.cos(beams) * np.sin(turn), np.sin(beams)), -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        walls = (np.where(ways > 0, [70, 50, 40], [-50, -90, 0]) - eye) / ways
        walls[ways == 0] = np.inf
        true = walls.min(-1)
        cosine = np.take_along_axis(np.abs(ways), walls.argmin(-1)[..., None], -1)[..., 0]
        for centre, radius in (([20, -18, 7], 2), ([-20, -50, 6], 5)):
            along = ways @ (centre - eye)
            half = np.sqrt(along**2 - np.sum((centre - eye) ** 2) + radius**2)
            hit = (along > 0) & (half > 0)
            true, cosine = np.where(hit, along - half, true), np.where(hit, half / radius, cosine)
            assert hit.sum() > 1000

    ranges = np.load("ranges.npy")
    seen = ranges > 0
    assert np.all(np.abs(ranges - true)[seen] <= np.maximum(0.01, 0.001 * true[seen]))
    # Only edges lose beams, and the seams between the cube's faces lose no more than any other step.
    assert seen.mean() > 0.98 and seen[:, [256, 768, 1280, 1792]].mean() > 0.97

    cloud = meshio.read("cloud.ply")
    order = seen[::-1]
    np.testing.assert_allclose(cloud.points, (eye + ways * ranges[..., None])[::-1][order], atol=0.02)
    intensity = (cosine / (1 + (true / 60) ** 2))[::-1][order]
    assert np.percentile(np.abs(cloud.point_data["intensity"] - intensity), 99) < 0.01

    noisy = np.load("noisy.npy")[::-1][order]
    np.testing.assert_allclose((noisy - ranges[::-1][order])[noisy > 0].std(), 0.1, rtol=0.02)
    np.testing.assert_allclose((noisy == 0).mean(), 0.2 * (2 - intensity.mean()), rtol=0.02)


def particles():
    """Each falls freely from the nozzle, unless it has bounced."""
    places, velocities = np.load("places.npy").reshape(-1, 4), np.load("velocities.npy").reshape(-1, 3)
    young = places[:, 3] < 1.5
    age = places[young, 3:]
    np.testing.assert_allclose(young.mean(), 1.5 / 4, atol=0.03)
    np.testing.assert_allclose(places[young, :3], velocities[young] * age + [0, 0, 9.81 / 2] * age**2, atol=1e-3)


def ocean():
    """Two seconds on."""
    amplitudes = np.load("amplitudes.npy")[::-1] @ [1, 1j]
    k = 2 * np.pi * np.fft.fftfreq(256, 128 / 256)
    heights = np.fft.ifft2(amplitudes * np.exp(-2j * np.sqrt(9.81 * np.hypot(k, k[:, None]))), norm="forward").real
    y, x = np.mgrid[-64:64:0.5, -64:64:0.5]
    assert 0.1 < heights.std() < 2
    np.testing.assert_allclose(np.load("vertices.npy").reshape(256, 256, 3), np.dstack([x, y, heights]), atol=1e-3)


def smoke():
    """Without swirl, it rises by one slice in each of four frames."""
    z, y, x = (np.indices((64, 64, 64)) + 0.5) / 64
    fire = np.maximum(1 - ((x - 0.5) ** 2 + (y - 0.4) ** 2 + (z - 0.04) ** 2) / 0.07**2, 0)
    density = np.zeros_like(fire)
    for _ in range(4):
        density = np.concatenate([density[:1], density[:-1]]) * 0.975 + fire
    np.testing.assert_allclose(np.load("density.npy")[:, ::-1], density, atol=1e-4)
    changed = np.any(np.load("result.npy")[..., :3] != np.load("scene.npy")[..., :3], -1)
    assert 0 < changed.mean() < 0.05


os.chdir(sys.argv[2])
globals()[sys.argv[1]]()
