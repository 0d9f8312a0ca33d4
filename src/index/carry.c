// Carrying the index's definitions over a load or a restore.
//
// Every tag and family outlasts both. A watch that was added before the first update outlasts a load, unless
// the saved game had removed it. Later watches are state, as objects are: a game that is taken back must not
// get events from a watch that it has yet to add.
#include "state.h"

static gsys_result carry_tags(gsys_env *env, const index_state *from, index_state *to) {
    for (uint32_t slot = 0; slot < from->tags.count; slot++) {
        const index_tag *tag = &from->tags.data[slot];
        if (!tag->handle || index_tag_of(to, tag->handle)) continue;
        index_tag *added;
        GSYS_TRY(gsys_index_add_tag(env, to, index_name_of(from, tag), tag->serial, &added));
    }
    return GSYS_OK;
}

// ---- Over a load ----

// Version 1 knew a watch by its slot. One that the game's set-up has added again gets that handle too, and
// reports under it.
static gsys_result match_old_watches(gsys_env *env, const index_state *from, index_state *to) {
    for (uint32_t slot = 0; slot < to->watches.count; slot++) {
        index_watch *watch = &to->watches.data[slot];
        if (!watch->handle) continue;
        gsys_index_query query = gsys_index_terms_query(&watch->terms);
        gsys_index_watch handle = gsys_index_setup_handle(to, &query);
        if (gsys_map_get(&from->watch_by_handle, handle) == GSYS_NONE) continue;
        GSYS_TRY(gsys_map_reserve_extra(env, &to->watch_by_handle, 1));
        GSYS_TRY(gsys_array_reserve_extra(env, &to->setup_watches, 1));
        watch->old_handle = watch->handle;
        watch->handle = handle;
        watch->is_setup = 1;
        gsys_map_put(&to->watch_by_handle, handle, slot);
        gsys_array_push(&to->setup_watches, handle);
    }
    for (uint32_t i = 0; i < to->events.count; i++) {
        uint32_t slot = gsys_map_get(&to->watch_by_handle, to->events.data[i].watch);
        if (slot < INDEX_ENDED) to->events.data[i].watch = to->watches.data[slot].handle;
    }
    return GSYS_OK;
}

static gsys_result carry_watches(gsys_env *env, const index_state *from, index_state *to,
                                 gsys_reader *reader) {
    for (uint32_t slot = 0; slot < from->watches.count; slot++) {
        const index_watch *watch = &from->watches.data[slot];
        if (!watch->handle || gsys_map_get(&to->watch_by_handle, watch->handle) != GSYS_NONE) continue;
        if (watch->is_setup) {
            gsys_index_query query = gsys_index_terms_query(&watch->terms);
            GSYS_TRY(gsys_index_make_watch(env, to, &query, watch->handle, true));
        } else {
            const gsys_u64s *tags = &watch->terms.tags;
            const char *name = tags->count ? index_name_of(from, index_tag_of(from, tags->data[0])) : "";
            GSYS_TRY(gsys_read_dropped(reader, "watch", name));
        }
    }
    return GSYS_OK;
}

gsys_result gsys_index_carry_over_load(gsys_index *index, index_state *staged, gsys_reader *reader) {
    gsys_env *env = &index->base.env;
    gsys_index_free_merged(index);
    GSYS_TRY(carry_tags(env, &index->state, staged));
    if (reader->version == 1) GSYS_TRY(match_old_watches(env, &index->state, staged));
    return carry_watches(env, &index->state, staged, reader);
}

// ---- Over a restore ----

void gsys_index_free_merged(gsys_index *index) {
    if (!index->merged) return;
    gsys_visit_free(&index->base.env, gsys_index_visit_state, index->merged);
    gsys_free(&index->base.env, index->merged, sizeof *index->merged);
    index->merged = NULL;
}

static bool has_tag_after(const index_state *state, uint64_t serial) {
    for (uint32_t slot = 0; state->last_serial > serial && slot < state->tags.count; slot++) {
        if (state->tags.data[slot].serial > serial) return true;
    }
    return false;
}

// Reads a checkpoint's copy into a zeroed state.
static gsys_result read_copy(gsys_env *env, index_state *state, const gsys_visitor *copy) {
    gsys_visitor reserve = {GSYS_VISIT_RESERVE, GSYS_OK, env, copy->copy, copy->offset}, restore = reserve;
    gsys_index_visit_state(&reserve, state);
    GSYS_TRY(reserve.result);
    restore.mode = GSYS_VISIT_RESTORE;
    gsys_index_visit_state(&restore, state);
    return gsys_index_room_for_tags(env, state, 0);
}

// A family that is carried needs memory for its members, so the restore is first made on the side.
gsys_result gsys_index_prepare_restore(gsys_instance *instance, const gsys_visitor *copy) {
    gsys_index *index = (gsys_index *)instance;
    gsys_index_free_merged(index);
    uint64_t last_serial;
    memcpy(&last_serial, copy->copy + copy->offset, sizeof last_serial);
    if (!has_tag_after(&index->state, last_serial)) return GSYS_OK;

    index->merged = gsys_alloc_zeroed(&instance->env, sizeof *index->merged);
    if (!index->merged) return GSYS_ERR_MEMORY;
    gsys_result result = read_copy(&instance->env, index->merged, copy);
    if (result == GSYS_OK) result = carry_tags(&instance->env, &index->state, index->merged);
    if (result != GSYS_OK) gsys_index_free_merged(index);
    return result;
}
