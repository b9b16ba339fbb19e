"""Holds what a shipped pipeline has saved in a folder against numpy. Usage: references.py NAME FOLDER"""

import json
import os
import sys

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


os.chdir(sys.argv[2])
globals()[sys.argv[1]]()
