// The stored form, version 2. It has no trace of columns, of the forms of sets or of the names' tables.
//
//     clock     u64 tick of the last update, u8 whether there has been one
//     objects   slots; each live one's u64 id; u32 count of names, then u32 slot and string for each
//     tags      u32 count of ranks; for each a name and u64 old handle, or "" if it is free; then a set for
//               each that is not a family
//     watches   slots; for each live one: u64 handle and old handle, terms, the set that it saw, an array of
//               departures; then an array of the handles issued before the first update, and u64 count of
//               those issued after
//     events    an array
//     searches  slots; for each live one: terms, six u32 (flags, done, next slot, end slot, overflowed,
//               most finalists), u64 scored, an array of finalists
//
//     set       u32 count of members, then u32 word and u64 bits for each word that has any, rising
//     terms     u32 all count, u32 any count, an array of tag handles
//
// In version 1 the handles of tags and watches were slots and generations. It has the tick alone, slots and
// each live one's name for the tags, and of the watches only their slots, terms, sets and departures.
#include "scan.h"

// ---- Writing ----

static void write_set(const gsys_index *index, const index_set *set, gsys_writer *writer) {
    gsys_write_u32(writer, set->count);
    index_filter filter;
    index_filter_set(&filter, set);
    index_scan scan;
    for (gsys_index_scan_start(&scan, index, &filter, 0); gsys_index_scan_next(&scan);) {
        for (uint32_t i = 0; i < scan.batch.count; i++) {
            gsys_write_u32(writer, scan.batch.words[i]);
            gsys_write_u64(writer, scan.batch.bits[i]);
        }
    }
}

static void write_terms(const index_terms *terms, gsys_writer *writer) {
    gsys_write_u32(writer, terms->all_count);
    gsys_write_u32(writer, terms->any_count);
    gsys_write_array(writer, &terms->tags);
}

static void write_objects(const index_state *state, gsys_writer *writer) {
    gsys_slots_write(&state->objects, writer);
    for (uint32_t slot = 0; slot < state->ids.count; slot++) {
        if (gsys_slots_live(&state->objects, slot)) gsys_write_u64(writer, state->ids.data[slot]);
    }
    gsys_write_u32(writer, state->name_by_object.count);
    for (uint32_t slot = 0, left = state->name_by_object.count; left > 0; slot++) {
        uint32_t name = gsys_map_get(&state->name_by_object, slot);
        if (name == GSYS_NONE) continue;
        gsys_write_u32(writer, slot);
        gsys_write_string(writer, gsys_names_text(&state->object_names, name));
        left--;
    }
}

static void write_tags(const gsys_index *index, gsys_writer *writer) {
    const index_state *state = &index->state;
    uint32_t count = state->ranks.generations.count;
    while (count > 0 && !index_tag_at_rank(state, count - 1)) count--;
    gsys_write_u32(writer, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        const index_tag *tag = index_tag_at_rank(state, rank);
        gsys_write_string(writer, tag ? index_name_of(state, tag) : "");
        if (tag) gsys_write_u64(writer, tag->old_handle);
    }
    for (uint32_t rank = 0; rank < count; rank++) {
        const index_tag *tag = index_tag_at_rank(state, rank);
        if (tag && !tag->is_family) write_set(index, &tag->members, writer);
    }
}

static void write_watches(const gsys_index *index, gsys_writer *writer) {
    const index_state *state = &index->state;
    gsys_slots_write(&state->watch_slots, writer);
    for (uint32_t slot = 0; slot < state->watches.count; slot++) {
        const index_watch *watch = &state->watches.data[slot];
        if (!watch->handle) continue;
        gsys_write_u64(writer, watch->handle);
        gsys_write_u64(writer, watch->old_handle);
        write_terms(&watch->terms, writer);
        write_set(index, &watch->seen, writer);
        gsys_write_array(writer, &watch->departed);
    }
    gsys_write_array(writer, &state->setup_watches);
    gsys_write_u64(writer, state->later_watches);
}

