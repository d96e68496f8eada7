#include "run/record.h"

#include "base/hash.h"

#include <stdlib.h>

/* The newest entry is always there, and gives way to the next unless it is a gap past the last. */
static void append(ho_history *history, ho_milestone milestone)
{
    ho_milestone *entries = history->entries;
    const size_t n = history->count;
    if (n >= 2 && entries[n - 1].n_evals - entries[n - 2].n_evals < history->gap) history->count--;
    entries[history->count++] = milestone;
}

void ho_history_add(ho_history *history, ho_milestone milestone)
{
    if (history->count && history->entries[history->count - 1].n_evals == milestone.n_evals)
        history->count--; /* a result that cost no evaluation */
    if (history->count == history->capacity) {
        const size_t full = history->count;
        history->gap = 2 * milestone.n_evals / full + 1;
        history->count = 0;
        for (size_t i = 0; i < full; i++) append(history, history->entries[i]);
    }
    append(history, milestone);
}

ho_status ho_front_offer(ho_front *front, const uint8_t *mask, size_t size, double value,
                         double raw)
{
    ho_champion *champion = front->by_size[size];
    if (champion && !(value < champion->value)) return HO_OK;
    if (!champion) champion = malloc(sizeof *champion + ho_packed_size(front->length));
    if (!champion) return HO_ERR_MEMORY;
    front->by_size[size] = champion;
    champion->value = value;
    champion->raw = raw;
    ho_pack_mask(mask, front->length, champion->packed);
    return HO_OK;
}

bool ho_front_get(const ho_front *front, size_t size, uint8_t *mask, double *raw)
{
    const ho_champion *champion =
        front->by_size && size <= front->length ? front->by_size[size] : NULL;
    if (!champion) return false;
    for (size_t i = 0; i < front->length; i++) mask[i] = champion->packed[i / 8] >> (i % 8) & 1;
    *raw = champion->raw;
    return true;
}

void ho_front_free(ho_front *front)
{
    for (size_t size = 0; front->by_size && size <= front->length; size++)
        free(front->by_size[size]);
}
