/* Hashes of points, and masks at one bit per member. Checkpoints store these hashes. */
#ifndef HO_HASH_H
#define HO_HASH_H

#include "base/rng.h"

#include <string.h>

/* Up to 8 bytes as a word; the rest is zero. */
HO_INLINE uint64_t ho_word_at(const uint8_t *bytes, size_t available)
{
    uint64_t word = 0;
    if (available >= 8)
        memcpy(&word, bytes, 8);
    else
        for (size_t i = 0; i < available; i++) word |= (uint64_t)bytes[i] << (8 * i);
    return word;
}

HO_INLINE uint64_t ho_hash(const void *data, size_t n_bytes)
{
    uint64_t hash = n_bytes;
    for (size_t at = 0; at < n_bytes; at += 8)
        hash = ho_rotate(hash, 23) * 0x9e3779b97f4a7c15u +
               ho_mix(ho_word_at((const uint8_t *)data + at, n_bytes - at));
    return ho_mix(hash);
}

HO_INLINE size_t ho_packed_size(size_t length) { return ho_ceil_div(length, 8); }

HO_INLINE void ho_pack_mask(const uint8_t *mask, size_t length, uint8_t *packed)
{
    for (size_t at = 0; at < length; at += 8) /* the product gathers 8 low bits in the top byte */
        packed[at / 8] = (uint8_t)(ho_word_at(mask + at, length - at) * 0x0102040810204080u >> 56);
}

#endif