static void write_search(const index_search *search, gsys_writer *writer) {
    const index_trail *trail = &search->trail;
    write_terms(&search->terms, writer);
    gsys_write_u32(writer, trail->flags);
    gsys_write_u32(writer, trail->done);
    gsys_write_u32(writer, trail->next_slot);
    gsys_write_u32(writer, trail->end_slot);
    gsys_write_u32(writer, trail->overflowed);
    gsys_write_u32(writer, trail->most_finalists);
    gsys_write_u64(writer, trail->scored);
    gsys_write_array(writer, &search->finalists);
}

void gsys_index_write(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_index *index = (const gsys_index *)instance;
    const index_state *state = &index->state;
    gsys_write_u64(writer, state->now);
    gsys_write_u8(writer, (uint8_t)state->has_updated);
    write_objects(state, writer);
    write_tags(index, writer);
    write_watches(index, writer);
    gsys_write_events(writer, &state->events, gsys_index_event, id);
    gsys_slots_write(&state->search_slots, writer);
    for (uint32_t slot = 0; slot < state->searches.count; slot++) {
        if (gsys_slots_live(&state->search_slots, slot)) write_search(&state->searches.data[slot], writer);
    }
}

// ---- Reading ----

#define REQUIRE(reader, sound, what)                                                                         \
    do {                                                                                                     \
        if (!gsys_read_check(reader, sound, what)) return (reader)->result;                                  \
    } while (0)

// A name that cannot be added is damage, unless memory has run out.
static gsys_result check_name(gsys_reader *reader, gsys_result added) {
    REQUIRE(reader, added == GSYS_OK || added == GSYS_ERR_MEMORY, "name");
    return added;
}

// Reads the members of a tag or, if `tag` is NULL, of a watch's set.
static gsys_result read_set(gsys_env *env, index_state *state, index_tag *tag, index_set *set,
                            gsys_reader *reader) {
    uint32_t count = gsys_read_u32(reader), highest = state->ids.count - 1;
    REQUIRE(reader, count <= state->objects.live_count && count / 64 <= reader->left / 12, "member count");
    if (tag) {
        GSYS_TRY(gsys_index_tag_room(env, state, tag, count, highest));
    } else {
        GSYS_TRY(gsys_index_set_room(env, state, set, count, highest));
        GSYS_TRY(gsys_index_link_room(env, state, index_links_needed(set, count)));
    }
    for (uint32_t lowest = 0; set->count < count;) {
        uint32_t word = gsys_read_u32(reader);
        uint64_t bits = gsys_read_u64(reader);
        REQUIRE(reader, word >= lowest && word <= highest / 64 && bits, "set of members");
        for (; bits; bits &= bits - 1) {
            uint32_t slot = word * 64 + gsys_lowest_bit(bits);
            REQUIRE(reader, set->count < count && gsys_slots_live(&state->objects, slot), "member");
            if (tag) {
                gsys_index_give(state, tag, slot);
            } else {
                gsys_index_set_add(state, set, slot);
            }
        }
        lowest = word + 1;
    }
    return GSYS_OK;
}

static gsys_result read_terms(gsys_env *env, const index_state *state, index_terms *terms,
                              gsys_reader *reader) {
    terms->all_count = gsys_read_u32(reader);
    terms->any_count = gsys_read_u32(reader);
    GSYS_TRY(gsys_read_array(reader, env, &terms->tags));
    REQUIRE(reader, (uint64_t)terms->all_count + terms->any_count <= terms->tags.count, "query");
    gsys_index_query query = gsys_index_terms_query(terms), checked;
    REQUIRE(reader, gsys_index_read_query(state, &query, &checked) == GSYS_OK, "tags in a query");
    gsys_index_renew_terms(state, terms);
    return GSYS_OK;
}

static gsys_result read_objects(gsys_env *env, index_state *state, gsys_reader *reader) {
    GSYS_TRY(gsys_slots_read(env, &state->objects, reader));
    uint32_t count = state->objects.generations.count;
    GSYS_TRY(gsys_index_object_room(env, state, count));
    state->ids.count = count;
    for (uint32_t slot = 0; slot < count; slot++) {
        bool live = gsys_slots_live(&state->objects, slot);
        state->ids.data[slot] = live ? gsys_read_u64(reader) : 0;
        state->live_counts.data[slot >> 12] += live;
    }
    for (uint32_t left = gsys_read_count(reader, 8), lowest = 0; left > 0; left--) {
        uint32_t slot = gsys_read_u32(reader);
        REQUIRE(reader, slot >= lowest && gsys_slots_live(&state->objects, slot), "named object");
        GSYS_TRY(check_name(reader, gsys_index_name_object(env, state, slot, gsys_read_string(reader))));
        lowest = slot + 1;
    }
    return reader->result;
}

