// The instance: making, freeing, saving and restoring it. The layout is in state.h.
#include "state.h"

static void walk_objects(gsys_walk *walk, index_state *state) {
    gsys_slots_walk(walk, &state->objects);
    gsys_walk_room(walk, &state->ids);
    gsys_walk_array(walk, &state->ids);
    gsys_walk_array(walk, &state->live_counts);
    gsys_walk_array(walk, &state->masks);
    gsys_walk_array(walk, &state->roots);
    gsys_walk_array(walk, &state->links);
    gsys_walk_value(walk, &state->free_link);
    gsys_walk_value(walk, &state->links_in_use);
    gsys_walk_value(walk, &state->object_room);
    gsys_walk_value(walk, &state->reserved);
    gsys_walk_value(walk, &state->layer_count);
    gsys_walk_value(walk, &state->columns_in_use);
    gsys_walk_value(walk, &state->column_owners);
    gsys_names_walk(walk, &state->object_names);
    gsys_walk_array(walk, &state->object_by_name);
    gsys_map_walk(walk, &state->name_by_object);
}

void gsys_index_walk_state(gsys_walk *walk, void *data) {
    index_state *state = data;
    gsys_walk_value(walk, &state->last_serial); // first, for gsys_index_prepare_restore
    gsys_walk_value(walk, &state->edits);
    gsys_walk_value(walk, &state->now);
    walk_objects(walk, state);

    gsys_walk_nested(walk, &state->tags, gsys_index_walk_tag);
    gsys_names_walk(walk, &state->tag_names);
    gsys_walk_array(walk, &state->tag_hints);
    gsys_walk_value(walk, &state->hint_mask);
    gsys_map_walk(walk, &state->tag_by_old_handle);
    gsys_slots_walk(walk, &state->ranks);
    gsys_walk_array(walk, &state->tag_by_rank);
    gsys_walk_value(walk, &state->first_dotted);
    gsys_walk_value(walk, &state->dotted_root);

    gsys_slots_walk(walk, &state->watch_slots);
    gsys_walk_nested(walk, &state->watches, gsys_index_walk_watch);
    gsys_map_walk(walk, &state->watch_by_handle);
    gsys_walk_array(walk, &state->setup_watches);
    gsys_walk_value(walk, &state->later_watches);
    gsys_walk_value(walk, &state->has_updated);
    gsys_walk_array(walk, &state->dirty);
    gsys_walk_value(walk, &state->updated);
    gsys_walk_value(walk, &state->open_watches);
    gsys_walk_value(walk, &state->has_news);
    gsys_walk_array(walk, &state->events);

    gsys_slots_walk(walk, &state->search_slots);
    gsys_walk_nested(walk, &state->searches, gsys_index_walk_search);
}

static void commit(gsys_instance *instance) {
    gsys_index *index = (gsys_index *)instance;
    if (index->merged) {
        index_state restored = index->state;
        index->state = *index->merged;
        *index->merged = restored;
        gsys_index_free_merged(index);
    }
    for (uint32_t i = 0; i < index->rosters.count; i++) index->rosters.data[i].built = 0;
    index->restores++;
}

static const gsys_module index_module = {
    .name = "index",
    .version = 2,
    .size = sizeof(gsys_index),
    .state_offset = offsetof(gsys_index, state),
    .state_size = sizeof(index_state),
    .walk = gsys_index_walk_state,
    .write = gsys_index_write,
    .prepare = gsys_index_prepare,
    .commit = commit,
    .prepare_restore = gsys_index_prepare_restore,
};

gsys_result gsys_index_create(const gsys_index_desc *desc, gsys_index **index) {
    if (!index) return GSYS_ERR_ARGUMENT;
    *index = NULL;
    gsys_index_desc ours;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    if (ours.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result = GSYS_OK;
    gsys_index *created = gsys_instance_create(&index_module, ours.host, &result);
    if (!created) return result;
    result = gsys_index_room_for_tags(&created->base.env, &created->state, 0);
    if (result == GSYS_OK) {
        *index = created;
    } else {
        gsys_index_destroy(created);
    }
    return result;
}

gsys_result gsys_index_destroy(gsys_index *index) {
    if (!index) return GSYS_OK;
    if (index->base.busy) return GSYS_ERR_BUSY;
    gsys_env *env = &index->base.env;
    for (uint32_t i = 0; i < index->rosters.count; i++) gsys_array_free(env, &index->rosters.data[i].values);
    gsys_array_free(env, &index->rosters);
    gsys_array_free(env, &index->next_events);
    gsys_array_free(env, &index->dirty_words);
    gsys_index_free_merged(index);
    gsys_instance_destroy(&index->base);
    return GSYS_OK;
}

uint64_t gsys_index_memory(const gsys_index *index) {
    return gsys_instance_memory((const gsys_instance *)index);
}

gsys_result gsys_index_save(const gsys_index *index, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save((const gsys_instance *)index, out, capacity, size);
}

gsys_result gsys_index_load(gsys_index *index, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load((gsys_instance *)index, bytes, size, error);
}

uint64_t gsys_index_hash(const gsys_index *index) {
    return gsys_instance_hash((const gsys_instance *)index);
}

gsys_instance *gsys_index_instance(gsys_index *index) {
    return (gsys_instance *)index;
}
