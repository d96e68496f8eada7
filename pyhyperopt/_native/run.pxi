# The registry and the ask/tell run.

from libc.math cimport isinf

cdef extern from "hyperopt.h" nogil:
    ctypedef int ho_stop
    ctypedef int ho_space_kind
    ctypedef int ho_kind
    enum: HO_EVALS_PER_VARIABLE
    ctypedef struct ho_option:
        const char *name
        double fallback, low, high
        cbool integer
        const char *choices
        const char *meaning
    ctypedef struct ho_algorithm_info:
        const char *name
        const char *title
        const ho_option *options
        size_t n_options, min_agents
        cbool one_at_a_time
    const ho_algorithm_info *ho_algorithm_at(size_t index)
    const ho_algorithm_info *ho_pareto_algorithm_at(size_t index)
    cbool ho_can_stream(const char *name)

    ctypedef struct ho_variables:
        ho_kind kind
        size_t count
        const ho_subset_rules *subsets
    ctypedef struct ho_setting:
        const char *name
        double value
    ctypedef struct ho_config:
        const char *algorithm
        const ho_setting *settings
        size_t n_settings, n_agents
        ho_space_kind space
        double p_norm
        size_t length
        const double *lower
        const double *upper
        const ho_subset_rules *subsets
        const void *starts
        size_t n_starts
        const ho_variables *variables
        size_t n_variables, n_objectives, n_constraints
        cbool outside, maximize, noisy, count_repeats
        const cbool *maximize_each
        const double *constraint_lower
        const double *constraint_upper
        double tolerance
        uint64_t seed, max_evals, max_iter, patience
        double max_time
        const double *target
        cbool keep_journal
    ctypedef struct ho_milestone:
        pass
    ctypedef struct ho_report:
        const void *point
        const double *row
        double value, error, violation, progress
        uint64_t n_evals, n_iterations, n_restarts
        size_t n_agents, n_history, n_pending, worst
        cbool feasible, streaming, concluding, needs_offer
        ho_stop stop
        const ho_milestone *history
    ctypedef struct ho_run
    ho_status ho_run_new(const ho_config *config, ho_run **out)
    void ho_run_free(ho_run *run)
    size_t ho_run_ask(ho_run *run, const void **points)
    ho_status ho_run_tell(ho_run *run, const double *values, size_t count)
    ho_status ho_run_advance_rows(ho_run *run, const ho_objective *objective, size_t n_values, ho_pool *pool, double seconds, cbool one_iteration)
    ho_status ho_run_conclude(ho_run *run)
    ho_report ho_run_report(const ho_run *run)
    cbool ho_run_front(const ho_run *run, size_t size, uint8_t *mask, double *raw)
    ho_status ho_run_pareto(const ho_run *run, size_t most, void *points, double *values, size_t *count)
    ho_status ho_run_stream(ho_run *run)
    ho_status ho_run_draw(ho_run *run, const void **point)
    ho_status ho_run_learn(ho_run *run, const void *point, const double *row)
    void ho_run_recall(ho_run *run)
    size_t ho_run_box(const ho_run *run, const double **lower, const double **upper, size_t *most)
    ho_status ho_run_offer(ho_run *run, const double *positions, size_t count, cbool ends_iteration)
    size_t ho_run_outcome(const ho_run *run, const double **positions, const double **values)
    size_t ho_run_take_journal(ho_run *run, const void **bytes)
    ho_status ho_run_replay(ho_run *run, const void *bytes, size_t size, size_t *used)
    size_t ho_run_witnesses(ho_run *run, const void **points, const double **rows)


HISTORY = np.dtype((np.record, [("nfev", np.int64), ("fun", np.float64)]))
STOPS = (None, "max_evals", "max_iter", "max_time", "target", "patience", "exhausted")
KINDS = ("real", "integer", "log integer", "choice", "mask", "permutation")
EVALS_PER_VARIABLE = HO_EVALS_PER_VARIABLE


def can_stream(str name):
    return ho_can_stream(name.encode())


def algorithms(bint pareto):
    """(name, title, least agents, one at a time, options) for each algorithm."""
    found = []
    cdef const ho_algorithm_info *info = ho_pareto_algorithm_at(0) if pareto else ho_algorithm_at(0)
    cdef const ho_option *o
    while info != NULL:
        options = []
        for i in range(info.n_options):
            o = &info.options[i]
            choices = tuple(o.choices.decode().split("|")) if o.choices != NULL else ()
            options.append(
                (o.name.decode(), o.fallback, o.low, o.high, o.integer, choices, o.meaning.decode())
            )
        found.append(
            (info.name.decode(), info.title.decode(), info.min_agents, info.one_at_a_time, options)
        )
        info = ho_pareto_algorithm_at(len(found)) if pareto else ho_algorithm_at(len(found))
    return found


