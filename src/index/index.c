// The instance: creating and destroying it, and its gsys_module, through which the core saves and restores
// it. See state.h for the layout.
#include "index/kernels/kernels.h"

static void visit_objects(gsys_visitor *visitor, index_state *state) {
    gsys_slots_visit(visitor, &state->objects);
    gsys_visit_reserved(visitor, &state->ids);
    gsys_visit_array(visitor, &state->ids);
    gsys_visit_array(visitor, &state->live_counts);
    gsys_visit_array(visitor, &state->masks);
    gsys_visit_array(visitor, &state->membership_roots);
    gsys_visit_array(visitor, &state->memberships);
    gsys_visit_value(visitor, &state->free_membership);
    gsys_visit_value(visitor, &state->membership_count);
    gsys_visit_value(visitor, &state->object_capacity);
    gsys_visit_value(visitor, &state->reserved_objects);
    gsys_visit_value(visitor, &state->mask_layer_count);
    gsys_visit_value(visitor, &state->used_mask_bits);
    gsys_visit_value(visitor, &state->set_by_mask_bit);
    gsys_names_visit(visitor, &state->object_names);
    gsys_visit_array(visitor, &state->object_by_name);
    gsys_map_visit(visitor, &state->name_by_object);
}

void gsys_index_visit_state(gsys_visitor *visitor, void *data) {
    index_state *state = data;
    gsys_visit_value(visitor, &state->max_tag_serial); // gsys_index_prepare_restore needs it first
    gsys_visit_value(visitor, &state->edit_count);
    gsys_visit_value(visitor, &state->last_object_edit);
    gsys_visit_value(visitor, &state->now);
    visit_objects(visitor, state);

    gsys_visit_nested(visitor, &state->tags, gsys_index_visit_tag);
    gsys_names_visit(visitor, &state->tag_names);
    gsys_visit_array(visitor, &state->tag_cache);
    gsys_visit_value(visitor, &state->tag_cache_mask);
    gsys_map_visit(visitor, &state->tag_by_v1_handle);
    gsys_slots_visit(visitor, &state->ranks);
    gsys_visit_array(visitor, &state->tag_by_rank);
    gsys_visit_value(visitor, &state->first_dotted);
    gsys_visit_value(visitor, &state->dotted_root);

    gsys_slots_visit(visitor, &state->watch_slots);
    gsys_visit_nested(visitor, &state->watches, gsys_index_visit_watch);
    gsys_map_visit(visitor, &state->watch_by_handle);
    gsys_visit_array(visitor, &state->setup_watches);
    gsys_visit_value(visitor, &state->later_watch_count);
    gsys_visit_value(visitor, &state->has_updated);
    gsys_visit_array(visitor, &state->dirty);
    gsys_visit_value(visitor, &state->edit_count_at_update);
    gsys_visit_value(visitor, &state->untagged_watch_count);
    gsys_visit_value(visitor, &state->needs_update);
    gsys_visit_array(visitor, &state->events);

    gsys_slots_visit(visitor, &state->search_slots);
    gsys_visit_nested(visitor, &state->searches, gsys_index_visit_search);
}

// Runs after every load and restore.
static void commit(gsys_instance *instance) {
    gsys_index *index = (gsys_index *)instance;
    if (index->merged) {
        index_state restored = index->state;
        index->state = *index->merged;
        *index->merged = restored;
        gsys_index_free_merged(index);
    }
    index->state.journal = index->journal;
    gsys_index_invalidate_member_arrays(&index->tag_arrays);
    gsys_index_invalidate_member_arrays(&index->watch_arrays);
    index->restore_count++;
}

static const gsys_module index_module = {
    .name = "index",
    .version = 2,
    .size = sizeof(gsys_index),
    .state_offset = offsetof(gsys_index, state),
    .state_size = sizeof(index_state),
    .visit = gsys_index_visit_state,
    .write = gsys_index_write,
    .prepare = gsys_index_prepare,
    .commit = commit,
    .prepare_restore = gsys_index_prepare_restore,
    .validate = GSYS_VALIDATOR(gsys_index_validate),
};

gsys_result gsys_index_create(const gsys_index_desc *desc, gsys_index **index) {
    if (!index) return GSYS_ERR_ARGUMENT;
    *index = NULL;
    gsys_index_desc full_desc;
    GSYS_TRY(gsys_desc_read(&full_desc, sizeof full_desc, desc));
    if (full_desc.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result = GSYS_OK;
    gsys_index *created = gsys_instance_create(&index_module, full_desc.host, &result);
    if (!created) return result;
    created->kernels = GSYS_SIMD_SELECT(created->base.env.simd, gsys_index_kernels)();
    result = gsys_index_reserve_tags(&created->base.env, &created->state, 0);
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
    gsys_index_free_all_member_arrays(env, &index->tag_arrays);
    gsys_index_free_all_member_arrays(env, &index->watch_arrays);
    gsys_free(env, index->journal, sizeof *index->journal);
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
