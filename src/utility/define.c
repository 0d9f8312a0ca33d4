// Adding, reloading and describing brains.
#include "state.h"

static gsys_result fit_scratch(gsys_utility *utility, uint32_t size) {
    if (size <= utility->scratch_size) return GSYS_OK;
    gsys_env *env = &utility->base.env;
    char *scratch = gsys_alloc_zeroed(env, (uint64_t)size * env->jobs.worker_count);
    if (!scratch) return GSYS_ERR_MEMORY;
    gsys_free(env, utility->scratch, (uint64_t)utility->scratch_size * env->jobs.worker_count);
    utility->scratch = scratch;
    utility->scratch_size = size;
    return GSYS_OK;
}

static bool named_before(const gsys_utility *utility, uint32_t a, uint32_t b) {
    return strcmp(utility_brain_at(utility, a)->desc.name, utility_brain_at(utility, b)->desc.name) < 0;
}

static gsys_result add_brain(gsys_utility *utility, utility_brain *brain, uint32_t *place) {
    gsys_env *env = &utility->base.env;
    GSYS_TRY(gsys_array_reserve_extra(env, &utility->shelves, 1));
    GSYS_TRY(gsys_array_reserve_extra(env, &utility->by_name, 1));
    GSYS_TRY(gsys_map_reserve_extra(env, &utility->by_number, 1));
    GSYS_TRY(gsys_array_reserve_nested(env, &utility->state.crowds, utility->shelves.count + 1));
    GSYS_TRY(gsys_names_add(env, &utility->brain_names, brain->desc.name, place));
    uint32_t number = utility_number_of_name(gsys_hash_name(brain->desc.name));
    gsys_map_put(&utility->by_number, number, *place);
    gsys_array_push(&utility->shelves, (utility_shelf){.brain = brain, .number = number});
    utility->state.crowds.count++;

    uint32_t *order = utility->by_name.data, at = utility->by_name.count++;
    for (; at > 0 && named_before(utility, *place, order[at - 1]); at--) order[at] = order[at - 1];
    order[at] = *place;
    return GSYS_OK;
}

static gsys_result replace_brain(gsys_utility *utility, utility_brain *brain, uint32_t place) {
    utility_brain *old = utility->shelves.data[place].brain;
    if (brain->hash != old->hash) {
        GSYS_TRY(gsys_utility_crowd_refit(utility, place, brain));
        utility->base.epoch++;
    }
    utility->shelves.data[place].brain = brain;
    gsys_free(&utility->base.env, old, old->bytes);
    return GSYS_OK;
}

gsys_result gsys_utility_install(gsys_utility *utility, const gsys_utility_brain_desc *desc, uint32_t flags,
                                 uint32_t *number, gsys_error *error) {
    gsys_env *env = &utility->base.env;
    uint32_t found = gsys_names_find(&utility->brain_names, desc->name);
    if (found == GSYS_NONE && utility->shelves.count == GSYS_UTILITY_MAX_BRAINS) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "an instance holds at most %d brains",
                         GSYS_UTILITY_MAX_BRAINS);
    }
    uint32_t holder = utility_brain_place(utility, utility_number_of_name(gsys_hash_name(desc->name)));
    if (holder != found) {
        return gsys_fail(error, GSYS_ERR_EXISTS,
                         "the brains \"%s\" and \"%s\" would have one number; rename either", desc->name,
                         utility_brain_at(utility, holder)->desc.name);
    }
    utility_brain *brain;
    gsys_result result = gsys_utility_compile(env, &utility->vocabulary, desc, &brain);
    if (result == GSYS_ERR_LIMIT) {
        return gsys_fail(error, result, "the brain's candidates and the answers about them need over 64 MiB");
    }
    if (result != GSYS_OK) return gsys_fail_plain(error, result);
    if (flags & GSYS_UTILITY_CHECK_ONLY) {
        gsys_free(env, brain, brain->bytes);
        return GSYS_OK;
    }

    result = fit_scratch(utility, brain->layout.size);
    if (result == GSYS_OK) {
        result =
            found == GSYS_NONE ? add_brain(utility, brain, &found) : replace_brain(utility, brain, found);
    }
    if (result != GSYS_OK) {
        gsys_free(env, brain, brain->bytes);
        return gsys_fail_plain(error, result);
    }
    if (number) *number = utility_brain_number(utility, found);
    return GSYS_OK;
}

typedef struct first_fault {
    const gsys_utility_brain_desc *desc;
    gsys_error *error;
    gsys_result result;
} first_fault;

static void keep_first(void *user, const utility_site *site, gsys_result result, const char *message) {
    first_fault *first = user;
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
    gsys_utility_brain_desc ours;
    GSYS_TRY(utility_open_desc(utility, &ours, sizeof ours, desc, error));
    gsys_zone_begin(&utility->base.env, "utility.define_brain");
    gsys_fp_mode host = gsys_fp_enter();
    first_fault first = {&ours, error, GSYS_OK};
    gsys_utility_check_brain(&utility->vocabulary, &ours, keep_first, &first);
    if (first.result == GSYS_OK) first.result = gsys_utility_install(utility, &ours, 0, brain, error);
    gsys_fp_leave(host);
    gsys_zone_end(&utility->base.env);
    return first.result;
}

gsys_result gsys_utility_find_brain(const gsys_utility *utility, const char *name, uint32_t *brain) {
    if (!utility || !name || !brain) return GSYS_ERR_ARGUMENT;
    uint32_t found = gsys_names_find(&utility->brain_names, name);
    if (found == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    *brain = utility_brain_number(utility, found);
    return GSYS_OK;
}

gsys_result gsys_utility_describe_brain(const gsys_utility *utility, uint32_t brain,
                                        gsys_utility_brain_desc *desc) {
    if (!utility || !desc) return GSYS_ERR_ARGUMENT;
    brain = utility_brain_place(utility, brain);
    if (brain == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    return gsys_desc_write(desc, &utility_brain_at(utility, brain)->desc, sizeof *desc);
}

const char *gsys_utility_action_name(const gsys_utility *utility, uint32_t brain, uint32_t action) {
    brain = utility ? utility_brain_place(utility, brain) : GSYS_NONE;
    if (brain == GSYS_NONE) return NULL;
    const gsys_utility_brain_desc *desc = &utility_brain_at(utility, brain)->desc;
    return action < desc->action_count ? desc->actions[action].name : NULL;
}

uint64_t gsys_utility_brain_hash(const gsys_utility *utility, uint32_t brain) {
    if (!utility) return 0;
    if (brain != GSYS_NONE) {
        uint32_t place = utility_brain_place(utility, brain);
        return place == GSYS_NONE ? 0 : utility_brain_at(utility, place)->hash;
    }
    uint64_t hash = 0;
    for (uint32_t i = 0; i < utility->by_name.count; i++) {
        hash = gsys_hash_bytes(&utility_brain_at(utility, utility->by_name.data[i])->hash, sizeof hash, hash);
    }
    return hash;
}
