"""The manual's examples run, and its links lead somewhere."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import pyhyperopt as ph

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for example in EXAMPLE.findall(text_of(page)):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", text_of(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_has_every_public_name():
    reference = text_of(ROOT / "docs" / "api.md")
    names = [*ph.__all__, *ph.fs.__all__, *ph.study.__all__, *ph.hypercomplex.__all__]
    assert [name for name in names if not re.search(rf"`(\w+\.)?{name}\b", reference)] == []


def public_objects():
    modules = (ph, ph.fs, ph.study, ph.hypercomplex)
    found = [getattr(module, name) for module in modules for name in module.__all__]
    return [each for each in (*found, *ph.functions.ALL) if not inspect.ismodule(each)]


@pytest.mark.parametrize("public", public_objects(), ids=lambda each: each.__name__)
def test_a_public_name_has_a_full_docstring_whose_examples_run(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sections = set(re.findall(r"(\w+)\n *---+\n", inspect.getdoc(public)))
    assert "Examples" in sections
    if inspect.isfunction(public):
        assert "Returns" in sections
        assert "Parameters" in sections or not inspect.signature(public).parameters
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for test in doctest.DocTestFinder().find(public, globs={}):
        runner.run(test)
    assert (runner.failures, runner.tries > 0) == (0, True)
