"""Builds the one extension: the C library plus its Cython wrapper."""

import os
import sys
import sysconfig
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Only these files may use the wider instructions; the library picks among them at run time.
GCC_ISA_FLAGS = {
    "kernels_avx2.c": ["-mavx2", "-mfma"],
    "kernels_avx512.c": ["-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vnni", "-mfma"],
}
MSVC_ISA_FLAGS = {"kernels_avx2.c": ["/arch:AVX2"], "kernels_avx512.c": ["/arch:AVX512"]}
GCC_FLAGS = [
    "-std=c11",
    "-O3",
    "-g0",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-strict-aliasing",  # the kernels move words of bits and of integers as floats
    "-fvisibility=hidden",
]
# Without the last, NAN is no constant in some Windows SDKs.
MSVC_FLAGS = ["/std:c11", "/O2", "/fp:precise", "/D_UCRT_NOISY_NAN"]


def library_files(pattern: str) -> list[str]:
    folders = ("include", "base", "search", "algorithms", "run", "judges", "simd")
    return sorted(path.as_posix() for name in folders for path in Path("csrc", name).rglob(pattern))


def flags_by_file(msvc: bool) -> dict[str, list[str]]:
    target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    if not any(name in target for name in ("x86_64", "amd64", "universal")):
        return {}
    if sys.platform != "darwin":
        return MSVC_ISA_FLAGS if msvc else GCC_ISA_FLAGS
    # A universal Python compiles each file for ARM as well, where these flags are errors.
    return {
        name: [word for flag in flags for word in ("-Xarch_x86_64", flag)]
        for name, flags in GCC_ISA_FLAGS.items()
    }


class BuildWithFlagsPerFile(build_ext):
    def build_extension(self, ext: Extension) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        ext.extra_compile_args = MSVC_FLAGS if msvc else GCC_FLAGS
        ext.extra_link_args = [] if msvc else ["-pthread"]
        for name, flags in flags_by_file(msvc).items():
            source = f"csrc/simd/{name}"
            if source in ext.sources:
                ext.sources.remove(source)
                ext.depends.append(source)
                ext.extra_objects += self.compiler.compile(
                    [source],
                    output_dir=self.build_temp,
                    include_dirs=ext.include_dirs,
                    extra_postargs=ext.extra_compile_args + flags,
                )
        super().build_extension(ext)


core = Extension(
    "pyhyperopt._native.core",
    sources=["pyhyperopt/_native/core.pyx", *library_files("*.c")],
    depends=library_files("*.h"),
    include_dirs=["csrc", "csrc/include", numpy.get_include()],
    define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
)
setup(
    # Forced, since C that was generated for another NumPy may be left there.
    ext_modules=cythonize([core], build_dir="build/cython", force=True),
    cmdclass={"build_ext": BuildWithFlagsPerFile},
)
