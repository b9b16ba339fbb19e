"""Saves pictures with Pillow and oiiotool into a folder, each beside a .npy of what it shows."""

import os
import subprocess
import sys

import numpy as np
from PIL import Image

os.chdir(sys.argv[1])
random = np.random.default_rng(1)
rgba = random.integers(0, 256, (32, 44, 4), dtype=np.uint8)
rgb, grey = rgba[..., :3].copy(), rgba[..., 0].copy()
deep = random.integers(0, 65536, grey.shape, dtype=np.uint16)
floats = random.normal(scale=1000, size=grey.shape).astype(np.float32)


def expect(name, values):
    np.save(name + ".npy", values)


def save(name, values, shown=None, **options):
    Image.fromarray(values).save(name, **options)
    expect(name, values if shown is None else shown)


def convert(name, values, *words):
    subprocess.run(["oiiotool", *words, "-o", name], check=True)
    expect(name, values)


for name in "rgba.png", "rgba.TIF", "rgba.tga", "rgba.dds":
    save(name, rgba)
save("rgba.webp", rgba | 1, lossless=True)
save("top-first.tga", rgba, orientation=1, rle=True)
for name in "rgb.Bmp", "rgb.ppm", "rgb.webp":
    save(name, rgb, lossless=True)
save("png-named.jpg", rgb, format="PNG")
save("grey.pgm", grey)
save("grey.tif", grey, compression="tiff_lzw")
save("transparent.png", grey, np.dstack([grey, (grey != 7) * np.uint8(255)]), transparency=7)
save("bilevel.tif", grey > 127, (grey > 127) * np.uint8(255))
save("deep.png", deep)
save("float.tif", floats)
save("signed.tif", (floats * 99999).astype(np.int32))
for name, header, samples, tail, shown in (
    ("deep.pgm", b"P5 44 32 65535\n", deep, b"", deep),
    ("commented.pgm", b"P5\n# 65535\n44 32\n65535\n", deep, b"\n", deep),
    ("windows.pgm", b"P5\r\n44 32\r\n65535\r\n", deep, b"", deep),
    ("scaled.pgm", b"P5 44 32 43690\n", deep % 9999 * 2, b"", deep % 9999 * 3),
):
    with open(name, "wb") as file:
        file.write(header + samples.astype(">u2").tobytes() + tail)
    expect(name, shown)
np.savetxt("plain.pgm", deep, "%d", header="P2 44 32 65535", comments="")
expect("plain.pgm", deep)
Image.fromarray(rgb).convert("CMYK").save("cmyk.tif")
expect("cmyk.tif", rgb)
for name, mode in ("palette.gif", "RGBA"), ("photo.jpg", "RGB"):
    Image.fromarray(rgb).save(name)
    expect(name, np.asarray(Image.open(name).convert(mode)))

convert("half.exr", floats.astype(np.float16), "float.tif", "-d", "half")
convert("cropped.exr", np.pad(floats[5:, 4:], ((5, 0), (4, 0))), "float.tif", "--crop", "40x27+4+5")
convert(
    "light.hdr", np.full((32, 44, 3), [64, 2, 0.5], np.float32), "--pattern", "constant:color=64,2,0.5", "44x32", "3"
)

# As EXIF numbers them, from 2.
turns = [
    rgb[:, ::-1],
    rgb[::-1, ::-1],
    rgb[::-1],
    rgb.swapaxes(0, 1),
    np.rot90(rgb, -1),
    rgb[::-1, ::-1].swapaxes(0, 1),
    np.rot90(rgb),
]
for orientation, shown in enumerate(turns, 2):
    exif = Image.Exif()
    exif[274] = orientation
    save(f"turned{orientation}.{['png', 'webp', 'tif'][orientation % 3]}", rgb, shown, exif=exif, lossless=True)
