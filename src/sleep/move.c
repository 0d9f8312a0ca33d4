// Moving entities. A hot entity that stays within its skin costs one cache line; any other is anchored
// afresh.
//
// Nothing here can alter a result but the position that is stored, so the host's float mode is left alone
// except while filing.
#include "state.h"

#include <math.h>

// A skin lasts for this many steps like the one that broke the last, unless that is more than a share of the
// range. A longer one saves filing, and lengthens lists.
#define SKIN_STEPS 128
#define SKIN_SHARE 0.25

// An entity that the forest has no memory for is counted; queries then look at every entity, until an update
// has filed it.
void gsys_sleep_anchor(gsys_env *env, sleep_state *state, uint32_t slot, const double at[3], float skin) {
    sleep_entity *entity = &state->entities.data[slot];
    sleep_set_point(entity->ball.at, at);
    if (entity->hot != GSYS_NONE) {
        sleep_spot *spot = &state->spots.data[entity->hot];
        sleep_set_point(spot->anchor, at);
        spot->skin = skin;
        state->at.doubtful_pairs += state->statuses.data[entity->hot].pairs;
    }
    sleep_set_add(&state->arrived, slot);

    gsys_fp_mode mode = gsys_fp_enter();
    state->at.unfiled -= !entity->ball.block;
    gsys_sleep_file(env, &state->forest, sleep_balls_of(&state->entities), slot, skin);
    state->at.unfiled += !entity->ball.block;
    gsys_fp_leave(mode);
}

void gsys_sleep_unanchor(sleep_state *state, uint32_t slot) {
    state->at.unfiled += state->entities.data[slot].ball.block != 0;
    gsys_sleep_unfile(&state->forest, sleep_balls_of(&state->entities), slot);
}

static inline bool within_skin(const sleep_spot *spot, const double at[3]) {
    return sleep_distance_squared(at, spot->anchor) <= (double)spot->skin * spot->skin;
}

void gsys_sleep_place(gsys_env *env, sleep_state *state, uint32_t slot, const double at[3]) {
    uint32_t hot = state->entities.data[slot].hot;
    if (hot == GSYS_NONE) {
        gsys_sleep_anchor(env, state, slot, at, 0);
        return;
    }
    sleep_spot *spot = &state->spots.data[hot];
    sleep_stir_spot(state, spot);
    if (!within_skin(spot, at)) {
        double step = sqrt(sleep_distance_squared(at, spot->at)), most = spot->range * SKIN_SHARE;
        gsys_sleep_anchor(env, state, slot, at, step > most ? 0 : (float)GSYS_MIN(step * SKIN_STEPS, most));
    }
    sleep_set_point(spot->at, at);
}

static void move_with_riders(gsys_env *env, sleep_state *state, uint32_t slot, const double at[3]) {
    const sleep_entity *entity = &state->entities.data[slot];
    if (entity->rides) return;
    gsys_sleep_place(env, state, slot, at);
    uint32_t first = entity->link;
    if (first == GSYS_NONE || !state->links.data[first].riders) return;
    for (uint32_t link = first; link != GSYS_NONE; link = sleep_next_link(state, link, first)) {
        uint32_t member = state->links.data[link].slot;
        if (state->entities.data[member].rides) gsys_sleep_place(env, state, member, at);
    }
}

gsys_result gsys_sleep_move(gsys_sleep *sleep, gsys_sleeper entity, const double position[3]) {
    uint32_t slot;
    double at[3];
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    if (!position || !sleep_read_position(sleep->state.settings.dimensions, position, at))
        return GSYS_ERR_ARGUMENT;
    move_with_riders(&sleep->base.env, &sleep->state, slot, at);
    return GSYS_OK;
}

// ---- Many at once ----

typedef struct batch {
    const gsys_sleeper *entities;
    const double *positions;
    size_t stride, position_stride;
    uint32_t count, dimensions;
    // The first `listed` entities are those of the due list, whose hot numbers are known without a look-up.
    uint32_t listed;
    const uint32_t *hots;
} batch;

