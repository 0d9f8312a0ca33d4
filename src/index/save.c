// Serialization and deserialization; docs/formats.md has the layout. A snapshot holds only the logical state,
// and nothing of the mask bits, the representations of sets or the hash maps.
//
// In version 1, the handles of tags and watches were slots and generations. A load keeps those as
// `v1_handle`, so that the handles in the host's own saved data stay valid.
#include "scan.h"

// ---- Writing ----

static void write_set(const gsys_index *index, const index_set *set, gsys_writer *writer) {
    gsys_write_u32(writer, set->count);
    index_filter filter;
    index_filter_from_set(&filter, set);
    index_scan scan;
    for (index_scan_start(&scan, index, &filter); index_scan_next(&scan);) {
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
    for (uint32_t slot = 0, remaining = state->name_by_object.count; remaining > 0; slot++) {
        uint32_t name_id = gsys_map_get(&state->name_by_object, slot);
        if (name_id == GSYS_NONE) continue;
        gsys_write_u32(writer, slot);
        gsys_write_string(writer, gsys_names_text(&state->object_names, name_id));
        remaining--;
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
        if (tag) gsys_write_u64(writer, tag->v1_handle);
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
        gsys_write_u64(writer, watch->v1_handle);
        write_terms(&watch->terms, writer);
        write_set(index, &watch->reported, writer);
        gsys_write_array(writer, &watch->removals);
    }
    gsys_write_array(writer, &state->setup_watches);
    gsys_write_u64(writer, state->later_watch_count);
}

static void write_search(const index_search *search, gsys_writer *writer) {
    const index_search_progress *progress = &search->progress;
    write_terms(&search->terms, writer);
    gsys_write_u32(writer, progress->flags);
    gsys_write_u32(writer, progress->is_done);
    gsys_write_u32(writer, progress->next_slot);
    gsys_write_u32(writer, progress->end_slot);
    gsys_write_u32(writer, progress->has_overflowed);
    gsys_write_u32(writer, progress->max_best);
    gsys_write_u64(writer, progress->scored_count);
    gsys_write_array(writer, &search->best);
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

// Fails the load unless `is_valid`. `subject` names the invalid data in the error message.
#define REQUIRE(reader, is_valid, subject)                                                                   \
    do {                                                                                                     \
        if (!gsys_read_check(reader, is_valid, subject)) return (reader)->result;                            \
    } while (0)

// A name that cannot be added means a corrupted snapshot, unless memory has run out.
static gsys_result check_name(gsys_reader *reader, gsys_result added) {
    REQUIRE(reader, added == GSYS_OK || added == GSYS_ERR_MEMORY, "name");
    return added;
}

// Reads the members of `set`. It belongs to `tag`, whose families gain the members too; or to a watch, if
// `tag` is NULL.
static gsys_result read_set(gsys_env *env, index_state *state, index_tag *tag, index_set *set,
                            gsys_reader *reader) {
    uint32_t count = gsys_read_u32(reader), max_slot = state->ids.count - 1;
    const uint64_t word_size = sizeof(uint32_t) + sizeof(uint64_t); // its index and its bits
    bool fits = count <= state->objects.live_count && count / 64 <= reader->left / word_size;
    REQUIRE(reader, fits, "member count");
    if (tag) {
        GSYS_TRY(gsys_index_reserve_tagging(env, state, tag, count, max_slot));
    } else {
        GSYS_TRY(gsys_index_set_reserve_extra(env, state, set, count, max_slot));
        GSYS_TRY(gsys_index_reserve_memberships(env, state, index_memberships_needed(set, count)));
    }
    for (uint32_t min_word = 0; set->count < count;) {
        uint32_t word = gsys_read_u32(reader);
        uint64_t bits = gsys_read_u64(reader);
        REQUIRE(reader, word >= min_word && word <= max_slot / 64 && bits, "set of members");
        for (; bits; bits &= bits - 1) {
            uint32_t slot = word * 64 + gsys_lowest_bit(bits);
            REQUIRE(reader, set->count < count && gsys_slots_live(&state->objects, slot), "member");
            if (tag) {
                gsys_index_tag_slot(state, tag, slot);
            } else {
                gsys_index_set_add(state, set, slot);
            }
        }
        min_word = word + 1;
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
    gsys_index_upgrade_terms(state, terms);
    return GSYS_OK;
}

static gsys_result read_objects(gsys_env *env, index_state *state, gsys_reader *reader) {
    GSYS_TRY(gsys_slots_read(env, &state->objects, reader));
    uint32_t count = state->objects.generations.count;
    GSYS_TRY(gsys_index_reserve_objects(env, state, count));
    state->ids.count = count;
    for (uint32_t slot = 0; slot < count; slot++) {
        bool is_live = gsys_slots_live(&state->objects, slot);
        state->ids.data[slot] = is_live ? gsys_read_u64(reader) : 0;
        state->live_counts.data[slot / INDEX_BLOCK_SLOTS] += is_live;
    }
    uint32_t name_count = gsys_read_count(reader, 2 * sizeof(uint32_t)); // each has a slot and a length
    for (uint32_t i = 0, min_slot = 0; i < name_count; i++) {
        uint32_t slot = gsys_read_u32(reader);
        REQUIRE(reader, slot >= min_slot && gsys_slots_live(&state->objects, slot), "named object");
        GSYS_TRY(check_name(reader, gsys_index_name_object(env, state, slot, gsys_read_string(reader))));
        min_slot = slot + 1;
    }
    return reader->result;
}

// Reads the tag of the next rank. If that rank is free, its entry in `tag_by_rank` is left as GSYS_NONE.
// `v1_generations` is NULL unless the snapshot is of version 1.
static gsys_result read_tag(gsys_env *env, index_state *state, const char *v1_generations,
                            gsys_reader *reader) {
    uint32_t rank = gsys_slots_add(&state->ranks);
    state->tag_by_rank.data[rank] = GSYS_NONE;
    const char *name;
    gsys_tag v1_handle;
    if (v1_generations) {
        uint32_t generation;
        memcpy(&generation, v1_generations + rank * sizeof generation, sizeof generation);
        if (generation % 2 == 0) return GSYS_OK;
        name = gsys_read_string(reader);
        v1_handle = (uint64_t)generation << 32 | rank;
    } else {
        name = gsys_read_string(reader);
        if (!name[0]) return reader->result;
        v1_handle = gsys_read_u64(reader);
    }

    index_tag *tag = NULL;
    GSYS_TRY(check_name(reader, gsys_index_add_tag(env, state, name, 0, &tag)));
    tag->rank = rank;
    state->tag_by_rank.data[rank] = index_tag_slot(tag);
    if (!v1_handle) return GSYS_OK;
    REQUIRE(reader, !index_tag_of(state, v1_handle), "handle of a tag");
    GSYS_TRY(gsys_map_reserve_extra(env, &state->tag_by_v1_handle, 1));
    gsys_map_put(&state->tag_by_v1_handle, v1_handle, index_tag_slot(tag));
    tag->v1_handle = v1_handle;
    return GSYS_OK;
}

static gsys_result read_tags(gsys_env *env, index_state *state, gsys_reader *reader) {
    uint32_t count = gsys_read_count(reader, sizeof(uint32_t));
    const char *v1_generations =
        reader->version == 1 ? gsys_read_view(reader, (uint64_t)count * sizeof(uint32_t)) : NULL;
    REQUIRE(reader, count <= GSYS_INDEX_MAX_TAGS, "tag count");
    GSYS_TRY(gsys_index_reserve_tags(env, state, count));
    for (uint32_t rank = 0; rank < count; rank++) GSYS_TRY(read_tag(env, state, v1_generations, reader));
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

static gsys_result map_watch_handle(gsys_env *env, index_state *state, gsys_index_watch handle, uint32_t slot,
                                    gsys_reader *reader) {
    REQUIRE(reader, handle && gsys_map_get(&state->watch_by_handle, handle) == GSYS_NONE,
            "handle of a watch");
    GSYS_TRY(gsys_map_reserve_extra(env, &state->watch_by_handle, 1));
    gsys_map_put(&state->watch_by_handle, handle, slot);
    return GSYS_OK;
}

static gsys_result read_watch(gsys_env *env, index_state *state, uint32_t slot, gsys_reader *reader) {
    index_watch *watch = &state->watches.data[slot];
    bool is_v1 = reader->version == 1;
    watch->handle = is_v1 ? gsys_slots_handle(&state->watch_slots, slot) : gsys_read_u64(reader);
    watch->v1_handle = is_v1 ? 0 : gsys_read_u64(reader);
    GSYS_TRY(map_watch_handle(env, state, watch->handle, slot, reader));
    if (watch->v1_handle) GSYS_TRY(map_watch_handle(env, state, watch->v1_handle, slot, reader));
    GSYS_TRY(read_terms(env, state, &watch->terms, reader));
    gsys_index_attach_watch(state, slot);
    GSYS_TRY(read_set(env, state, NULL, &watch->reported, reader));
    GSYS_TRY(gsys_read_array(reader, env, &watch->removals));
    return gsys_array_reserve_extra(env, &watch->removals, watch->reported.count);
}

static gsys_result read_setup_watches(gsys_env *env, index_state *state, gsys_reader *reader) {
    GSYS_TRY(gsys_read_array(reader, env, &state->setup_watches));
    for (uint32_t i = 0; i < state->setup_watches.count; i++) {
        uint32_t slot = gsys_map_get(&state->watch_by_handle, state->setup_watches.data[i]);
        if (slot < INDEX_REMOVED_WATCH) {
            index_watch *watch = &state->watches.data[slot];
            REQUIRE(reader, watch->handle == state->setup_watches.data[i] && !watch->is_setup,
                    "handle of a watch");
            watch->is_setup = true;
        } else {
            GSYS_TRY(map_watch_handle(env, state, state->setup_watches.data[i], INDEX_REMOVED_WATCH, reader));
        }
    }
    state->later_watch_count = gsys_read_u64(reader);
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
    if (reader->version > 1) GSYS_TRY(read_setup_watches(env, state, reader));
    GSYS_TRY(gsys_read_events(reader, env, &state->events, gsys_index_event, id));
    for (uint32_t i = 0; i < state->events.count; i++) {
        gsys_index_event event = state->events.data[i];
        bool has_left = event.kind == GSYS_INDEX_EVENT_LEFT;
        REQUIRE(reader, has_left || event.kind == GSYS_INDEX_EVENT_ENTERED, "event");
        REQUIRE(reader, event.removed == 0 || (event.removed == 1 && has_left), "event");
    }
    return GSYS_OK;
}

static gsys_result read_search(gsys_env *env, const index_state *state, index_search *search,
                               gsys_reader *reader) {
    GSYS_TRY(read_terms(env, state, &search->terms, reader));
    index_search_progress *progress = &search->progress;
    progress->flags = gsys_read_u32(reader);
    progress->is_done = gsys_read_u32(reader);
    progress->next_slot = gsys_read_u32(reader);
    progress->end_slot = gsys_read_u32(reader);
    progress->has_overflowed = gsys_read_u32(reader);
    progress->max_best = gsys_read_u32(reader);
    progress->scored_count = gsys_read_u64(reader);
    REQUIRE(reader, progress->flags <= GSYS_INDEX_SEARCH_FIRST, "search");
    REQUIRE(reader, progress->is_done <= 1 && progress->has_overflowed <= 1, "search");
    REQUIRE(reader, progress->next_slot <= progress->end_slot && progress->end_slot <= state->ids.count,
            "search range");
    GSYS_TRY(gsys_read_array(reader, env, &search->best));
    uint32_t max_best = progress->max_best;
    bool is_valid_limit =
        max_best >= INDEX_INITIAL_BEST && max_best <= GSYS_MAX(progress->end_slot, INDEX_INITIAL_BEST);
    bool fits = search->best.count <= (progress->is_done ? 1 : max_best);
    REQUIRE(reader, is_valid_limit && fits, "count of a search's best objects");
    REQUIRE(reader, gsys_index_are_scores_ordered(search), "scores of a search");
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
        gsys_index_attach_search(state, slot);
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
    return gsys_read_try(reader, gsys_index_keep_definitions((gsys_index *)instance, staged, reader));
}
