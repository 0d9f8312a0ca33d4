// The arena allocator: a linked list of blocks, each filled from its end towards its header. Blocks double in
// size up to a limit, so a small arena wastes little and a large one seldom allocates.
#include "arena.h"

enum {
    FIRST_BLOCK_SIZE = 1024,
    MAX_BLOCK_SIZE = 64 * 1024, // unless a single allocation needs more
    ARENA_ALIGNMENT = 8
};

typedef struct gsys_arena_block {
    struct gsys_arena_block *previous;
    uint64_t size; // including this header
} block_header;

static bool add_block(gsys_env *env, gsys_arena *arena, uint64_t bytes) {
    uint64_t size = arena->latest ? GSYS_MIN(arena->latest->size * 2, MAX_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
    size = GSYS_MAX(size, sizeof(block_header) + bytes);
    block_header *block = gsys_alloc(env, size);
    if (!block) return false;
    *block = (block_header){.previous = arena->latest, .size = size};
    *arena = (gsys_arena){.latest = block, .free_bytes = size - sizeof(block_header)};
    return true;
}

void *gsys_arena_alloc(gsys_env *env, gsys_arena *arena, uint64_t bytes) {
    if (bytes > PTRDIFF_MAX / 2) return NULL;
    bytes = (bytes + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    bool needs_block = !arena->latest || bytes > arena->free_bytes;
    if (needs_block && !add_block(env, arena, bytes)) return NULL;
    arena->free_bytes -= bytes;
    char *contents = (char *)(arena->latest + 1);
    return memset(contents + arena->free_bytes, 0, (size_t)bytes);
}

char *gsys_arena_strdup(gsys_env *env, gsys_arena *arena, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = gsys_arena_alloc(env, arena, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void gsys_arena_free(gsys_env *env, gsys_arena *arena) {
    for (block_header *block = arena->latest, *previous; block; block = previous) {
        previous = block->previous;
        gsys_free(env, block, block->size);
    }
    *arena = (gsys_arena){0};
}
