// A player's own orders. The brain has no say while a unit carries them out. Afterwards it fights and heals
// again, but holds its ground until it is handed back to the mission. Both are only weights on the brain's
// actions, so gsys saves them.
#include "game.h"

enum {
    LET_NOTHING,
    LET_FIGHT,
    LET_ALL
};

static void let_brain(game *g, const unit *u, uint32_t freedom) {
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    MUST(gsys_utility_describe_brain(g->utility, g->brain, &brain));
    for (uint32_t i = 0; i < brain.action_count; i++) {
        const gsys_utility_action *action = &brain.actions[i];
        const char *behaviour = action->behaviour ? action->behaviour : action->name;
        bool allowed = freedom == LET_ALL || (freedom == LET_FIGHT && !word_is(behaviour, "advance"));
        float weight = allowed ? unit_inclination(u, action->name) : 0;
        MUST(gsys_utility_set_weight(g->utility, u->agent, action->name, weight));
    }
    MUST(gsys_utility_finish(g->utility, u->agent));
}

bool player_commands(const game *g, const unit *u) {
    uint32_t state = gsys_fsm_state(g->fsm, u->machine);
    return state == STATE_GO || state == STATE_ENGAGE;
}

bool player_order(game *g, unit *u, const player_command *command, bool queue) {
    const unit_type *type = &unit_types[u->type];
    if (u->fate != IN_PLAY || u->team != PLAYER) return false;
    if (command->state == STATE_GO ? type->pace == 0 : type->range == 0) return false;
    uint32_t mode = queue && player_commands(g, u) ? GSYS_FSM_QUEUE : GSYS_FSM_REPLACE;
    MUST(gsys_fsm_order(g->fsm, u->machine, mode, command->state, command, sizeof *command));
    let_brain(g, u, LET_NOTHING);
    return true;
}

void player_orders_done(game *g, unit *u) {
    let_brain(g, u, LET_FIGHT);
}

void player_release(game *g, unit *u) {
    MUST(gsys_fsm_stop(g->fsm, u->machine));
    let_brain(g, u, LET_ALL);
}

// A new brain may have another name, lack what a unit was doing, or have actions that are not yet silenced.
void player_brain_changed(game *g) {
    for (unit *u = g->state.units; u < g->state.units + g->state.unit_count; u++) {
        if (u->fate != IN_PLAY) continue;
        gsys_utility_agent_status agent = {.size = sizeof agent};
        MUST(gsys_utility_set_brain(g->utility, u->agent, g->brain));
        MUST(gsys_utility_agent_info(g->utility, u->agent, &agent));
        if (player_commands(g, u)) {
            let_brain(g, u, LET_NOTHING);
        } else if (agent.action == GSYS_NONE) {
            MUST(gsys_fsm_stop(g->fsm, u->machine));
        }
    }
}
