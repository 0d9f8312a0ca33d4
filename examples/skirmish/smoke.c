// Smoke: translucent particles that rise and drift. They blend correctly only from back to front, so they are
// sorted by depth on every tick, as a renderer would sort them on every frame.
#include "game.h"

enum {
    WRECK_PUFF_TICKS = 14 // a wreck gives off a puff this often
};

static const struct {
    uint32_t count;
    uint16_t size, shade;
} bursts[] = {
    [SMOKE_GUNSHOT] = {.count = 1, .size = 5, .shade = 235},
    [SMOKE_SHELL] = {.count = 3, .size = 14, .shade = 110},
    [SMOKE_WRECK] = {.count = 1, .size = 14, .shade = 70},
    [SMOKE_COLLAPSE] = {.count = 10, .size = 28, .shade = 150},
    [SMOKE_ENGINES] = {.count = 8, .size = 24, .shade = 215},
};

void smoke_add(skirmish_game *game, gsys_grid_cell cell, smoke_kind kind) {
    game_state *state = &game->state;
    uint16_t size = bursts[kind].size;
    for (uint32_t i = 0; i < bursts[kind].count && state->puff_count < MAX_PUFFS; i++) {
        smoke_puff *puff = &state->puffs[state->puff_count++];
        puff->x = cell.x * SUBCELLS + SUBCELLS / 2 + gsys_random_between(&state->random, -size, size);
        puff->y = cell.y * SUBCELLS + SUBCELLS / 2 + gsys_random_between(&state->random, -size, size);
        puff->start_tick = (uint32_t)state->now;
        puff->size = size;
        puff->shade = (uint16_t)(bursts[kind].shade + gsys_random_between(&state->random, -20, 20));
    }
}

// The position is in cells: east, south and up.
// A puff drifts east by a cell in 64 ticks, and rises by one in 32.
void smoke_position(const skirmish_game *game, const smoke_puff *puff, float position[3]) {
    float age = (float)(int32_t)((uint32_t)game->state.now - puff->start_tick);
    position[0] = (float)puff->x / SUBCELLS + age / 64;
    position[1] = (float)puff->y / SUBCELLS;
    position[2] = age / 32;
}

static void smoke_from_wrecks(skirmish_game *game) {
    for (uint32_t id = 0; id < game->state.unit_count; id++) {
        const unit_data *unit = &game->state.units[id];
        bool is_wreck = unit->status == UNIT_DEAD && (unit->type == BUILDING || unit->type == TRUCK);
        if (is_wreck && (game->state.now + id) % WRECK_PUFF_TICKS == 0) {
            smoke_add(game, unit->cell, SMOKE_WRECK);
        }
    }
}

void smoke_update(skirmish_game *game) {
    game_state *state = &game->state;
    smoke_from_wrecks(game);

    // Drop the puffs that have faded, and sort the rest.
    uint32_t count = 0;
    float depths[MAX_PUFFS];
    for (uint32_t i = 0; i < state->puff_count; i++) {
        if ((uint32_t)state->now - state->puffs[i].start_tick >= PUFF_TICKS) continue;
        float position[3];
        smoke_position(game, &state->puffs[i], position);
        depths[count] = -(position[1] + position[2]); // the camera looks down from the south
        state->puffs[count++] = state->puffs[i];
    }
    state->puff_count = count;
    CHECK(gsys_sort_floats(game->sort, depths, count, GSYS_SORT_DESCENDING, state->puff_order));
}