// `generations` are version 1's, or NULL.
static gsys_result read_tag(gsys_env *env, index_state *state, const char *generations, gsys_reader *reader) {
    uint32_t rank = gsys_slots_add(&state->ranks), generation = 1;
    state->tag_by_rank.data[rank] = GSYS_NONE;
    if (generations) memcpy(&generation, generations + rank * sizeof generation, sizeof generation);
    if (!(generation & 1)) return GSYS_OK;
    const char *name = gsys_read_string(reader);
    if (!generations && !name[0]) return reader->result;
    gsys_tag old_handle = generations ? (uint64_t)generation << 32 | rank : gsys_read_u64(reader);

    index_tag *tag = NULL;
    GSYS_TRY(check_name(reader, gsys_index_add_tag(env, state, name, 0, &tag)));
    tag->rank = rank;
    state->tag_by_rank.data[rank] = tag->members.owner;
    if (!old_handle) return GSYS_OK;
    REQUIRE(reader, !index_tag_of(state, old_handle), "handle of a tag");
    GSYS_TRY(gsys_map_reserve_extra(env, &state->tag_by_old_handle, 1));
    gsys_map_put(&state->tag_by_old_handle, old_handle, tag->members.owner);
    tag->old_handle = old_handle;
    return GSYS_OK;
}

static gsys_result read_tags(gsys_env *env, index_state *state, gsys_reader *reader) {
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t));
    const char *generations =
        reader->version == 1 ? gsys_read_view(reader, (uint64_t)count * sizeof(uint32_t)) : NULL;
    REQUIRE(reader, count <= GSYS_INDEX_MAX_TAGS, "tag count");
    GSYS_TRY(gsys_index_room_for_tags(env, state, count));
    for (uint32_t rank = 0; rank < count; rank++) GSYS_TRY(read_tag(env, state, generations, reader));
    for (uint32_t rank = 0; rank < count; rank++) {
        uint32_t slot = state->tag_by_rank.data[rank];
        if (slot == GSYS_NONE) {
            gsys_index_free_rank(state, rank);
        } else if (!state->tags.data[slot].is_family) {
            GSYS_TRY(read_set(env, state, &state->tags.data[slot], &state->tags.data[slot].members, reader));
        }
    }
    return GSYS_OK;
}

static gsys_result note_watch_handle(gsys_env *env, index_state *state, gsys_index_watch handle,
                                     uint32_t slot, gsys_reader *reader) {
    REQUIRE(reader, handle && gsys_map_get(&state->watch_by_handle, handle) == GSYS_NONE,
            "handle of a watch");
    GSYS_TRY(gsys_map_reserve_extra(env, &state->watch_by_handle, 1));
    gsys_map_put(&state->watch_by_handle, handle, slot);
    return GSYS_OK;
}

static gsys_result read_watch(gsys_env *env, index_state *state, uint32_t slot, gsys_reader *reader) {
    index_watch *watch = &state->watches.data[slot];
    bool is_old = reader->version == 1;
    watch->handle = is_old ? gsys_slots_handle(&state->watch_slots, slot) : gsys_read_u64(reader);
    watch->old_handle = is_old ? 0 : gsys_read_u64(reader);
    GSYS_TRY(note_watch_handle(env, state, watch->handle, slot, reader));
    if (watch->old_handle) GSYS_TRY(note_watch_handle(env, state, watch->old_handle, slot, reader));
    GSYS_TRY(read_terms(env, state, &watch->terms, reader));
    gsys_index_start_watch(state, slot);
    GSYS_TRY(read_set(env, state, NULL, &watch->seen, reader));
    GSYS_TRY(gsys_read_array(reader, env, &watch->departed));
    return gsys_array_reserve_extra(env, &watch->departed, watch->seen.count);
}

static gsys_result read_issued_watches(gsys_env *env, index_state *state, gsys_reader *reader) {
    GSYS_TRY(gsys_read_array(reader, env, &state->setup_watches));
    for (uint32_t i = 0; i < state->setup_watches.count; i++) {
        uint32_t slot = gsys_map_get(&state->watch_by_handle, state->setup_watches.data[i]);
        if (slot < INDEX_ENDED) {
            state->watches.data[slot].is_setup = 1;
        } else {
            GSYS_TRY(note_watch_handle(env, state, state->setup_watches.data[i], INDEX_ENDED, reader));
        }
    }
    state->later_watches = gsys_read_u64(reader);
    return reader->result;
}

static gsys_result read_watches(gsys_env *env, index_state *state, gsys_reader *reader) {
    GSYS_TRY(gsys_slots_read(env, &state->watch_slots, reader));
    uint32_t count = state->watch_slots.generations.count;
    REQUIRE(reader, count <= GSYS_INDEX_MAX_TAGS, "watch count");
    GSYS_TRY(gsys_array_reserve_nested(env, &state->watches, count));
    state->watches.count = count;
    for (uint32_t slot = 0; slot < count; slot++) {
        if (gsys_slots_live(&state->watch_slots, slot)) GSYS_TRY(read_watch(env, state, slot, reader));
    }
    if (reader->version > 1) GSYS_TRY(read_issued_watches(env, state, reader));
    GSYS_TRY(gsys_read_events(reader, env, &state->events, gsys_index_event, id));
    for (uint32_t i = 0; i < state->events.count; i++) {
        gsys_index_event event = state->events.data[i];
        bool left = event.kind == GSYS_INDEX_EVENT_LEFT;
        REQUIRE(reader, (left || event.kind == GSYS_INDEX_EVENT_ENTERED) && event.removed <= left, "event");
    }
    return GSYS_OK;
}

static gsys_result read_search(gsys_env *env, const index_state *state, index_search *search,
                               gsys_reader *reader) {
    GSYS_TRY(read_terms(env, state, &search->terms, reader));
    index_trail *trail = &search->trail;
    trail->flags = gsys_read_u32(reader);
    trail->done = gsys_read_u32(reader);
    trail->next_slot = gsys_read_u32(reader);
    trail->end_slot = gsys_read_u32(reader);
    trail->overflowed = gsys_read_u32(reader);
    trail->most_finalists = gsys_read_u32(reader);
    trail->scored = gsys_read_u64(reader);
    REQUIRE(reader, trail->flags <= GSYS_INDEX_SEARCH_FIRST && (trail->done | trail->overflowed) <= 1,
            "search");
    REQUIRE(reader, trail->next_slot <= trail->end_slot && trail->end_slot <= state->ids.count,
            "search range");
    GSYS_TRY(gsys_read_array(reader, env, &search->finalists));
    uint32_t most = trail->most_finalists;
    bool possible = most == INDEX_FINALISTS || (most > INDEX_FINALISTS && most <= trail->end_slot);
    REQUIRE(reader, possible && search->finalists.count <= most, "count of finalists");
    return GSYS_OK;
}

static gsys_result read_searches(gsys_env *env, index_state *state, gsys_reader *reader) {
    GSYS_TRY(gsys_slots_read(env, &state->search_slots, reader));
    uint32_t count = state->search_slots.generations.count;
    GSYS_TRY(gsys_array_reserve_nested(env, &state->searches, count));
    state->searches.count = count;
    for (uint32_t slot = 0; slot < count; slot++) {
        if (!gsys_slots_live(&state->search_slots, slot)) continue;
        GSYS_TRY(read_search(env, state, &state->searches.data[slot], reader));
        gsys_index_start_search(state, slot);
    }
    return GSYS_OK;
}

static gsys_result read_state(gsys_env *env, index_state *state, gsys_reader *reader) {
    state->now = gsys_read_u64(reader);
    state->has_updated = reader->version == 1 || gsys_read_u8(reader) != 0;
    GSYS_TRY(read_objects(env, state, reader));
    GSYS_TRY(read_tags(env, state, reader));
    GSYS_TRY(read_watches(env, state, reader));
    return read_searches(env, state, reader);
}

gsys_result gsys_index_prepare(gsys_instance *instance, void *staged, gsys_reader *reader) {
    GSYS_TRY(gsys_read_try(reader, read_state(&instance->env, staged, reader)));
    return gsys_read_try(reader, gsys_index_carry_over_load((gsys_index *)instance, staged, reader));
}
