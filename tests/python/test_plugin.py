"""The pytest plugin, in a run of its own."""

import os
import shlex
import subprocess
import sys

import numpy as np
import pytest

import cubekit

TESTS = """
import os, pytest, cubekit

def test_plain(cubekit_device):
    assert cubekit_device.chip == cubekit.current_chip()
    assert os.environ["CUBEKIT_CHECK"] == "strict"
    print("on", cubekit_device.chip.cube_cores)

@pytest.mark.cubekit(chip="310P3")
def test_marked():
    print("on", cubekit.current_chip().cube_cores)
"""


def run_pytest(folder, *flags, tests=TESTS, **variables):
    (folder / "test_inner.py").write_text(tests)
    (folder / "pytest.ini").write_text("[pytest]\ncubekit_check = strict\ncubekit_chip = 910B2\n")
    command = [sys.executable, "-m", "pytest", "-sv", "--strict-markers", "-p", "cubekit.pytest_plugin", *flags]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def test_each_test_runs_on_each_chip_unless_it_is_marked(tmp_path):
    done = run_pytest(tmp_path, "--cubekit-chip", "910b1,950PR_9589")
    assert done.returncode == 0, done.stdout
    assert [line.partition("::")[2] for line in done.stdout.splitlines() if "::" in line] == [
        "test_plain[Ascend910B1] on 24",
        "test_plain[Ascend950PR_9589] on 32",
        "test_marked on 8",
    ]


def test_a_bad_chip_is_a_usage_error(tmp_path):
    done = run_pytest(tmp_path, "--cubekit-chip", "911")
    assert (done.returncode, "unknown chip '911'" in done.stderr) == (4, True)


@pytest.mark.cubekit(check="strict")
@pytest.mark.parametrize("turn", range(2))
def test_a_device_has_only_its_own_tests_findings(kernels, cubekit_device, turn):
    with pytest.raises(cubekit.KernelError):
        kernels.CopyBytes[1](np.ones(8, np.uint8), cubekit.unwritten(np.zeros(9, np.uint8)), 8)
    assert [finding.kind for finding in cubekit_device.findings] == ["unwritten"]


def test_a_sweeps_line_runs_its_case_alone(tmp_path):
    tests = "import cubekit\n@cubekit.sweep(n=(1, 9), cases=9)\ndef test(n, chip):\n"
    tests += "    assert chip.architecture != 2002 or n < 5\n"
    done = run_pytest(tmp_path, f"--rootdir={tmp_path.parent}", "--cubekit-chip=910B1,310P3", tests=tests)
    variable, _, *arguments = shlex.split(done.stdout.partition("case alone: ")[2].splitlines()[0])
    again = run_pytest(tmp_path, *arguments, tests=tests, CUBEKIT_CASE=variable.partition("=")[2])
    assert "n=5,chip=Ascend310P3 fails" in again.stdout
    assert "= 1 failed in" in again.stdout
