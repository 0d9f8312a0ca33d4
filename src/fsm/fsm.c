// The instance: creating and destroying it, and its part in snapshots.
#include "stored.h"

enum {
    DEFAULT_CHAIN_LIMIT = 10000,
    MAX_CHAIN_LIMIT = 1 << 30
};

static const gsys_module fsm_module = {
    .name = "fsm",
    .version = 2,
    .size = sizeof(gsys_fsm),
    .state_offset = offsetof(gsys_fsm, state),
    .state_size = sizeof(fsm_state),
    .visit = gsys_fsm_visit_state,
    .write = gsys_fsm_write,
    .hash = gsys_fsm_write_hashed,
    .prepare = gsys_fsm_prepare,
    .commit = gsys_fsm_commit,
};

gsys_result gsys_fsm_create(const gsys_fsm_desc *desc, gsys_fsm **fsm) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    *fsm = NULL;
    gsys_fsm_desc ours;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    if (ours.chain_limit > MAX_CHAIN_LIMIT) return GSYS_ERR_LIMIT;
    gsys_result result;
    gsys_fsm *made = gsys_instance_create(&fsm_module, ours.host, &result);
    if (!made) return result;
    gsys_fsm_start_state(&made->state);
    made->chain_limit = ours.chain_limit ? ours.chain_limit : DEFAULT_CHAIN_LIMIT;
    made->user = ours.user;
    made->run = (gsys_fsm_run){.size = sizeof made->run, .fsm = made};
    made->running = made->driving = made->first_chore = GSYS_NONE;
    result = gsys_array_resize(&made->base.env, &made->scripts, GSYS_FSM_IDLE + 1);
    if (result == GSYS_OK) {
        *fsm = made;
    } else {
        gsys_instance_destroy(&made->base);
    }
    return result;
}

gsys_result gsys_fsm_destroy(gsys_fsm *fsm) {
    if (!fsm) return GSYS_OK;
    if (fsm->base.busy) return GSYS_ERR_BUSY;
    fsm->closing = true;
    for (uint32_t slot = 0; slot < fsm->state.tasks.count; slot++) {
        if (!fsm_is_machine(&fsm->state, slot)) continue;
        gsys_fsm_remove(fsm, gsys_slots_handle(&fsm->state.slots, slot));
    }
    gsys_fsm_free_definitions(fsm);
    gsys_instance_destroy(&fsm->base);
    return GSYS_OK;
}

gsys_result gsys_fsm_reserve(gsys_fsm *fsm, uint32_t count) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    if (!fsm_is_changeable(fsm)) return GSYS_ERR_BUSY;
    fsm_disturb(fsm);
    uint32_t live = fsm->state.slots.live_count;
    return gsys_fsm_room(fsm, &fsm->state, (fsm_needs){.tasks = count > live ? count - live : 0});
}

uint64_t gsys_fsm_memory(const gsys_fsm *fsm) {
    return fsm ? gsys_instance_memory(&fsm->base) : 0;
}

uint64_t gsys_fsm_now(const gsys_fsm *fsm) {
    return fsm ? fsm->state.at.now : 0;
}

gsys_result gsys_fsm_events(const gsys_fsm *fsm, gsys_span *events) {
    if (!fsm || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&fsm->state.events);
    if (fsm->state.at.unfinished) events->count = 0;
    return GSYS_OK;
}

gsys_result gsys_fsm_set_trace(gsys_fsm *fsm, gsys_fsm_trace_fn *trace, void *user) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    if (fsm->sealed) return GSYS_ERR_BUSY;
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
