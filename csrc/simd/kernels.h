/* The hot loops, compiled once per instruction set from kernels_body.h.
 *
 * A vector lane is a row, and each squared distance is summed in column order with fused
 * multiply-adds, so every vector width gives the same bits. Row numbers and groups travel as
 * floats, which hold them exactly up to HO_MAX_ROWS. */
#ifndef HO_KERNELS_H
#define HO_KERNELS_H

#include "base/platform.h"

#define HO_MAX_ROWS ((size_t)1 << 24)
enum { HO_MAX_BLOCK = 32, HO_PRIM_STEP = 64 };

/* What the four bytes of a row in a column hold. */
typedef enum {
    HO_FLOATS,
    /* 16 two-valued columns, in the low half of each byte; a distance counts differing bits. */
    HO_BITS,
    /* Two columns as 16-bit integers; after the last column comes the row's squared norm. */
    HO_PAIRS,
    /* Nothing: distances are measured elsewhere, and the panel is those, as [row][query]. */
    HO_MEASURED
} ho_coding;

typedef struct ho_sparse ho_sparse;

typedef struct {
    size_t first, end;
} ho_span;

/* Some columns of a table. */
typedef struct {
    const float *const *columns;
    const int16_t *const *halves; /* instead, for HO_PAIRS: two for each column but the last */
    size_t n_columns;
    ho_coding coding;
    ho_sparse *sparse;   /* instead, for HO_MEASURED: the sparse code, */
    const float *matrix; /* or the distances between the table's rows */
    size_t stride;
    double pair_seconds; /* a rough time for comparing two rows, to decide on threads */
} ho_view;

/* Training rows in tiles: panel[tile][column][row of the tile]. */
typedef struct {
    float *panel;
    size_t n_rows, n_columns;
    ho_coding coding;
    const float *groups; /* NULL, or by row: a query of the same group is infinitely far */
    const int32_t *rows; /* in the table */
    const float *costs;  /* NULL, or by row: no distance counts as less */
} ho_reference;

/* Up to `block` queries, and the k nearest reference rows of each as [rank][query]. Where there
 * are fewer than k, the rest have row -1. */
typedef struct {
    const ho_view *view;
    const int32_t *rows;
    size_t count;
    const int32_t *group_of_row;
    size_t k;
    float *distances, *neighbors;
} ho_queries;

/* The nodes outside Prim's tree, in any order, padded with infinite ids to HO_PRIM_STEP. */
typedef struct {
    float *keys, *parents, *ids;
    const float *columns; /* NULL, or their coordinates: [column][stride] */
    size_t stride, n_columns;
    ho_coding coding;
    const float *newest; /* the coordinates of the newest tree node, or else its distances */
    float newest_id;
} ho_frontier;

typedef struct {
    float key, id;
} ho_closest;

/* The other judges keep their loops beside their code. */
typedef struct ho_linear_kernels ho_linear_kernels;
typedef struct ho_trees_kernels ho_trees_kernels;

typedef struct {
    const ho_linear_kernels *linear;
    const ho_trees_kernels *trees;
    size_t tile, block;
    /* Copies up to 64 columns of `rows`, from a multiple of 64, into the reference. */
    void (*pack)(const ho_view *view, size_t first_column, const int32_t *rows, bool consecutive,
                 const ho_reference *reference);
    /* Sets `bit` of words[i] where column[i] != base. */
    void (*mark)(const float *column, float base, size_t n_rows, unsigned bit, uint32_t *words);
    /* For HO_PAIRS, and NULL where those are no faster than floats: the norms of a packed
     * reference, and the distance between two rows of floats, to the bit as in a tile. */
    void (*pack_norms)(const ho_reference *reference);
    float (*distance)(const ho_view *view, size_t a, size_t b);
    size_t (*scratch_floats)(size_t n_columns, size_t k);
    void (*nearest)(const ho_reference *reference, const ho_queries *queries, float *scratch);
    /* Adds the columns to the squared distances, [row][lane], between whole tiles of `rows` and
     * `block` rows from `first_lane`. */
    void (*add_unpacked)(const float *const *columns, size_t n_columns, ho_span rows,
                         size_t first_lane, float *sums);
    /* Whether a row in the box, [column][lowest, highest], may be within the squared radius of
     * any of `block` points, [column][point]. */
    bool (*reaches)(const float *box, size_t n_columns, const float *points, const float *radius);
    /* For each query, the share of its neighbours whose label is not its own. With `weighted`, a
     * neighbour counts exp(-(D - D_1) / (0.3 D_k)). `labels` is by reference row, from row -1. */
    void (*dissent)(const ho_queries *queries, size_t k, const float *labels, const float *own,
                    bool weighted, float *share);
    /* The rows and columns of the distance matrix for queries that are the reference's own rows
     * from `first` on, against all rows up to their own. */
    void (*fill_matrix)(const ho_reference *reference, const ho_queries *queries, size_t first,
                        float *matrix, size_t stride, float *scratch);
    /* Offers the newest node to positions first .. end - 1; ties go to the lowest id. */
    ho_closest (*relax)(const ho_frontier *frontier, size_t first, size_t end);
} ho_kernels;

const ho_kernels *ho_pick_kernels(ho_isa cap);

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define HO_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define HO_ARM 1
#endif

extern const ho_kernels ho_kernels_portable, ho_kernels_neon, ho_kernels_avx2, ho_kernels_avx512;

#endif
