// Orders from a human player. While a unit carries them out, its utility AI makes no decisions. Afterwards it
// fights and heals again, but does not advance until the player hands it back to the mission. That is done by
// setting the agent's weight for advancing to 0, so gsys saves it and the game needs no flag of its own.
#include "game.h"

static void set_advance_weight(skirmish_game *game, const unit_data *unit, float weight) {
    gsys_utility_brain_desc brain = {.size = sizeof brain};
    CHECK(gsys_utility_describe_brain(game->utility, game->brain, &brain));
    for (uint32_t i = 0; i < brain.action_count; i++) {
        if (word_is(brain.actions[i].behaviour, "advance")) {
            CHECK(gsys_utility_set_weight(game->utility, unit->agent, brain.actions[i].name, weight));
        }
    }
}

bool player_has_orders(const skirmish_game *game, const unit_data *unit) {
    uint32_t state = gsys_fsm_state(game->fsm, unit->machine);
    return state == STATE_GO || state == STATE_ENGAGE;
}

// Returns false if the unit cannot carry out the order.
bool player_order(skirmish_game *game, unit_data *unit, const player_command *command, bool is_queued) {
    const unit_type *type = &unit_types[unit->type];
    if (unit->status != UNIT_ALIVE || unit->team != PLAYER) return false;
    bool is_able = command->state == STATE_GO ? type->step_ticks > 0 : type->range > 0;
    if (!is_able) return false;
    uint32_t mode = is_queued && player_has_orders(game, unit) ? GSYS_FSM_QUEUE : GSYS_FSM_REPLACE;
    CHECK(gsys_fsm_order(game->fsm, unit->machine, mode, command->state, command, sizeof *command));
    CHECK(gsys_utility_finish(game->utility, unit->agent));
    return true;
}

void player_orders_done(skirmish_game *game, unit_data *unit) {
    set_advance_weight(game, unit, 0);
}

void player_cancel_control(skirmish_game *game, unit_data *unit) {
    CHECK(gsys_fsm_stop(game->fsm, unit->machine));
    CHECK(gsys_utility_finish(game->utility, unit->agent));
    set_advance_weight(game, unit, 1);
}
