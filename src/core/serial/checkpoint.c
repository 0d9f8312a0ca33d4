// A checkpoint is one block that holds each instance's walked state in turn, and a mirror for each
// instance whose module keeps one.
#include "instance.h"

typedef struct kept_mirror {
    const gsys_delta_hooks *kind;
    void *data;
} kept_mirror;

struct gsys_checkpoint {
    gsys_env env;
    GSYS_ARRAY(gsys_checkpoint_entry) held;
    GSYS_ARRAY(kept_mirror) mirrors;
    uint8_t *copy;
    uint64_t capacity;
};

gsys_result gsys_checkpoint_create(const gsys_checkpoint_desc *desc, gsys_checkpoint **checkpoint) {
    if (!checkpoint) return GSYS_ERR_ARGUMENT;
    *checkpoint = NULL;
    gsys_checkpoint_desc own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, desc));
    if (own.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result;
    *checkpoint = gsys_env_create(own.host, sizeof **checkpoint, &result);
    return result;
}

static void link_entries(gsys_checkpoint *checkpoint) {
    for (uint32_t i = 0; i < checkpoint->held.count; i++) {
        gsys_checkpoint_entry *entry = &checkpoint->held.data[i];
        if (!entry->instance) continue;
        entry->previous = NULL;
        entry->next = entry->instance->checkpoints;
        if (entry->next) entry->next->previous = entry;
        entry->instance->checkpoints = entry;
    }
}

static void unlink_entries(gsys_checkpoint *checkpoint) {
    for (uint32_t i = 0; i < checkpoint->held.count; i++) {
        const gsys_checkpoint_entry *entry = &checkpoint->held.data[i];
        if (!entry->instance) continue;
        *(entry->previous ? &entry->previous->next : &entry->instance->checkpoints) = entry->next;
        if (entry->next) entry->next->previous = entry->previous;
    }
}

gsys_result gsys_checkpoint_destroy(gsys_checkpoint *checkpoint) {
    if (!checkpoint) return GSYS_OK;
    unlink_entries(checkpoint);
    for (uint32_t i = 0; i < checkpoint->mirrors.count; i++) {
        kept_mirror mirror = checkpoint->mirrors.data[i];
        mirror.kind->release(&checkpoint->env, mirror.data);
        gsys_free(&checkpoint->env, mirror.data, mirror.kind->size);
    }
    gsys_array_free(&checkpoint->env, &checkpoint->mirrors);
    gsys_array_free(&checkpoint->env, &checkpoint->held);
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

// Growing moves the entries, so they leave their lists for that time.
static gsys_result reserve_entries(gsys_checkpoint *checkpoint, uint32_t count) {
    if (count <= checkpoint->held.capacity) return GSYS_OK;
    unlink_entries(checkpoint);
    gsys_result result = gsys_array_reserve(&checkpoint->env, &checkpoint->held, count);
    link_entries(checkpoint);
    return result;
}

// The first mirror of a kind from place `*next` on, which is made if there is none. NULL if it cannot be.
static void *next_mirror(gsys_checkpoint *checkpoint, const gsys_delta_hooks *kind, uint32_t *next) {
    while (*next < checkpoint->mirrors.count && checkpoint->mirrors.data[*next].kind != kind) ++*next;
    if (*next == checkpoint->mirrors.count) {
        if (gsys_array_reserve_extra(&checkpoint->env, &checkpoint->mirrors, 1) != GSYS_OK) return NULL;
        void *data = gsys_alloc_zeroed(&checkpoint->env, kind->size);
        if (!data) return NULL;
        gsys_array_push(&checkpoint->mirrors, (kept_mirror){kind, data});
    }
    return checkpoint->mirrors.data[(*next)++].data;
}

gsys_result gsys_checkpoint_take(gsys_checkpoint *checkpoint, const gsys_part *parts, uint32_t count) {
    if (!checkpoint) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_parts_check(parts, count, NULL));
    gsys_visitor measure = {.mode = GSYS_VISIT_MEASURE};
    for (uint32_t i = 0, next = 0; i < count; i++) {
        for (gsys_instance *one = parts[i].instance; one; one = one->inner) {
            const gsys_delta_hooks *kind = one->module->delta_hooks;
            visit_instance(&measure, one);
            if (!kind) continue;
            void *mirror = next_mirror(checkpoint, kind, &next);
            GSYS_TRY(mirror ? kind->reserve_take(one, mirror, &checkpoint->env) : GSYS_ERR_MEMORY);
        }
    }
    GSYS_TRY(reserve_entries(checkpoint, 2 * count));
    GSYS_TRY(reserve_copy(checkpoint, measure.offset));

    gsys_visitor take = {.mode = GSYS_VISIT_TAKE, .copy = checkpoint->copy};
    unlink_entries(checkpoint);
    checkpoint->held.count = 0;
    for (uint32_t i = 0, next = 0; i < count; i++) {
        for (gsys_instance *one = parts[i].instance; one; one = one->inner) {
            const gsys_delta_hooks *kind = one->module->delta_hooks;
            void *mirror = kind ? next_mirror(checkpoint, kind, &next) : NULL;
            visit_instance(&take, one);
            if (kind) kind->take(one, mirror);
            gsys_checkpoint_entry entry = {.instance = one, .delta = mirror, .epoch = one->epoch};
            gsys_array_push(&checkpoint->held, entry);
        }
    }
    link_entries(checkpoint);
    return GSYS_OK;
}

gsys_result gsys_checkpoint_restore(const gsys_checkpoint *checkpoint) {
    if (!checkpoint) return GSYS_ERR_ARGUMENT;
    const gsys_checkpoint_entry *held = checkpoint->held.data;
    uint32_t count = checkpoint->held.count;
    if (count == 0) return GSYS_ERR_STATE;
    for (uint32_t i = 0; i < count; i++) {
        if (!held[i].instance) return GSYS_ERR_STATE;
        if (held[i].instance->busy) return GSYS_ERR_BUSY;
        if (held[i].instance->epoch != held[i].epoch) return GSYS_ERR_STATE;
    }
    gsys_visitor reserve = {.mode = GSYS_VISIT_RESERVE, .copy = checkpoint->copy};
    for (uint32_t i = 0; i < count; i++) {
        gsys_instance *one = held[i].instance;
        if (held[i].delta) GSYS_TRY(one->module->delta_hooks->reserve_restore(one, held[i].delta));
        if (one->module->prepare_restore && reserve.result == GSYS_OK)
            GSYS_TRY(one->module->prepare_restore(one, &reserve));
        visit_instance(&reserve, one);
    }
    GSYS_TRY(reserve.result);

    gsys_visitor restore = {.mode = GSYS_VISIT_RESTORE, .copy = checkpoint->copy};
    for (uint32_t i = 0; i < count; i++) {
        gsys_instance *one = held[i].instance;
        if (held[i].delta) one->module->delta_hooks->restore(one, held[i].delta);
        visit_instance(&restore, one);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (held[i].instance->module->commit) held[i].instance->module->commit(held[i].instance);
    }
    return GSYS_OK;
}

uint64_t gsys_checkpoint_memory(const gsys_checkpoint *checkpoint) {
    return checkpoint ? checkpoint->env.bytes : 0;
}
