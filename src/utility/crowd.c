// The rows that agents have in their brain's crowd, and carrying them from one brain to another by name.
#include "state.h"

#include "core/containers/introsort.h"

void gsys_utility_crowd_visit(gsys_visitor *visitor, void *crowd) {
    utility_crowd *fields = crowd;
    gsys_visit_array(visitor, &fields->members);
    gsys_visit_array(visitor, &fields->ready_at);
    gsys_visit_array(visitor, &fields->weights);
}

gsys_result gsys_utility_crowd_reserve(gsys_env *env, utility_crowd *crowd, const utility_brain *brain,
                                       uint64_t total, bool weighted) {
    GSYS_TRY(gsys_array_reserve(env, &crowd->members, total));
    GSYS_TRY(gsys_array_reserve(env, &crowd->ready_at, total * brain->timer_count));
    if (!weighted && !crowd->weights.count) return GSYS_OK;
    return gsys_array_reserve(env, &crowd->weights, total * brain->desc.action_count);
}

static void fill_weights(utility_crowd *crowd, const utility_brain *brain) {
    uint32_t total = crowd->members.count * brain->desc.action_count;
    while (crowd->weights.count < total) gsys_array_push(&crowd->weights, 1.0f);
}

uint32_t gsys_utility_crowd_join(utility_crowd *crowd, const utility_brain *brain, uint32_t slot) {
    gsys_array_push(&crowd->members, slot);
    for (uint32_t i = 0; i < brain->timer_count; i++) gsys_array_push(&crowd->ready_at, 0);
    if (crowd->weights.count) fill_weights(crowd, brain);
    return crowd->members.count - 1;
}

gsys_result gsys_utility_crowd_set_weight(gsys_env *env, utility_crowd *crowd, const utility_brain *brain,
                                          uint32_t member, uint32_t action, float weight) {
    if (!crowd->weights.count) {
        GSYS_TRY(gsys_utility_crowd_reserve(env, crowd, brain, crowd->members.capacity, true));
        fill_weights(crowd, brain);
    }
    crowd->weights.data[(size_t)member * brain->desc.action_count + action] = weight;
    return GSYS_OK;
}

// Moves an array's last row of `width` items over another.
static void close_row(gsys_array *array, size_t item_size, uint32_t width, uint32_t row) {
    if (!array->count) return;
    array->count -= width;
    char *items = array->data;
    memmove(items + (size_t)row * width * item_size, items + array->count * item_size, width * item_size);
}

void gsys_utility_crowd_leave(utility_state *state, const utility_brain *brain, const utility_agent *agent) {
    utility_crowd *crowd = &state->crowds.data[agent->brain];
    uint32_t member = agent->member;
    state->agents.data[crowd->members.data[crowd->members.count - 1]].member = member;
    close_row(&crowd->members.raw, sizeof(uint32_t), 1, member);
    close_row(&crowd->ready_at.raw, sizeof(uint64_t), brain->timer_count, member);
    close_row(&crowd->weights.raw, sizeof(float), brain->desc.action_count, member);
}

// ---- From one brain to another ----

typedef struct crossing {
    const utility_brain *old_brain, *brain;
    const utility_crowd *old_crowd;
    utility_crowd *crowd;
    uint32_t places[GSYS_UTILITY_MAX_ACTIONS]; // of each old action in the new brain
} crossing;

static void match_actions(crossing *cross) {
    for (uint32_t i = 0; i < cross->old_brain->desc.action_count; i++) {
        cross->places[i] = gsys_utility_action_named(cross->brain, cross->old_brain->desc.actions[i].name);
    }
}

// Adds an agent to the new crowd, in reserved room, with copies of its old rows. Returns the new member.
static uint32_t carry_rows(const crossing *cross, uint32_t slot, uint32_t old_member) {
    uint32_t member = gsys_utility_crowd_join(cross->crowd, cross->brain, slot);
    const float *old_weights = utility_weights(cross->old_crowd, cross->old_brain, old_member);
    if (old_weights) fill_weights(cross->crowd, cross->brain);
    float *weights = utility_weights(cross->crowd, cross->brain, member);
    for (uint32_t old = 0; old < cross->old_brain->desc.action_count; old++) {
        uint32_t place = cross->places[old];
        if (place == GSYS_NONE) continue;
        if (old_weights && weights) weights[place] = old_weights[old];
        if (cross->old_brain->plans[old].timer != GSYS_NONE &&
            cross->brain->plans[place].timer != GSYS_NONE) {
            *utility_timer(cross->crowd, cross->brain, member, place) =
                *utility_timer(cross->old_crowd, cross->old_brain, old_member, old);
        }
    }
    return member;
}

