// Keeping the index's definitions (its tags, families and set-up watches) across a load or a restore.
//
// Every tag and family survives both. A set-up watch, which was added before the first update, survives a
// load unless the saved game had removed it. Later watches are state, like objects: a game that is rolled
// back must not get events from a watch that it has yet to add.
#include "state.h"

static gsys_result add_missing_tags(gsys_env *env, const index_state *current, index_state *incoming) {
    for (uint32_t slot = 0; slot < current->tags.count; slot++) {
        const index_tag *tag = &current->tags.data[slot];
        if (!tag->handle || index_tag_of(incoming, tag->handle)) continue;
        index_tag *added;
        GSYS_TRY(gsys_index_add_tag(env, incoming, index_name_of(current, tag), tag->serial, &added));
    }
    return GSYS_OK;
}

// ---- A load ----

// In version 1, a watch's handle was its slot and generation. If the game's set-up has added a watch of the
// same query before the load, the saved watch takes that handle too, and its events carry it.
static gsys_result match_v1_watches(gsys_env *env, const index_state *current, index_state *incoming) {
    for (uint32_t slot = 0; slot < incoming->watches.count; slot++) {
        index_watch *watch = &incoming->watches.data[slot];
        if (!watch->handle) continue;
        gsys_index_query query = gsys_index_terms_query(&watch->terms);
        gsys_index_watch handle = gsys_index_next_setup_handle(incoming, &query);
        if (gsys_map_get(&current->watch_by_handle, handle) == GSYS_NONE) continue;
        GSYS_TRY(gsys_map_reserve_extra(env, &incoming->watch_by_handle, 1));
        GSYS_TRY(gsys_array_reserve_extra(env, &incoming->setup_watches, 1));
        watch->v1_handle = watch->handle;
        watch->handle = handle;
        watch->is_setup = true;
        gsys_map_put(&incoming->watch_by_handle, handle, slot);
        gsys_array_push(&incoming->setup_watches, handle);
    }
    for (uint32_t i = 0; i < incoming->events.count; i++) {
        uint32_t slot = gsys_map_get(&incoming->watch_by_handle, incoming->events.data[i].watch);
        if (slot < INDEX_REMOVED_WATCH) incoming->events.data[i].watch = incoming->watches.data[slot].handle;
    }
    return GSYS_OK;
}

// Adds the set-up watches that the snapshot lacks, and reports any other watch that it lacks as dropped.
static gsys_result add_missing_watches(gsys_env *env, const index_state *current, index_state *incoming,
                                       gsys_reader *reader) {
    for (uint32_t slot = 0; slot < current->watches.count; slot++) {
        const index_watch *watch = &current->watches.data[slot];
        if (!watch->handle || gsys_map_get(&incoming->watch_by_handle, watch->handle) != GSYS_NONE) continue;
        if (watch->is_setup) {
            gsys_index_query query = gsys_index_terms_query(&watch->terms);
            GSYS_TRY(gsys_index_insert_watch(env, incoming, &query, watch->handle, true));
        } else {
            const gsys_u64s *tags = &watch->terms.tags;
            const char *name =
                tags->count ? index_name_of(current, index_tag_of(current, tags->data[0])) : "";
            GSYS_TRY(gsys_read_dropped(reader, "watch", name));
        }
    }
    return GSYS_OK;
}

gsys_result gsys_index_keep_definitions(gsys_index *index, index_state *staged, gsys_reader *reader) {
    gsys_env *env = &index->base.env;
    gsys_index_free_merged(index);
    GSYS_TRY(add_missing_tags(env, &index->state, staged));
    if (reader->version == 1) GSYS_TRY(match_v1_watches(env, &index->state, staged));
    return add_missing_watches(env, &index->state, staged, reader);
}

// ---- A restore ----

void gsys_index_free_merged(gsys_index *index) {
    if (!index->merged) return;
    gsys_visit_free(&index->base.env, gsys_index_visit_state, index->merged);
    gsys_free(&index->base.env, index->merged, sizeof *index->merged);
    index->merged = NULL;
}

static bool has_tag_newer_than(const index_state *state, uint64_t serial) {
    if (state->max_tag_serial <= serial) return false;
    for (uint32_t slot = 0; slot < state->tags.count; slot++) {
        if (state->tags.data[slot].serial > serial) return true;
    }
    return false;
}

// Reads a checkpoint's copy of the state into a zeroed state.
static gsys_result read_checkpoint(gsys_env *env, index_state *state, const gsys_visitor *checkpoint) {
    gsys_visitor reserve = {
        .mode = GSYS_VISIT_RESERVE, .env = env, .copy = checkpoint->copy, .offset = checkpoint->offset};
    gsys_visitor restore = reserve;
    gsys_index_visit_state(&reserve, state);
    GSYS_TRY(reserve.result);
    restore.mode = GSYS_VISIT_RESTORE;
    gsys_index_visit_state(&restore, state);
    return gsys_index_reserve_tags(env, state, 0);
}

// Adding a family needs memory for its members, and committing a restore cannot fail. So the restored state
// is built here, in separate memory, and the commit only swaps it in.
gsys_result gsys_index_prepare_restore(gsys_instance *instance, const gsys_visitor *checkpoint) {
    gsys_index *index = (gsys_index *)instance;
    gsys_index_free_merged(index);
    uint64_t max_tag_serial; // the checkpoint's, which is the first value in its copy
    memcpy(&max_tag_serial, checkpoint->copy + checkpoint->offset, sizeof max_tag_serial);
    if (!has_tag_newer_than(&index->state, max_tag_serial)) return GSYS_OK;

    index->merged = gsys_alloc_zeroed(&instance->env, sizeof *index->merged);
    if (!index->merged) return GSYS_ERR_MEMORY;
    gsys_result result = read_checkpoint(&instance->env, index->merged, checkpoint);
    if (result == GSYS_OK) result = add_missing_tags(&instance->env, &index->state, index->merged);
    if (result != GSYS_OK) gsys_index_free_merged(index);
    return result;
}