cdef cnp.ndarray variables_of(list variables):
    """One block of memory with the `ho_variables`, and then the rules that they point to."""
    cdef size_t n = len(variables), i
    cdef cnp.ndarray block = np.zeros(n * (sizeof(ho_variables) + sizeof(ho_subset_rules)), np.uint8)
    cdef ho_variables *found = <ho_variables *>cnp.PyArray_DATA(block)
    cdef ho_subset_rules *rules = <ho_subset_rules *>(found + n)
    for i in range(n):
        kind, count, subsets = variables[i]
        found[i].kind, found[i].count = KINDS.index(kind), count
        if subsets is not None:
            rules[i] = rules_of(subsets, count)
            found[i].subsets = &rules[i]
    return block


cdef class Run:
    """Its methods are those of the C header. The attributes follow each call."""

    cdef ho_run *run
    cdef Guard guard
    cdef size_t length, n_objectives, n_values, width
    cdef int kind
    cdef bint timed
    cdef readonly object stop, lower, upper
    cdef readonly uint64_t nfev, nit, n_restarts
    cdef readonly size_t n_agents, n_pending, most_positions
    cdef readonly bint streaming, concluding, needs_offer

    def __cinit__(
        self, *, str algorithm, dict options, int space, double p_norm, size_t n_agents,
        size_t length, lower=None, upper=None, dict subsets=None, list variables=None, starts,
        maximize, uint64_t seed, uint64_t max_evals, uint64_t max_iter, double max_time, target,
        uint64_t patience, bint keep_journal, bint outside=False, bint noisy=False,
        bint count_repeats=False, size_t n_objectives=1, ends=None, double tolerance=0,
    ):
        cdef size_t n_constraints = 0 if ends is None else ends.shape[1]
        self.guard, self.length, self.timed = Guard(), length, max_time > 0
        self.n_objectives, self.n_values = n_objectives, n_objectives + n_constraints
        self.kind = cnp.NPY_DOUBLE if subsets is None else cnp.NPY_BOOL
        cdef ho_subset_rules rules
        if subsets is not None:
            rules = rules_of(subsets, length)
        cdef ho_setting[32] settings
        names = [name.encode() for name in options][:32]
        for i, name in enumerate(names):
            settings[i].name, settings[i].value = <bytes>name, options[name.decode()]
        cdef bytes algorithm_name = algorithm.encode()
        cdef double goal = 0 if target is None else target
        cdef size_t n_starts = 0 if starts is None else len(starts)
        kinds = None if variables is None else variables_of(variables)
        directions = np.full(n_objectives, maximize, bool)
        cdef ho_config config
        config.algorithm, config.settings, config.n_settings = algorithm_name, settings, len(names)
        config.n_agents, config.space, config.p_norm = n_agents, space, p_norm
        config.length, config.maximize, config.seed = length, False, seed
        config.lower = <const double *>data_of(lower, cnp.NPY_DOUBLE, length)
        config.upper = <const double *>data_of(upper, cnp.NPY_DOUBLE, length)
        config.subsets = NULL if subsets is None else &rules
        config.variables = <const ho_variables *>data_of(kinds, cnp.NPY_UINT8)
        config.n_variables = 0 if variables is None else len(variables)
        config.starts, config.n_starts = data_of(starts, self.kind, n_starts * length), n_starts
        config.n_objectives, config.n_constraints = n_objectives, n_constraints
        config.maximize_each = <const cbool *>data_of(directions, cnp.NPY_BOOL)
        config.constraint_lower = <const double *>data_of(ends, cnp.NPY_DOUBLE, 2 * n_constraints)
        config.constraint_upper = <const double *>data_of(None if ends is None else ends[1], cnp.NPY_DOUBLE)
        config.tolerance, config.noisy, config.count_repeats = tolerance, noisy, count_repeats
        config.max_evals, config.max_iter, config.max_time = max_evals, max_iter, max_time
        config.target = NULL if target is None else &goal
        config.patience, config.keep_journal, config.outside = patience, keep_journal, outside
        check(ho_run_new(&config, &self.run))
        cdef const double *low
        cdef const double *high
        self.width = ho_run_box(self.run, &low, &high, &self.most_positions)
        if outside:
            self.lower = copy_of(low, cnp.NPY_DOUBLE, self.width)
            self.upper = copy_of(high, cnp.NPY_DOUBLE, self.width)
        self.guard.enter()
        self.leave(HO_OK)

    def __dealloc__(self):
        ho_run_free(self.run)

    cdef int leave(self, ho_status status) except -1:
        cdef ho_report r = ho_run_report(self.run)
        self.stop, self.nfev, self.nit = STOPS[r.stop], r.n_evals, r.n_iterations
        self.n_restarts, self.n_agents, self.n_pending = r.n_restarts, r.n_agents, r.n_pending
        self.streaming, self.concluding, self.needs_offer = r.streaming, r.concluding, r.needs_offer
        self.guard.leave()
        return check(status)

    def ask(self):
        cdef const void *points
        self.guard.enter()
        try:
            count = ho_run_ask(self.run, &points)
            return copy_of(points, self.kind, self.length, count)
        finally:
            self.guard.leave()

    def tell(self, rows):
        cdef size_t count = len(rows)
        cdef const void *data = data_of(rows, cnp.NPY_DOUBLE, count * self.n_values)
        self.guard.enter()
        self.leave(ho_run_tell(self.run, <const double *>data, count))

    def advance(self, Objective objective not None, double seconds, bint one_iteration):
        if objective.length != self.length or objective.kind != self.kind:
            raise ValueError("The objective takes other points than this run proposes.")
        cdef size_t n = 1 if objective.python is None else objective.python.n_values
        cdef Call call = Call.__new__(Call, objective.n_threads)
        cdef ho_objective c = objective.c
        if type(objective) is PythonFunction and not self.timed and isinf(seconds):
            c.evals_per_poll = <size_t>-1  # it looks for Ctrl-C itself, so the clock is not needed
        cdef ho_status status
        self.guard.enter()
        if objective.python is None:
            with nogil:
                status = ho_run_advance_rows(self.run, &c, n, call.pool, seconds, one_iteration)
        else:
            status = ho_run_advance_rows(self.run, &c, n, call.pool, seconds, one_iteration)
        self.leave(HO_OK)
        objective.finish(call, status)

    def conclude(self):
        self.guard.enter()
        self.leave(ho_run_conclude(self.run))

    def stream(self):
        self.guard.enter()
        self.leave(ho_run_stream(self.run))

    def draw(self):
        """One more point, or None."""
        cdef const void *point
        self.guard.enter()
        cdef ho_status status = ho_run_draw(self.run, &point)
        try:
            return None if point == NULL else copy_of(point, self.kind, self.length)
        finally:
            self.leave(status)

    def learn(self, point, row):
        cdef const void *x = data_of(point, self.kind, self.length)
        cdef const void *values = data_of(row, cnp.NPY_DOUBLE, self.n_values)
        self.guard.enter()
        self.leave(ho_run_learn(self.run, x, <const double *>values))

    def recall(self):
        with self.guard:
            ho_run_recall(self.run)

    def offer(self, positions, bint ends_iteration):
        cdef size_t count = len(positions)
        cdef const void *data = data_of(positions, cnp.NPY_DOUBLE, count * self.width)
        self.guard.enter()
        self.leave(ho_run_offer(self.run, <const double *>data, count, ends_iteration))

    def outcome(self):
        """(positions, values)"""
        cdef const double *positions
        cdef const double *values
        with self.guard:
            n = ho_run_outcome(self.run, &positions, &values)
            return copy_of(positions, cnp.NPY_DOUBLE, self.width, n), copy_of(values, cnp.NPY_DOUBLE, n)

    def report(self):
        cdef ho_report r
        cdef Report report = Report.__new__(Report)
        with self.guard:
            r = ho_run_report(self.run)
            report.point = None if r.point == NULL else copy_of(r.point, self.kind, self.length)
            report.row = copy_of(r.row, cnp.NPY_DOUBLE, self.n_values)
            history = copy_of(r.history, cnp.NPY_UINT8, r.n_history * sizeof(ho_milestone))
        report.history, report.worst = history.view(HISTORY), None if r.feasible else r.worst
        report.value, report.error = r.value, r.error
        report.violation, report.progress = r.violation, r.progress
        return report

    def pareto(self, size_t most):
        """(points, their objectives, their violation)"""
        cdef size_t count
        with self.guard:
            check(ho_run_pareto(self.run, most, NULL, NULL, &count))
            points = np.empty((count, self.length), bool if self.kind == cnp.NPY_BOOL else float)
            values = np.empty((count, self.n_objectives))
            check(ho_run_pareto(
                self.run, most, cnp.PyArray_DATA(points), <double *>cnp.PyArray_DATA(values), &count
            ))
            return points, values, ho_run_report(self.run).violation

    def front(self):
        """(members, raw value) of the best subset of each size, smallest first."""
        cdef cnp.ndarray mask = np.empty(self.length, bool)
        cdef double raw = 0
        with self.guard:
            return [
                (np.flatnonzero(mask), raw)
                for size in range(1, self.length + 1)
                if ho_run_front(self.run, size, <uint8_t *>cnp.PyArray_DATA(mask), &raw)
            ]

    def take_journal(self):
        cdef const void *journal
        with self.guard:
            size = ho_run_take_journal(self.run, &journal)
            return (<const char *>journal)[:size] if size else b""

    def replay(self, const uint8_t[::1] journal):
        """The bytes that were used, or None if the journal was written by another search."""
        cdef size_t used = 0
        self.guard.enter()
        cdef ho_status status = ho_run_replay(self.run, &journal[0], len(journal), &used)
        self.leave(HO_OK if status == HO_ERR_MISMATCH else status)
        return None if status == HO_ERR_MISMATCH else used

    def witnesses(self):
        """(points, rows)"""
        cdef const void *points
        cdef const double *rows
        with self.guard:
            n = ho_run_witnesses(self.run, &points, &rows)
            return copy_of(points, self.kind, self.length, n), copy_of(rows, cnp.NPY_DOUBLE, self.n_values, n)


@cython.final
cdef class Report:
    cdef readonly object point, row, history, worst
    cdef readonly double value, error, violation, progress
