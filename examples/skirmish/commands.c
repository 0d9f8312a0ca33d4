// The game's own words for triggers: two messages, and results for dialogue, sound, the camera and orders.
// Each lists its parameters, from which gsys reads and checks the designer's file.
#include "game.h"

enum {
    DIALOGUE_TICKS = 40
};

// The game's kinds take their units as a tag or as "@unit", and optionally only those in a region.
#define UNITS_PARAMETERS                                                                                     \
    {GSYS_TYPE_ID, GSYS_PARAMETER_REQUIRED, .name = "units", .domain = "tag", .doc = "Who is meant."}, {     \
        GSYS_TYPE_NAME, .name = "in", .domain = "region", .doc = "Only those inside this region."            \
    }

typedef void command_fn(game *g, unit *u, const gsys_value *values);

static gsys_result for_each_unit(game *g, const gsys_trigger_call *call, command_fn *command) {
    gsys_object objects[MAX_UNITS];
    uint32_t count;
    gsys_result result = gsys_encounter_list_units(g->encounter, &call->values[0], call->values[1].id,
                                                   objects, MAX_UNITS, &count);
    for (uint32_t i = 0; result == GSYS_OK && i < count; i++) {
        if (!gsys_index_exists(g->index, objects[i])) continue;
        command(g, &g->state.units[gsys_index_id(g->index, objects[i])], call->values + 2);
    }
    return result;
}

// ---- Presentation ----

static const gsys_parameter dialogue_parameters[] = {
    {GSYS_TYPE_TEXT, GSYS_PARAMETER_REQUIRED, .name = "line", .doc = "What is said."},
    {GSYS_TYPE_TEXT, .name = "speaker", .doc = "Who says it. Default: the radio."},
    {GSYS_TYPE_NAME, GSYS_PARAMETER_DECLARES, .name = "name", .domain = "dialogue",
     .doc = "For dialogue_ended."},
};

static gsys_result dialogue(void *user, const gsys_trigger_call *call) {
    game *g = user;
    const char *line = call->values[0].text, *speaker = call->values[1].text ? call->values[1].text : "Radio";
    tell(g, "%s: \"%s\"", speaker, line);
    give_cue(g, (cue){CUE_LINE, .speaker = speaker, .line = line});
    MUST(
        gsys_bus_post_after(g->bus, DIALOGUE_TICKS, g->dialogue_ended, 0, call->values[2].id, NULL, 0, NULL));
    return GSYS_OK;
}

static const gsys_parameter sound_parameters[] = {
    {GSYS_TYPE_CHOICE, GSYS_PARAMETER_REQUIRED, .name = "name", .choices = "alarm|explosion|engines|fanfare"},
};

static gsys_result sound(void *user, const gsys_trigger_call *call) {
    tell(user, "(Sound: %s.)", call->values[0].text);
    return GSYS_OK;
}

static const gsys_parameter camera_parameters[] = {
    {GSYS_TYPE_PLACE, GSYS_PARAMETER_REQUIRED, .name = "at", .doc = "The centre of the picture's close-up."},
};

static gsys_result camera(void *user, const gsys_trigger_call *call) {
    game *g = user;
    return gsys_grid_cell_at(g->grid, call->values[0].place[0], call->values[0].place[1], &g->state.camera);
}

// ---- Units ----

static const gsys_parameter order_parameters[] = {
    UNITS_PARAMETERS,
    {GSYS_TYPE_PLACE, .name = "to", .doc = "Go here."},
    {GSYS_TYPE_NAME, .name = "seek", .domain = "tag",
     .doc = "Or stay close to a unit with this tag, while there is one."},
};

// An order with neither says: stand where you are.
static void order_unit(game *g, unit *u, const gsys_value *values) {
    const gsys_value *to = &values[0], *seek = &values[1];
    if (unit_types[u->type].pace == 0) return;
    u->seek = 0;
    if (seek->text) MUST(gsys_index_define_tag(g->index, seek->text, &u->seek));
    u->has_order = seek->text || !(to->flags & GSYS_VALUE_ABSENT);
    MUST(gsys_grid_cell_at(g->grid, to->place[0], to->place[1], &u->rally));
    MUST(gsys_sleep_set_policy(g->sleep, u->sleeper, u->has_order ? GSYS_SLEEP_ALWAYS : GSYS_SLEEP_IN_RANGE));
    if (player_commands(g, u)) return;
    // Whatever else it was doing, it thinks again.
    MUST(gsys_fsm_stop(g->fsm, u->machine));
    MUST(gsys_utility_finish(g->utility, u->agent));
}

static gsys_result order(void *user, const gsys_trigger_call *call) {
    return for_each_unit(user, call, order_unit);
}

static const gsys_parameter change_team_parameters[] = {
    UNITS_PARAMETERS,
    {GSYS_TYPE_CHOICE, GSYS_PARAMETER_REQUIRED, .name = "team", .choices = TEAM_NAMES},
};

static void turn_unit(game *g, unit *u, const gsys_value *team) {
    tell(g, "%s joins the %s team.", name_of(u).text, team->text);
    unit_set_team(g, u, (uint32_t)team->integer);
}

static gsys_result change_team(void *user, const gsys_trigger_call *call) {
    return for_each_unit(user, call, turn_unit);
}

static const gsys_parameter explode_parameters[] = {UNITS_PARAMETERS};

static void explode_unit(game *g, unit *u, const gsys_value *unused) {
    (void)unused;
    unit_change_health(g, u, -u->hit_points, NULL);
}

static gsys_result explode(void *user, const gsys_trigger_call *call) {
    return for_each_unit(user, call, explode_unit);
}

// ---- Messages ----

static const gsys_parameter sighted_fields[] = {
    {GSYS_TYPE_ID, GSYS_PARAMETER_TARGET, .name = "unit", .doc = "Who was seen."},
    {GSYS_TYPE_ID, GSYS_PARAMETER_SENDER, .name = "by", .doc = "Who saw it."},
};

static const gsys_parameter dialogue_ended_fields[] = {
    {GSYS_TYPE_NAME, GSYS_PARAMETER_TARGET, .name = "name", .domain = "dialogue"},
};

#define KIND(word, list, sentence)                                                                           \
    .size = sizeof(gsys_trigger_kind), .name = (word), .doc = (sentence), .parameters = (list),              \
    .parameter_count = COUNT_OF(list), .user = g

void commands_define(game *g) {
    gsys_trigger *triggers = gsys_encounter_trigger(g->encounter);
    const gsys_trigger_kind sighted = {KIND("sighted", sighted_fields, "The player first sees a unit.")};
    const gsys_trigger_kind ended = {
        KIND("dialogue_ended", dialogue_ended_fields, "A line has been spoken.")};
    MUST(gsys_trigger_define_message(triggers, &sighted, &g->sighted, NULL));
    MUST(gsys_trigger_define_message(triggers, &ended, &g->dialogue_ended, NULL));

    const gsys_trigger_kind results[] = {
        {KIND("dialogue", dialogue_parameters, "Speaks a line."), .result = dialogue},
        {KIND("sound", sound_parameters, "Plays a sound."), .result = sound},
        {KIND("camera", camera_parameters, "Points the camera."), .result = camera},
        {KIND("order", order_parameters, "Tells units what to do when they are not fighting."),
         .result = order},
        {KIND("change_team", change_team_parameters, "Makes units change sides."), .result = change_team},
        {KIND("explode", explode_parameters, "Destroys units or buildings."), .result = explode},
    };
    for (uint32_t i = 0; i < COUNT_OF(results); i++)
        MUST(gsys_trigger_define_result(triggers, &results[i], NULL));
}
