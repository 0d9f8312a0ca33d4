// What all stateful instances share: creation and destruction, the save, load and hash of a single instance,
// and the checks on a set of parts.
#include "instance.h"

void *gsys_instance_create(const gsys_module *module, const gsys_host *host, gsys_result *result) {
    gsys_instance *instance = gsys_env_create(host, module->size, result);
    if (instance) instance->module = module;
    return instance;
}

void gsys_instance_destroy(gsys_instance *instance) {
    for (gsys_checkpoint_entry *entry = instance->checkpoints; entry; entry = entry->next)
        entry->instance = NULL;
    for (gsys_dependent *dependent = instance->dependents; dependent; dependent = dependent->next)
        dependent->destroyed(dependent->user);
    gsys_visit_free(&instance->env, instance->module->visit, gsys_instance_state(instance));
    gsys_env_destroy(&instance->env, instance->module->size);
}

void gsys_instance_add_dependent(gsys_instance *instance, gsys_dependent *dependent) {
    dependent->next = instance->dependents;
    instance->dependents = dependent;
}

void gsys_instance_remove_dependent(gsys_instance *instance, const gsys_dependent *dependent) {
    gsys_dependent **link = &instance->dependents;
    while (*link && *link != dependent) link = &(*link)->next;
    if (*link) *link = dependent->next;
}

gsys_result gsys_instance_save(const gsys_instance *instance, void *out, uint64_t capacity, uint64_t *size) {
    // A part can also be loaded, so its pointer is not const. Saving only reads it.
    gsys_part part = {NULL, (gsys_instance *)instance};
    return gsys_snapshot_save(&part, 1, out, capacity, size);
}

gsys_result gsys_instance_load(gsys_instance *instance, const void *bytes, uint64_t size, gsys_error *error) {
    gsys_part part = {NULL, instance};
    return gsys_snapshot_load(&part, 1, bytes, size, NULL, error);
}

static void write_hashed(const void *subject, gsys_writer *writer) {
    const gsys_instance *instance = subject;
    const gsys_module *module = instance->module;
    (module->hash ? module->hash : module->write)(instance, writer);
    if (instance->inner) write_hashed(instance->inner, writer);
}

uint64_t gsys_instance_hash(const gsys_instance *instance) {
    return instance ? gsys_hash_written(write_hashed, instance) : 0;
}

static bool share_an_instance(const gsys_instance *a, const gsys_instance *b) {
    return a == b || a->inner == b || a == b->inner;
}

// Whether a snapshot could not tell two parts apart.
static bool names_clash(const gsys_part *a, const gsys_part *b) {
    if (a->name && b->name) return strcmp(a->name, b->name) == 0;
    return a->instance->module == b->instance->module;
}

gsys_result gsys_parts_check(const gsys_part *parts, uint32_t count, gsys_error *error) {
    if (!parts || count == 0) return gsys_fail(error, GSYS_ERR_ARGUMENT, "there are no parts");
    if (count > GSYS_MAX_PARTS) return gsys_fail(error, GSYS_ERR_LIMIT, "more than %d parts", GSYS_MAX_PARTS);
    for (uint32_t i = 0; i < count; i++) {
        const gsys_part *part = &parts[i];
        if (!part->instance) return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "part %u has no instance", i);
        if (part->instance->busy || (part->instance->inner && part->instance->inner->busy)) {
            return gsys_fail_item(error, GSYS_ERR_BUSY, i, "the %s is running a callback",
                                  part->instance->module->name);
        }
        for (uint32_t j = 0; j < i; j++) {
            if (!share_an_instance(parts[j].instance, part->instance) && !names_clash(&parts[j], part))
                continue;
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "parts %u and %u share a name or an instance",
                                  j, i);
        }
    }
    return GSYS_OK;
}

static void validate_checkpoint_list(const gsys_instance *instance) {
    const gsys_checkpoint_entry *previous = NULL;
    for (const gsys_checkpoint_entry *entry = instance->checkpoints; entry; entry = entry->next) {
        GSYS_ASSERT(entry->instance == instance && entry->previous == previous);
        GSYS_ASSERT(!entry->delta == !instance->module->delta_hooks);
        previous = entry;
    }
}

void gsys_instance_validate(const gsys_instance *instance) {
    for (; instance; instance = instance->inner) {
        GSYS_ASSERT(!instance->inner || !instance->inner->inner);
        validate_checkpoint_list(instance);
        if (instance->module->validate) instance->module->validate(instance);
    }
}
