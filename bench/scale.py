"""Time and peak memory of large jobs, each in a process of its own. Linux only."""

import subprocess
import sys
import textwrap

from common import readable

SETUP = """
import tempfile, time
import numpy as np, pandas as pd, pyhyperopt as ph
from scipy import sparse
rng = np.random.default_rng(0)
def table(n, d):
    y = np.arange(n) % 2
    X = rng.normal(size=(n, d))
    X[:, :10] += y[:, None]
    return X, y
def counts(n, d, share):
    y = np.arange(n) % 2
    telling = rng.random((n, 10)) < 0.05 + 0.3 * y[:, None]
    return sparse.hstack([telling, sparse.random(n, d - 10, share, rng=0)], "csr"), y
def ask_and_tell(optimizer):
    while not optimizer.done:
        optimizer.tell(optimizer.ask()[:, 0])
def command_line(X, y):
    folder = tempfile.TemporaryDirectory()
    pd.DataFrame(X).round(4).add_prefix("x").assign(y=y).to_csv(f"{folder.name}/t.csv", index=False)
    from pyhyperopt.cli import main
    return lambda: main(["select", f"{folder.name}/t.csv", "--target", "y", "--seed", "0"])
select, sphere = ph.fs.select, ph.functions.sphere
"""
TIMED = """
start = time.perf_counter()
{call}
taken = time.perf_counter() - start
print("\\n", taken, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""

# Title: (what to prepare, what to time), with N for each of the sizes.
JOBS = {
    "select, N x 20,000": ("data = table(N, 20_000)", "select(*data, seed=0)", (100, 1000)),
    "select, 100 x N": ("data = table(100, N)", "select(*data, seed=0)", (2000, 200_000)),
    "select, N x 50": ("data = table(N, 50)", "select(*data, seed=0)", (400_000, 10**6)),
    "select, sparse 2,000 x N, 1%": (
        "data = counts(2000, N, 0.01)",
        "select(*data, seed=0)",
        (5000, 50_000),
    ),
    "Selector, N x 500": (
        "data = table(N, 500); ph.fs.Selector",
        "ph.fs.Selector(random_state=0).fit(*data)",
        (100, 1000),
    ),
    "assess, N x 50": ("data = table(N, 50)", "ph.fs.assess(*data, seed=0)", (400, 400_000)),
    "assess, sparse N x 50,000, 0.2%": (
        "data = counts(N, 50_000, 0.002)",
        "ph.fs.assess(*data, seed=0)",
        (2000, 20_000),
    ),
    "command line, N x 2,000 CSV": ("call = command_line(*table(N, 2000))", "call()", (100, 1000)),
    "study, N runs of 2 algorithms": (
        "ph.study.compare",
        "ph.study.compare(['HBO', 'PSO'], {'f': sphere(5)}, runs=N, max_evals=1000, seed=0)",
        (100, 1000),
    ),
    "HBO, N evaluations": (
        "",
        "ph.optimize(sphere(10), algo='HBO', max_evals=N, seed=0)",
        (10**6, 10**7),
    ),
    "auto, N evaluations": (
        "",
        "ph.optimize(ph.functions.rastrigin(10), max_evals=N, seed=0)",
        (10**6, 10**7),
    ),
    "Random subsets, N evaluations": (
        "f = ph.fs.Fitness(*table(12, 60))",
        "ph.optimize(f, algo='Random', max_evals=N, seed=0)",
        (10**6, 10**7),
    ),
    "ask and tell, N evaluations of HBO": (
        "",
        "ask_and_tell(ph.Optimizer([(0, 1)] * 10, 'HBO', max_evals=N))",
        (10**4, 10**5),
    ),
    "PSO, N agents, 100 iterations": (
        "",
        "ph.optimize(sphere(100), algo='PSO', n_agents=N, max_iter=100)",
        (1000, 10_000),
    ),
    "auto, N variables, 20,000 evaluations": (
        "",
        "ph.optimize(sphere(N, 1), max_evals=20_000, seed=0)",
        (1000, 10_000),
    ),
    **{
        f"{algo}, N variables, 600 evaluations": (
            "",
            f"ph.optimize(sphere(N, 1), algo='{algo}', max_evals=600, seed=0)",
            (1000, 10_000),
        )
        for algo in ("OALO", "OFA", "OSMA", "OCS")
    },
}


def measure(prepare: str, call: str, size: int) -> str:
    code = "\n".join([SETUP, f"N = {size}", textwrap.dedent(prepare), TIMED.format(call=call)])
    time_taken, kilobytes = subprocess.check_output(
        [sys.executable, "-c", code], text=True
    ).split()[-2:]
    return f"{size:,} | {readable(float(time_taken))} | {int(kilobytes) / 1024:.0f} MB"


def print_table() -> None:
    print(
        "\n### Large jobs\n\n| Job | N | Time | Peak memory | N | Time | Peak memory |\n|"
        + "---|" * 7
    )
    for title, (prepare, call, sizes) in JOBS.items():
        print(
            f"| {title} | {' | '.join(measure(prepare, call, size) for size in sizes)} |",
            flush=True,
        )
