# cython: language_level=3, boundscheck=False, wraparound=False, freethreading_compatible=True
# cython: auto_pickle=False
"""Carries values and errors between Python and the C library."""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport (
    NOWAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

import numpy as np

cnp.import_array()

include "call.pxi"
include "objective.pxi"
include "subsets.pxi"
include "variables.pxi"
include "run.pxi"
include "judges.pxi"
include "nearest.pxi"
include "linear.pxi"
include "trees.pxi"
include "hypercomplex.pxi"
include "rng.pxi"
