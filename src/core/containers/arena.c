// An arena is a chain of blocks, each filled from its end. Blocks double in size up to a limit, so a small
// tree wastes little and a large one allocates seldom.
#include "arena.h"

enum {
    FIRST_BLOCK = 1024,
    LARGEST_BLOCK = 64 * 1024
};

typedef struct gsys_arena_block {
    struct gsys_arena_block *earlier;
    uint64_t size; // with this header
} block;

static bool add_block(gsys_env *env, gsys_arena *arena, uint64_t bytes) {
    uint64_t size = arena->latest ? GSYS_MIN(arena->latest->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
    size = GSYS_MAX(size, sizeof(block) + bytes);
    block *added = gsys_alloc(env, size);
    if (!added) return false;
    *added = (block){arena->latest, size};
    *arena = (gsys_arena){added, size - sizeof(block)};
    return true;
}

void *gsys_arena_alloc(gsys_env *env, gsys_arena *arena, uint64_t bytes) {
    if (bytes > PTRDIFF_MAX / 2) return NULL;
    bytes = (bytes + 7) & ~(uint64_t)7;
    if ((!arena->latest || bytes > arena->left) && !add_block(env, arena, bytes)) return NULL;
    arena->left -= bytes;
    return memset((char *)(arena->latest + 1) + arena->left, 0, (size_t)bytes);
}

char *gsys_arena_strdup(gsys_env *env, gsys_arena *arena, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = gsys_arena_alloc(env, arena, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void gsys_arena_free(gsys_env *env, gsys_arena *arena) {
    for (block *at = arena->latest, *earlier; at; at = earlier) {
        earlier = at->earlier;
        gsys_free(env, at, at->size);
    }
    *arena = (gsys_arena){0};
}
