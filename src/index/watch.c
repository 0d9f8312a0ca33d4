// Watches: standing queries that report which objects have started or stopped matching.
//
// A watch keeps the set of objects that matched at the last update. Changing a watched tag marks the object's
// word as dirty, and an update compares the query with that set only in the dirty words. A removed object is
// reported from the watch's list of removals, because its slot may have been reused by then.
//
// A watch's handle is a hash of its query and a sequence number, so no load can make it mean a watch of
// another query. Before the first update, the number counts only the watches of the same query. Such a handle
// therefore stays the same when a new version of the game adds or reorders its watches.
#include "scan.h"

static index_tag *term_tag(const index_state *state, const index_watch *watch, uint32_t term) {
    return index_tag_of(state, watch->terms.tags.data[term]);
}

// The handle must be live.
static index_watch *watch_of(const index_state *state, gsys_index_watch handle) {
    uint32_t slot = gsys_map_get(&state->watch_by_handle, handle);
    GSYS_ASSERT(slot < state->watches.count);
    return &state->watches.data[slot];
}

// ---- Handles ----

// The handles are hashes already. They are summed, so that their order makes no difference.
static uint64_t hash_tags(const index_state *state, const gsys_tag *tags, uint32_t count) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) sum += index_tag_of(state, tags[i])->handle;
    return sum;
}

static gsys_index_watch make_handle(const index_state *state, const gsys_index_query *query, bool is_setup,
                                    uint64_t number) {
    const uint64_t key[] = {hash_tags(state, query->all, query->all_count),
                            hash_tags(state, query->any, query->any_count),
                            hash_tags(state, query->none, query->none_count), is_setup, number};
    return gsys_hash_bytes(key, sizeof key, 0) | (uint64_t)1 << 63; // the top bit keeps it from being 0
}

static bool is_issued(const index_state *state, gsys_index_watch handle) {
    return gsys_map_get(&state->watch_by_handle, handle) != GSYS_NONE;
}

// A query's sequence numbers are issued from 0 without gaps, so an exponential search and then a binary
// search find the first that is unused.
gsys_index_watch gsys_index_next_setup_handle(const index_state *state, const gsys_index_query *query) {
    uint64_t low = 0, high = 0;
    while (is_issued(state, make_handle(state, query, true, high))) {
        low = high + 1;
        high = high * 2 + 1;
    }
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (is_issued(state, make_handle(state, query, true, middle))) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return make_handle(state, query, true, high);
}

// ---- Adding and removing ----

void gsys_index_attach_watch(index_state *state, uint32_t slot) {
    index_watch *watch = &state->watches.data[slot];
    watch->reported.id = slot | INDEX_WATCH_BIT;
    watch->reported.observers = INDEX_OBSERVER_REMOVALS;
    for (uint32_t i = 0; i < watch->terms.tags.count; i++) {
        index_tag *tag = term_tag(state, watch, i);
        index_rank_tag(state, tag);
        tag->watch_count++;
    }
    state->untagged_watch_count += index_matches_untagged(&watch->terms);
    state->needs_update = true;
}

gsys_result gsys_index_insert_watch(gsys_env *env, index_state *state, const gsys_index_query *query,
                                    gsys_index_watch handle, bool is_setup) {
    GSYS_ASSERT(handle != 0 && !is_issued(state, handle));
    uint64_t total = gsys_slots_needed(&state->watch_slots, 1);
    if (total > GSYS_INDEX_MAX_TAGS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->watch_slots, 1));
    GSYS_TRY(gsys_array_reserve_nested(env, &state->watches, total));
    GSYS_TRY(gsys_map_reserve_extra(env, &state->watch_by_handle, 1));
    GSYS_TRY(gsys_array_reserve_extra(env, &state->setup_watches, is_setup));
    index_watch *watch = &state->watches.data[index_peek_next_slot(&state->watch_slots)];
    GSYS_TRY(gsys_index_set_terms(env, state, &watch->terms, query));

    uint32_t slot = gsys_slots_add(&state->watch_slots);
    state->watches.count = (uint32_t)total;
    watch->handle = handle;
    watch->is_setup = is_setup;
    gsys_map_put(&state->watch_by_handle, handle, slot);
    if (is_setup) gsys_array_push(&state->setup_watches, handle);
    gsys_index_attach_watch(state, slot);
    return GSYS_OK;
}

gsys_result gsys_index_add_watch(gsys_index *index, const gsys_index_query *query, gsys_index_watch *watch) {
    if (!index || !watch) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    gsys_index_query checked;
    GSYS_TRY(gsys_index_read_query(state, query, &checked));
    uint64_t number = state->later_watch_count;
    gsys_index_watch handle;
    do {
        handle = state->has_updated ? make_handle(state, &checked, false, number++)
                                    : gsys_index_next_setup_handle(state, &checked);
    } while (is_issued(state, handle));
    GSYS_TRY(gsys_index_insert_watch(&index->base.env, state, &checked, handle, !state->has_updated));
    state->later_watch_count = number;
    *watch = handle;
    return GSYS_OK;
}

gsys_result gsys_index_remove_watch(gsys_index *index, gsys_index_watch watch) {
    if (!index) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    uint32_t slot = gsys_map_get(&state->watch_by_handle, watch);
    if (slot >= INDEX_REMOVED_WATCH) return GSYS_ERR_STALE_HANDLE;
    index_watch *found = &state->watches.data[slot];
    if (found->v1_handle) gsys_map_remove(&state->watch_by_handle, found->v1_handle);
    if (found->is_setup) {
        gsys_map_put(&state->watch_by_handle, found->handle, INDEX_REMOVED_WATCH);
    } else {
        gsys_map_remove(&state->watch_by_handle, found->handle);
    }
    for (uint32_t i = 0; i < found->terms.tags.count; i++) {
        index_tag *tag = term_tag(state, found, i);
        if (--tag->watch_count == 0) tag->members.observers &= (uint16_t)~INDEX_OBSERVER_WATCHES;
    }
    state->untagged_watch_count -= index_matches_untagged(&found->terms);
    gsys_index_set_clear(state, &found->reported);
    gsys_index_free_member_arrays(&index->base.env, &index->watch_arrays, slot);
    gsys_visit_free(&index->base.env, gsys_index_visit_watch, found);
    gsys_slots_remove(&state->watch_slots, slot);
    return GSYS_OK;
}

void gsys_index_visit_watch(gsys_visitor *visitor, void *data) {
    index_watch *watch = data;
    gsys_visit_value(visitor, &watch->handle);
    gsys_visit_value(visitor, &watch->v1_handle);
    gsys_visit_value(visitor, &watch->is_setup);
    gsys_index_visit_terms(visitor, &watch->terms);
    gsys_index_visit_set(visitor, &watch->reported);
    gsys_visit_reserved(visitor, &watch->removals);
    gsys_visit_array(visitor, &watch->removals);
    gsys_visit_value(visitor, &watch->is_synced);
}

// ---- Finding the changes ----

static gsys_result list_dirty_words(gsys_index *index) {
    const gsys_u64s *dirty = &index->state.dirty;
    index->dirty_words.count = 0;
    GSYS_TRY(gsys_array_reserve(&index->base.env, &index->dirty_words, (uint64_t)dirty->count * 64));
    for (uint32_t block = 0; block < dirty->count; block++) {
        for (uint64_t bits = dirty->data[block]; bits; bits &= bits - 1) {
            gsys_array_push(&index->dirty_words, block * 64 + gsys_lowest_bit(bits));
        }
    }
    return GSYS_OK;
}

static bool may_have_changed(const index_state *state, const index_watch *watch) {
    if (!watch->is_synced || index_matches_untagged(&watch->terms)) return true;
    for (uint32_t i = 0; i < watch->terms.tags.count; i++) {
        if (term_tag(state, watch, i)->members.last_edit > state->edit_count_at_update) return true;
    }
    return false;
}

