"""Grading a 12-megapixel photo, beside Pillow with scikit-image's SSIM, which is how OSWorld compares pictures."""

import subprocess
import sys
import tempfile
from pathlib import Path

from _measure import DESKCAP, Command, report, side_by_side

# Debian's own Python has its python3-pil and python3-skimage.
PYTHON = "/usr/bin/python3"
MAKE = """
import sys
from PIL import Image, ImageOps
from skimage import data, util
import numpy
large = numpy.asarray(Image.fromarray(data.coffee()).resize((4000, 3000), Image.BICUBIC))
photo = Image.fromarray(util.img_as_ubyte(util.random_noise(large, var=0.0002)))
seed, end, attempt = sys.argv[1:]
photo.save(seed, quality=92)
ImageOps.mirror(photo).save(end, quality=92)
ImageOps.mirror(photo).save(attempt, quality=85)
"""
PEER = """
import sys
import numpy
from PIL import Image
from skimage.metrics import structural_similarity
wanted, found = (numpy.asarray(Image.open(path).convert("RGB")) for path in sys.argv[1:])
print(structural_similarity(wanted, found, channel_axis=-1))
"""


def holds(extension: str, folder: Path) -> bool:
    seed, end, attempt = photos = [folder / state / f"photo.{extension}" for state in ("seed", "end", "attempt")]
    for photo in photos:
        photo.parent.mkdir(parents=True)
    subprocess.run([PYTHON, "-c", MAKE, *photos], check=True)
    task = folder / "task.json"
    states: Command = ["--seed", seed.parent, "--end", end.parent, "--app", "gimp"]
    draft: Command = [DESKCAP, "draft", *states, "--prompt", "Flip the photo.", "--task-out", task]
    subprocess.run(draft, stdout=subprocess.DEVNULL, check=True)
    own, peer = side_by_side([DESKCAP, "check", task, "--home", attempt.parent], [PYTHON, "-c", PEER, end, attempt], rounds=3)
    ratio = peer.seconds / own.seconds
    line = f"{extension}: deskcap {own}; Pillow and SSIM {peer}; {ratio:.1f} times as fast, target 3"
    return report(line, ratio >= 3 and own.mebibytes < peer.mebibytes)


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        return holds("jpg", Path(scratch, "jpg")) & holds("png", Path(scratch, "png"))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
