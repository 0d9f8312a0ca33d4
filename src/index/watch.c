// Watched queries.
//
// A watch keeps the set that it saw at the last update. Changing a watched tag marks the object's word dirty,
// and an update compares query and set there alone. A removed object is reported from the watch's own list,
// because its slot may be in use again by then.
//
// A handle is a hash of the query and a number, so no load can give it to a watch of another query. Before
// the first update the number counts only the watches of that query, and so outlasts changes to a game's
// set-up.
#include "scan.h"

static bool is_open(const index_watch *watch) {
    return watch->terms.all_count == 0 && watch->terms.any_count == 0;
}

static index_tag *term_tag(const index_state *state, const index_watch *watch, uint32_t term) {
    return index_tag_of(state, watch->terms.tags.data[term]);
}

// A live watch, by its handle.
static index_watch *watch_of(const index_state *state, gsys_index_watch handle) {
    return &state->watches.data[gsys_map_get(&state->watch_by_handle, handle)];
}

// ---- Handles ----

// The order of the tags makes no difference.
static uint64_t hash_tags(const index_state *state, const gsys_tag *tags, uint32_t count) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) sum += index_tag_of(state, tags[i])->handle;
    return sum;
}

static gsys_index_watch handle_for(const index_state *state, const gsys_index_query *query, bool is_setup,
                                   uint64_t number) {
    const uint64_t facts[] = {hash_tags(state, query->all, query->all_count),
                              hash_tags(state, query->any, query->any_count),
                              hash_tags(state, query->none, query->none_count), is_setup, number};
    return gsys_hash_bytes(facts, sizeof facts, 0) | (uint64_t)1 << 63;
}

static bool is_issued(const index_state *state, gsys_index_watch handle) {
    return gsys_map_get(&state->watch_by_handle, handle) != GSYS_NONE;
}

// A query's numbers are issued from 0 with no gaps, so bisection finds the next.
gsys_index_watch gsys_index_setup_handle(const index_state *state, const gsys_index_query *query) {
    uint64_t low = 0, high = 0;
    for (; is_issued(state, handle_for(state, query, true, high)); high = high * 2 + 1) low = high + 1;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (is_issued(state, handle_for(state, query, true, middle))) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return handle_for(state, query, true, high);
}

// ---- Adding and removing ----

void gsys_index_start_watch(index_state *state, uint32_t slot) {
    index_watch *watch = &state->watches.data[slot];
    watch->seen.owner = slot | INDEX_WATCH_BIT;
    for (uint32_t i = 0; i < watch->terms.tags.count; i++) {
        index_tag *tag = term_tag(state, watch, i);
        index_rank_tag(state, tag);
        tag->watch_count++;
        tag->members.plain_words = 0;
    }
    state->open_watches += is_open(watch);
    state->has_news = 1;
}

gsys_result gsys_index_make_watch(gsys_env *env, index_state *state, const gsys_index_query *query,
                                  gsys_index_watch handle, bool is_setup) {
    uint64_t total = gsys_slots_needed(&state->watch_slots, 1);
    if (total > GSYS_INDEX_MAX_TAGS) return GSYS_ERR_LIMIT;
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->watch_slots, 1));
    GSYS_TRY(gsys_array_reserve_nested(env, &state->watches, total));
    GSYS_TRY(gsys_map_reserve_extra(env, &state->watch_by_handle, 1));
    GSYS_TRY(gsys_array_reserve_extra(env, &state->setup_watches, is_setup));
    index_watch *watch = &state->watches.data[index_next_slot(&state->watch_slots)];
    GSYS_TRY(gsys_index_keep_terms(env, state, &watch->terms, query));

    uint32_t slot = gsys_slots_add(&state->watch_slots);
    state->watches.count = (uint32_t)total;
    watch->handle = handle;
    watch->is_setup = is_setup;
    gsys_map_put(&state->watch_by_handle, handle, slot);
    if (is_setup) gsys_array_push(&state->setup_watches, handle);
    gsys_index_start_watch(state, slot);
    return GSYS_OK;
}

gsys_result gsys_index_add_watch(gsys_index *index, const gsys_index_query *query, gsys_index_watch *watch) {
    if (!index || !watch) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    gsys_index_query ours;
    GSYS_TRY(gsys_index_read_query(state, query, &ours));
    uint64_t number = state->later_watches;
    gsys_index_watch handle;
    do {
        handle = state->has_updated ? handle_for(state, &ours, false, number++)
                                    : gsys_index_setup_handle(state, &ours);
    } while (is_issued(state, handle));
    GSYS_TRY(gsys_index_make_watch(&index->base.env, state, &ours, handle, !state->has_updated));
    state->later_watches = number;
    *watch = handle;
    return GSYS_OK;
}

gsys_result gsys_index_remove_watch(gsys_index *index, gsys_index_watch watch) {
    if (!index) return GSYS_ERR_ARGUMENT;
    index_state *state = &index->state;
    uint32_t slot = gsys_map_get(&state->watch_by_handle, watch);
    if (slot >= INDEX_ENDED) return GSYS_ERR_STALE_HANDLE;
    index_watch *found = &state->watches.data[slot];
    if (found->old_handle) gsys_map_remove(&state->watch_by_handle, found->old_handle);
    if (found->is_setup) {
        gsys_map_put(&state->watch_by_handle, found->handle, INDEX_ENDED);
    } else {
        gsys_map_remove(&state->watch_by_handle, found->handle);
    }
    for (uint32_t i = 0; i < found->terms.tags.count; i++) term_tag(state, found, i)->watch_count--;
    state->open_watches -= is_open(found);
    gsys_index_set_clear(state, &found->seen);
    gsys_visit_free(&index->base.env, gsys_index_visit_watch, found);
    gsys_slots_remove(&state->watch_slots, slot);
    return GSYS_OK;
}

void gsys_index_visit_watch(gsys_visitor *visitor, void *data) {
    index_watch *watch = data;
    gsys_visit_value(visitor, &watch->handle);
    gsys_visit_value(visitor, &watch->old_handle);
    gsys_visit_value(visitor, &watch->is_setup);
    gsys_index_visit_terms(visitor, &watch->terms);
    gsys_index_visit_set(visitor, &watch->seen);
    gsys_visit_reserved(visitor, &watch->departed);
    gsys_visit_array(visitor, &watch->departed);
    gsys_visit_value(visitor, &watch->in_step);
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

static bool may_differ(const index_state *state, const index_watch *watch) {
    if (!watch->in_step || is_open(watch)) return true;
    for (uint32_t i = 0; i < watch->terms.tags.count; i++) {
        if (term_tag(state, watch, i)->members.edited > state->updated) return true;
    }
    return false;
}

static gsys_result report(gsys_index *index, const index_batch *batch, uint32_t kind,
                          gsys_index_watch watch) {
    const index_state *state = &index->state;
    for (uint32_t i = 0; i < batch->count; i++) {
        for (uint64_t bits = batch->bits[i]; bits; bits &= bits - 1) {
            uint32_t slot = batch->words[i] * 64 + gsys_lowest_bit(bits);
            gsys_object object = gsys_slots_handle(&state->objects, slot);
            GSYS_TRY(gsys_array_reserve_extra(&index->base.env, &index->next_events, 1));
            gsys_array_push(&index->next_events,
                            (gsys_index_event){kind, 0, watch, object, state->ids.data[slot]});
        }
    }
    return GSYS_OK;
}

// Takes the slots that match out of a batch.
static void drop_matches(index_batch *batch, const index_filter *filter) {
    index_batch matches;
    matches.count = batch->count;
    memcpy(matches.words, batch->words, batch->count * sizeof *batch->words);
    memcpy(matches.bits, batch->bits, batch->count * sizeof *batch->bits);
    gsys_index_narrow(&matches, filter);
    for (uint32_t i = 0, match = 0; match < matches.count; i++) {
        if (batch->words[i] == matches.words[match]) batch->bits[i] ^= matches.bits[match++];
    }
}

static gsys_result report_watch(gsys_index *index, const index_watch *watch) {
    gsys_index_watch handle = watch->handle;
    const index_state *state = &index->state;
    GSYS_TRY(gsys_array_reserve_extra(&index->base.env, &index->next_events, watch->departed.count));
    for (uint32_t i = 0; i < watch->departed.count; i++) {
        index_departure gone = watch->departed.data[i];
        gsys_array_push(&index->next_events,
                        (gsys_index_event){GSYS_INDEX_EVENT_LEFT, 1, handle, gone.object, gone.id});
    }
    if (!may_differ(state, watch)) return GSYS_OK;

    gsys_index_query query = gsys_index_terms_query(&watch->terms);
    index_filter filter, seen;
    gsys_index_filter_query(&filter, state, &query);
    index_filter_set(&seen, &watch->seen);
    index_scan scan;
    gsys_index_scan_start(&scan, index, &seen, 0);
    if (watch->in_step) gsys_index_scan_hint(&scan, &index->dirty_words);
    while (gsys_index_scan_next(&scan)) {
        drop_matches(&scan.batch, &filter);
        GSYS_TRY(report(index, &scan.batch, GSYS_INDEX_EVENT_LEFT, handle));
    }

    filter.sets[filter.count++] = &watch->seen;
    gsys_index_scan_start(&scan, index, &filter, 0);
    if (watch->in_step) gsys_index_scan_hint(&scan, &index->dirty_words);
    while (gsys_index_scan_next(&scan))
        GSYS_TRY(report(index, &scan.batch, GSYS_INDEX_EVENT_ENTERED, handle));
    return GSYS_OK;
}

// ---- Updating ----

// Makes room in each watch for what enters it, and for all that it will then hold to depart.
static gsys_result make_room(gsys_index *index) {
    gsys_env *env = &index->base.env;
    index_state *state = &index->state;
    const gsys_index_event *events = index->next_events.data;
    uint32_t count = index->next_events.count;
    for (uint32_t i = 0, entered = 0; i < count; i++) {
        entered += events[i].kind == GSYS_INDEX_EVENT_ENTERED;
        if (entered == 0 || (i + 1 < count && events[i + 1].watch == events[i].watch)) continue;
        index_watch *watch = watch_of(state, events[i].watch);
        GSYS_TRY(gsys_index_set_room(env, state, &watch->seen, entered, (uint32_t)events[i].object));
        GSYS_TRY(gsys_array_reserve(env, &watch->departed, (uint64_t)watch->seen.count + entered));
        entered = 0;
    }
    uint64_t links = 0;
    const index_set *seen = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || events[i].watch != events[i - 1].watch) seen = &watch_of(state, events[i].watch)->seen;
        links += index_links_needed(seen, events[i].kind == GSYS_INDEX_EVENT_ENTERED);
    }
    return gsys_index_link_room(env, state, links);
}

