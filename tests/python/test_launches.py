"""Findings, settings, threads, Ctrl-C and profiles."""

import concurrent.futures
import json
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import cubekit


def assert_launches_work(kernels):
    out = np.zeros(8, np.uint8)
    kernels.CopyBytes[1](np.ones(8, np.uint8), out, 8)
    assert out.all()


def test_an_error_holds_its_findings_and_the_next_launch_works(kernels, line_of):
    with pytest.raises(cubekit.KernelError, match=r"\[race\]") as caught:
        kernels.Race[1](np.zeros(8, np.float32))
    [finding] = pickle.loads(pickle.dumps(caught.value)).findings
    assert (finding.severity, Path(finding.file).name) == ("error", "kernels.asc")
    assert (finding.line, finding.other_line) == (line_of("The race"), line_of("The race") - 1)
    assert_launches_work(kernels)
    with pytest.raises(cubekit.KernelError, match=r"\[deadlock\]"):
        kernels.Hang[3]()
    with pytest.raises(cubekit.KernelError, match=r"null pointer.*\[crash\]"):
        kernels.Overloaded[1](None)
    assert_launches_work(kernels)


def test_settings_nest_and_choose_the_level(kernels):
    short = (np.ones(8, np.uint8), cubekit.unwritten(np.zeros(9, np.uint8)), 8)
    with cubekit.settings(check="strict", chip="910b4"):
        with pytest.raises(cubekit.KernelError, match="never written"):
            kernels.CopyBytes[1](*short)
        with cubekit.settings(check="off"):
            kernels.Race[1](np.zeros(8, np.float32))
            assert cubekit.current_chip().cube_cores == 20
    assert cubekit.current_chip().name == "Ascend910B1"


@pytest.mark.parametrize("given", [{"chip": "911"}, {"check": "loud"}, {"threads": 0}, {"l2": "hot"}])
def test_a_bad_setting_is_named(given):
    with pytest.raises(ValueError, match=next(iter(given))), cubekit.settings(**given):
        pass


def test_overloads_and_keys(kernels):
    floats, integers = np.zeros(1, np.float32), np.zeros(1, np.int32)
    kernels.Overloaded[1](floats)
    kernels.Overloaded[1](integers)
    assert (floats[0], integers[0]) == (1, 2)
    with pytest.raises(TypeError, match="no overload of Overloaded"):
        kernels.Overloaded[1](np.zeros(1))
    kernels.Keyed[1](integers, tiling_key=4)
    assert integers[0] == 40


def test_a_launch_releases_the_gil(kernels):
    word = np.zeros(1, np.int32)

    def answer():
        while word[0] != 1:
            time.sleep(0.001)
        word[0] = 2

    other = threading.Thread(target=answer)
    other.start()
    kernels.AwaitHost[1](word.ctypes.data)
    other.join()
    assert word[0] == 2


def test_threads_take_turns_and_keep_their_own_findings(kernels):
    def launch(i):
        out = np.zeros(8, np.uint8)
        try:
            kernels.CopyBytes[1](np.full(32, i, np.uint8), out, 8 + i % 2)
        except cubekit.KernelError as error:
            return len(error.findings)
        return out.tolist()

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(launch, range(40))) == [1 if i % 2 else [i] * 8 for i in range(40)]


def test_ctrl_c_stops_a_launch_whether_or_not_it_issues_instructions(kernels):
    script = f"""if True:
        import signal, cubekit, numpy as np
        signal.signal(signal.SIGINT, signal.default_int_handler)
        kernels = cubekit.compile({str(Path(__file__).with_name("kernels.asc"))!r},
                                  include_dirs={str(Path(__file__).parents[2])!r})
        for issues in (True, False):
            try:
                with cubekit.settings(threads=1):
                    kernels.Spin[100](issues)
            except KeyboardInterrupt:
                out = np.zeros(1, np.float32)
                kernels.Overloaded[1](out)
                print("then", out[0], flush=True)
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        watchdog = threading.Timer(60, child.kill)
        watchdog.start()
        try:
            for _ in range(2):
                assert "spinning" in child.stdout.readline()
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "then 1.0\n"
            assert child.wait() == 0
        finally:
            watchdog.cancel()
            child.kill()


def test_a_kernels_profile_names_its_lines_and_shows_a_timeline(kernels, line_of, tmp_path):
    out = np.zeros(4096, np.uint8)
    small = cubekit.profile(kernels.CopyBytes[1], np.ones(32, np.uint8), out, 32)
    large = cubekit.profile(kernels.CopyBytes[1], np.ones(4096, np.uint8), out, count=4096)
    with cubekit.settings(l2="cold", megahertz=900):
        slow = cubekit.profile(kernels.CopyBytes[1], np.ones(4096, np.uint8), out, 4096)
    assert out.all()
    assert (large.report["l2"], slow.report["l2"]) == ("warm", "cold")
    assert slow.microseconds > large.microseconds > small.microseconds > 0
    assert (line_of("The store"), "MTE3") in [(line["line"], line["pipe"]) for line in large.lines]
    assert f"kernels.asc:{line_of('The store')}" in str(large)
    assert ElementTree.fromstring(large._repr_svg_()).tag.endswith("svg")
    large.save(tmp_path / "trace.json")
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
