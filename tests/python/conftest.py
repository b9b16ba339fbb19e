import os
import pathlib
import subprocess
import sys
import textwrap

import osgcuda
import pytest

COMMAND = os.environ.get("OSGCUDA_COMMAND", "osgcuda")
DATA = pathlib.Path(__file__).parents[2] / "data"

GAIN = """
[parameters]
gain = { value = 1, min = 0, max = 8 }
[images]
result = { format = "rgba32f" }
[[pass]]
pixel = "scene * gain"
output = "result"
"""


def pytest_sessionstart():
    if os.environ.get("OSGCUDA_BACKEND") == "cuda" and os.environ.get("OSGCUDA_REQUIRE_GPU") != "1":
        try:
            osgcuda.Renderer.from_string("", (1, 1), "cuda").render()
        except osgcuda.Error as error:
            print(f"Skipped: {error}")
            pytest.exit("there is no GPU", 77)


@pytest.fixture
def gain():
    with osgcuda.Renderer.from_string(GAIN, (8, 4)) as renderer:
        yield renderer


def command(*words):
    subprocess.run([COMMAND, *map(str, words)], check=True)


def script(code):
    """Runs it in an interpreter of its own, with `r` open, and returns what it prints. It must end well."""
    start = f"import osgcuda, os, signal, threading, time\nr = osgcuda.Renderer.from_string({GAIN!r}, (8, 4))\n"
    ran = subprocess.run(
        [sys.executable, "-c", start + textwrap.dedent(code)], capture_output=True, text=True, timeout=120
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout
