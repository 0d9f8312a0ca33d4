// What the files of the sleep module share: small accessors of the state, and then each file's functions.
#ifndef GSYS_SLEEP_INTERNAL_H
#define GSYS_SLEEP_INTERNAL_H

#include "arguments.h"

#include <math.h>

// ---- Positions ----

static inline void sleep_copy_position(double to[3], const double from[3]) {
    to[0] = from[0];
    to[1] = from[1];
    to[2] = from[2];
}

static inline bool sleep_is_same_position(const double a[3], const double b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

typedef struct sleep_point {
    double at[3];
} sleep_point;

// Reads as many coordinates as the world has. z is 0 in 2D.
static inline sleep_point sleep_load_point(const sleep_state *state, const double *coordinates) {
    return (sleep_point){
        {coordinates[0], coordinates[1], state->settings.dimensions == 3 ? coordinates[2] : 0}};
}

static inline void sleep_store_point(const sleep_state *state, double *coordinates,
                                     const double position[3]) {
    coordinates[0] = position[0];
    coordinates[1] = position[1];
    if (state->settings.dimensions == 3) coordinates[2] = position[2];
}

static inline double *sleep_row_coordinates(const sleep_state *state, uint32_t row) {
    return &state->coordinates.data[(size_t)row * state->settings.dimensions];
}

static inline sleep_point sleep_row_position(const sleep_state *state, uint32_t row) {
    return sleep_load_point(state, sleep_row_coordinates(state, row));
}

// GSYS_NONE if the entity has no row.
static inline uint32_t sleep_row_of(const sleep_state *state, const sleep_entity *entity) {
    return state->scalars.is_busy ? (uint32_t)(entity - state->entities.data) + 1 : entity->hot;
}

static inline uint32_t sleep_pair_row(const sleep_state *state, sleep_pair pair) {
    return state->scalars.is_busy ? sleep_pair_slot(pair) + 1 : sleep_pair_hot(pair);
}

static inline sleep_point sleep_entity_position(const sleep_state *state, const sleep_entity *entity) {
    uint32_t row = sleep_row_of(state, entity);
    return sleep_load_point(state,
                            row == GSYS_NONE ? entity->sphere.centre : sleep_row_coordinates(state, row));
}

static inline sleep_point sleep_observer_position(const sleep_state *state, const sleep_observer *observer) {
    if (!observer->follow) return sleep_load_point(state, observer->given_position);
    return sleep_entity_position(state, &state->entities.data[(uint32_t)observer->follow]);
}

static inline sleep_traits sleep_traits_of(const sleep_entity *entity) {
    return (sleep_traits){entity->sphere.range, entity->is_removed ? 0 : entity->layers};
}

// ---- Loose bounds ----

static inline size_t sleep_bounds_size(uint32_t dimensions) {
    return sizeof(sleep_bounds) + dimensions * sizeof(double);
}

static inline sleep_bounds *sleep_bounds_of(const sleep_state *state, uint32_t hot) {
    GSYS_ASSERT(hot < state->hot_statuses.count);
    return (sleep_bounds *)(void *)(state->bounds.data + hot * sleep_bounds_size(state->settings.dimensions));
}

static inline bool sleep_is_inside_bounds(const sleep_state *state, const sleep_bounds *bounds,
                                          const double position[3]) {
    return sleep_distance_squared(sleep_load_point(state, bounds->anchor).at, position) <
           bounds->slack * bounds->slack;
}

static inline double *sleep_grid_anchor(const sleep_state *state, uint32_t slot) {
    return &state->grid.anchors.data[(size_t)slot * state->settings.dimensions];
}

static inline sleep_point sleep_anchor_of(const sleep_state *state, uint32_t slot) {
    return sleep_load_point(state, state->scalars.is_busy ? sleep_grid_anchor(state, slot)
                                                          : state->entities.data[slot].sphere.centre);
}

static inline double sleep_slack_of(const sleep_state *state, uint32_t slot) {
    if (state->scalars.is_busy) return state->grid.scalars.slack;
    uint32_t hot = state->entities.data[slot].hot;
    return hot == GSYS_NONE ? 0 : fabs(sleep_bounds_of(state, hot)->slack);
}

// ---- Entities ----

// How many iterations ahead a loop over scattered entities prefetches them.
#define SLEEP_PREFETCH_DISTANCE 12

// With up to this many hot entities, their data stays in the caches, and prefetching it would only cost time.
#define SLEEP_MAX_CACHED_HOT 6000

static inline gsys_sleeper sleep_entity_handle(const sleep_state *state, uint32_t slot) {
    return (uint64_t)state->entities.data[slot].generation << 32 | slot;
}

static inline sleep_hot_status *sleep_status_of(const sleep_state *state, const sleep_entity *entity) {
    GSYS_ASSERT(entity->hot < state->hot_statuses.count);
    return &state->hot_statuses.data[entity->hot];
}

// 0 for a sleeping entity.
static inline uint32_t sleep_band_of(const sleep_state *state, const sleep_entity *entity) {
    return entity->is_awake ? state->awake.data[sleep_status_of(state, entity)->awake_index].band : 0;
}

// 0 for a hold that has ended. Demotion discards such a tick, so it must not show in any result.
static inline uint64_t sleep_held_until(const sleep_state *state, const sleep_entity *entity) {
    uint64_t until = entity->hot == GSYS_NONE ? 0 : sleep_status_of(state, entity)->held_until;
    return until > state->scalars.now ? until : 0;
}

static inline uint32_t sleep_pending_hold(const sleep_state *state, const sleep_entity *entity) {
    return entity->hot == GSYS_NONE ? 0 : sleep_status_of(state, entity)->pending_hold;
}

// A hot entity's observer counts, one for each band.
static inline uint32_t *sleep_observer_counts(const sleep_state *state, uint32_t hot) {
    return &state->observer_counts.data[(size_t)hot * state->settings.band_count];
}

static inline uint32_t sleep_total_observer_count(const sleep_state *state, uint32_t hot) {
    uint32_t total = 0;
    for (uint32_t band = 0; band < state->settings.band_count; band++)
        total += sleep_observer_counts(state, hot)[band];
    return total;
}

// Records a dirty region around a hot entity. Call it before changing the entity's anchor or range.
static inline void sleep_mark_region_dirty(sleep_state *state, uint32_t hot) {
    uint32_t *count = &state->scalars.dirty_region_count;
    if (state->scalars.is_busy) *count = SLEEP_ALL_DIRTY;
    if (*count == SLEEP_ALL_DIRTY || state->hot_statuses.data[hot].pair_count == 0) return;
    if (++*count == SLEEP_ALL_DIRTY) return;
    const sleep_bounds *bounds = sleep_bounds_of(state, hot);
    sleep_region *region = &state->dirty_regions[*count - 1];
    sleep_copy_position(region->anchor, sleep_load_point(state, bounds->anchor).at);
    region->slack = fabs(bounds->slack);
    region->range = state->traits.data[hot].range;
}

// ---- Groups ----

static inline bool sleep_is_in_group(const sleep_entity *entity) {
    return entity->member != SLEEP_NO_MEMBER;
}

static inline bool sleep_is_leader(const sleep_state *state, const sleep_entity *entity) {
    return sleep_is_in_group(entity) && state->members.data[entity->member].leader == entity->member;
}

// Whether an entity is in a group that another entity leads.
static inline bool sleep_is_led(const sleep_state *state, const sleep_entity *entity) {
    return sleep_is_in_group(entity) && !sleep_is_leader(state, entity);
}

static inline bool sleep_has_riders(const sleep_state *state, const sleep_entity *entity) {
    return sleep_is_in_group(entity) && state->members.data[entity->member].rider_count != 0;
}

// Whether a move must do more, or less, than store the entity's position.
static inline bool sleep_needs_slow_moves(const sleep_state *state, const sleep_entity *entity) {
    return entity->is_removed || entity->is_rider || sleep_has_riders(state, entity);
}

// The slot of the leader of an entity's group, or GSYS_NONE if the entity is in no group.
static inline uint32_t sleep_leader_slot(const sleep_state *state, const sleep_entity *entity) {
    if (!sleep_is_in_group(entity)) return GSYS_NONE;
    return state->members.data[state->members.data[entity->member].leader].slot;
}

// Loops `member` over a whole group, starting at its member `first`. SLEEP_NO_MEMBER is an empty group.
#define SLEEP_FOR_EACH_MEMBER(member, state, first)                                                          \
    for (uint32_t member = (first); (member) != SLEEP_NO_MEMBER;                                             \
         (member) = sleep_next_member(state, member, first))

static inline uint32_t sleep_next_member(const sleep_state *state, uint32_t member, uint32_t first) {
    uint32_t next = state->members.data[member].next;
    return next == first ? SLEEP_NO_MEMBER : next;
}

static inline sleep_entity *sleep_member_entity(const sleep_state *state, uint32_t member) {
    return &state->entities.data[state->members.data[member].slot];
}

// ---- Neighbour lists ----

// A factor that covers the rounding of a sum of distances, and of the float that holds an observer's reach.
#define SLEEP_ROUNDING (1 + 1e-6)

// How many of some sorted pairs are below `key`. It is a binary search with no branch on the pairs.
static inline uint32_t sleep_count_pairs_below(const sleep_pair *pairs, uint32_t count, sleep_pair key) {
    if (count == 0) return 0;
    uint32_t low = 0;
    for (; count > 1; count -= count / 2) low += pairs[low + count / 2] < key ? count / 2 : 0;
    return low + (pairs[low] < key);
}

// Searches the sorted part of a list. Returns NULL if the entity is not there.
static inline const sleep_pair *sleep_find_pair(const sleep_observer *observer, uint32_t slot, uint32_t hot) {
    if (hot == GSYS_NONE) return NULL;
    sleep_pair unseen = sleep_pair_of(slot, hot, 0);
    uint32_t index = sleep_count_pairs_below(observer->pairs.data, observer->sorted_count, unseen);
    bool is_found =
        index < observer->sorted_count && (observer->pairs.data[index] ^ unseen) <= SLEEP_VISIBILITY_MASK;
    return is_found ? &observer->pairs.data[index] : NULL;
}

// Whether a range or a layer that matters to an observer's list may have changed since the last update.
static inline bool sleep_has_new_traits(const sleep_state *state, const sleep_observer *observer) {
    return state->scalars.has_new_ranges || state->scalars.has_new_layers || observer->has_new_layers;
}

// An observer's bit in sleep_hot_status.listed_by, or 0 if it has none.
static inline uint64_t sleep_observer_bit(const sleep_state *state, const sleep_observer *observer) {
    size_t slot = (size_t)(observer - state->observers.data);
    return slot < SLEEP_MASKED_OBSERVERS ? (uint64_t)1 << slot : 0;
}

// ---- sleep.c ----

// Gives a zeroed state its settings. Returns false if they are invalid.
bool gsys_sleep_init_state(sleep_state *state, const sleep_settings *settings);

// Reserves `total` items in each array that is indexed by an entity's slot, except those of the handle pool.
gsys_result gsys_sleep_reserve_entities(gsys_env *env, sleep_state *state, uint64_t total);

// ---- entities.c ----

// Makes sure that the next `more` calls of gsys_sleep_add_reserved have a slot.
gsys_result gsys_sleep_reserve_extra_entities(gsys_env *env, sleep_state *state, uint32_t more);
gsys_sleeper gsys_sleep_add_reserved(gsys_env *env, sleep_state *state, const sleep_entity *entity);

// ---- hot.c ----

// Makes sure that the next `more` promotions succeed.
gsys_result gsys_sleep_reserve_extra_hot(gsys_env *env, sleep_state *state, uint32_t more);

// Makes sure that there are this many rows.
gsys_result gsys_sleep_reserve_rows(gsys_env *env, sleep_state *state, uint64_t total);

// Gives a hot entity the smallest bounds, around the centre of its sphere, and fills its row from there.
void gsys_sleep_reset_hot(sleep_state *state, const sleep_entity *entity);

// Makes an entity hot, unless it is already.
gsys_result gsys_sleep_promote(gsys_env *env, sleep_state *state, uint32_t slot);

// Promotes an entity, and gives it a hold from a snapshot or a parcel.
gsys_result gsys_sleep_resume_hold(gsys_env *env, sleep_state *state, uint32_t slot, uint64_t held_until,
                                   uint32_t pending_hold);

// Takes away an entity's hot index. The index is freed once no neighbour list holds it.
void gsys_sleep_demote(sleep_state *state, sleep_entity *entity);
void gsys_sleep_free_hot(sleep_state *state, uint32_t hot);

// Sets the sign of an entity's slack. Call it when the entity is removed, starts or stops riding, or gains or
// loses riders.
void gsys_sleep_update_slack_sign(sleep_state *state, const sleep_entity *entity);

// ---- move.c ----

// Most entities keep their direction, so their bounds last longer if the anchor is ahead of them. This is how
// far ahead, as a share of the slack.
#define SLEEP_ANCHOR_LEAD 0.85

// Inserts an entity in the octrees at the centre of its sphere, or moves its entry there. An entity that is
// in no octree must be counted in `unindexed_count` before the call.
void gsys_sleep_reinsert(gsys_env *env, sleep_state *state, uint32_t slot, float slack);

// Gives an entity new loose bounds, reinserts it, and adds it to `needs_pairing`. In a busy world the
// anchor must be its position.
void gsys_sleep_set_anchor(gsys_env *env, sleep_state *state, uint32_t slot, const double anchor[3],
                           float slack);

// Gives a hot entity new loose bounds if its position has left the old ones.
void gsys_sleep_fit_bounds(gsys_env *env, sleep_state *state, uint32_t hot);

// Removes an entity from the octrees, and counts it in `unindexed_count`.
void gsys_sleep_unindex(sleep_state *state, uint32_t slot);

// Moves one entity alone, even if it is a rider.
void gsys_sleep_set_position(gsys_env *env, sleep_state *state, uint32_t slot, const double position[3]);

// Moves an entity and its riders. It does nothing if the entity is a rider itself.
void gsys_sleep_move_with_riders(gsys_env *env, sleep_state *state, uint32_t slot, const double position[3]);

// An update calls this once.
void gsys_sleep_age_movers(sleep_state *state);

// ---- busy.c ----

// Starts or stops using the grid, if the moves since the last updates call for that. It changes only caches.
gsys_result gsys_sleep_choose_index(gsys_sleep *sleep);

// Lengthens the grid's arrays and the rows for this many slots.
gsys_result gsys_sleep_reserve_grid(gsys_env *env, sleep_state *state, uint64_t total);

// Fills the row of a new or changed entity from its sphere, and makes it a stray.
void gsys_sleep_add_to_grid(gsys_simd simd, sleep_state *state, uint32_t slot);

// Makes an entity a stray if its position has left its box.
void gsys_sleep_fit_box(gsys_simd simd, sleep_state *state, uint32_t slot);

void gsys_sleep_visit_grid(gsys_visitor *visitor, void *data);

// ---- grid.c ----

// About how many updates a build of the grid should last.
#define SLEEP_GRID_UPDATES 24

// Gives every entity a new anchor and a cell, and makes the next update rebuild every list.
void gsys_sleep_build_grid(gsys_simd simd, sleep_state *state);

// Searches the entities, in whichever index is in use. The results may include removed entities.
void gsys_sleep_search_entities(gsys_simd simd, const sleep_state *state, sleep_search *search);

// ---- move_many.c ----

// The arguments of a call that moves many entities or observers.
typedef struct sleep_moves {
    const uint64_t *handles;
    const void *positions;
    size_t handle_stride, position_stride;
    uint32_t count;
    bool has_floats; // the coordinates are floats, and not doubles
} sleep_moves;

// Checks the arrays and their strides, and replaces a stride of 0 with the size of a packed item.
gsys_result gsys_sleep_read_moves(const gsys_sleep *sleep, sleep_moves *moves, gsys_error *error);

// Fails at the first move that has a stale handle or an invalid position, and names that move in `error`.
gsys_result gsys_sleep_check_moves(const gsys_sleep *sleep, const sleep_moves *moves, bool are_observers,
                                   gsys_error *error);

// ---- groups.c ----

// The entity must be in no group, and `members` must have capacity for two more.
void gsys_sleep_join_group(sleep_state *state, uint32_t slot, uint32_t leader_slot, bool is_rider);

// Takes an entity out of its group, if it has one. The group ends if the entity leads it, or if only the
// leader would remain.
void gsys_sleep_leave_group(sleep_state *state, uint32_t slot);

// ---- riders.c ----

// Left and slept events are made in these passes, so that a rider's event comes before its leader's. Within a
// pass, entities go in slot order.
enum {
    SLEEP_PASS_DISMOUNTED,
    SLEEP_PASS_RIDERS,
    SLEEP_PASS_DISMOUNTED_WITH_RIDERS,
    SLEEP_PASS_OTHERS,
    SLEEP_LEAVING_PASSES
};

// While this is false, every entity belongs to SLEEP_PASS_OTHERS.
static inline bool sleep_may_have_riders(const sleep_state *state) {
    return state->members.count || state->dismounted.count;
}

static inline uint32_t sleep_first_leaving_pass(const sleep_state *state) {
    return sleep_may_have_riders(state) ? 0 : SLEEP_PASS_OTHERS;
}

static inline uint32_t sleep_leaving_pass(const sleep_state *state, uint32_t slot) {
    if (!sleep_may_have_riders(state)) return SLEEP_PASS_OTHERS;
    const sleep_entity *entity = &state->entities.data[slot];
    if (!sleep_set_has(&state->dismounted, slot))
        return entity->is_rider ? SLEEP_PASS_RIDERS : SLEEP_PASS_OTHERS;
    // A client may not have been sent the end of the ride yet, so the entity still precedes its former
    // leader. If it has riders of its own by now, they precede it in turn.
    return sleep_has_riders(state, entity) ? SLEEP_PASS_DISMOUNTED_WITH_RIDERS : SLEEP_PASS_DISMOUNTED;
}

// Corrects the changes that a scan has found, so that the observer sees no rider without its leader. Returns
// the new number of changes.
uint32_t gsys_sleep_hide_riders(const sleep_state *state, const sleep_observer *observer,
                                sleep_change *changes, uint32_t count);

// ---- parcel.c ----

// Call at the first update. It makes the times of `early_imports` count from the tick before that update.
void gsys_sleep_start_clock(sleep_state *state, uint64_t now);

// ---- neighbour_lists.c ----

// Restores the invariant of state.h, and sets `needs_scan` where it applies. It changes only caches.
gsys_result gsys_sleep_refresh_lists(gsys_sleep *sleep);

// Makes the next update rebuild an observer's list. Call it before changing the observer's reach.
void gsys_sleep_invalidate_list(sleep_state *state, uint32_t slot);

// ---- pairs.c ----

// Removes the unseen pairs that are not neighbours, and sets `shared_range` again.
void gsys_sleep_prune_list(sleep_state *state, sleep_observer *observer);

// Merges an observer's new pairs into the sorted part of its list.
void gsys_sleep_sort_list(gsys_simd simd, sleep_observer *observer);

// Removes the unseen pairs of entities that are on no layer. In a busy world this must be done before a new
// entity takes the slot, and so the row, of a removed one.
void gsys_sleep_drop_hidden_pairs(sleep_state *state, sleep_observer *observer);

// Empties the list of a removed observer, and frees its slot.
void gsys_sleep_free_observer(sleep_state *state, uint32_t slot);

// ---- scan.c ----

// Fills `scans` and `changes`. It changes only caches.
gsys_result gsys_sleep_scan_lists(gsys_sleep *sleep);

// ---- resolve.c ----

// Promotes every entity that may wake, and reserves all that gsys_sleep_resolve needs except the events.
// Before that call, `max_added` more hot entities may join `unresolved`, if they are in no group.
// `max_events` gets an upper bound on the entities that wake or sleep. It changes only caches.
gsys_result gsys_sleep_prepare_resolve(gsys_sleep *sleep, uint32_t max_added, uint32_t *max_events);
void gsys_sleep_resolve(gsys_sleep *sleep, uint64_t now);

// ---- due.c ----

gsys_result gsys_sleep_reserve_extra_awake(gsys_env *env, sleep_state *state, uint32_t more);
void gsys_sleep_assign_phase(sleep_state *state, sleep_schedule *schedule, uint32_t band, uint64_t now);
void gsys_sleep_set_band(sleep_state *state, uint32_t awake_index, uint32_t band, uint64_t now);

// Swaps an awake rider with its leader in the awake list, if the leader is awake and comes later.
void gsys_sleep_order_after_leader(sleep_state *state, const sleep_entity *rider);

// An update calls the first before it changes the awake list, and the second afterwards.
void gsys_sleep_update_elapsed(sleep_state *state, uint64_t now);
void gsys_sleep_build_due_list(sleep_state *state, uint64_t now);

// ---- save.c ----

void gsys_sleep_write(const gsys_instance *instance, gsys_writer *writer);
gsys_result gsys_sleep_prepare(gsys_instance *instance, void *staged, gsys_reader *reader);

// ---- validate.c ----

void gsys_sleep_validate(const gsys_instance *instance);

#endif
