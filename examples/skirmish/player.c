// A player's own orders. While a unit carries them out, its brain is not asked. Afterwards it fights and
// heals again, but holds its ground until it is handed back to the mission. That is only a weight, so gsys
// saves it.
#include "game.h"

static void weigh_advancing(game *g, const unit *u, float weight) {
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    MUST(gsys_utility_describe_brain(g->utility, g->brain, &brain));
    for (uint32_t i = 0; i < brain.action_count; i++) {
        if (word_is(brain.actions[i].behaviour, "advance"))
            MUST(gsys_utility_set_weight(g->utility, u->agent, brain.actions[i].name, weight));
    }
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
    MUST(gsys_utility_finish(g->utility, u->agent));
    return true;
}

void player_orders_done(game *g, unit *u) {
    weigh_advancing(g, u, 0);
}

void player_release(game *g, unit *u) {
    MUST(gsys_fsm_stop(g->fsm, u->machine));
    MUST(gsys_utility_finish(g->utility, u->agent));
    weigh_advancing(g, u, 1);
}