static gsys_result add_events(gsys_index *index, const index_batch *batch, uint32_t kind,
                              gsys_index_watch watch) {
    const index_state *state = &index->state;
    for (uint32_t i = 0; i < batch->count; i++) {
        for (uint64_t bits = batch->bits[i]; bits; bits &= bits - 1) {
            uint32_t slot = batch->words[i] * 64 + gsys_lowest_bit(bits);
            gsys_object object = gsys_slots_handle(&state->objects, slot);
            GSYS_TRY(gsys_array_reserve_extra(&index->base.env, &index->next_events, 1));
            gsys_array_push(&index->next_events,
                            (gsys_index_event){
                                .kind = kind, .watch = watch, .object = object, .id = state->ids.data[slot]});
        }
    }
    return GSYS_OK;
}

// Removes the slots that match from a batch. It may leave words that are empty.
static void remove_matches(index_batch *batch, const index_filter *filter) {
    index_batch matches;
    matches.count = batch->count;
    memcpy(matches.words, batch->words, batch->count * sizeof *batch->words);
    memcpy(matches.bits, batch->bits, batch->count * sizeof *batch->bits);
    gsys_index_narrow(&matches, filter);
    for (uint32_t i = 0, match = 0; match < matches.count; i++) {
        if (batch->words[i] == matches.words[match]) batch->bits[i] ^= matches.bits[match++];
    }
}

static gsys_result add_watch_events(gsys_index *index, const index_watch *watch) {
    gsys_index_watch handle = watch->handle;
    const index_state *state = &index->state;
    GSYS_TRY(gsys_array_reserve_extra(&index->base.env, &index->next_events, watch->removals.count));
    for (uint32_t i = 0; i < watch->removals.count; i++) {
        index_removal removal = watch->removals.data[i];
        gsys_index_event event = {
            .kind = GSYS_INDEX_EVENT_LEFT,
            .removed = 1,
            .watch = handle,
            .object = removal.object,
            .id = removal.id,
        };
        gsys_array_push(&index->next_events, event);
    }
    if (!may_have_changed(state, watch)) return GSYS_OK;

    index_filter filter, reported;
    gsys_index_filter_from_terms(&filter, state, &watch->terms);
    index_filter_from_set(&reported, &watch->reported);

    // An object has left if it was reported and does not match.
    index_scan scan;
    index_scan_start(&scan, index, &reported);
    if (watch->is_synced) gsys_index_scan_hint(&scan, &index->dirty_words);
    while (index_scan_next(&scan)) {
        remove_matches(&scan.batch, &filter);
        GSYS_TRY(add_events(index, &scan.batch, GSYS_INDEX_EVENT_LEFT, handle));
    }

    // An object has entered if it matches and was not reported, so `reported` joins the terms of `none`.
    filter.sets[filter.count++] = &watch->reported;
    index_scan_start(&scan, index, &filter);
    if (watch->is_synced) gsys_index_scan_hint(&scan, &index->dirty_words);
    while (index_scan_next(&scan)) GSYS_TRY(add_events(index, &scan.batch, GSYS_INDEX_EVENT_ENTERED, handle));
    return GSYS_OK;
}

// ---- Updating ----

