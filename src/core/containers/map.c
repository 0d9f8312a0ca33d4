// The hash map: rehashing, removal and validation.
#include "map.h"

gsys_result gsys_map_grow(gsys_env *env, gsys_map *map, uint64_t total) {
    uint32_t bits = 3; // the smallest table has 8 entries
    while (((uint64_t)1 << bits) < total * 2) bits++;
    gsys_map larger = {.shift = 64 - bits};
    uint64_t size = (uint64_t)1 << bits;

    // Restoring a checkpoint can leave a small table in a large buffer. Reusing that buffer keeps the
    // replayed ticks from allocating. The old entries are first copied to the part of it beyond the new
    // table.
    const gsys_map_entry *old_entries = map->entries.data;
    uint32_t old_size = map->entries.count;
    bool reuses_buffer = size + old_size <= map->entries.capacity;
    if (reuses_buffer) {
        gsys_copy(map->entries.data + size, old_entries, old_size * sizeof *old_entries);
        old_entries += size;
        larger.entries.raw = (gsys_array){map->entries.data, 0, map->entries.capacity};
    }
    GSYS_TRY(gsys_array_resize(env, &larger.entries, size));
    for (uint32_t i = 0; i < old_size; i++) {
        if (old_entries[i].used) gsys_map_put(&larger, old_entries[i].key, old_entries[i].value);
    }
    if (!reuses_buffer) gsys_array_free(env, &map->entries);
    *map = larger;
    return GSYS_OK;
}

// Backward-shift deletion: later entries of the cluster move into the gap, so there are no tombstones.
uint32_t gsys_map_remove(gsys_map *map, uint64_t key) {
    if (map->count == 0) return GSYS_NONE;
    gsys_map_entry *entries = map->entries.data, *found = gsys_map_probe(map, key);
    if (!found->used) return GSYS_NONE;
    uint32_t value = found->value, mask = map->entries.count - 1, gap = (uint32_t)(found - entries);
    for (uint32_t index = (gap + 1) & mask; entries[index].used; index = (index + 1) & mask) {
        uint32_t distance_from_home = (index - gsys_map_home(map, entries[index].key)) & mask;
        uint32_t distance_from_gap = (index - gap) & mask;
        if (distance_from_home < distance_from_gap) continue; // the gap lies before this entry's home
        entries[gap] = entries[index];
        gap = index;
    }
    entries[gap] = (gsys_map_entry){0};
    map->count--;
    return value;
}

void gsys_map_clear(gsys_map *map) {
    if (map->count) gsys_zero(map->entries.data, map->entries.count * sizeof *map->entries.data);
    map->count = 0;
}

void gsys_map_visit(gsys_visitor *visitor, void *data) {
    gsys_map *map = data;
    gsys_visit_array(visitor, &map->entries);
    gsys_visit_value(visitor, &map->count);
    gsys_visit_value(visitor, &map->shift);
}

#if GSYS_ASSERTS

void gsys_map_validate(const gsys_map *map) {
    uint32_t size = map->entries.count, used_count = 0;
    GSYS_ASSERT(size <= map->entries.capacity);
    GSYS_ASSERT(size == 0 || (map->shift > 32 && map->shift < 64 && size == 1u << (64 - map->shift)));
    for (uint32_t i = 0; i < size; i++) used_count += map->entries.data[i].used != 0;
    GSYS_ASSERT(used_count == map->count);
    GSYS_ASSERT(used_count <= size / 2);
    for (uint32_t i = 0; i < size; i++) {
        // This fails for a duplicate key, and for a gap between an entry and its home index.
        const gsys_map_entry *entry = &map->entries.data[i];
        GSYS_ASSERT(!entry->used || gsys_map_probe(map, entry->key) == entry);
    }
}

#endif
