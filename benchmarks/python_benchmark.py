"""What Python costs: a cached build against a fresh one, and a small launch against the same from C++."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import cubekit
from cubekit._programs import COMPILER

SOURCE = Path(__file__).parents[1] / "examples/pytest/scale.asc"
PEER = Path(__file__).with_name("python_launch_peer.asc")
ROUNDS = 9
LAUNCHES = 300


def median_seconds(count, step):
    times = []
    for _ in range(count):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare_builds(folder):
    def fresh():
        os.environ["CUBEKIT_CACHE"] = tempfile.mkdtemp(dir=folder)
        cubekit.compile(SOURCE)

    slow = median_seconds(3, fresh)
    quick = median_seconds(21, lambda: cubekit.compile(SOURCE))
    print(f"compile: fresh {slow:.2f} s, cached {quick * 1e3:.1f} ms, ratio {quick / slow:.4f}")


def compare_launches(peer, blocks, length):
    """The two languages take turns, so that both meet the same load."""
    scale = cubekit.compile(SOURCE).Scale
    x, y = np.ones(length, np.float32), np.empty(length, np.float32)
    rounds = []
    for _ in range(ROUNDS):
        times = subprocess.check_output([peer, str(blocks), str(length), str(LAUNCHES)]).split()
        python = median_seconds(LAUNCHES, lambda: scale[blocks](x, y, 2.0, length))
        rounds.append((python * 1e6, *map(float, times)))
    cubekit.assert_close(y, 2)
    python, whole, alone = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{blocks} blocks, {length} floats: Python {python:.0f} us; "
        f"C++ with its allocations and copies {whole:.0f} us, ratio {python / whole:.2f}; "
        f"its launch alone {alone:.0f} us, ratio {python / alone:.2f}"
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        compare_builds(folder)
        peer = Path(folder, "peer")
        subprocess.check_call([COMPILER, PEER, "-o", peer])
        for blocks, length in ((1, 1024), (4, 4096), (8, 16384)):
            compare_launches(peer, blocks, length)


if __name__ == "__main__":
    main()
