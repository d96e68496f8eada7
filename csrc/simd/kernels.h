/* The hot loops, compiled once per instruction set from kernels_body.h.
 *
 * A vector lane is a row, and each squared distance is summed in column order with fused
 * multiply-adds, so every vector width gives the same bits. A "line" is the distances from one
 * query to the reference rows. Row numbers and groups travel as floats, which hold them exactly up
 * to HO_MAX_ROWS. */
#ifndef HO_KERNELS_H
#define HO_KERNELS_H

#include "base/platform.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define HO_MAX_ROWS ((size_t)1 << 24)
enum {
    HO_MAX_BLOCK = 32,
    HO_LINE_STEP = 64,   /* lines are read and written in whole steps */
    HO_PANEL_STEP = 192, /* rows that make whole panels and steps on every instruction set */
    HO_BAND = 62,        /* columns that are summed at once; more could overflow the integers */
    HO_FLOAT_BAND = 160  /* for these the queries still fit the nearest cache */
};

/* What the four bytes of a row in a column hold. */
typedef enum {
    HO_FLOATS,
    /* 16 two-valued columns, in the low half of each byte; a distance counts differing bits. */
    HO_BITS,
    /* Two columns as 16-bit integers. Distances are halved. */
    HO_PAIRS,
    /* Nothing: distances are measured elsewhere. */
    HO_MEASURED
} ho_coding;

typedef struct ho_sparse ho_sparse;

typedef struct {
    size_t first, end;
} ho_span;

/* How coarse distances stand to the true ones. */
typedef struct {
    float scale; /* their squares over the true squares */
    /* Bounds on their error: in the squares, in the roots, and as a factor. */
    float square, root, factor;
    /* For measuring again: the columns are at `places` in rows of floats, `stride` apart. */
    const float *rows;
    const uint32_t *places;
    size_t n_places, stride;
} ho_rounding;

/* Some columns of a table. */
typedef struct {
    const float *const *columns;
    const int16_t *const
        *halves; /* instead, for HO_PAIRS; each can be read a vector past its end */
    size_t n_columns,
        n_plain; /* after the plain ones come categories, which add 1 where they differ */
    ho_coding coding;
    const ho_rounding *rounding; /* for HO_PAIRS */
    ho_sparse *sparse;           /* for HO_MEASURED: the sparse code, */
    const float *matrix;         /* or the distances between the table's rows */
    size_t stride;
    double pair_seconds; /* a rough time for comparing two rows, to decide on threads */
} ho_view;

HO_INLINE size_t ho_band_size(const ho_view *view)
{
    return view->coding == HO_FLOATS ? HO_FLOAT_BAND : HO_BAND;
}

/* The plain columns are cut into bands, and then the categories. */
HO_INLINE size_t ho_n_bands(const ho_view *view)
{
    const size_t size = ho_band_size(view);
    return ho_ceil_div(view->n_plain, size) + ho_ceil_div(view->n_columns - view->n_plain, size);
}

HO_INLINE ho_span ho_band(const ho_view *view, size_t index)
{
    const size_t size = ho_band_size(view);
    size_t first = index * size;
    if (first < view->n_plain) return (ho_span){first, ho_min(first + size, view->n_plain)};
    first -= ho_round_up(view->n_plain, size) - view->n_plain;
    return (ho_span){first, ho_min(first + size, view->n_columns)};
}

/* A row at this coarse distance or more is surely farther than one at `distance`. */
HO_INLINE float ho_beyond(const ho_rounding *r, float distance)
{
    const float root = (sqrtf(fabsf(distance) + r->square) + r->root) * r->factor + r->root;
    return root * root + r->square;
}

/* The rows among which neighbours are sought. They are copied in the order in which they are read:
 * band after band, in panels of a few rows, each as [column][row]. */
typedef struct {
    ho_view view;
    size_t n_rows, n_padded;
    float *panels;
    bool for_lines;           /* and not for blocks of queries, which need lower panels */
    bool consecutive;         /* for HO_MEASURED: in the table */
    const int32_t *rows;      /* in the table */
    const float *groups;      /* NULL, or by row: a query of the same group is infinitely far */
    const float *costs;       /* NULL, or by row: no distance counts as less */
    const float *exact_costs; /* the same, not in the units of a coarse view */
} ho_reference;

/* A distance and a reference row in one number, which sorts by the first and then the second. */
typedef int64_t ho_neighbor;

HO_INLINE ho_neighbor ho_neighbor_at(float distance, size_t row)
{
    int32_t bits;
    memcpy(&bits, &distance, sizeof bits);
    return (int64_t)(bits < 0 ? 0 : bits) << 32 | (int64_t)row;
}

