#include "algorithms/discrete/links.h"

/* Variances, in units of a link's at first: of what links cannot explain, and the least of one. */
#define UNEXPLAINED 0.05
#define LEAST_DOUBT 0.02

static ho_link *link_of(ho_link *links, size_t n, size_t a, size_t b)
{
    return links + ho_min(a, b) * n + ho_max(a, b);
}

void ho_relink(ho_link *links, const ho_reordering *move, const size_t *order, size_t n,
               ho_relinking *change)
{
    change->count = move->n_pieces;
    for (size_t p = 0; p < move->n_pieces; p++) {
        const size_t from = move->pieces[p].from, to = move->pieces[p].to, last = ho_max(from, to);
        const size_t next = move->pieces[p + 1 < move->n_pieces ? p + 1 : 0].from;
        change->made[p] = link_of(links, n, order[to], order[next]);
        change->broken[p] = link_of(links, n, order[last], order[last + 1 < n ? last + 1 : 0]);
    }
}

double ho_links_predict(const ho_relinking *change)
{
    double rise = 0;
    for (size_t p = 0; p < change->count; p++)
        rise += change->made[p]->cost - change->broken[p]->cost;
    return rise;
}

static bool is_among(const ho_link *link, ho_link *const *links, size_t count)
{
    while (count > 0 && links[count - 1] != link) count--;
    return count > 0;
}

void ho_links_learn(const ho_relinking *change, double rise)
{
    ho_link *changed[2 * HO_MAX_PIECES];
    size_t n = 0;
    for (size_t p = 0; p < change->count; p++)
        if (!is_among(change->made[p], change->broken, change->count))
            changed[n++] = change->made[p];
    const size_t n_made = n;
    for (size_t p = 0; p < change->count; p++)
        if (!is_among(change->broken[p], change->made, change->count))
            changed[n++] = change->broken[p];

    double doubt = UNEXPLAINED;
    for (size_t i = 0; i < n; i++) doubt += 1 - changed[i]->certainty;
    const double surprise = rise - ho_links_predict(change);
    for (size_t i = 0; i < n; i++) {
        const double own = 1 - changed[i]->certainty, gain = own / doubt;
        changed[i]->cost += i < n_made ? gain * surprise : -gain * surprise;
        /* Only half of the gain, as the links' errors are not independent. */
        changed[i]->certainty = 1 - fmax(own * (1 - gain / 2), LEAST_DOUBT);
    }
}
