"""Builds: the cache, names, templates, and several builds in one process."""

import numpy as np
import pytest

import cubekit

SOURCE = """
#include "kernel_operator.h"
#include "value.h"
__global__ __aicore__ void Mark(__gm__ int32_t* out) {
#ifdef IS_MIXED
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
#endif
    out[AscendC::GetSubBlockIdx()] = kValue + __NPU_ARCH__;
}
"""


def marks_of(kernels):
    out = np.zeros(2, np.int32)
    kernels.Mark[1](out)
    return out.tolist()


def test_builds_follow_headers_flags_and_chips_and_share_one_emulator(tmp_path, monkeypatch):
    monkeypatch.setenv("CUBEKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my headers").mkdir()
    header = tmp_path / "my headers/value.h"
    header.write_text("constexpr int kValue = 10000;")
    (tmp_path / "mark.asc").write_text(SOURCE)

    def libraries():
        return {(path, path.stat().st_mtime_ns) for path in tmp_path.rglob("*.so")}

    mixed = cubekit.compile("mark.asc", include_dirs="my headers", defines={"IS_MIXED": None})
    built = libraries()
    cubekit.compile(tmp_path / "mark.asc", include_dirs=["my headers"], defines="IS_MIXED")
    assert len(built) == 1
    assert libraries() == built
    # This one declares no type, and must not get its namesake's.
    plain = cubekit.compile("mark.asc", include_dirs="my headers")
    header.write_text("constexpr int kValue = 20000;")
    changed = cubekit.compile("mark.asc", include_dirs="my headers")
    assert [marks_of(kernels) for kernels in (mixed, plain, changed)] == [[12201, 12201], [12201, 0], [22201, 0]]
    monkeypatch.chdir("/")
    with cubekit.settings(chip="310P3"):
        assert marks_of(changed) == [22002, 0]


def test_an_instance_of_a_template_is_built_for_both_kinds_of_core(tmp_path):
    (tmp_path / "fill.asc").write_text("""
        #include "kernel_operator.h"
        namespace a::b {
        template <class T, int kFill>
        __global__ __mix__(1, 1) void Fill(__gm__ T* out) {
        #ifdef __DAV_CUBE__
            out[0] = kFill;
        #else
            out[1] = -kFill;
        #endif
        }
        }""")
    kernels = cubekit.compile(tmp_path / "fill.asc")
    with pytest.raises(AttributeError, match="Fill is a template; name an instance"):
        kernels.Fill  # noqa: B018
    out = np.zeros(2, np.float16)
    kernels["Fill<half, 3>"][1](out=out)
    assert out.tolist() == [3, -3]


def test_a_template_may_have_the_name_of_an_instruction(tmp_path):
    (tmp_path / "add.asc").write_text("""
        #include "kernel_operator.h"
        using namespace AscendC;
        template <class T>
        __global__ __vector__ void Add(__gm__ T* sum, T term) { sum[0] += term; }""")
    total = np.array([2], np.int32)
    cubekit.compile(tmp_path / "add.asc")["Add<int32_t>"][1](total, 3)
    assert total.tolist() == [5]


def test_names(kernels):
    assert {"ByValue", "Product", "Tiling"} <= set(dir(kernels))
    assert kernels["shapes::ByValue"].name == kernels.ByValue.name
    assert not hasattr(kernels, "Value")
    with pytest.raises(KeyError, match=r"no kernel or struct named Absent; its kernels are: .*CopyBytes"):
        kernels["Absent"]


def test_a_source_that_does_not_build_is_quoted_whatever_its_encoding(tmp_path):
    (tmp_path / "bad.asc").write_bytes('#include "absent.h"  // 头文件\n'.encode("gbk"))
    with pytest.raises(cubekit.CompileError, match=r"bad\.asc:1:.*absent\.h"):
        cubekit.compile(tmp_path / "bad.asc")
    with pytest.raises(FileNotFoundError, match=r"none\.asc"):
        cubekit.compile("none.asc")
    with pytest.raises(NotADirectoryError, match="nowhere"):
        cubekit.compile(tmp_path / "bad.asc", include_dirs="nowhere")