static uint32_t slot_at(const batch *moves, uint32_t i) {
    return (uint32_t)sleep_handle_at(moves->entities, moves->stride, i);
}

static inline bool read_position(const batch *moves, uint32_t i, double at[3]) {
    return sleep_read_position(moves->dimensions, sleep_item(moves->positions, moves->position_stride, i),
                               at);
}

static void match_due_list(const sleep_state *state, batch *moves) {
    const gsys_sleep_turn *due = state->at.banded ? state->due.data : state->awake.data;
    const gsys_u32s *hots = state->at.banded ? &state->due_hots : &state->awake_hots;
    uint32_t most = GSYS_MIN(moves->count, hots->count), listed = 0;
    if (most && moves->entities == &due->entity && moves->stride == sizeof *due) listed = most;
    while (listed < most && sleep_handle_at(moves->entities, moves->stride, listed) == due[listed].entity)
        listed++;
    moves->listed = listed;
    moves->hots = hots->data;
}

static gsys_result check(const gsys_sleep *sleep, const batch *moves) {
    const sleep_state *state = &sleep->state;
    uint32_t slot;
    for (uint32_t i = 0; state->at.removed && i < moves->listed; i++) {
        if (state->spots.data[moves->hots[i]].plain) continue;
        GSYS_TRY(sleep_find(sleep, sleep_handle_at(moves->entities, moves->stride, i), &slot));
    }
    for (uint32_t i = moves->listed; i < moves->count; i++) {
        GSYS_TRY(sleep_find(sleep, sleep_handle_at(moves->entities, moves->stride, i), &slot));
    }
    double at[3];
    for (uint32_t i = 0; i < moves->count; i++) {
        if (!read_position(moves, i, at)) return GSYS_ERR_ARGUMENT;
    }
    return GSYS_OK;
}

static void move_one(gsys_sleep *sleep, const batch *moves, uint32_t i) {
    double at[3];
    read_position(moves, i, at);
    move_with_riders(&sleep->base.env, &sleep->state, slot_at(moves, i), at);
}

// No listed entity comes twice, so the long moves can wait until their entities have been fetched together.
static void move_listed(gsys_sleep *sleep, const batch *moves) {
    sleep_state *state = &sleep->state;
    uint32_t waiting[32], count = 0;
    for (uint32_t i = 0; i < moves->listed; i++) {
        sleep_spot *spot = &state->spots.data[moves->hots[i]];
        double at[3];
        read_position(moves, i, at);
        if (GSYS_LIKELY(spot->plain && within_skin(spot, at))) {
            sleep_stir_spot(state, spot);
            sleep_set_point(spot->at, at);
            continue;
        }
        GSYS_PREFETCH(&state->entities.data[spot->slot]);
        waiting[count++] = i;
        if (count < GSYS_COUNT_OF(waiting)) continue;
        for (; count; count--) move_one(sleep, moves, waiting[count - 1]);
    }
    for (; count; count--) move_one(sleep, moves, waiting[count - 1]);
}

gsys_result gsys_sleep_move_many(gsys_sleep *sleep, const gsys_sleeper *entities, uint32_t stride,
                                 const double *positions, uint32_t position_stride, uint32_t count) {
    if (!sleep || (count && (!entities || !positions))) return GSYS_ERR_ARGUMENT;
    uint32_t dimensions = sleep->state.settings.dimensions;
    batch moves = {
        .entities = entities,
        .positions = positions,
        .stride = stride ? stride : sizeof *entities,
        .position_stride = position_stride ? position_stride : dimensions * sizeof *positions,
        .count = count,
        .dimensions = dimensions,
    };
    gsys_zone_begin(&sleep->base.env, "sleep.move");
    match_due_list(&sleep->state, &moves);
    gsys_result result = check(sleep, &moves);
    if (result == GSYS_OK) {
        move_listed(sleep, &moves);
        for (uint32_t i = moves.listed; i < count; i++) move_one(sleep, &moves, i);
    }
    gsys_zone_end(&sleep->base.env);
    return result;
}
