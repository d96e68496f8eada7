#include "judges/nearest/kdtree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 12, LEAF_ROWS = 32, SAMPLE = 16, MOST_TASKS = 32 };
enum { FEWEST_QUERIES = 1000 }; /* that repay building */
enum { PACKING_COST = 4 };      /* of gathering a row, in searches of a packed one */

bool ho_kdtree_suits(const ho_kernels *kernels, const ho_view *view, const ho_fold *fold, size_t k)
{
    if (view->coding != HO_FLOATS || view->n_plain < view->n_columns ||
        view->n_columns > MOST_COLUMNS)
        return false;
    /* The rows that the tree's work for one query is worth; each column doubles its border. */
    const size_t break_even = kernels->block * (190 + ((30 + 3 * k / 2) << view->n_columns));
    return fold->n_test >= FEWEST_QUERIES && fold->n_train >= break_even;
}

void ho_kdtree_free(ho_kdtree *tree)
{
    ho_buffer_free(&tree->memory);
    ho_buffer_free(&tree->places);
}

void ho_kd_space_free(ho_kd_space *space)
{
    ho_buffer_free(&space->positions);
    ho_buffer_free(&space->rows);
    ho_buffer_free(&space->marks);
    ho_reference_space_free(&space->reference);
}

HO_INLINE float *box_of(const ho_kdtree *tree, size_t node)
{
    return tree->boxes + node * 2 * tree->view->n_columns;
}

/* ---- Building. Boxes come from the rows in them, so a poor split costs only time. ---- */

/* The value that has closest to half of the sample under it. */
static float middle_of(const float *sample)
{
    float middle = sample[0];
    int least_miss = SAMPLE;
    for (size_t i = 0; i < SAMPLE; i++) {
        int miss = -SAMPLE / 2;
        for (size_t j = 0; j < SAMPLE; j++) miss += sample[j] < sample[i];
        middle = abs(miss) < least_miss ? sample[i] : middle;
        least_miss = abs(miss) < least_miss ? abs(miss) : least_miss;
    }
    return middle;
}

static void choose_split(const ho_kdtree *tree, ho_kd_node *node)
{
    const size_t count = node->end - node->first;
    int32_t rows[SAMPLE];
    float sample[SAMPLE], widest = -1;
    for (size_t i = 0; i < SAMPLE; i++)
        rows[i] = tree->train[tree->order[node->first + i * count / SAMPLE]];
    for (uint32_t c = 0; c < tree->view->n_columns; c++) {
        const float *column = tree->view->columns[c];
        float spread = 0;
        for (size_t i = 0; i < SAMPLE / 2; i++)
            spread += fabsf(column[rows[i]] - column[rows[i + SAMPLE / 2]]);
        if (spread > widest) widest = spread, node->column = c;
    }
    for (size_t i = 0; i < SAMPLE; i++) sample[i] = tree->view->columns[node->column][rows[i]];
    node->pivot = middle_of(sample);
}

static void split(const ho_kdtree *tree, size_t index)
{
    ho_kd_node node = tree->nodes[index];
    if (node.first < node.end) choose_split(tree, &node);
    const float *column = tree->view->columns[node.column];
    const int32_t *train = tree->train;
    uint32_t *order = tree->order, *above = order + tree->n_rows + node.first;
    size_t middle = node.first, n_above = 0;
    for (size_t i = node.first; i < node.end; i++) {
        const uint32_t position = order[i];
        const bool under = column[train[position]] < node.pivot;
        order[middle] = above[n_above] = position;
        middle += under, n_above += !under;
    }
    memcpy(order + middle, above, n_above * sizeof *above);
    tree->nodes[index] = node;
    tree->nodes[2 * index] = (ho_kd_node){.first = node.first, .end = (uint32_t)middle};
    tree->nodes[2 * index + 1] = (ho_kd_node){.first = (uint32_t)middle, .end = node.end};
}

static void enclose_leaf(const ho_kdtree *tree, size_t index)
{
    const ho_kd_node node = tree->nodes[index];
    for (size_t c = 0; c < tree->view->n_columns; c++) {
        float lowest = INFINITY, highest = -INFINITY;
        for (size_t i = node.first; i < node.end; i++) {
            const float value = tree->view->columns[c][tree->train[tree->order[i]]];
            lowest = value < lowest ? value : lowest;
            highest = value > highest ? value : highest;
        }
        box_of(tree, index)[2 * c] = lowest, box_of(tree, index)[2 * c + 1] = highest;
    }
}

