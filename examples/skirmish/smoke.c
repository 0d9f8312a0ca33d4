// Smoke: translucent puffs that rise and drift. They blend correctly only from back to front, so they are
// sorted at every tick, as a renderer would at every frame.
#include "game.h"

enum {
    SMOULDER_TICKS = 14
};

void smoke_add(game *g, gsys_grid_cell cell, uint32_t count, uint16_t size, uint16_t shade) {
    game_state *state = &g->state;
    for (uint32_t i = 0; i < count && state->puff_count < MAX_PUFFS; i++) {
        puff *added = &state->puffs[state->puff_count++];
        *added = (puff){.born = (uint32_t)state->now, .size = size};
        added->x = cell.x * 16 + 8 + gsys_random_between(&state->dice, -size, size);
        added->y = cell.y * 16 + 8 + gsys_random_between(&state->dice, -size, size);
        added->shade = (uint16_t)(shade + gsys_random_between(&state->dice, -20, 20));
    }
}

// In cells: east, south and up.
void smoke_position(const game *g, const puff *p, float position[3]) {
    int32_t age = (int32_t)((uint32_t)g->state.now - p->born);
    position[0] = (float)(4 * p->x + age) / 64;
    position[1] = (float)p->y / 16;
    position[2] = (float)age / 32;
}

void smoke_update(game *g) {
    game_state *state = &g->state;
    for (uint32_t id = 0; id < state->unit_count; id++) {
        const unit *u = &state->units[id];
        bool burns = u->fate == DEAD && (u->type == BUILDING || u->type == TRUCK);
        if (burns && (state->now + id) % SMOULDER_TICKS == 0) smoke_add(g, u->cell, 1, 14, 70);
    }
    uint32_t count = 0;
    float depths[MAX_PUFFS];
    for (uint32_t i = 0; i < state->puff_count; i++) {
        if ((uint32_t)state->now - state->puffs[i].born >= PUFF_LIFE) continue;
        float position[3];
        smoke_position(g, &state->puffs[i], position);
        depths[count] = -(position[1] + position[2]); // the camera looks down from the south
        state->puffs[count++] = state->puffs[i];
    }
    state->puff_count = count;
    MUST(gsys_sort_floats(g->sort, depths, count, GSYS_SORT_DESCENDING, state->puff_order));
}
