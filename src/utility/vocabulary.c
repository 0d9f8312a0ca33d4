// The vocabulary: the inputs, target lists and behaviours that the host defines, and that brains refer to by
// name.
#include "state.h"

// Adds a name. `description` is for error messages, such as "an input". Reserve the array beside `names`
// first, so that nothing can fail afterwards.
static gsys_result add_name(gsys_env *env, gsys_names *names, const char *description, const char *name,
                            gsys_error *error) {
    gsys_result result = gsys_name_check(name);
    if (result != GSYS_OK) {
        return gsys_fail(error, result, "%s needs a name of 1 to %d bytes of UTF-8", description,
                         GSYS_MAX_NAME);
    }
    uint32_t id;
    result = gsys_names_add(env, names, name, &id);
    if (result == GSYS_ERR_EXISTS)
        return gsys_fail(error, result, "there is already %s \"%s\"", description, name);
    return gsys_fail_plain(error, result);
}

// In bytes, for GSYS_UTILITY_FLOAT, GSYS_UTILITY_DOUBLE and so on.
static const uint8_t type_sizes[] = {4, 8, 4, 4, 2, 2, 1, 1};

static utility_input_kind kind_of(const gsys_utility_input_desc *desc) {
    if (desc->flags & GSYS_UTILITY_OF_TARGET) return desc->ask ? INPUT_TARGET_CALLBACK : INPUT_TARGET_FIELD;
    return desc->ask ? INPUT_AGENT_CALLBACK : INPUT_AGENT_FIELD;
}

gsys_result gsys_utility_define_input(gsys_utility *utility, const gsys_utility_input_desc *desc,
                                      gsys_error *error) {
    gsys_utility_input_desc copy;
    GSYS_TRY(utility_check_and_copy_desc(utility, &copy, sizeof copy, desc, error));
    if (copy.flags > GSYS_UTILITY_OF_TARGET || copy.type > GSYS_UTILITY_UINT8 || copy.reserved) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "an input has an unknown flag or type");
    }
    if (copy.table >= GSYS_UTILITY_MAX_TABLES) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "an input's table must be below %d", GSYS_UTILITY_MAX_TABLES);
    }
    gsys_env *env = &utility->base.env;
    utility_vocabulary *vocabulary = &utility->vocabulary;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &vocabulary->inputs, 1)));
    GSYS_TRY(add_name(env, &vocabulary->input_names, "an input", copy.name, error));
    utility_input input = {.kind = kind_of(&copy),
                           .table = copy.table,
                           .offset = copy.offset,
                           .type = copy.type,
                           .size = type_sizes[copy.type],
                           .name = gsys_names_text(&vocabulary->input_names, vocabulary->inputs.count),
                           .callback = copy.ask,
                           .user = copy.user ? copy.user : utility->user,
                           .gather_width = 1};
    gsys_array_push(&vocabulary->inputs, input);
    return GSYS_OK;
}

gsys_result gsys_utility_define_targets(gsys_utility *utility, const gsys_utility_targets_desc *desc,
                                        gsys_error *error) {
    gsys_utility_targets_desc copy;
    GSYS_TRY(utility_check_and_copy_desc(utility, &copy, sizeof copy, desc, error));
    if (copy.capacity > GSYS_UTILITY_MAX_CANDIDATES) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "a list of targets can hold at most %d candidates",
                         GSYS_UTILITY_MAX_CANDIDATES);
    }
    if (!copy.list) return gsys_fail(error, GSYS_ERR_ARGUMENT, "a list of targets needs a `list` callback");
    gsys_env *env = &utility->base.env;
    utility_vocabulary *vocabulary = &utility->vocabulary;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &vocabulary->target_lists, 1)));
    GSYS_TRY(add_name(env, &vocabulary->target_list_names, "a list of targets", copy.name, error));
    utility_target_list list = {
        .capacity = copy.capacity ? copy.capacity : GSYS_UTILITY_MAX_CANDIDATES + 1,
        .name = gsys_names_text(&vocabulary->target_list_names, vocabulary->target_lists.count),
        .callback = copy.list,
        .user = copy.user ? copy.user : utility->user};
    gsys_array_push(&vocabulary->target_lists, list);
    return GSYS_OK;
}

// Gives a new behaviour to the actions that already name it.
static void assign_behaviour(utility_brain *brain, uint32_t behaviour, const char *name) {
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        if (strcmp(brain->desc.actions[i].behaviour, name) == 0) brain->actions[i].behaviour = behaviour;
    }
}

gsys_result gsys_utility_define_behaviour(gsys_utility *utility, uint32_t behaviour, const char *name,
                                          gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, utility_check_writable(utility)));
    if (behaviour == GSYS_NONE) return gsys_fail(error, GSYS_ERR_ARGUMENT, "a behaviour cannot be GSYS_NONE");
    gsys_env *env = &utility->base.env;
    utility_vocabulary *vocabulary = &utility->vocabulary;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve_extra(env, &vocabulary->behaviours, 1)));
    GSYS_TRY(add_name(env, &vocabulary->behaviour_names, "a behaviour", name, error));
    gsys_array_push(&vocabulary->behaviours, behaviour);
    for (uint32_t i = 0; i < utility->brains.count; i++) {
        assign_behaviour(utility->brains.data[i].brain, behaviour, name);
    }
    return GSYS_OK;
}

void gsys_utility_vocabulary_free(gsys_env *env, utility_vocabulary *vocabulary) {
    gsys_visit_free(env, gsys_names_visit, &vocabulary->input_names);
    gsys_visit_free(env, gsys_names_visit, &vocabulary->target_list_names);
    gsys_visit_free(env, gsys_names_visit, &vocabulary->behaviour_names);
    gsys_array_free(env, &vocabulary->inputs);
    gsys_array_free(env, &vocabulary->target_lists);
    gsys_array_free(env, &vocabulary->behaviours);
}
