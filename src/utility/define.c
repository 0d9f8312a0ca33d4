// The instance's set of brains: adding, reloading, finding and describing them.
#include "state.h"

// The scratch holds nothing between calls, so growing it copies nothing.
static gsys_result reserve_scratch(gsys_utility *utility, uint32_t size) {
    if (size <= utility->scratch_size) return GSYS_OK;
    gsys_env *env = &utility->base.env;
    char *scratch = gsys_alloc_zeroed(env, (uint64_t)size * env->jobs.worker_count);
    if (!scratch) return GSYS_ERR_MEMORY;
    gsys_free(env, utility->scratch, (uint64_t)utility->scratch_size * env->jobs.worker_count);
    utility->scratch = scratch;
    utility->scratch_size = size;
    return GSYS_OK;
}

static bool name_comes_first(const gsys_utility *utility, uint32_t a, uint32_t b) {
    return strcmp(utility_brain_at(utility, a)->desc.name, utility_brain_at(utility, b)->desc.name) < 0;
}

static gsys_result add_brain(gsys_utility *utility, utility_brain *brain, uint32_t *index) {
    gsys_env *env = &utility->base.env;
    GSYS_TRY(gsys_array_reserve_extra(env, &utility->brains, 1));
    GSYS_TRY(gsys_array_reserve_extra(env, &utility->brains_by_name, 1));
    GSYS_TRY(gsys_map_reserve_extra(env, &utility->brains_by_number, 1));
    GSYS_TRY(gsys_array_reserve_nested(env, &utility->state.brain_agents, utility->brains.count + 1));
    GSYS_TRY(gsys_names_add(env, &utility->brain_names, brain->desc.name, index));
    GSYS_ASSERT(*index == utility->brains.count);
    uint32_t number = utility_number_for_name(brain->desc.name);
    gsys_map_put(&utility->brains_by_number, number, *index);
    gsys_array_push(&utility->brains, (utility_brain_slot){.brain = brain, .number = number});
    utility->state.brain_agents.count++;

    // One step of an insertion sort.
    uint32_t *by_name = utility->brains_by_name.data, i = utility->brains_by_name.count++;
    for (; i > 0 && name_comes_first(utility, *index, by_name[i - 1]); i--) by_name[i] = by_name[i - 1];
    by_name[i] = *index;
    return GSYS_OK;
}

static gsys_result replace_brain(gsys_utility *utility, utility_brain *brain, uint32_t index) {
    utility_brain *old_brain = utility->brains.data[index].brain;
    if (brain->hash != old_brain->hash) {
        GSYS_TRY(gsys_utility_migrate_all_agents(utility, index, brain));
        utility->base.epoch++; // earlier checkpoints have the old brain's action indices
    }
    utility->brains.data[index].brain = brain;
    gsys_utility_brain_free(&utility->base.env, old_brain);
    return GSYS_OK;
}

gsys_result gsys_utility_install_brain(gsys_utility *utility, const gsys_utility_brain_desc *desc,
                                       uint32_t flags, uint32_t *number, gsys_error *error) {
    gsys_env *env = &utility->base.env;
    uint32_t index = gsys_names_find(&utility->brain_names, desc->name);
    if (index == GSYS_NONE && utility->brains.count == GSYS_UTILITY_MAX_BRAINS) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "an instance holds at most %d brains",
                         GSYS_UTILITY_MAX_BRAINS);
    }
    uint32_t index_of_number = utility_brain_index(utility, utility_number_for_name(desc->name));
    if (index_of_number != index) {
        return gsys_fail(error, GSYS_ERR_EXISTS,
                         "the brains \"%s\" and \"%s\" would have the same number; rename either", desc->name,
                         utility_brain_at(utility, index_of_number)->desc.name);
    }
    utility_brain *brain;
    gsys_result result = gsys_utility_compile(env, &utility->vocabulary, desc, &brain);
    if (result == GSYS_ERR_LIMIT) {
        return gsys_fail(error, result,
                         "the brain's candidates and their callbacks' results need over 64 MiB");
    }
    if (result != GSYS_OK) return gsys_fail_plain(error, result);
    if (flags & GSYS_UTILITY_CHECK_ONLY) {
        gsys_utility_brain_free(env, brain);
        return GSYS_OK;
    }

    result = reserve_scratch(utility, brain->scratch_layout.size);
    if (result == GSYS_OK) {
        bool is_new = index == GSYS_NONE;
        result = is_new ? add_brain(utility, brain, &index) : replace_brain(utility, brain, index);
    }
    if (result != GSYS_OK) {
        gsys_utility_brain_free(env, brain);
        return gsys_fail_plain(error, result);
    }
    if (number) *number = utility_brain_number(utility, index);
    return GSYS_OK;
}

