// Deciding which chunks to load and which to let go.
//
// A plan looks only at the hungry holds and the suspect chunks. Both lists may hold more than they need to,
// and a load fills them with everything, so every choice is made in the order of distances and keys alone.
// When the memory limit cannot hold all that is wanted, the loaded chunks are ranked with the missing ones,
// and the nearest win.
#include "grid/store/io.h"

#include "core/containers/introsort.h"

// A chunk's entries in the grid's lists and maps, which are counted the same on every platform.
#define CHUNK_OVERHEAD 192
#define PLANE_OVERHEAD 96

// So that a slow store does not queue up chunks that a focus has long since left.
#define TICKS_OF_REQUESTS 4

uint64_t gsys_grid_chunk_charge(const gsys_grid *grid) {
    uint64_t charge =
        CHUNK_OVERHEAD + grid_plane_bytes(&grid->state.shape, 0) / 4; // with its share of the sky
    for (uint32_t layer = 0; layer < grid->state.layer_count; layer++) {
        charge += PLANE_OVERHEAD + grid_plane_bytes(&grid->state.shape, grid->state.layers[layer].shift);
    }
    return charge;
}

uint64_t gsys_grid_arrival_charge(gsys_grid *grid, uint64_t chunk) {
    const grid_version *version = gsys_grid_stored_version(grid, chunk);
    return gsys_grid_chunk_charge(grid) + (version ? version->data_size : 0);
}

// ---- Candidates ----

static gsys_result offer_missing(gsys_grid *grid, uint64_t chunk, uint32_t distance) {
    uint32_t place = gsys_map_get(&grid->candidate_places, chunk);
    if (place != GSYS_NONE) {
        grid->candidates.data[place].distance = GSYS_MIN(grid->candidates.data[place].distance, distance);
        return GSYS_OK;
    }
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->candidates, 1));
    GSYS_TRY(gsys_map_reserve_extra(&grid->base.env, &grid->candidate_places, 1));
    gsys_map_put(&grid->candidate_places, chunk, grid->candidates.count);
    gsys_array_push(&grid->candidates, (grid_candidate){chunk, distance, GSYS_NONE});
    return GSYS_OK;
}

static gsys_result offer_wanted(gsys_grid *grid, uint32_t slot, bool *hungry) {
    const grid_holds *holds = &grid->state.holds;
    gsys_grid_rect area = holds->areas.items.data[slot].rect;
    for (int32_t y = area.y0; y <= area.y1; y++) {
        for (int32_t x = area.x0; x <= area.x1; x++) {
            uint32_t distance = gsys_grid_hold_distance(&holds->list.data[slot], x, y);
            if (distance >= GRID_MARGIN || grid_slot(grid, x, y) != GSYS_NONE) continue;
            GSYS_TRY(offer_missing(grid, grid_key(x, y), distance));
            *hungry = true;
        }
    }
    return GSYS_OK;
}

static gsys_result gather_missing(gsys_grid *grid) {
    grid_holds *holds = &grid->state.holds;
    while (grid->candidates.count)
        gsys_map_remove(&grid->candidate_places, grid->candidates.data[--grid->candidates.count].chunk);
    for (uint32_t i = holds->hungry.count; i-- > 0;) {
        uint32_t slot = holds->hungry.data[i];
        bool hungry = false;
        if (gsys_slots_live(&holds->slots, slot)) GSYS_TRY(offer_wanted(grid, slot, &hungry));
        if (hungry) continue;
        holds->list.data[slot].hungry = false;
        holds->hungry.data[i] = holds->hungry.data[--holds->hungry.count];
    }
    grid->state.stream.missing_count = grid->candidates.count;
    return GSYS_OK;
}

static uint64_t charge_of(gsys_grid *grid, const grid_candidate *candidate) {
    if (candidate->slot == GSYS_NONE) return gsys_grid_arrival_charge(grid, candidate->chunk);
    return gsys_grid_chunk_charge(grid) + grid->state.chunks.data[candidate->slot].data.count;
}

// Adds the loaded chunks to the candidates, if they and the missing ones do not all fit.
static gsys_result gather_rivals(gsys_grid *grid) {
    if (grid->memory_limit == 0) return GSYS_OK;
    uint64_t wanted = grid_charged_bytes(grid);
    for (uint32_t i = 0; i < grid->candidates.count; i++)
        wanted += charge_of(grid, &grid->candidates.data[i]);
    if (wanted <= grid->memory_limit) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->candidates, grid->state.chunks.count));
    for (uint32_t slot = 0; slot < grid->state.chunks.count; slot++) {
        const grid_chunk *chunk = &grid->state.chunks.data[slot];
        grid_candidate rival = {grid_key(chunk->x, chunk->y),
                                gsys_grid_nearest_hold(grid, chunk->x, chunk->y), slot};
        gsys_array_push(&grid->candidates, rival);
    }
    return GSYS_OK;
}

static bool is_nearer(const void *context, uint32_t a, uint32_t b) {
    const grid_candidate *candidates = context;
    if (candidates[a].distance != candidates[b].distance)
        return candidates[a].distance < candidates[b].distance;
    return candidates[a].chunk < candidates[b].chunk;
}

