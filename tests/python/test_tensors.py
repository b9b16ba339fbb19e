"""Arrays that stay on the device. Without a GPU, the cpu backend's memory takes the same way."""

import gc
import os

import numpy as np
import osgcuda
import pytest
from conftest import GAIN
from osgcuda import _arrays, _renderer

ON_GPU = os.environ.get("OSGCUDA_BACKEND") == "cuda"
xp = pytest.importorskip("cupy", reason="CuPy is not installed") if ON_GPU else np


@pytest.fixture(autouse=True)
def through_host(monkeypatch):
    """The inputs that have gone that way."""
    names, packed = [], _arrays.packed
    monkeypatch.setitem(_renderer._keeping, "cpu", _arrays.CPU)
    monkeypatch.setattr(_arrays, "packed", lambda value, what: names.append(what) or packed(value, what))
    return names


def numbered(shape, dtype):
    return (np.arange(np.prod(shape)) % 101).reshape(shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "float32", "uint32"])
@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
@pytest.mark.parametrize("slices", [(), (2,)])
def test_images_of_any_strides_go_in_and_out(through_host, dtype, channels, slices):
    shape = (*slices, 5, 7, *channels)
    large = numbered([2 * extent + 1 for extent in shape], dtype)
    views = [
        lambda a: a[tuple(slice(0, extent) for extent in shape)].copy(),
        lambda a: a[tuple(slice(1, extent + 1) for extent in shape)],
        lambda a: a[tuple(slice(-2, None, -2) for _ in shape)],
        lambda a: a[tuple(slice(0, extent) for extent in shape)].T.copy().T,
    ]
    text = f'[images]\npicture = {{ kind = "{"volume" if slices else "plain"}" }}'
    with osgcuda.Renderer.from_string(text, (1, 1)) as renderer:
        renderer.render({"picture": xp.zeros(shape, dtype)}, "picture")
        results = [renderer.render({"picture": view(xp.asarray(large))}, "picture")["picture"] for view in views]
    assert len(through_host) == 1
    for view, result in zip(views, results, strict=True):
        assert (type(result), result.shape, result.dtype) == (osgcuda.DeviceArray, shape, dtype)
        assert xp.from_dlpack(result).tolist() == np.asarray(result).tolist() == view(large).tolist()


def test_a_kernel_sees_the_top_row_last_and_rgb_opaque(through_host):
    text = """
    [images]
    result = { format = "rgba32f" }
    [[pass]]
    code = '''#include <osgCuda/Kernel.cuh>
    __global__ void k(const float4* a, float4* b) { b[threadIdx.x] = a[threadIdx.x] + float(threadIdx.x / 3); }'''
    kernel = "k"
    args = ["scene", "result"]
    output = "result"
    block = [6]
    grid = [1]
    """
    picture = numbered((2, 3, 3), "float32")
    with osgcuda.Renderer.from_string(text, (3, 2)) as renderer:
        renderer.render({"scene": picture * 0})
        result = renderer.render({"scene": xp.asarray(picture)}, "result")["result"]
    assert len(through_host) == 1
    assert xp.from_dlpack(result).tolist() == (np.dstack([picture, np.ones((2, 3))]) + [[[1]], [[0]]]).tolist()


def test_an_input_is_a_copy_that_lasts_and_an_output_outlives_all(through_host):
    picture = xp.asarray(numbered((4, 8, 4), "float32"))
    expected = picture.tolist()
    with osgcuda.Renderer.from_string(GAIN, (8, 4)) as renderer:
        renderer.render({"scene": picture * 0})
        first = xp.from_dlpack(renderer.render({"scene": picture}, "result")["result"])
        picture[:] = 7
        renderer.reset()
        assert np.asarray(renderer.render({}, ["result", "scene"])["result"]).tolist() == expected
        for _ in range(20):
            xp.from_dlpack(renderer.render({"scene": picture}, "result")["result"])
        assert len(through_host) == 1
        last = renderer.render({"scene": np.ones((4, 8, 4)).tolist()}, "result")["result"]
    gc.collect()
    assert first.tolist() == expected
    assert xp.from_dlpack(last).tolist() == np.ones((4, 8, 4)).tolist()


def test_other_shapes_and_formats_go_through_the_host(through_host):
    with osgcuda.Renderer.from_string('[images]\npicture = { format = "r32f" }', (1, 1)) as renderer:
        for shape, dtype in (((2, 2), "uint8"), ((2, 2), "uint8"), ((2, 2), "f4"), ((3, 2), "f4"), ((3, 2), "i4")):
            result = renderer.render({"picture": xp.full(shape, 255, dtype)}, "picture")["picture"]
            assert xp.from_dlpack(result).tolist() == np.full(shape, 1 if dtype == "uint8" else 255).tolist()
    assert len(through_host) == 5


def test_a_list_is_cut_to_its_length(tmp_path):
    text = '[buffers]\nlist = { type = "int", count = 9 }\n'
    text += '[[pass]]\nfilter = "compact"\ninput = "list"\noutput = "kept"'
    with osgcuda.Renderer.from_string(text, (1, 1)) as renderer:
        for given in ([5, 0, 7, 1, 2, 0, 3, 0, 0], [0] * 9):
            kept = renderer.render({"list": given}, "kept")["kept"]
            kept.save(tmp_path / "kept.npy")
            assert xp.from_dlpack(kept).tolist() == np.load(tmp_path / "kept.npy").tolist() == [*filter(None, given)]