// ---- Defining a brain in C ----

// A gsys_error holds one error, so any later ones are dropped.
typedef struct first_error {
    const gsys_utility_brain_desc *desc;
    gsys_error *error;
    gsys_result result;
} first_error;

static void keep_first_error(void *user, const utility_error_site *site, gsys_result result,
                             const char *message) {
    first_error *first = user;
    if (first->result != GSYS_OK) return;
    first->result = result;
    const char *name = site->action == GSYS_NONE ? NULL : first->desc->actions[site->action].name;
    if (gsys_name_check(name) != GSYS_OK) {
        gsys_fail_item(first->error, result, site->action, "%s", message);
    } else if (site->consideration == GSYS_NONE) {
        gsys_fail_item(first->error, result, site->action, "action \"%s\": %s", name, message);
    } else {
        gsys_fail_item(first->error, result, site->action, "action \"%s\", consideration %u: %s", name,
                       site->consideration, message);
    }
}

gsys_result gsys_utility_define_brain(gsys_utility *utility, const gsys_utility_brain_desc *desc,
                                      uint32_t *brain, gsys_error *error) {
    gsys_utility_brain_desc copy;
    GSYS_TRY(utility_check_and_copy_desc(utility, &copy, sizeof copy, desc, error));
    gsys_zone_begin(&utility->base.env, "utility.define_brain");
    gsys_fp_mode host_mode = gsys_fp_enter();
    first_error first = {&copy, error, GSYS_OK};
    gsys_utility_check_brain(&utility->vocabulary, &copy, keep_first_error, &first);
    if (first.result == GSYS_OK) first.result = gsys_utility_install_brain(utility, &copy, 0, brain, error);
    gsys_fp_leave(host_mode);
    gsys_zone_end(&utility->base.env);
    return first.result;
}

// ---- Queries ----

gsys_result gsys_utility_find_brain(const gsys_utility *utility, const char *name, uint32_t *brain) {
    if (!utility || !name || !brain) return GSYS_ERR_ARGUMENT;
    uint32_t index = gsys_names_find(&utility->brain_names, name);
    if (index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *brain = utility_brain_number(utility, index);
    return GSYS_OK;
}

gsys_result gsys_utility_describe_brain(const gsys_utility *utility, uint32_t brain,
                                        gsys_utility_brain_desc *desc) {
    if (!utility || !desc) return GSYS_ERR_ARGUMENT;
    uint32_t index = utility_brain_index(utility, brain);
    if (index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    return gsys_desc_write(desc, &utility_brain_at(utility, index)->desc, sizeof *desc);
}

const char *gsys_utility_action_name(const gsys_utility *utility, uint32_t brain, uint32_t action) {
    uint32_t index = utility ? utility_brain_index(utility, brain) : GSYS_NONE;
    if (index == GSYS_NONE) return NULL;
    const gsys_utility_brain_desc *desc = &utility_brain_at(utility, index)->desc;
    return action < desc->action_count ? desc->actions[action].name : NULL;
}

uint64_t gsys_utility_brain_hash(const gsys_utility *utility, uint32_t brain) {
    if (!utility) return 0;
    if (brain != GSYS_NONE) {
        uint32_t index = utility_brain_index(utility, brain);
        return index == GSYS_NONE ? 0 : utility_brain_at(utility, index)->hash;
    }
    uint64_t hash = 0;
    for (uint32_t i = 0; i < utility->brains_by_name.count; i++) {
        uint64_t brain_hash = utility_brain_at(utility, utility->brains_by_name.data[i])->hash;
        hash = gsys_hash_bytes(&brain_hash, sizeof brain_hash, hash);
    }
    return hash;
}
