// A checkpoint is one block that holds each instance's walked state in turn.
#include "instance.h"

typedef struct held_instance {
    gsys_instance *instance;
    uint32_t epoch;
} held_instance;

struct gsys_checkpoint {
    gsys_env env;
    GSYS_ARRAY(held_instance) held;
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

gsys_result gsys_checkpoint_destroy(gsys_checkpoint *checkpoint) {
    if (!checkpoint) return GSYS_OK;
    gsys_array_free(&checkpoint->env, &checkpoint->held);
    gsys_free(&checkpoint->env, checkpoint->copy, checkpoint->capacity);
    gsys_env_destroy(&checkpoint->env, sizeof *checkpoint);
    return GSYS_OK;
}

static void walk_instance(gsys_walk *walk, gsys_instance *instance) {
    walk->env = &instance->env;
    instance->module->walk(walk, gsys_instance_state(instance));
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

gsys_result gsys_checkpoint_take(gsys_checkpoint *checkpoint, const gsys_part *parts, uint32_t count) {
    if (!checkpoint) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_parts_check(parts, count, NULL));
    gsys_walk measure = {.mode = GSYS_WALK_MEASURE};
    for (uint32_t i = 0; i < count; i++) {
        for (gsys_instance *one = parts[i].instance; one; one = one->inner) walk_instance(&measure, one);
    }
    GSYS_TRY(gsys_array_reserve(&checkpoint->env, &checkpoint->held, 2 * count));
    GSYS_TRY(reserve_copy(checkpoint, measure.offset));

    gsys_walk take = {.mode = GSYS_WALK_TAKE, .copy = checkpoint->copy};
    checkpoint->held.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (gsys_instance *one = parts[i].instance; one; one = one->inner) {
            walk_instance(&take, one);
            gsys_array_push(&checkpoint->held, (held_instance){one, one->epoch});
        }
    }
    return GSYS_OK;
}

gsys_result gsys_checkpoint_restore(const gsys_checkpoint *checkpoint) {
    if (!checkpoint) return GSYS_ERR_ARGUMENT;
    const held_instance *held = checkpoint->held.data;
    uint32_t count = checkpoint->held.count;
    if (count == 0) return GSYS_ERR_STATE;
    for (uint32_t i = 0; i < count; i++) {
        if (held[i].instance->busy) return GSYS_ERR_BUSY;
        if (held[i].instance->epoch != held[i].epoch) return GSYS_ERR_STATE;
    }
    gsys_walk reserve = {.mode = GSYS_WALK_RESERVE, .copy = checkpoint->copy};
    for (uint32_t i = 0; i < count; i++) walk_instance(&reserve, held[i].instance);
    GSYS_TRY(reserve.result);

    gsys_walk restore = {.mode = GSYS_WALK_RESTORE, .copy = checkpoint->copy};
    for (uint32_t i = 0; i < count; i++) walk_instance(&restore, held[i].instance);
    for (uint32_t i = 0; i < count; i++) {
        if (held[i].instance->module->commit) held[i].instance->module->commit(held[i].instance);
    }
    return GSYS_OK;
}

uint64_t gsys_checkpoint_memory(const gsys_checkpoint *checkpoint) {
    return checkpoint ? checkpoint->env.bytes : 0;
}
