"""What native code may use of this machine."""

import os
from functools import cache

from pyhyperopt._util import checks

INSTRUCTION_SETS = ("portable", "neon", "avx2", "avx512")


@cache
def _cores() -> int:
    from joblib import cpu_count  # it reads affinity and container quotas

    return int(cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """Threads for `n_jobs`; None and negative numbers count from the cores that are allowed."""
    n_jobs = checks.jobs(n_jobs)
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    allowed = _cores()
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]  # joblib sets it in workers
    if limit.isdigit():
        allowed = min(allowed, int(limit))
    return max(1, allowed + 1 + (n_jobs or -1))


def isa_cap() -> int:
    name = os.environ.get("PYHYPEROPT_ISA", "").lower() or INSTRUCTION_SETS[-1]
    return INSTRUCTION_SETS.index(checks.one_of("PYHYPEROPT_ISA", name, INSTRUCTION_SETS))
