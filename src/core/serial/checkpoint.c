// Checkpoints: in-memory copies of a set of instances, for rollback.
//
// A checkpoint has one buffer, which holds the visited state of each instance in turn. For each instance
// whose module has gsys_delta_hooks, it also has a delta checkpoint. Taking and restoring both make two
// passes: the first reserves memory and may fail, and the second copies and cannot fail.
#include "instance.h"

typedef struct delta_checkpoint {
    const gsys_delta_hooks *hooks;
    void *data;
} delta_checkpoint;

struct gsys_checkpoint {
    gsys_env env;
    GSYS_ARRAY(gsys_checkpoint_entry) entries; // one for each instance, inner instances included
    GSYS_ARRAY(delta_checkpoint) deltas;       // all that were ever needed, kept for reuse
    uint8_t *copy;
    uint64_t capacity; // of `copy`
};

gsys_result gsys_checkpoint_create(const gsys_checkpoint_desc *desc, gsys_checkpoint **checkpoint) {
    if (!checkpoint) return GSYS_ERR_ARGUMENT;
    *checkpoint = NULL;
    gsys_checkpoint_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (settings.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result;
    *checkpoint = gsys_env_create(settings.host, sizeof **checkpoint, &result);
    return result;
}

static void link_entries(gsys_checkpoint *checkpoint) {
    for (uint32_t i = 0; i < checkpoint->entries.count; i++) {
        gsys_checkpoint_entry *entry = &checkpoint->entries.data[i];
        if (!entry->instance) continue;
        entry->previous = NULL;
        entry->next = entry->instance->checkpoints;
        if (entry->next) entry->next->previous = entry;
        entry->instance->checkpoints = entry;
    }
}

static void unlink_entries(gsys_checkpoint *checkpoint) {
    for (uint32_t i = 0; i < checkpoint->entries.count; i++) {
        const gsys_checkpoint_entry *entry = &checkpoint->entries.data[i];
        if (!entry->instance) continue;
        if (entry->previous) {
            entry->previous->next = entry->next;
        } else {
            GSYS_ASSERT(entry->instance->checkpoints == entry);
            entry->instance->checkpoints = entry->next;
        }
        if (entry->next) entry->next->previous = entry->previous;
    }
}

gsys_result gsys_checkpoint_destroy(gsys_checkpoint *checkpoint) {
    if (!checkpoint) return GSYS_OK;
    unlink_entries(checkpoint);
    for (uint32_t i = 0; i < checkpoint->deltas.count; i++) {
        delta_checkpoint delta = checkpoint->deltas.data[i];
        delta.hooks->release(&checkpoint->env, delta.data);
        gsys_free(&checkpoint->env, delta.data, delta.hooks->size);
    }
    gsys_array_free(&checkpoint->env, &checkpoint->deltas);
    gsys_array_free(&checkpoint->env, &checkpoint->entries);
    gsys_free(&checkpoint->env, checkpoint->copy, checkpoint->capacity);
    gsys_env_destroy(&checkpoint->env, sizeof *checkpoint);
    return GSYS_OK;
}

static void visit_instance(gsys_visitor *visitor, gsys_instance *instance) {
    visitor->env = &instance->env;
    instance->module->visit(visitor, gsys_instance_state(instance));
}

static gsys_result reserve_copy(gsys_checkpoint *checkpoint, uint64_t size) {
    if (size <= checkpoint->capacity) return GSYS_OK;
    uint64_t capacity = size + size / 8; // a world that grows slowly should not allocate at every tick
    uint8_t *copy = gsys_alloc(&checkpoint->env, capacity);
    if (!copy) return GSYS_ERR_MEMORY;
    gsys_free(&checkpoint->env, checkpoint->copy, checkpoint->capacity);
    checkpoint->copy = copy;
    checkpoint->capacity = capacity;
    return GSYS_OK;
}

// Growing moves the entries, so they are unlinked from their instances' lists meanwhile.
static gsys_result reserve_entries(gsys_checkpoint *checkpoint, uint32_t count) {
    if (count <= checkpoint->entries.capacity) return GSYS_OK;
    unlink_entries(checkpoint);
    gsys_result result = gsys_array_reserve(&checkpoint->env, &checkpoint->entries, count);
    link_entries(checkpoint);
    return result;
}

// Returns the first delta checkpoint with these hooks from index `*next` on, and moves `*next` past it. Adds
// one if there is none. Returns NULL if memory runs out.
static void *find_or_add_delta(gsys_checkpoint *checkpoint, const gsys_delta_hooks *hooks, uint32_t *next) {
    while (*next < checkpoint->deltas.count && checkpoint->deltas.data[*next].hooks != hooks) ++*next;
    if (*next == checkpoint->deltas.count) {
        if (gsys_array_reserve_extra(&checkpoint->env, &checkpoint->deltas, 1) != GSYS_OK) return NULL;
        void *data = gsys_alloc_zeroed(&checkpoint->env, hooks->size);
        if (!data) return NULL;
        gsys_array_push(&checkpoint->deltas, (delta_checkpoint){hooks, data});
    }
    return checkpoint->deltas.data[(*next)++].data;
}

// Reserves all that taking a checkpoint of these parts needs.
static gsys_result reserve_for_take(gsys_checkpoint *checkpoint, const gsys_part *parts, uint32_t count) {
    gsys_visitor measure = {.mode = GSYS_VISIT_MEASURE};
    for (uint32_t i = 0, next = 0; i < count; i++) {
        for (gsys_instance *instance = parts[i].instance; instance; instance = instance->inner) {
            const gsys_delta_hooks *hooks = instance->module->delta_hooks;
            visit_instance(&measure, instance);
            if (!hooks) continue;
            void *delta = find_or_add_delta(checkpoint, hooks, &next);
            if (!delta) return GSYS_ERR_MEMORY;
            GSYS_TRY(hooks->reserve_take(instance, delta, &checkpoint->env));
        }
    }
    GSYS_TRY(reserve_entries(checkpoint, 2 * count)); // each part may have an inner instance
    return reserve_copy(checkpoint, measure.offset);
}

gsys_result gsys_checkpoint_take(gsys_checkpoint *checkpoint, const gsys_part *parts, uint32_t count) {
    if (!checkpoint) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_parts_check(parts, count, NULL));
    GSYS_TRY(reserve_for_take(checkpoint, parts, count));

    gsys_visitor take = {.mode = GSYS_VISIT_TAKE, .copy = checkpoint->copy};
    unlink_entries(checkpoint);
    checkpoint->entries.count = 0;
    for (uint32_t i = 0, next = 0; i < count; i++) {
        for (gsys_instance *instance = parts[i].instance; instance; instance = instance->inner) {
            const gsys_delta_hooks *hooks = instance->module->delta_hooks;
            void *delta = hooks ? find_or_add_delta(checkpoint, hooks, &next) : NULL;
            GSYS_ASSERT(!hooks || delta);
            visit_instance(&take, instance);
            if (hooks) hooks->take(instance, delta);
            gsys_checkpoint_entry entry = {.instance = instance, .delta = delta, .epoch = instance->epoch};
            gsys_array_push(&checkpoint->entries, entry);
        }
    }
    GSYS_ASSERT(take.offset <= checkpoint->capacity);
    link_entries(checkpoint);
    return GSYS_OK;
}

