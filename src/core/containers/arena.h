// Memory for a tree that is built piece by piece and freed at once. All zeros is an empty arena.
// What it gives never moves.
#ifndef GSYS_CORE_ARENA_H
#define GSYS_CORE_ARENA_H

#include "core/env.h"

typedef struct gsys_arena {
    struct gsys_arena_block *latest;
    uint64_t left; // bytes of the latest block
} gsys_arena;

// Zeroed and aligned to 8 bytes, or NULL. Asking for 0 bytes succeeds.
void *gsys_arena_alloc(gsys_env *env, gsys_arena *arena, uint64_t bytes);

// A copy of a string, or NULL.
char *gsys_arena_strdup(gsys_env *env, gsys_arena *arena, const char *text);

void gsys_arena_free(gsys_env *env, gsys_arena *arena);

#endif
