/* One design problem: as it is, with two objectives, and by an algorithm of our own. */
#include <hyperopt.h>

#include <stdio.h>

/* A row is the objectives, then the constraints, which must be at most 0. */
static ho_status evaluate(ho_run *run, size_t n_objectives)
{
    ho_status status = HO_OK;
    for (const void *points; status == HO_OK && ho_run_ask(run, &points) > 0;) {
        const double *x = points; /* the first; the rest stay asked */
        double row[3] = {x[0] * x[0] + x[1] * x[1], -x[0]};
        row[n_objectives] = 2 - x[0] - x[1];
        status = ho_run_tell(run, row, 1);
    }
    return status;
}

static ho_status solve(const char *title, ho_config config)
{
    const double lower[] = {-5, -5}, upper[] = {5, 5};
    config.length = 2, config.lower = lower, config.upper = upper;
    config.n_constraints = 1, config.max_evals = 4000;
    ho_run *run;
    ho_status status = ho_run_new(&config, &run);
    for (double t = 0; status == HO_OK && ho_run_report(run).stop == HO_RUNNING; t += 0.125) {
        if (config.outside) status = ho_run_offer(run, (double[]){t, t}, 1, true);
        if (status == HO_OK) status = evaluate(run, config.n_objectives);
    }
    size_t n_points = 1;
    if (status == HO_OK && config.n_objectives > 1)
        status = ho_run_pareto(run, 50, NULL, NULL, &n_points);
    if (status == HO_OK)
        printf("%s: %d point(s), least %.1f\n", title, (int)n_points, ho_run_report(run).value);
    ho_run_free(run);
    return status;
}

int main(void)
{
    return solve("L-SHADE", (ho_config){.algorithm = "LSHADE", .n_objectives = 1}) ||
           solve("Front", (ho_config){.n_objectives = 2}) ||
           solve("Diagonal", (ho_config){.outside = true, .n_objectives = 1});
}
