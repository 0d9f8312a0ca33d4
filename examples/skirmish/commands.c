// What the game adds to a mission's triggers: two messages that they can listen for, and results (actions)
// for dialogue, sound, the camera and orders. Each lists its parameters, and gsys parses and checks the
// designer's file against them. A result receives its values in the order of its parameters.
#include "game.h"

enum {
    DIALOGUE_TICKS = 40
};

// A result that acts on units starts with these two parameters. The first takes a tag or "@unit".
#define UNITS_PARAMETER                                                                                      \
    {                                                                                                        \
        .type = GSYS_TYPE_ID, .flags = GSYS_PARAMETER_REQUIRED, .name = "units",                             \
        .doc = "The units to act on.", .domain = "tag"                                                       \
    }
#define REGION_PARAMETER                                                                                     \
    { .type = GSYS_TYPE_NAME, .name = "in", .doc = "Only those inside this region.", .domain = "region" }

// `values` starts at the result's third parameter.
typedef void command_fn(skirmish_game *game, unit_data *unit, const gsys_value *values);

static gsys_result for_each_unit(skirmish_game *game, const gsys_trigger_call *call, command_fn *command) {
    const gsys_value *units = &call->values[0], *region = &call->values[1];
    gsys_object objects[MAX_UNITS];
    uint32_t count;
    gsys_result result =
        gsys_encounter_list_units(game->encounter, units, region->id, objects, MAX_UNITS, &count);
    if (result != GSYS_OK) return result;
    for (uint32_t i = 0; i < count; i++) {
        if (!gsys_index_exists(game->index, objects[i])) continue;
        command(game, &game->state.units[gsys_index_id(game->index, objects[i])], call->values + 2);
    }
    return GSYS_OK;
}

// ---- Presentation ----

static const gsys_parameter dialogue_parameters[] = {
    {.type = GSYS_TYPE_TEXT, .flags = GSYS_PARAMETER_REQUIRED, .name = "line", .doc = "What is said."},
    {.type = GSYS_TYPE_TEXT, .name = "speaker", .doc = "Who says it. Default: the radio."},
    {.type = GSYS_TYPE_NAME,
     .flags = GSYS_PARAMETER_DECLARES,
     .name = "name",
     .doc = "For dialogue_ended.",
     .domain = "dialogue"},
};

static gsys_result dialogue(void *user, const gsys_trigger_call *call) {
    skirmish_game *game = user;
    const char *line = call->values[0].text;
    const char *speaker = call->values[1].text ? call->values[1].text : "Radio";
    story_print(game, "%s: \"%s\"", speaker, line);
    send_cue(game, (game_cue){.kind = CUE_DIALOGUE, .speaker = speaker, .line = line});
    uint64_t name_id = call->values[2].id;
    CHECK(gsys_bus_post_after(game->bus, DIALOGUE_TICKS, game->dialogue_ended, 0, name_id, NULL, 0, NULL));
    return GSYS_OK;
}

static const gsys_parameter sound_parameters[] = {
    {.type = GSYS_TYPE_CHOICE,
     .flags = GSYS_PARAMETER_REQUIRED,
     .name = "name",
     .choices = "alarm|explosion|engines|fanfare"},
};

static gsys_result sound(void *user, const gsys_trigger_call *call) {
    story_print(user, "(Sound: %s.)", call->values[0].text);
    return GSYS_OK;
}

static const gsys_parameter camera_parameters[] = {
    {.type = GSYS_TYPE_PLACE,
     .flags = GSYS_PARAMETER_REQUIRED,
     .name = "at",
     .doc = "The centre of the picture's close-up."},
};

static gsys_result camera(void *user, const gsys_trigger_call *call) {
    skirmish_game *game = user;
    const double *position = call->values[0].place;
    return gsys_grid_cell_at(game->grid, position[0], position[1], &game->state.camera);
}

// ---- Units ----

static const gsys_parameter order_parameters[] = {
    UNITS_PARAMETER,
    REGION_PARAMETER,
    {.type = GSYS_TYPE_PLACE, .name = "to", .doc = "Go here."},
    {.type = GSYS_TYPE_NAME,
     .name = "seek",
     .doc = "Or stay close to a unit with this tag, while there is one.",
     .domain = "tag"},
};

