"""Time ``fastseg edges`` beside a threaded OpenCV script: ``python -m bench.batch FOLDER``.

Both are whole processes that read each JPEG, find its edges and write a PNG. OpenCV runs twice: in
colour, as fastseg does, and on the grey that its decoder gives more quickly.
"""

import functools
import subprocess
import sys
import tempfile

from fastseg.benchmark.timing import time_in_turns

_OPENCV = """
import concurrent.futures, os, pathlib, sys, cv2
mode, folder, output = sys.argv[1:]
def edges(path):
    smooth = cv2.GaussianBlur(cv2.imread(str(path), getattr(cv2, mode)), (0, 0), 1.4)
    cv2.imwrite(f"{output}/{path.stem}.png", cv2.Canny(smooth, 24, 56, L2gradient=True))
with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(edges, pathlib.Path(folder).glob("*.jpg")))
"""


def _run(*arguments: str) -> None:
    with tempfile.TemporaryDirectory() as output:
        subprocess.run([sys.executable, *arguments, output], check=True, capture_output=True)


if __name__ == "__main__":
    commands = {
        "fastseg": ("-m", "fastseg", "edges", sys.argv[1], "-o"),
        "OpenCV, colour": ("-c", _OPENCV, "IMREAD_COLOR", sys.argv[1]),
        "OpenCV, grey": ("-c", _OPENCV, "IMREAD_GRAYSCALE", sys.argv[1]),
    }
    calls = [functools.partial(_run, *command) for command in commands.values()]
    for name, seconds in zip(
        commands, time_in_turns(calls, seconds=2, min_rounds=3)[0], strict=True
    ):
        print(f"{name}: {seconds:.2f} s")
