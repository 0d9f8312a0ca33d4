// The dropship: a kind of mission object that the game defines. missions/prefabs/dropship.json
// builds an extraction round it. The encounter keeps and saves each dropship's state and timer,
// and calls on_signal to change them.
#include "game.h"

enum {
    SIGNAL_TAKE_OFF = GSYS_ENCOUNTER_OWN_SIGNALS
};

static gsys_result enter_state(skirmish_game *game, const gsys_encounter_call *call, uint32_t state) {
    static const char *const phrases[] = {[SHIP_INBOUND] = "is on its way",
                                          [SHIP_LANDED] = "lands",
                                          [SHIP_LEAVING] = "takes off",
                                          [SHIP_GONE] = "is gone"};
    story_print(game, "The dropship %s.", phrases[state]);
    const double *position = call->values[0].place; // the parameter "at"
    gsys_grid_cell cell;
    CHECK(gsys_grid_cell_at(game->grid, position[0], position[1], &cell));
    if (state == SHIP_LANDED || state == SHIP_LEAVING) smoke_add(game, cell, SMOKE_ENGINES);
    if (state == SHIP_INBOUND || state == SHIP_LEAVING) {
        CHECK(gsys_encounter_wake(call->encounter, call->key, 0, FLIGHT_TICKS));
    }
    return gsys_encounter_set_state(call->encounter, call->key, state);
}

static gsys_result on_signal(void *user, const gsys_encounter_call *call) {
    switch (call->signal) {
    case GSYS_ENCOUNTER_ACTIVATE: return enter_state(user, call, SHIP_INBOUND);
    case GSYS_ENCOUNTER_WAKE: // the flight's timer has run out
        return enter_state(user, call, call->state == SHIP_INBOUND ? SHIP_LANDED : SHIP_GONE);
    case SIGNAL_TAKE_OFF: return call->state == SHIP_LANDED ? enter_state(user, call, SHIP_LEAVING) : GSYS_OK;
    default: return GSYS_OK;
    }
}

void dropship_define(skirmish_game *game) {
    static const gsys_parameter landing_position = {
        .type = GSYS_TYPE_PLACE, .flags = GSYS_PARAMETER_REQUIRED, .name = "at", .doc = "Where it lands."};
    gsys_encounter_kind kind = {
        .size = sizeof kind,
        .parameter_count = 1,
        .name = "dropship",
        .doc = "Flies in and lands when it is activated.",
        .parameters = &landing_position,
        .states = "away|inbound|landed|leaving|gone",
        .signals = "take_off",
        .signal = on_signal,
        .user = game,
    };
    CHECK(gsys_encounter_define_object(game->encounter, &kind, NULL));
}