// An order with neither "to" nor "seek" halts the unit. A unit with an order stays awake wherever it is.
static void order_unit(skirmish_game *game, unit_data *unit, const gsys_value *values) {
    const gsys_value *to = &values[0], *seek = &values[1];
    if (unit_types[unit->type].step_ticks == 0) return;
    unit->seek_tag = 0;
    if (seek->text) CHECK(gsys_index_define_tag(game->index, seek->text, &unit->seek_tag));
    unit->has_order = seek->text || !(to->flags & GSYS_VALUE_ABSENT);
    CHECK(gsys_grid_cell_at(game->grid, to->place[0], to->place[1], &unit->destination));
    CHECK(gsys_sleep_set_policy(game->sleep, unit->sleeper,
                                unit->has_order ? GSYS_SLEEP_ALWAYS : GSYS_SLEEP_IN_RANGE));
    if (player_has_orders(game, unit)) return;
    // Stop its current action, so that it decides again with the new order.
    CHECK(gsys_fsm_stop(game->fsm, unit->machine));
    CHECK(gsys_utility_finish(game->utility, unit->agent));
}

static gsys_result order(void *user, const gsys_trigger_call *call) {
    return for_each_unit(user, call, order_unit);
}

static const gsys_parameter change_team_parameters[] = {
    UNITS_PARAMETER,
    REGION_PARAMETER,
    {.type = GSYS_TYPE_CHOICE, .flags = GSYS_PARAMETER_REQUIRED, .name = "team", .choices = TEAM_NAMES},
};

static void change_unit_team(skirmish_game *game, unit_data *unit, const gsys_value *team) {
    story_print(game, "%s joins the %s team.", unit_name(unit).text, team->text);
    unit_set_team(game, unit, (uint32_t)team->integer);
}

static gsys_result change_team(void *user, const gsys_trigger_call *call) {
    return for_each_unit(user, call, change_unit_team);
}

static const gsys_parameter explode_parameters[] = {UNITS_PARAMETER, REGION_PARAMETER};

static void explode_unit(skirmish_game *game, unit_data *unit, const gsys_value *unused) {
    (void)unused;
    unit_change_health(game, unit, -unit->hit_points, NULL);
}

static gsys_result explode(void *user, const gsys_trigger_call *call) {
    return for_each_unit(user, call, explode_unit);
}

// ---- Messages ----

static const gsys_parameter sighted_fields[] = {
    {.type = GSYS_TYPE_ID, .flags = GSYS_PARAMETER_TARGET, .name = "unit", .doc = "Who was seen."},
    {.type = GSYS_TYPE_ID, .flags = GSYS_PARAMETER_SENDER, .name = "by", .doc = "Who saw it."},
};

static const gsys_parameter dialogue_ended_fields[] = {
    {.type = GSYS_TYPE_NAME, .flags = GSYS_PARAMETER_TARGET, .name = "name", .domain = "dialogue"},
};

// ---- Defining the messages and results ----

static gsys_trigger_kind make_kind(skirmish_game *game, const char *name, const char *doc,
                                   const gsys_parameter *parameters, uint32_t parameter_count,
                                   gsys_trigger_result_fn *result) {
    return (gsys_trigger_kind){
        .size = sizeof(gsys_trigger_kind),
        .parameter_count = parameter_count,
        .name = name,
        .doc = doc,
        .parameters = parameters,
        .result = result,
        .user = game,
    };
}

void commands_define(skirmish_game *game) {
    gsys_trigger *triggers = gsys_encounter_trigger(game->encounter);
    gsys_trigger_kind sighted = make_kind(game, "sighted", "The player first sees a unit.", sighted_fields,
                                          COUNT_OF(sighted_fields), NULL);
    gsys_trigger_kind ended = make_kind(game, "dialogue_ended", "A line has been spoken.",
                                        dialogue_ended_fields, COUNT_OF(dialogue_ended_fields), NULL);
    CHECK(gsys_trigger_define_message(triggers, &sighted, &game->sighted, NULL));
    CHECK(gsys_trigger_define_message(triggers, &ended, &game->dialogue_ended, NULL));

    const gsys_trigger_kind results[] = {
        make_kind(game, "dialogue", "Speaks a line.", dialogue_parameters, COUNT_OF(dialogue_parameters),
                  dialogue),
        make_kind(game, "sound", "Plays a sound.", sound_parameters, COUNT_OF(sound_parameters), sound),
        make_kind(game, "camera", "Points the camera.", camera_parameters, COUNT_OF(camera_parameters),
                  camera),
        make_kind(game, "order", "Tells units what to do when they are not fighting.", order_parameters,
                  COUNT_OF(order_parameters), order),
        make_kind(game, "change_team", "Makes units change sides.", change_team_parameters,
                  COUNT_OF(change_team_parameters), change_team),
        make_kind(game, "explode", "Destroys units or buildings.", explode_parameters,
                  COUNT_OF(explode_parameters), explode),
    };
    for (uint32_t i = 0; i < COUNT_OF(results); i++) {
        CHECK(gsys_trigger_define_result(triggers, &results[i], NULL));
    }
}