gsys_result gsys_checkpoint_restore(const gsys_checkpoint *checkpoint) {
    if (!checkpoint) return GSYS_ERR_ARGUMENT;
    const gsys_checkpoint_entry *entries = checkpoint->entries.data;
    uint32_t count = checkpoint->entries.count;
    if (count == 0) return GSYS_ERR_STATE;
    for (uint32_t i = 0; i < count; i++) {
        if (!entries[i].instance) return GSYS_ERR_STATE;
        if (entries[i].instance->busy) return GSYS_ERR_BUSY;
        if (entries[i].instance->epoch != entries[i].epoch) return GSYS_ERR_STATE;
    }
    gsys_visitor reserve = {.mode = GSYS_VISIT_RESERVE, .copy = checkpoint->copy};
    for (uint32_t i = 0; i < count; i++) {
        gsys_instance *instance = entries[i].instance;
        if (entries[i].delta)
            GSYS_TRY(instance->module->delta_hooks->reserve_restore(instance, entries[i].delta));
        if (instance->module->prepare_restore && reserve.result == GSYS_OK)
            GSYS_TRY(instance->module->prepare_restore(instance, &reserve));
        visit_instance(&reserve, instance);
    }
    GSYS_TRY(reserve.result);

    gsys_visitor restore = {.mode = GSYS_VISIT_RESTORE, .copy = checkpoint->copy};
    for (uint32_t i = 0; i < count; i++) {
        gsys_instance *instance = entries[i].instance;
        if (entries[i].delta) instance->module->delta_hooks->restore(instance, entries[i].delta);
        visit_instance(&restore, instance);
    }
    GSYS_ASSERT(restore.offset == reserve.offset);
    // Commit last, so that an instance that depends on another sees the other's restored state.
    for (uint32_t i = 0; i < count; i++) {
        if (entries[i].instance->module->commit) entries[i].instance->module->commit(entries[i].instance);
    }
    return GSYS_OK;
}

uint64_t gsys_checkpoint_memory(const gsys_checkpoint *checkpoint) {
    return checkpoint ? checkpoint->env.bytes : 0;
}
