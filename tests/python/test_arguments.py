"""Arrays, scalars and structs on their way to a kernel and back."""

import ctypes
import dataclasses

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cubekit

TILING = {
    "length": 2**40,
    "tiles": [{"rows": 1}, {"columns": 9}],
    "scales": (0.5, 1.5),
    "nested": {"offset": -3},
    "cube": {"baseN": 256},
}
SHOWN = [7, 2**40, 9, 1.5, -3, 256]


@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", "f2", "f4", "i8", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn])
def test_views_of_any_strides_go_in_and_come_back(kernels, dtype):
    rng = np.random.default_rng(1)
    for view in (np.s_[:, :], np.s_[::2, 1:], np.s_[::-1, ::3], np.s_[2, 3:4]):
        source = rng.integers(0, 8, (6, 10)).astype(dtype)
        target = np.zeros((10, 6), dtype).T
        expected = target.copy()
        expected[view] = source[view]
        kernels.CopyBytes[1](source[view], target[view], source[view].nbytes)
        assert_array_equal(target, expected)


def test_elements_of_four_bits_are_packed(kernels):
    values = np.array([1, -2, 7, -8, 3], ml_dtypes.int4)
    pairs = np.zeros(3, np.uint8)
    kernels.CopyBytes[1](values, pairs, 3)
    assert pairs.tolist() == [0xE1, 0x87, 0x03]
    back = np.zeros(5, ml_dtypes.int4)
    kernels.CopyBytes[1](pairs, back, 3)
    assert_array_equal(back, values)


def test_a_view_has_its_exact_size_in_gm(kernels, line_of):
    room = np.zeros(100, np.uint8)
    with pytest.raises(cubekit.KernelError, match="which has 63 bytes") as caught:
        kernels.CopyBytes[1](np.ones(64, np.uint8), room[:63], 64)
    [finding] = caught.value.findings
    assert (finding.kind, finding.line, finding.core) == ("bounds", line_of("The store"), "AIV 0")
    assert not room.any()


def test_arrays_that_overlap_do_so_in_gm(kernels):
    values = np.arange(10, dtype=np.uint8)
    kernels.CopyBytes[1](values[:8], values[2:], 8)
    assert values.tolist() == [0, 1, 0, 1, 2, 3, 4, 5, 6, 7]
    values = np.arange(10, dtype=np.uint8)
    kernels.CopyBytes[1](values[::-1], values, 10)
    assert values.tolist() == list(range(9, -1, -1))


def test_the_checker_sees_what_an_unwritten_output_lacks(kernels):
    out = np.full(40, 9, np.uint8)
    with pytest.warns(cubekit.KernelWarning, match="CopyBytes's to back: .* 8 bytes that were never") as caught:
        kernels.CopyBytes[1](np.ones(32, np.uint8), cubekit.unwritten(out), 32)
    assert (caught[0].message.finding.kind, caught[0].filename) == ("unwritten", __file__)
    assert out.tolist() == [1] * 32 + [0] * 8
    with pytest.warns(cubekit.KernelWarning, match="stores junk"):
        kernels.CopyBytes[1](cubekit.workspace(32), out, 32)
    kernels.CopyBytes[1](out, cubekit.workspace(64), 32)


def test_a_read_only_array_may_be_read_but_not_written(kernels, line_of):
    frozen = np.zeros(8, np.uint8)
    frozen.flags.writeable = False
    out = np.ones(8, np.uint8)
    kernels.CopyBytes[1](frozen, out, 8)
    with pytest.raises(ValueError, match=f"CopyBytes's to is read-only.*kernels.asc:{line_of('The store')} on AIV 0"):
        kernels.CopyBytes[1](out, frozen, 8)  # It stores the values that are there.
    for target in (frozen.view(np.float32), np.broadcast_to(np.float32(0), 2)):
        with pytest.raises(ValueError, match="Overloaded's out is read-only"):
            kernels.Overloaded[1](target)
    with pytest.raises(ValueError, match="read-only, so it cannot be an unwritten"):
        kernels.CopyBytes[1](out, cubekit.unwritten(frozen), 8)
    assert not frozen.any()