typedef struct {
    const ho_kdtree *tree;
    size_t width; /* the level's number of nodes, and its first node */
} level;

static ho_status build_part(void *context, size_t index, size_t worker)
{
    (void)worker;
    const level *l = context;
    const size_t count = l->width / ho_min(l->width, MOST_TASKS), first = l->width + index * count;
    for (size_t node = first; node < first + count; node++)
        (l->width < l->tree->n_leaves ? split : enclose_leaf)(l->tree, node);
    return HO_OK;
}

ho_status ho_kdtree_build(ho_kdtree *tree, const ho_view *view, const ho_fold *fold, ho_team team)
{
    const size_t n = fold->n_train, box_floats = 2 * view->n_columns;
    size_t n_leaves = 1;
    while (n_leaves * LEAF_ROWS < n) n_leaves *= 2;
    const size_t node_bytes = sizeof(ho_kd_node) + box_floats * sizeof(float);
    tree->nodes = ho_reserve(&tree->memory, 2, n_leaves * node_bytes + n * sizeof(uint32_t));
    if (!tree->nodes) return HO_ERR_MEMORY;
    tree->view = view, tree->train = fold->train, tree->n_rows = n, tree->n_leaves = n_leaves;
    tree->boxes = (float *)(tree->nodes + 2 * n_leaves);
    tree->order = (uint32_t *)(void *)box_of(tree, 2 * n_leaves);
    for (size_t i = 0; i < n; i++) tree->order[i] = (uint32_t)i;
    tree->nodes[1] = (ho_kd_node){.end = (uint32_t)n};
    for (level l = {tree, 1}; l.width <= n_leaves; l.width *= 2)
        HO_TRY(ho_for(team, ho_min(l.width, MOST_TASKS), build_part, &l));
    for (size_t node = n_leaves - 1; node > 0; node--) {
        const float *a = box_of(tree, 2 * node), *b = box_of(tree, 2 * node + 1);
        for (size_t i = 0; i < box_floats; i++)
            box_of(tree, node)[i] = (i % 2 ? a[i] > b[i] : a[i] < b[i]) ? a[i] : b[i];
    }
    return HO_OK;
}

/* ---- Searching ---- */

static size_t leaf_of(const ho_kdtree *tree, int32_t row)
{
    size_t index = 1;
    while (index < tree->n_leaves) {
        const ho_kd_node *node = &tree->nodes[index];
        index = 2 * index + !(tree->view->columns[node->column][row] < node->pivot);
    }
    return index;
}

const size_t *ho_kdtree_order(ho_kdtree *tree, const ho_fold *fold)
{
    const size_t n = fold->n_test, n_leaves = tree->n_leaves;
    size_t *places = ho_reserve(&tree->places, 2 * n + n_leaves + 1, sizeof *places);
    if (!places) return NULL;
    size_t *leaves = places + n, *starts = leaves + n;
    memset(starts, 0, (n_leaves + 1) * sizeof *starts);
    for (size_t i = 0; i < n; i++) leaves[i] = leaf_of(tree, fold->test[i]) - n_leaves;
    for (size_t i = 0; i < n; i++) starts[leaves[i] + 1]++;
    for (size_t leaf = 1; leaf < n_leaves; leaf++) starts[leaf] += starts[leaf - 1];
    for (size_t i = 0; i < n; i++) places[starts[leaves[i]]++] = i;
    return places;
}

typedef struct {
    const ho_kdtree *tree;
    const ho_kernels *kernels;
    ho_queries *queries;
    ho_kd_space *space;
    ho_team team;
    float points[MOST_COLUMNS * HO_MAX_BLOCK], radius[HO_MAX_BLOCK];
    /* A bit for each position, and one for each word of those. A word is read only once its own
     * bit is set, so the time does not grow with all the rows. */
    uint64_t *marks, *marked_words;
    size_t n_marked, most_marked;
} search;

