// The dropship: a kind of mission object that is the game's own. missions/prefabs/dropship.json builds an
// extraction round it. The encounter keeps and saves its state and its timer.
#include "game.h"

enum {
    SIGNAL_TAKE_OFF = GSYS_ENCOUNTER_OWN_SIGNALS
};

static gsys_result enter_state(game *g, const gsys_encounter_call *call, uint32_t state) {
    static const char *const news[] = {[SHIP_INBOUND] = "is on its way",
                                       [SHIP_LANDED] = "lands",
                                       [SHIP_LEAVING] = "takes off",
                                       [SHIP_GONE] = "is gone"};
    tell(g, "The dropship %s.", news[state]);
    gsys_grid_cell spot;
    MUST(gsys_grid_cell_at(g->grid, call->values[0].place[0], call->values[0].place[1], &spot));
    if (state == SHIP_LANDED || state == SHIP_LEAVING) smoke_add(g, spot, 8, 24, 215);
    if (state == SHIP_INBOUND || state == SHIP_LEAVING) {
        MUST(gsys_encounter_wake(call->encounter, call->key, 0, FLIGHT_TICKS));
    }
    return gsys_encounter_set_state(call->encounter, call->key, state);
}

static gsys_result on_signal(void *user, const gsys_encounter_call *call) {
    switch (call->signal) {
    case GSYS_ENCOUNTER_ACTIVATE: return enter_state(user, call, SHIP_INBOUND);
    case GSYS_ENCOUNTER_WAKE:
        return enter_state(user, call, call->state == SHIP_INBOUND ? SHIP_LANDED : SHIP_GONE);
    case SIGNAL_TAKE_OFF: return call->state == SHIP_LANDED ? enter_state(user, call, SHIP_LEAVING) : GSYS_OK;
    default: return GSYS_OK;
    }
}

void dropship_define(game *g) {
    static const gsys_parameter at = {GSYS_TYPE_PLACE, GSYS_PARAMETER_REQUIRED, .name = "at",
                                      .doc = "Where it lands."};
    gsys_encounter_kind kind = {
        .size = sizeof kind,
        .name = "dropship",
        .doc = "Flies in and lands when it is activated.",
        .parameters = &at,
        .parameter_count = 1,
        .states = "away|inbound|landed|leaving|gone",
        .signals = "take_off",
        .signal = on_signal,
        .user = g,
    };
    MUST(gsys_encounter_define_object(g->encounter, &kind, NULL));
}
