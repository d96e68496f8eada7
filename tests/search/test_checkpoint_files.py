"""Checkpoint files that are old, cut short or damaged."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyhyperopt as ph

# Written by release 0.1.0: `search`, stopped by its callback after 5 iterations. Never rewrite it.
FIRST_FORMAT = (Path(__file__).parents[1] / "fixtures" / "checkpoint-v1.txt").read_bytes()
HEADER, *RECORDS = FIRST_FORMAT.splitlines(keepends=True)


def bowl(x):
    return abs(x[0] - 1) + abs(x[1] + 2)


def search(fn=bowl, **arguments):
    return ph.optimize(fn, [(-5, 5)] * 2, "HBO", n_agents=7, max_evals=100, seed=3, **arguments)


def outcome(result):
    return result.x.tolist(), result.fun, result.nfev, result.nit, result.history.tolist()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("checkpoints") / "search"


def test_the_first_format_opens_and_resumes(path):
    path.write_bytes(FIRST_FORMAT)
    stored = ph.read_checkpoint(path)
    assert (stored.nfev, stored.nit, stored.seed) == (37, 5, 3)
    assert stored.fun == bowl(stored.x)
    calls = []
    resumed = search(lambda x: calls.append(x) or bowl(x), checkpoint=path)
    assert outcome(resumed) == outcome(search())
    assert len(calls) == 100 - 37 + 3  # these show that the objective is still the same


def check_damaged(path, content):
    """The lines before the damage are used; without a whole first line the file is left alone."""
    path.write_bytes(content)
    if not content.startswith(HEADER):
        for call in (ph.read_checkpoint, lambda path: search(checkpoint=path)):
            with pytest.raises(ph.CheckpointError, match="first line is damaged"):
                call(path)
        assert path.read_bytes() == content
        return
    intact = sum(content.startswith(HEADER + b"".join(RECORDS[: n + 1])) for n in range(5))
    stored = ph.read_checkpoint(path)
    assert stored.nit == intact
    assert stored.fun == bowl(stored.x) if intact else np.isnan(stored.fun)
    assert outcome(search(checkpoint=path)) == outcome(search())
    assert ph.read_checkpoint(path).fun == search().fun


def test_a_file_cut_anywhere_gives_its_intact_part(path):
    ends = np.cumsum([len(line) for line in (HEADER, *RECORDS)])
    for length in {*range(1, ends[-1], 7), *ends, *ends - 1, *ends + 1}:
        check_damaged(path, FIRST_FORMAT[:length])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(FIRST_FORMAT)), st.integers(0, 20), st.binary(max_size=20))
def test_damaged_bytes_give_an_error_or_the_intact_part(path, at, n_lost, noise):
    check_damaged(path, FIRST_FORMAT[:at] + noise + FIRST_FORMAT[at + n_lost :])


@pytest.mark.parametrize("order", [[1, 2], [0, 2], [0, 0, 1], [1, 0]])
def test_lost_or_repeated_lines_are_refused(path, order):
    content = HEADER + b"".join(RECORDS[i] for i in order)
    path.write_bytes(content)
    with pytest.raises(ph.CheckpointError, match="points are not those"):
        search(checkpoint=path)
    assert path.read_bytes() == content


def with_checksum(text):
    return b"%08x %s\n" % (zlib.crc32(text), text)


@pytest.mark.parametrize("text", [b"", b"[]", b"1", b"{", b"\xff"])
def test_a_right_checksum_does_not_make_a_record(path, text):
    check_damaged(path, with_checksum(text))
    check_damaged(path, HEADER + RECORDS[0] + with_checksum(text))


def test_a_later_format_asks_for_an_upgrade(path):
    path.write_bytes(with_checksum(json.dumps(json.loads(HEADER[9:]) | {"version": 99}).encode()))
    with pytest.raises(ph.CheckpointError, match=r"version 99.*Upgrade"):
        ph.read_checkpoint(path)


# Written by release 0.2.0: `streamed`, stopped after 2 iterations. Never rewrite it.
SECOND_FORMAT = Path(__file__).parents[1] / "fixtures" / "checkpoint-v2.txt"


def cost(p):
    return abs(p["x"] - 1) + p["k"] + p["order"][0] + p["mask"].sum(), 10 - p["k"]


def streamed(**arguments):
    """Every kind of variable, constraint and journal entry."""
    space = {"x": (-5, 5), "k": ph.Integer(0, 30, step=3), "c": ph.Choice(["a", "b"])}
    space |= {"order": ph.Permutation(3), "mask": ph.Binary(2, min_features=0)}
    limits = {"n_constraints": 1, "constraints": {"type": "ineq", "fun": lambda p: [p["x"], 1]}}
    arguments |= {"n_agents": 7, "max_evals": 100, "noisy": True, "asynchronous": True, "seed": 3}
    optimizer = ph.Optimizer(space, "Random", **limits, **arguments)
    if not optimizer.result().nfev:
        earlier = {"x": 4, "k": 30, "c": "a", "order": np.arange(3), "mask": np.ones(2, bool)}
        optimizer.tell([cost(earlier)], [earlier])
    return optimizer.run(cost)


def test_the_second_format_opens_and_resumes(path, tmp_path):
    path.write_bytes(SECOND_FORMAT.read_bytes())
    stored = ph.read_checkpoint(path)
    assert (stored.nit, stored.seed, stored.stderr, stored.maxcv) == (2, 3, 0, 0)
    assert (stored.fun, *stored.constr) == (*cost(stored.x), stored.x["x"], 1)
    assert streamed(checkpoint=tmp_path / "new", callback=lambda r: r.nit == 2).fun == stored.fun
    resumed, expected = streamed(checkpoint=path), streamed(checkpoint=tmp_path / "new")
    assert (resumed.nfev, resumed.fun) == (100, expected.fun)
    assert resumed.history.tolist() == expected.history.tolist()


def test_a_first_format_file_of_auto_goes_on_from_its_best_point_and_says_so(path):
    # Written by release 0.1.0: this call, stopped by its callback after 5 iterations.
    path.write_bytes(SECOND_FORMAT.with_name("checkpoint-auto-v1.txt").read_bytes())
    stored, calls = ph.read_checkpoint(path), []
    same = {"bounds": [(-5, 5)] * 2, "max_evals": 100, "checkpoint": path}
    ph.optimize(lambda x: calls.append(x) or bowl(x), callback=lambda r: True, **same)
    assert calls[0].tolist() == stored.x.tolist()
    result = ph.optimize(lambda x: calls.append(x) or bowl(x), **same)
    assert 0 < len(calls) - (100 - stored.nfev) <= 3  # these check the objective
    assert (result.nfev, result.fun < stored.fun) == (100, True)
    assert "went on from the stored best point" in result.message
    assert ph.read_checkpoint(path).message == result.message
