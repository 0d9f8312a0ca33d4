// The instance: creating and destroying it, its accessors, and its entry points for snapshots.
#include "save.h"

enum {
    DEFAULT_CHAIN_LIMIT = 10000,
    MAX_CHAIN_LIMIT = 1 << 30
};

static const gsys_module fsm_module = {
    .name = "fsm",
    .version = 2,
    .size = sizeof(gsys_fsm),
    .state_offset = offsetof(gsys_fsm, runtime),
    .state_size = sizeof(fsm_runtime),
    .visit = gsys_fsm_visit_runtime,
    .write = gsys_fsm_write,
    .hash = gsys_fsm_write_hashed,
    .prepare = gsys_fsm_prepare,
    .commit = gsys_fsm_commit,
    .validate = GSYS_VALIDATOR(gsys_fsm_validate),
};

gsys_result gsys_fsm_create(const gsys_fsm_desc *desc, gsys_fsm **fsm) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    *fsm = NULL;
    gsys_fsm_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (settings.chain_limit > MAX_CHAIN_LIMIT) return GSYS_ERR_LIMIT;
    gsys_result result;
    gsys_fsm *created = gsys_instance_create(&fsm_module, settings.host, &result);
    if (!created) return result;
    gsys_fsm_init_runtime(&created->runtime);
    created->chain_limit = settings.chain_limit ? settings.chain_limit : DEFAULT_CHAIN_LIMIT;
    created->user = settings.user;
    created->run = (gsys_fsm_run){.size = sizeof created->run, .fsm = created};
    created->running_task = created->current_machine = created->first_deferred_cancel = GSYS_NONE;
    result = gsys_array_resize(&created->base.env, &created->definitions, GSYS_FSM_IDLE + 1);
    if (result == GSYS_OK) {
        *fsm = created;
    } else {
        gsys_instance_destroy(&created->base);
    }
    return result;
}

gsys_result gsys_fsm_destroy(gsys_fsm *fsm) {
    if (!fsm) return GSYS_OK;
    if (fsm->base.busy) return GSYS_ERR_BUSY;
    fsm->is_destroying = true;
    for (uint32_t slot = 0; slot < fsm->runtime.tasks.count; slot++) {
        if (!fsm_is_machine(&fsm->runtime, slot)) continue;
        gsys_fsm_remove(fsm, gsys_slots_handle(&fsm->runtime.slots, slot));
    }
    gsys_fsm_free_definitions(fsm);
    gsys_instance_destroy(&fsm->base);
    return GSYS_OK;
}

gsys_result gsys_fsm_reserve(gsys_fsm *fsm, uint32_t count) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    if (!fsm_may_change(fsm)) return GSYS_ERR_BUSY;
    fsm_leave_fast_path(fsm);
    uint32_t live_count = fsm->runtime.slots.live_count;
    uint32_t extra_tasks = count > live_count ? count - live_count : 0;
    return gsys_fsm_reserve_extra(fsm, &fsm->runtime, (fsm_reservation){.tasks = extra_tasks});
}

uint64_t gsys_fsm_memory(const gsys_fsm *fsm) {
    return fsm ? gsys_instance_memory(&fsm->base) : 0;
}

uint64_t gsys_fsm_now(const gsys_fsm *fsm) {
    return fsm ? fsm->runtime.scalars.now : 0;
}

gsys_result gsys_fsm_events(const gsys_fsm *fsm, gsys_span *events) {
    if (!fsm || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&fsm->runtime.events);
    if (fsm->runtime.scalars.is_mid_tick) events->count = 0;
    return GSYS_OK;
}

gsys_result gsys_fsm_set_trace(gsys_fsm *fsm, gsys_fsm_trace_fn *trace, void *user) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    if (fsm->is_read_only) return GSYS_ERR_BUSY;
    fsm->trace = trace;
    fsm->trace_user = user;
    return GSYS_OK;
}

gsys_result gsys_fsm_save(const gsys_fsm *fsm, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save(fsm ? &fsm->base : NULL, out, capacity, size);
}

gsys_result gsys_fsm_load(gsys_fsm *fsm, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load(gsys_fsm_instance(fsm), bytes, size, error);
}

uint64_t gsys_fsm_hash(const gsys_fsm *fsm) {
    return gsys_instance_hash(fsm ? &fsm->base : NULL);
}

gsys_instance *gsys_fsm_instance(gsys_fsm *fsm) {
    return fsm ? &fsm->base : NULL;
}
