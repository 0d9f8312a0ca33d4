// The inputs, lists of targets and behaviours that a host defines for brains to name.
#include "state.h"

// Adds the name of a thing for which room is reserved.
static gsys_result add_name(gsys_env *env, gsys_names *names, const char *what, const char *name,
                            gsys_error *error) {
    gsys_result result = gsys_name_check(name);
    if (result != GSYS_OK) {
        return gsys_fail(error, result, "%s needs a name of 1 to %d bytes of UTF-8", what, GSYS_MAX_NAME);
    }
    uint32_t id;
    result = gsys_names_add(env, names, name, &id);
    if (result == GSYS_ERR_EXISTS) return gsys_fail(error, result, "there is already %s \"%s\"", what, name);
    return gsys_fail_plain(error, result);
}

static utility_cost cost_of(const gsys_utility_input_desc *desc) {
    if (desc->flags & GSYS_UTILITY_OF_TARGET) return desc->ask ? COST_TARGET_CALLBACK : COST_TARGET_FIELD;
    return desc->ask ? COST_AGENT_CALLBACK : COST_AGENT_FIELD;
}

gsys_result gsys_utility_define_input(gsys_utility *utility, const gsys_utility_input_desc *desc,
                                      gsys_error *error) {
    gsys_utility_input_desc ours;
    GSYS_TRY(utility_open_desc(utility, &ours, sizeof ours, desc, error));
    if (ours.flags > GSYS_UTILITY_OF_TARGET || ours.type > GSYS_UTILITY_UINT8 || ours.reserved) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "an input has an unknown flag or type");
    }
    if (ours.table >= GSYS_UTILITY_MAX_TABLES) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "an input's table must be below %d", GSYS_UTILITY_MAX_TABLES);
    }
    gsys_env *env = &utility->base.env;
    utility_vocabulary *vocabulary = &utility->vocabulary;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &vocabulary->inputs, 1)));
    GSYS_TRY(add_name(env, &vocabulary->input_names, "an input", ours.name, error));
    const char *name = gsys_names_text(&vocabulary->input_names, vocabulary->inputs.count);
    if (!ours.user) ours.user = utility->user;
    gsys_array_push(&vocabulary->inputs, (utility_input){cost_of(&ours), ours.table, ours.offset, ours.type,
                                                         name, ours.ask, ours.user, .run = 1});
    return GSYS_OK;
}

gsys_result gsys_utility_define_targets(gsys_utility *utility, const gsys_utility_targets_desc *desc,
                                        gsys_error *error) {
    gsys_utility_targets_desc ours;
    GSYS_TRY(utility_open_desc(utility, &ours, sizeof ours, desc, error));
    if (ours.capacity > GSYS_UTILITY_MAX_CANDIDATES) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "a list of targets can hold at most %d candidates",
                         GSYS_UTILITY_MAX_CANDIDATES);
    }
    if (!ours.list) return gsys_fail(error, GSYS_ERR_ARGUMENT, "a list of targets needs a `list` callback");
    gsys_env *env = &utility->base.env;
    utility_vocabulary *vocabulary = &utility->vocabulary;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &vocabulary->lists, 1)));
    GSYS_TRY(add_name(env, &vocabulary->list_names, "a list of targets", ours.name, error));
    if (!ours.user) ours.user = utility->user;
    utility_list list = {.capacity = ours.capacity ? ours.capacity : GSYS_UTILITY_MAX_CANDIDATES + 1,
                         .name = gsys_names_text(&vocabulary->list_names, vocabulary->lists.count),
                         .list = ours.list,
                         .user = ours.user};
    gsys_array_push(&vocabulary->lists, list);
    return GSYS_OK;
}

static void give_behaviour(utility_brain *brain, uint32_t behaviour, const char *name) {
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        if (strcmp(brain->desc.actions[i].behaviour, name) == 0) brain->plans[i].behaviour = behaviour;
    }
}

gsys_result gsys_utility_define_behaviour(gsys_utility *utility, uint32_t behaviour, const char *name,
                                          gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, utility_writable(utility)));
    if (behaviour == GSYS_NONE) return gsys_fail(error, GSYS_ERR_ARGUMENT, "a behaviour cannot be GSYS_NONE");
    gsys_env *env = &utility->base.env;
    utility_vocabulary *vocabulary = &utility->vocabulary;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &vocabulary->behaviours, 1)));
    GSYS_TRY(add_name(env, &vocabulary->behaviour_names, "a behaviour", name, error));
    gsys_array_push(&vocabulary->behaviours, behaviour);
    for (uint32_t i = 0; i < utility->shelves.count; i++)
        give_behaviour(utility->shelves.data[i].brain, behaviour, name);
    return GSYS_OK;
}

void gsys_utility_vocabulary_free(gsys_env *env, utility_vocabulary *vocabulary) {
    gsys_visit_free(env, gsys_names_visit, &vocabulary->input_names);
    gsys_visit_free(env, gsys_names_visit, &vocabulary->list_names);
    gsys_visit_free(env, gsys_names_visit, &vocabulary->behaviour_names);
    gsys_array_free(env, &vocabulary->inputs);
    gsys_array_free(env, &vocabulary->lists);
    gsys_array_free(env, &vocabulary->behaviours);
}
