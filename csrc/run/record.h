/* What a run remembers: its history, and its best subset of each size. */
#ifndef HO_RECORD_H
#define HO_RECORD_H

#include "base/memory.h"

enum { HO_HISTORY_CAPACITY = 16384 };

typedef struct {
    ho_milestone *entries;
    size_t count, capacity;
    uint64_t gap; /* evaluations between the entries that are kept */
} ho_history;

void ho_history_add(ho_history *history, ho_milestone milestone);

typedef struct {
    double value, raw;
    uint8_t packed[];
} ho_champion;

typedef struct {
    ho_champion **by_size;
    size_t length;
} ho_front;

ho_status ho_front_offer(ho_front *front, const uint8_t *mask, size_t size, double value,
                         double raw);
bool ho_front_get(const ho_front *front, size_t size, uint8_t *mask, double *raw);
void ho_front_free(ho_front *front);

#endif