// Reserves capacity in each watch for the objects that enter it, and for the later removal of every object
// that it will then hold. A watch's events are consecutive, and end with its entered events in slot order.
static gsys_result reserve_for_events(gsys_index *index) {
    gsys_env *env = &index->base.env;
    index_state *state = &index->state;
    const gsys_index_event *events = index->next_events.data;
    uint32_t count = index->next_events.count;
    for (uint32_t i = 0, entered_count = 0; i < count; i++) {
        entered_count += events[i].kind == GSYS_INDEX_EVENT_ENTERED;
        bool is_last_of_watch = i + 1 == count || events[i + 1].watch != events[i].watch;
        if (entered_count == 0 || !is_last_of_watch) continue;
        uint32_t max_slot = (uint32_t)events[i].object;
        index_watch *watch = watch_of(state, events[i].watch);
        GSYS_TRY(gsys_index_set_reserve_extra(env, state, &watch->reported, entered_count, max_slot));
        GSYS_TRY(gsys_array_reserve(env, &watch->removals, (uint64_t)watch->reported.count + entered_count));
        entered_count = 0;
    }
    uint64_t membership_count = 0;
    const index_set *reported = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || events[i].watch != events[i - 1].watch)
            reported = &watch_of(state, events[i].watch)->reported;
        membership_count += index_memberships_needed(reported, events[i].kind == GSYS_INDEX_EVENT_ENTERED);
    }
    return gsys_index_reserve_memberships(env, state, membership_count);
}

// A watch's first update runs its whole query. So its tags mark dirty words only from then on, and a host
// that never updates does not pay for that.
static void mark_synced(index_state *state, index_watch *watch) {
    if (watch->is_synced) return;
    watch->is_synced = true;
    for (uint32_t i = 0; i < watch->terms.tags.count; i++)
        term_tag(state, watch, i)->members.observers |= INDEX_OBSERVER_WATCHES;
}

// Brings each watch's `reported` set up to date, and clears the records of changes.
static void apply_events(index_state *state) {
    index_set *reported = NULL;
    for (uint32_t i = 0; i < state->events.count; i++) {
        const gsys_index_event *event = &state->events.data[i];
        if (i == 0 || event->watch != event[-1].watch) reported = &watch_of(state, event->watch)->reported;
        if (event->kind == GSYS_INDEX_EVENT_ENTERED) {
            gsys_index_set_add(state, reported, (uint32_t)event->object);
        } else if (!event->removed) {
            gsys_index_set_remove(state, reported, (uint32_t)event->object);
        }
    }
    for (uint32_t slot = 0; slot < state->watches.count; slot++) {
        state->watches.data[slot].removals.count = 0;
        if (gsys_slots_live(&state->watch_slots, slot)) mark_synced(state, &state->watches.data[slot]);
    }
    gsys_zero(state->dirty.data, state->dirty.count * sizeof *state->dirty.data);
    state->edit_count_at_update = state->edit_count;
    state->needs_update = false;
}

// The events are collected in scratch memory, so that a failure leaves the last update's events as they were.
static gsys_result update_watches(gsys_index *index) {
    index_state *state = &index->state;
    GSYS_TRY(list_dirty_words(index));
    index->next_events.count = 0;
    for (uint32_t slot = 0; slot < state->watches.count; slot++) {
        if (!gsys_slots_live(&state->watch_slots, slot)) continue;
        GSYS_TRY(add_watch_events(index, &state->watches.data[slot]));
    }
    GSYS_TRY(reserve_for_events(index));
    GSYS_TRY(gsys_array_reserve(&index->base.env, &state->events, index->next_events.count));

    state->events.count = index->next_events.count;
    gsys_copy(state->events.data, index->next_events.data, state->events.count * sizeof *state->events.data);
    apply_events(state);
    return GSYS_OK;
}

gsys_result gsys_index_update(gsys_index *index, uint64_t now) {
    if (!index) return GSYS_ERR_ARGUMENT;
    if (index->base.busy) return GSYS_ERR_BUSY;
    if (now < index->state.now) return GSYS_ERR_TIME;
    if (index->state.needs_update) {
        gsys_zone_begin(&index->base.env, "index.update");
        gsys_result result = update_watches(index);
        gsys_zone_end(&index->base.env);
        GSYS_TRY(result);
    } else {
        index->state.events.count = 0;
    }
    index->state.now = now;
    index->state.has_updated = true;
    return GSYS_OK;
}

gsys_result gsys_index_events(const gsys_index *index, gsys_span *events) {
    if (!index || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&index->state.events);
    return GSYS_OK;
}
