// An arena (bump) allocator, for data that is built piece by piece and freed all at once.
// A zeroed struct is an empty arena. An allocation never moves.
#ifndef GSYS_CORE_ARENA_H
#define GSYS_CORE_ARENA_H

#include "core/env.h"

typedef struct gsys_arena {
    struct gsys_arena_block *latest;
    uint64_t free_bytes; // in the latest block
} gsys_arena;

// Returns zeroed memory that is aligned to 8 bytes, or NULL if memory runs out. `bytes` may be 0.
void *gsys_arena_alloc(gsys_env *env, gsys_arena *arena, uint64_t bytes);

// Copies a string into the arena. Returns NULL if memory runs out.
char *gsys_arena_strdup(gsys_env *env, gsys_arena *arena, const char *text);

void gsys_arena_free(gsys_env *env, gsys_arena *arena);

#endif