static void catch_up(index_state *state) {
    index_set *seen = NULL;
    for (uint32_t i = 0; i < state->events.count; i++) {
        const gsys_index_event *event = &state->events.data[i];
        if (i == 0 || event->watch != event[-1].watch) seen = &watch_of(state, event->watch)->seen;
        if (event->kind == GSYS_INDEX_EVENT_ENTERED) {
            gsys_index_set_add(state, seen, (uint32_t)event->object);
        } else if (!event->removed) {
            gsys_index_set_drop(state, seen, (uint32_t)event->object);
        }
    }
    for (uint32_t slot = 0; slot < state->watches.count; slot++) {
        state->watches.data[slot].departed.count = 0;
        state->watches.data[slot].in_step = gsys_slots_live(&state->watch_slots, slot);
    }
    gsys_zero(state->dirty.data, state->dirty.count * sizeof *state->dirty.data);
    state->updated = state->edits;
    state->has_news = 0;
}

// The events are gathered on the side, so that a failure leaves the last update's in place.
static gsys_result update_watches(gsys_index *index) {
    index_state *state = &index->state;
    GSYS_TRY(list_dirty_words(index));
    index->next_events.count = 0;
    for (uint32_t slot = 0; slot < state->watches.count; slot++) {
        if (!gsys_slots_live(&state->watch_slots, slot)) continue;
        GSYS_TRY(report_watch(index, &state->watches.data[slot]));
    }
    GSYS_TRY(make_room(index));
    GSYS_TRY(gsys_array_reserve(&index->base.env, &state->events, index->next_events.count));

    state->events.count = index->next_events.count;
    gsys_copy(state->events.data, index->next_events.data, state->events.count * sizeof *state->events.data);
    catch_up(state);
    return GSYS_OK;
}

gsys_result gsys_index_update(gsys_index *index, uint64_t now) {
    if (!index) return GSYS_ERR_ARGUMENT;
    if (index->base.busy) return GSYS_ERR_BUSY;
    if (now < index->state.now) return GSYS_ERR_TIME;
    if (index->state.has_news) {
        gsys_zone_begin(&index->base.env, "index.update");
        gsys_result result = update_watches(index);
        gsys_zone_end(&index->base.env);
        GSYS_TRY(result);
    } else {
        index->state.events.count = 0;
    }
    index->state.now = now;
    index->state.has_updated = 1;
    return GSYS_OK;
}

gsys_result gsys_index_events(const gsys_index *index, gsys_span *events) {
    if (!index || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&index->state.events);
    return GSYS_OK;
}