def test_scalars_take_their_parameters_types(kernels):
    out = np.zeros(6)
    kernels.Scalars[1](out, -128, 2**63, 2049, np.float64(257), flag=np.True_, f=ml_dtypes.bfloat16(0.5))
    assert out.tolist() == [-128, 2**63, 2048, 256, 0.5, 1]


@pytest.mark.parametrize(
    ("changes", "error", "text"),
    [
        ({"small": 128}, OverflowError, "small is of type int8, which cannot hold 128"),
        ({"large": -1}, OverflowError, "large is of type uint64"),
        ({"small": 1.0}, TypeError, "small .* takes an integer, not float"),
        ({"f": "1"}, TypeError, "f .* takes a number, not str"),
        ({"f": np.ones(1)}, TypeError, "f .* not an array of float64"),
        ({"out": 3}, TypeError, "out is a pointer and takes an array, not int"),
        ({"out": [0.0] * 6}, TypeError, "out is a pointer and takes an array, not list"),
        ({"out": np.zeros(6, np.float32)}, TypeError, "out points to float64, and was given an array of float32"),
        ({"out": np.zeros(6, object)}, TypeError, "out holds object"),
        ({"other": 1}, TypeError, "was given other and has no such parameter"),
    ],
)
def test_a_wrong_argument_is_named(kernels, changes, error, text):
    arguments = {"out": np.zeros(6), "small": 0, "large": 0, "h": 0, "b": 0, "f": 0, "flag": False}
    with pytest.raises(error, match=text):
        kernels.Scalars[1](**arguments | changes)


def test_a_wrong_count_is_named(kernels):
    x = np.zeros(8)
    with pytest.raises(TypeError, match=r"CopyBytes\(.* from, .* to, .* count\) takes 3 .* given 2; it lacks count"):
        kernels.CopyBytes[1](x, x)
    with pytest.raises(TypeError, match="takes 3 arguments, and was given 4"):
        kernels.CopyBytes[1](x, x, 1, 1)
    with pytest.raises(TypeError, match="number of blocks first"):
        kernels.CopyBytes(x, x, 1)
    with pytest.raises(ValueError, match="0 blocks"):
        kernels.CopyBytes[0]


def test_a_struct_goes_by_value_by_pointer_or_as_gm(kernels):
    made = kernels.Tiling(**TILING)
    for launch in (
        lambda out: kernels.ByValue[1]({"out": out, "tiling": TILING}),
        lambda out: kernels.ByValue[1]({"out": out, "tiling": made}),
        lambda out: kernels.ByPointer[1](out, TILING),
        lambda out: kernels.ByPointer[1](out, dataclasses.make_dataclass("Tiling", TILING)(**TILING)),
        lambda out: kernels.ByAddress[1](out, made),
        lambda out: kernels.ByAddress[1](out, made.tobytes()),
    ):
        out = np.zeros(6)
        launch(out)
        assert out.tolist() == SHOWN


def test_a_struct_has_the_layout_that_ctypes_gives_it(kernels):
    class Head(ctypes.Structure):
        _fields_ = (("tag", ctypes.c_uint8), ("length", ctypes.c_uint64), ("tiles", ctypes.c_uint16 * 4))

    head = Head(7, 2**40, (1, 0, 0, 9))
    assert kernels.Tiling(**TILING).tobytes().startswith(bytes(head))
    pair = kernels.Extent(rows=3)
    kernels.CopyBytes[1](head, pair, 4)
    assert (pair["rows"], kernels.TCubeTiling().nbytes) == (7, 200)
    with pytest.raises(TypeError, match=r"points to a shapes::Tiling of 240 bytes, and was given 24"):
        kernels.ByPointer[1](np.zeros(6), head)


def test_a_wrong_field_is_named(kernels):
    with pytest.raises(TypeError, match=r"has no field 'kUnused'; shapes::Tiling has tag, length, tiles, scales"):
        kernels.Tiling(kUnused=1)
    with pytest.raises(OverflowError, match=r"ByPointer's tiling\.tiles\[0\]\.rows is of type uint16"):
        kernels.ByPointer[1](np.zeros(6), {"tiles": [{"rows": 65536}]})
    with pytest.raises(TypeError, match="has 2 elements, and was given 3"):
        kernels.Tiling(scales=[1, 2, 3])
    with pytest.raises(TypeError, match="make the struct by its name"):
        kernels.ByAddress[1](np.zeros(6), TILING)
