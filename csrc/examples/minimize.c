/* Minimises Rosenbrock's function with L-SHADE, through ask and tell. */
#include <hyperopt.h>

#include <stdio.h>

static double rosenbrock(const double *x)
{
    const double valley = x[1] - x[0] * x[0];
    return 100 * valley * valley + (1 - x[0]) * (1 - x[0]);
}

int main(void)
{
    const double lower[] = {-5, -5}, upper[] = {5, 5};
    const ho_config config = {
        .algorithm = "LSHADE", .length = 2, .lower = lower, .upper = upper, .max_evals = 10000};
    ho_run *run;
    ho_status status = ho_run_new(&config, &run);

    const void *points;
    while (status == HO_OK && ho_run_ask(run, &points) > 0) {
        const double value = rosenbrock(points); /* of the first point; the rest stay asked */
        status = ho_run_tell(run, &value, 1);
    }
    if (status == HO_OK) {
        const ho_report best = ho_run_report(run);
        const double *x = best.point;
        printf("f(%.4f, %.4f) = %.4f\n", x[0], x[1], best.value);
    }
    ho_run_free(run);
    return status;
}