/* Neighbours come back as places in `positions`. */
static ho_status search_among(const search *s, const uint32_t *positions, size_t count)
{
    int32_t *rows = ho_reserve(&s->space->rows, count, sizeof *rows);
    if (!rows) return HO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) rows[i] = s->tree->train[positions[i]];
    ho_reference reference = {.view = *s->tree->view, .rows = rows, .n_rows = count};
    HO_TRY(
        ho_refer(s->kernels, &reference, s->queries->group_of_row, s->team, &s->space->reference));
    return ho_find_nearest(s->kernels, &reference, s->queries, s->team);
}

/* The k-th distances among the rows of the queries' own leaves, which the true ones cannot pass. */
static ho_status find_radii(search *s)
{
    const ho_kdtree *tree = s->tree;
    const ho_queries *queries = s->queries;
    const size_t block = s->kernels->block, margin = 2 * queries->k;
    const size_t first = tree->nodes[leaf_of(tree, queries->rows[0])].first;
    const size_t end = tree->nodes[leaf_of(tree, queries->rows[queries->count - 1])].end;
    const size_t from = first - ho_min(first, margin), to = ho_min(end + margin, tree->n_rows);
    HO_TRY(search_among(s, tree->order + from, ho_min(to - from, s->most_marked)));
    for (size_t lane = 0; lane < block; lane++) {
        const size_t q = ho_min(lane, queries->count - 1);
        s->radius[lane] = queries->lists[q].count < queries->k ? INFINITY : queries->lists[q].limit;
        for (size_t c = 0; c < tree->view->n_columns; c++)
            s->points[c * block + lane] = tree->view->columns[c][queries->rows[q]];
    }
    return HO_OK;
}

/* Marks the rows of the leaves that a query's radius reaches; false once they are too many. */
static bool mark_rows(search *s, size_t index)
{
    const ho_kdtree *tree = s->tree;
    if (!s->kernels->reaches(box_of(tree, index), tree->view->n_columns, s->points, s->radius))
        return true;
    if (index < tree->n_leaves) return mark_rows(s, 2 * index) && mark_rows(s, 2 * index + 1);
    const ho_kd_node node = tree->nodes[index];
    if ((s->n_marked += node.end - node.first) > s->most_marked) return false;
    for (size_t i = node.first; i < node.end; i++) {
        const size_t position = tree->order[i], word = position / 64;
        const uint64_t in_use = s->marked_words[word / 64] >> word % 64 & 1;
        s->marks[word] = (s->marks[word] & (0 - in_use)) | (uint64_t)1 << position % 64;
        s->marked_words[word / 64] |= (uint64_t)1 << word % 64;
    }
    return true;
}

static void list_marked(const search *s, size_t n_groups, uint32_t *positions)
{
    for (size_t group = 0; group < n_groups; group++)
        for (uint64_t words = s->marked_words[group]; words; words &= words - 1) {
            const size_t word = 64 * group + ho_lowest_bit(words);
            for (uint64_t bits = s->marks[word]; bits; bits &= bits - 1)
                *positions++ = (uint32_t)(64 * word + ho_lowest_bit(bits));
        }
}

ho_status ho_kdtree_nearest(const ho_kdtree *tree, const ho_kernels *kernels,
                            const ho_reference *whole, ho_queries *queries, ho_kd_space *space,
                            ho_team alone)
{
    const size_t n_groups = ho_ceil_div(tree->n_rows, 64 * 64);
    search s = {
        .tree = tree, .kernels = kernels, .queries = queries, .space = space, .team = alone};
    s.most_marked = ho_ceil_div(tree->n_rows, PACKING_COST);
    s.marked_words = ho_reserve(&space->marks, n_groups, (1 + 64) * sizeof(uint64_t));
    uint32_t *positions = ho_reserve(&space->positions, s.most_marked, sizeof *positions);
    if (!s.marked_words || !positions) return HO_ERR_MEMORY;
    s.marks = memset(s.marked_words, 0, n_groups * sizeof(uint64_t));
    s.marks += n_groups;

    HO_TRY(find_radii(&s));
    if (!mark_rows(&s, 1)) return ho_find_nearest(kernels, whole, queries, alone);
    list_marked(&s, n_groups, positions);
    HO_TRY(search_among(&s, positions, s.n_marked));
    for (ho_shortlist *list = queries->lists; list < queries->lists + queries->count; list++)
        for (ho_neighbor *each = list->nearest; each < list->nearest + list->count; each++)
            *each = ho_neighbor_at(ho_distance_of(*each), positions[ho_row_of(*each)]);
    return HO_OK;
}
