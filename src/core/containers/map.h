// A hash map from any 64-bit key to a 32-bit value, usually an index. A zeroed struct is an empty map.
//
// It uses open addressing with linear probing, and is at most half full. It cannot be iterated, on purpose,
// since no order may depend on a table's layout. Keep the items in an array, and rebuild the map from that
// array after a load.
#ifndef GSYS_CORE_MAP_H
#define GSYS_CORE_MAP_H

#include "core/serial/visitor.h"

typedef struct gsys_map_entry {
    uint64_t key;
    uint32_t value;
    uint32_t used;
} gsys_map_entry;

typedef struct gsys_map {
    GSYS_ARRAY(gsys_map_entry) entries; // its count is 0 or a power of two
    uint32_t count;
    uint32_t shift; // 64 - log2(entries.count), which turns a hash into an index
} gsys_map;

gsys_result gsys_map_grow(gsys_env *env, gsys_map *map, uint64_t total);

// Reserves capacity for `more` new keys.
static inline gsys_result gsys_map_reserve_extra(gsys_env *env, gsys_map *map, uint32_t more) {
    uint64_t total = (uint64_t)map->count + more;
    return GSYS_LIKELY(total * 2 <= map->entries.count) ? GSYS_OK : gsys_map_grow(env, map, total);
}

// The index at which a key's probe starts: two rounds of Fibonacci hashing. The xor between them keeps packed
// grid coordinates and strided ids from clustering.
static inline uint32_t gsys_map_home(const gsys_map *map, uint64_t key) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15u;
    uint64_t hash = key * golden_ratio;
    hash = (hash ^ hash >> 32) * golden_ratio;
    return (uint32_t)(hash >> map->shift);
}

// The entry that holds `key`, or else the unused entry where it would be put.
static inline gsys_map_entry *gsys_map_probe(const gsys_map *map, uint64_t key) {
    GSYS_ASSERT(map->count < map->entries.count); // a probe of a full table would never end
    uint32_t index = gsys_map_home(map, key);
    while (map->entries.data[index].used && map->entries.data[index].key != key) {
        index = (index + 1) & (map->entries.count - 1);
    }
    return &map->entries.data[index];
}

// The key's value, or GSYS_NONE.
static inline uint32_t gsys_map_get(const gsys_map *map, uint64_t key) {
    if (map->count == 0) return GSYS_NONE;
    const gsys_map_entry *entry = gsys_map_probe(map, key);
    return entry->used ? entry->value : GSYS_NONE;
}

// Sets a key's value. A new key needs reserved capacity.
static inline void gsys_map_put(gsys_map *map, uint64_t key, uint32_t value) {
    gsys_map_entry *entry = gsys_map_probe(map, key);
    GSYS_ASSERT(entry->used || map->count < map->entries.count / 2);
    map->count += !entry->used;
    *entry = (gsys_map_entry){key, value, 1};
}

// Removes a key and returns its value, or GSYS_NONE if it was not there.
uint32_t gsys_map_remove(gsys_map *map, uint64_t key);

// Removes every key and keeps the capacity.
void gsys_map_clear(gsys_map *map);

void gsys_map_visit(gsys_visitor *visitor, void *data);

#if GSYS_ASSERTS
// Asserts the invariants of the map.
void gsys_map_validate(const gsys_map *map);
#endif

#endif