void gsys_utility_set_action(utility_agent *agent, const utility_brain *brain, uint32_t action) {
    agent->action = action == GSYS_NONE ? UTILITY_IDLE : (uint16_t)action;
    if (action == GSYS_NONE || brain->plans[action].list == GSYS_NONE) agent->target = 0;
}

static bool loses_action(const crossing *cross, const utility_agent *agent) {
    return agent->action != UTILITY_IDLE && cross->places[agent->action] == GSYS_NONE;
}

static void carry_action(const crossing *cross, utility_agent *agent) {
    uint32_t action = agent->action == UTILITY_IDLE ? GSYS_NONE : cross->places[agent->action];
    gsys_utility_set_action(agent, cross->brain, action);
    if (utility_is_lasting(cross->brain, action))
        *utility_timer(cross->crowd, cross->brain, agent->member, action) = 0;
}

gsys_result gsys_utility_crowd_move(gsys_utility *utility, uint32_t slot, uint32_t number) {
    utility_state *state = &utility->state;
    utility_agent *agent = &state->agents.data[slot];
    crossing cross = {
        .old_brain = utility_brain_at(utility, agent->brain),
        .brain = utility_brain_at(utility, number),
        .old_crowd = &state->crowds.data[agent->brain],
        .crowd = &state->crowds.data[number],
    };
    GSYS_TRY(gsys_utility_crowd_reserve(&utility->base.env, cross.crowd, cross.brain,
                                        (uint64_t)cross.crowd->members.count + 1,
                                        cross.old_crowd->weights.count != 0));
    match_actions(&cross);
    if (loses_action(&cross, agent)) {
        GSYS_TRY(gsys_array_reserve_extra(&utility->base.env, &state->pending, 1));
        utility_report_loss(state, slot);
    }
    uint32_t member = carry_rows(&cross, slot, agent->member);
    gsys_utility_crowd_leave(state, cross.old_brain, agent);
    agent->brain = (uint16_t)number;
    agent->member = member;
    carry_action(&cross, agent);
    return GSYS_OK;
}

gsys_result gsys_utility_crowd_refit(gsys_utility *utility, uint32_t number, const utility_brain *brain) {
    gsys_env *env = &utility->base.env;
    utility_state *state = &utility->state;
    utility_crowd *old = &state->crowds.data[number], crowd = {0};
    crossing cross = {
        .old_brain = utility_brain_at(utility, number), .brain = brain, .old_crowd = old, .crowd = &crowd};
    match_actions(&cross);

    uint32_t losses = 0;
    for (uint32_t i = 0; i < old->members.count; i++) {
        losses += loses_action(&cross, &state->agents.data[old->members.data[i]]);
    }
    GSYS_TRY(gsys_array_reserve_extra(env, &state->pending, losses));
    gsys_result result =
        gsys_utility_crowd_reserve(env, &crowd, brain, old->members.capacity, old->weights.count != 0);
    if (result != GSYS_OK) {
        gsys_visit_free(env, gsys_utility_crowd_visit, &crowd);
        return result;
    }

    // By slot, because the order of members is no part of the saved state, and the order of events is.
    gsys_introsort_u32(old->members.data, old->members.count);
    for (uint32_t i = 0; i < old->members.count; i++) {
        uint32_t slot = old->members.data[i];
        utility_agent *agent = &state->agents.data[slot];
        if (loses_action(&cross, agent)) utility_report_loss(state, slot);
        agent->member = carry_rows(&cross, slot, agent->member);
        carry_action(&cross, agent);
    }
    gsys_visit_free(env, gsys_utility_crowd_visit, old);
    *old = crowd;
    return GSYS_OK;
}