HO_INLINE size_t ho_row_of(ho_neighbor neighbor) { return (uint32_t)neighbor; }

HO_INLINE float ho_distance_of(ho_neighbor neighbor)
{
    const int32_t bits = (int32_t)(neighbor >> 32);
    float distance;
    memcpy(&distance, &bits, sizeof bits);
    return distance;
}

/* A query's k nearest rows, nearest first. With coarse distances it holds all that may be among
 * them, or is `crowded` if those are too many. */
typedef struct {
    ho_neighbor *nearest;
    size_t count;
    float limit; /* rows this far are of no interest */
    bool crowded;
} ho_shortlist;

HO_INLINE size_t ho_shortlist_room(size_t k) { return 2 * k + 14; }

/* The distances of a block of queries: vector v of them has [row][lane] at first + v * stride. */
typedef struct {
    float *first;
    size_t stride;
} ho_sums;

/* Up to `block` rows of a view. */
typedef struct {
    const ho_view *view;
    const int32_t *rows;
    size_t count;
    const int32_t *group_of_row;
    size_t k;
    ho_sums start; /* for HO_MEASURED: their distances */
    ho_shortlist *lists;
} ho_queries;

/* Line i is at first + i * stride. */
typedef struct {
    float *first;
    size_t stride;
} ho_matrix;

/* Prim's method, by node and padded to whole steps. A node outside the tree has the key of its
 * lightest edge to it, and the others NaN. */
typedef struct {
    float *keys;
    /* With exact distances, the node at the other end of that edge. With coarse ones, NaN outside
     * the tree, and inside it the distance under which an edge to the newest node may be part of
     * the exact tree. */
    float *links;
} ho_frontier;

typedef struct {
    float key, place; /* both are infinite if there is none */
} ho_closest;

/* The other judges keep their loops beside their code. */
typedef struct ho_linear_kernels ho_linear_kernels;
typedef struct ho_trees_kernels ho_trees_kernels;

typedef struct {
    const ho_linear_kernels *linear;
    const ho_trees_kernels *trees;
    size_t lanes, block; /* queries in a vector, and in one pass over the reference */
    /* Sets `bit` of words[i] where column[i] != base. */
    void (*mark)(const float *column, float base, size_t n_rows, unsigned bit, uint32_t *words);
    /* Fills one band's panels for some rows, which start at a whole HO_PANEL_STEP. */
    void (*pack)(const ho_reference *reference, size_t band, ho_span rows);
    /* Writes line[i] for the reference rows i in `rows`, in whole steps. Not for HO_PAIRS. */
    void (*measure_line)(const ho_reference *reference, ho_span rows, const ho_queries *query,
                         float *line);
    /* The same for a block of queries; `sums` start at the first of `rows`. */
    void (*measure_block)(const ho_reference *reference, ho_span rows, const ho_queries *queries,
                          ho_sums sums);
    /* Turns `lanes` lines of n_rows, in whole steps, into [row][lane]. */
    void (*lay_in_lanes)(ho_matrix lines, size_t n_rows, float *sums);
    size_t (*scratch_floats)(size_t k);
    /* Fills the queries' lists. */
    void (*nearest)(const ho_reference *reference, const ho_queries *queries, float *scratch);
    /* Whether a row in the box, [column][lowest, highest], may be within the squared radius of
     * any of `block` points, [column][point]. */
    bool (*reaches)(const float *box, size_t n_columns, const float *points, const float *radius);
    /* Puts the sums between `rows` and a block of them from `first` on both sides of the diagonal.
     */
    void (*enter_block)(ho_sums sums, ho_span rows, size_t first, ho_matrix matrix);
    /* Offers the line of the newest node to some whole steps of nodes. Ties go to the first. */
    ho_closest (*relax)(ho_frontier frontier, ho_span nodes, const float *line, float newest);

    /* The rest are NULL where HO_PAIRS is no faster than floats. */
    /* The distances between rows a[i] and b[i], to the bit as in a line. */
    void (*measure_pairs)(const ho_rounding *exact, const int32_t *a, const int32_t *b,
                          size_t count, float *distances);
    /* As `relax`, for coarse distances. It first raises the links to `reach`, and afterwards lists
     * the nodes whose link is above the line. */
    ho_closest (*relax_coarsely)(ho_frontier frontier, size_t n_nodes, const float *line,
                                 float reach, int32_t *linked, size_t *n_linked);
} ho_kernels;

const ho_kernels *ho_pick_kernels(ho_isa cap);

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define HO_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define HO_ARM 1
#endif

extern const ho_kernels ho_kernels_portable, ho_kernels_neon, ho_kernels_avx2, ho_kernels_avx512;

#endif