// Lists the missing chunks that deserve room in `admitted`, nearest first, and marks the loaded ones that do
// not.
static gsys_result rank_candidates(gsys_grid *grid) {
    gsys_u32s *admitted = &grid->admitted;
    admitted->count = 0;
    GSYS_TRY(gsys_array_reserve(&grid->base.env, admitted, grid->candidates.count));
    GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &grid->state.pending,
                                      (uint64_t)grid->state.suspects.count + grid->candidates.count));
    for (uint32_t i = 0; i < grid->candidates.count; i++) admitted->data[i] = i;
    gsys_introsort_ids(admitted->data, grid->candidates.count, is_nearer, grid->candidates.data);
    uint64_t charged = 0;
    for (uint32_t i = 0; i < grid->candidates.count; i++) {
        const grid_candidate *candidate = &grid->candidates.data[admitted->data[i]];
        if (grid->memory_limit) charged += charge_of(grid, candidate);
        bool fits = charged <= grid->memory_limit || candidate->distance == GRID_PINNED || i == 0;
        if (fits && candidate->slot == GSYS_NONE) gsys_array_push(admitted, admitted->data[i]);
        if (fits || candidate->slot == GSYS_NONE) continue;
        grid_write_chunk(grid, candidate->slot)->flags |= GRID_CROWDED;
        gsys_grid_suspect(grid, candidate->slot);
    }
    return GSYS_OK;
}

// ---- Leaving and loading ----

// Takes room for an event for each suspect. Those that remain are leaving, or wait for the budget to.
static void review_suspects(gsys_grid *grid) {
    grid_state *state = &grid->state;
    uint32_t left = 0;
    gsys_introsort_u64(state->suspects.data, state->suspects.count);
    for (uint32_t i = 0; i < state->suspects.count; i++) {
        uint32_t slot = gsys_map_get(&state->slots, state->suspects.data[i]);
        grid_chunk *chunk = grid_write_chunk(grid, slot);
        bool is_held =
            !(chunk->flags & GRID_CROWDED) && gsys_grid_nearest_hold(grid, chunk->x, chunk->y) != GSYS_NONE;
        chunk->flags &= ~(uint32_t)GRID_CROWDED;
        if (is_held || (!grid->transfer && (chunk->flags & GRID_DIRTY))) {
            gsys_grid_set_leaving(grid, slot, false);
            chunk->flags &= ~(uint32_t)GRID_SUSPECT;
            continue;
        }
        state->suspects.data[left++] = state->suspects.data[i];
        if ((chunk->flags & GRID_LEAVING) || state->stream.departures >= grid->chunks_per_tick) continue;
        state->stream.departures++;
        gsys_grid_set_leaving(grid, slot, true);
    }
    state->suspects.count = left;
}

static gsys_result request_admitted(gsys_grid *grid) {
    grid_state *state = &grid->state;
    uint64_t charged = grid_charged_bytes(grid), under_way = 0;
    uint64_t most = (uint64_t)grid->chunks_per_tick * ((uint64_t)grid->lockstep_delay + TICKS_OF_REQUESTS);
    for (uint32_t i = 0; i < state->requests.count; i++) {
        charged += gsys_grid_arrival_charge(grid, state->requests.data[i].chunk);
        under_way += !state->requests.data[i].failed;
    }
    for (uint32_t i = 0; i < grid->admitted.count && under_way < most; i++) {
        uint64_t chunk = grid->candidates.data[grid->admitted.data[i]].chunk;
        if (gsys_map_get(&state->requested, chunk) != GSYS_NONE) continue;
        charged += gsys_grid_arrival_charge(grid, chunk);
        if (grid->memory_limit && charged > grid->memory_limit) {
            grid->jammed = under_way == 0 && (state->suspects.count == 0 || state->stream.outgoing.failed);
            break;
        }
        grid->stalled = false;
        if (state->stream.loads >= grid->chunks_per_tick) break;
        GSYS_TRY(gsys_array_reserve_extra(&grid->base.env, &state->requests, 1));
        GSYS_TRY(gsys_map_reserve_extra(&grid->base.env, &state->requested, 1));
        gsys_map_put(&state->requested, chunk, state->requests.count);
        gsys_array_push(&state->requests,
                        (grid_request){chunk, grid_ticks_from_now(grid, grid->lockstep_delay), false});
        state->stream.loads++;
        under_way++;
    }
    return GSYS_OK;
}

static gsys_result make_plan(gsys_grid *grid, grid_trouble *trouble) {
    GSYS_TRY(gather_missing(grid));
    GSYS_TRY(gather_rivals(grid));
    GSYS_TRY(rank_candidates(grid));
    review_suspects(grid);
    grid->stalled = grid->state.suspects.count == 0 && grid->state.requests.count == 0;
    grid->jammed = false;
    GSYS_TRY(gsys_grid_depart(grid, trouble));
    return request_admitted(grid);
}

gsys_result gsys_grid_stream(gsys_grid *grid, grid_trouble *trouble) {
    gsys_result result = grid->stalled ? gsys_grid_depart(grid, trouble) : make_plan(grid, trouble);
    if (result == GSYS_OK) result = gsys_grid_arrive(grid, trouble);
    if (result != GSYS_OK) grid->stalled = false;
    if (result != GSYS_OK || !grid->jammed) return result;

    const char *reason = "by chunks that are pinned or changed";
    if (grid->state.stream.outgoing.failed) reason = "by changed chunks that cannot be stored";
    if (grid->state.chunks.count == 0) reason = "by less than one chunk";
    gsys_error cause;
    gsys_fail(&cause, GSYS_ERR_LIMIT, "loading has stopped: the memory limit of %llu bytes is filled %s",
              (unsigned long long)grid->memory_limit, reason);
    grid_note_trouble(trouble, &cause);
    return GSYS_OK;
}
