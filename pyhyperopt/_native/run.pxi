# The registry and the ask/tell run.

cdef extern from "hyperopt.h" nogil:
    ctypedef int ho_stop
    ctypedef int ho_space_kind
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
        cbool maximize
        uint64_t seed, max_evals, max_iter, patience
        double max_time
        const double *target
        cbool keep_journal
    ctypedef struct ho_milestone:
        pass
    ctypedef struct ho_entry:
        pass
    ctypedef struct ho_report:
        const void *point
        double value, raw, progress
        uint64_t n_evals, n_iterations
        size_t n_agents, n_history
        ho_stop stop
        const ho_milestone *history
    ctypedef struct ho_run
    ho_status ho_run_new(const ho_config *config, ho_run **out)
    void ho_run_free(ho_run *run)
    size_t ho_run_ask(ho_run *run, const void **points)
    ho_status ho_run_tell(ho_run *run, const double *values, size_t count)
    ho_status ho_run_advance(ho_run *run, const ho_objective *objective, ho_pool *pool, double seconds, cbool one_iteration)
    ho_report ho_run_report(const ho_run *run)
    cbool ho_run_front(const ho_run *run, size_t size, uint8_t *mask, double *raw)
    size_t ho_run_take_journal(ho_run *run, const ho_entry **entries)
    ho_status ho_run_replay(ho_run *run, const ho_entry *entries, size_t count)


HISTORY = np.dtype([("nfev", np.int64), ("fun", np.float64)])
STOPS = (None, "max_evals", "max_iter", "max_time", "target", "patience")


def algorithms():
    """(name, title, least agents, one at a time, options) for each algorithm."""
    found = []
    cdef const ho_algorithm_info *info = ho_algorithm_at(0)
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
        info = ho_algorithm_at(len(found))
    return found


@cython.final
cdef class Run:
    cdef ho_run *run
    cdef Guard guard
    cdef size_t length
    cdef int kind
    cdef readonly object stop
    cdef readonly uint64_t nfev, nit

    def __cinit__(
        self, *, str algorithm, dict options, int space, double p_norm, size_t n_agents,
        size_t length, lower=None, upper=None, dict subsets=None, starts, bint maximize,
        uint64_t seed, uint64_t max_evals, uint64_t max_iter, double max_time, target,
        uint64_t patience, bint keep_journal,
    ):
        self.guard, self.length = Guard(), length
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
        cdef ho_config config
        config.algorithm, config.settings, config.n_settings = algorithm_name, settings, len(names)
        config.n_agents, config.space, config.p_norm = n_agents, space, p_norm
        config.length, config.maximize, config.seed = length, maximize, seed
        config.lower = <const double *>data_of(lower, cnp.NPY_DOUBLE, length)
        config.upper = <const double *>data_of(upper, cnp.NPY_DOUBLE, length)
        config.subsets = NULL if subsets is None else &rules
        config.starts, config.n_starts = data_of(starts, self.kind, n_starts * length), n_starts
        config.max_evals, config.max_iter, config.max_time = max_evals, max_iter, max_time
        config.target = NULL if target is None else &goal
        config.patience, config.keep_journal = patience, keep_journal
        check(ho_run_new(&config, &self.run))

    def __dealloc__(self):
        ho_run_free(self.run)

    cdef void leave(self) noexcept:
        cdef ho_report report = ho_run_report(self.run)
        self.stop, self.nfev, self.nit = STOPS[report.stop], report.n_evals, report.n_iterations
        self.guard.leave()

    def ask(self):
        cdef const void *points
        self.guard.enter()
        try:
            count = ho_run_ask(self.run, &points)
            return copy_of(points, self.kind, self.length, count)
        finally:
            self.guard.leave()

    def tell(self, values):
        cdef const double *data = <const double *>data_of(values, cnp.NPY_DOUBLE)
        cdef size_t count = len(values)
        self.guard.enter()
        cdef ho_status status = ho_run_tell(self.run, data, count)
        self.leave()
        check(status)

    def advance(self, Objective objective not None, double seconds, bint one_iteration):
        if objective.length != self.length or objective.kind != self.kind:
            raise ValueError("The objective takes other points than this run proposes.")
        cdef Call call = Call.__new__(Call, objective.n_threads)
        cdef ho_status status
        self.guard.enter()
        if objective.python is None:
            with nogil:
                status = ho_run_advance(self.run, &objective.c, call.pool, seconds, one_iteration)
        else:
            status = ho_run_advance(self.run, &objective.c, call.pool, seconds, one_iteration)
        self.leave()
        objective.finish(call, status)

    def report(self):
        """(best point or None, its value, its raw value, share of the budget spent, history)"""
        cdef ho_report r
        self.guard.enter()
        try:
            r = ho_run_report(self.run)
            point = None if r.point == NULL else copy_of(r.point, self.kind, self.length)
            history = copy_of(r.history, cnp.NPY_UINT8, r.n_history * sizeof(ho_milestone))
            return point, r.value, r.raw, r.progress, history.view(HISTORY)
        finally:
            self.guard.leave()

    def front(self):
        """(members, raw value) of the best subset of each size, smallest first."""
        cdef cnp.ndarray mask = np.empty(self.length, bool)
        cdef double raw = 0
        self.guard.enter()
        try:
            return [
                (np.flatnonzero(mask), raw)
                for size in range(1, self.length + 1)
                if ho_run_front(self.run, size, <uint8_t *>cnp.PyArray_DATA(mask), &raw)
            ]
        finally:
            self.guard.leave()

    def take_journal(self):
        cdef const ho_entry *entries
        self.guard.enter()
        try:
            count = ho_run_take_journal(self.run, &entries)
            return (<const char *>entries)[:count * sizeof(ho_entry)] if count else b""
        finally:
            self.guard.leave()

    def replay(self, bytes journal):
        """False if the journal was written by another search."""
        cdef cnp.ndarray aligned = np.frombuffer(journal, np.uint8).copy()
        cdef size_t count = len(journal) // sizeof(ho_entry)
        self.guard.enter()
        cdef ho_status status = ho_run_replay(self.run, <ho_entry *>cnp.PyArray_DATA(aligned), count)
        self.leave()
        return status != HO_ERR_MISMATCH and check(status) == 0
