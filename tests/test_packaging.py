"""What ships beside the Python code. .ci/packaging tests the installs themselves."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from pyhyperopt._native import core

ROOT = Path(__file__).parents[1]
NATIVE = Path(core.__file__).parent


def test_the_stub_names_only_what_the_extension_has():
    assert (NATIVE.parent / "py.typed").exists()
    stub = ast.parse((NATIVE / "core.pyi").read_text())
    definitions = [each for each in stub.body if isinstance(each, ast.ClassDef | ast.FunctionDef)]
    assert len(definitions) > 10
    for definition in definitions:
        found = getattr(core, definition.name)
        for member in definition.body:
            assert not isinstance(member, ast.FunctionDef) or hasattr(found, member.name)


def test_an_unbuilt_checkout_says_how_to_build(tmp_path):
    binaries = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    shutil.copytree(NATIVE.parent, tmp_path / "pyhyperopt", ignore=binaries)
    child = subprocess.run(
        [sys.executable, "-S", "-c", "import pyhyperopt._native"],  # -S hides an editable install
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")},
        capture_output=True,
        text=True,
    )
    assert "pip install -e ." in child.stderr


def test_the_c_tests_are_built_with_the_flags_of_the_extension():
    def flags(name):
        words = re.findall(r"(?<![\w-])-[fms][\w=-]{3,}", (ROOT / name).read_text())
        return {word for word in words if not word.startswith(("-fsan", "-fno-san", "-fvis"))}

    assert flags("setup.py") == flags("csrc/Makefile") - {"-fwrapv", "-muse-unaligned-vector-move"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads an ELF file")
def test_the_extension_links_no_openmp():
    libraries = set(re.findall(rb"lib\w+(?=\.so)", Path(core.__file__).read_bytes()))
    assert libraries
    assert not any(b"omp" in name for name in libraries)


def test_the_manual_shows_the_c_example_as_it_is():
    example = (ROOT / "csrc" / "examples" / "minimize.c").read_text()
    assert f"```c\n{example}```" in (ROOT / "docs" / "c-api.md").read_text(encoding="utf-8")
