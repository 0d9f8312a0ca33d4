// The fixture of the encounter tests; game.h describes it.
#include "game.h"

#include <stdio.h>

__attribute__((format(printf, 3, 4))) static void append(char *text, size_t capacity, const char *format,
                                                         ...) {
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}

// ---- The vocabulary ----

static uint32_t accept_position(void *user, gsys_encounter_spawn *spawn) {
    return spawn->place[0] >= ((test_game *)user)->min_spawn_x;
}

static gsys_result spawn_unit(void *user, const gsys_encounter_spawn *spawn, gsys_object *unit) {
    test_game *game = user;
    memcpy(game->last_spawn, spawn->place, sizeof game->last_spawn);
    uint64_t id = (uint64_t)(spawn->values[0].integer * 10 + spawn->values[1].integer);
    gsys_result result = gsys_index_add(game->index, id, unit);
    if (result != GSYS_OK || game->spawn_shift == 0) return result;
    return gsys_encounter_move(game->encounter, *unit, spawn->place[0] + game->spawn_shift, spawn->place[1]);
}

static gsys_result say(void *user, const gsys_trigger_call *call) {
    test_game *game = user;
    append(game->transcript, sizeof game->transcript, "%s;", call->values[0].text);
    return GSYS_OK;
}

static gsys_result change_team(void *user, const gsys_trigger_call *call) {
    test_game *game = user;
    uint32_t count;
    assert_ok(gsys_encounter_list_units(game->encounter, &call->values[0], 0, NULL, 0, &count));
    append(game->transcript, sizeof game->transcript, "%u join %s;", count, call->values[1].text);
    return GSYS_OK;
}

// Kills the units one at a time, so that a retry finds only those that are still alive.
static gsys_result collapse(void *user, const gsys_trigger_call *call) {
    test_game *game = user;
    for (;;) {
        gsys_object unit;
        uint32_t count;
        gsys_result result = gsys_encounter_list_units(game->encounter, &call->values[0], call->values[1].id,
                                                       &unit, 1, &count);
        if (result == GSYS_OK && count)
            result = gsys_encounter_remove(game->encounter, unit, GSYS_ENCOUNTER_DEATH);
        if (result != GSYS_OK || !count) return result;
        append(game->transcript, sizeof game->transcript, "crash;");
    }
}

// Each flight takes ten ticks, and the saved data counts the landings.
static gsys_result signal_dropship(void *user, const gsys_encounter_call *call) {
    (void)user;
    if (call->signal == GSYS_ENCOUNTER_WAKE) {
        gsys_result result = gsys_encounter_set_state(call->encounter, call->key, call->state + 1);
        if (result == GSYS_OK && call->state == SHIP_LANDING) ++*(uint32_t *)call->data;
        return result;
    }
    if (call->signal != GSYS_ENCOUNTER_ACTIVATE && call->signal != GSYS_ENCOUNTER_OWN_SIGNALS) return GSYS_OK;
    gsys_result result = gsys_encounter_wake(call->encounter, call->key, 0, 10);
    uint32_t state = call->signal == GSYS_ENCOUNTER_ACTIVATE ? SHIP_LANDING : SHIP_LEAVING;
    return result == GSYS_OK ? gsys_encounter_set_state(call->encounter, call->key, state) : result;
}

#define KIND(name, parameters) sizeof(gsys_trigger_kind), COUNT_OF(parameters), name, "A test's.", parameters
#define TEAMS "enemy|player|neutral"

static void define_vocabulary(test_game *game) {
    const gsys_parameter sighted[] = {{GSYS_TYPE_ID, GSYS_PARAMETER_TARGET, .name = "unit"},
                                      {GSYS_TYPE_ID, GSYS_PARAMETER_SENDER, .name = "by"}};
    const gsys_parameter ended[] = {
        {GSYS_TYPE_NAME, GSYS_PARAMETER_TARGET, .name = "name", .domain = "dialogue"}};
    assert_ok(gsys_trigger_define_message(
        game->trigger, &(gsys_trigger_kind){KIND("sighted", sighted), .user = game}, &game->sighted, NULL));
    assert_ok(gsys_trigger_define_message(game->trigger,
                                          &(gsys_trigger_kind){KIND("dialogue_ended", ended), .user = game},
                                          &game->dialogue_ended, NULL));

    const gsys_parameter units = {GSYS_TYPE_ID, GSYS_PARAMETER_INVOLVED, .name = "units", .domain = "tag"};
    const gsys_parameter line[] = {
        {GSYS_TYPE_TEXT, GSYS_PARAMETER_REQUIRED, .name = "line"},
        {GSYS_TYPE_NAME, GSYS_PARAMETER_DECLARES, .name = "name", .domain = "dialogue"}};
    const gsys_parameter sound[] = {
        {GSYS_TYPE_CHOICE, GSYS_PARAMETER_REQUIRED, .name = "name", .choices = "alarm|horn"}};
    const gsys_parameter team[] = {
        units, {GSYS_TYPE_CHOICE, GSYS_PARAMETER_REQUIRED, .name = "team", .choices = TEAMS}};
    const gsys_parameter ruins[] = {units, {GSYS_TYPE_NAME, .name = "in", .domain = "region"}};
    const gsys_trigger_kind results[] = {{KIND("dialogue", line), .result = say, .user = game},
                                         {KIND("sound", sound), .result = say, .user = game},
                                         {KIND("change_team", team), .result = change_team, .user = game},
                                         {KIND("collapse", ruins), .result = collapse, .user = game}};
    for (uint32_t i = 0; i < COUNT_OF(results); i++)
        assert_ok(gsys_trigger_define_result(game->trigger, &results[i], NULL));

    const gsys_parameter position = {GSYS_TYPE_PLACE, GSYS_PARAMETER_REQUIRED, .name = "at"};
    gsys_encounter_kind ship = {
        sizeof ship,           .parameter_count = 1,     .data_size = 4,
        .name = "dropship",    .parameters = &position,  .states = "away|landing|landed|leaving|gone",
        .signals = "take_off", .signal = signal_dropship};
    assert_ok(gsys_encounter_define_object(game->encounter, &ship, NULL));
    assert_ok(gsys_trigger_define_clock(game->trigger, "rounds", &game->rounds));
}

void game_start(test_game *game, uint64_t seed) {
    *game = (test_game){.min_spawn_x = -1e9};
    test_host_start(&game->host);
    assert_ok(gsys_bus_create(&(gsys_bus_desc){.size = sizeof(gsys_bus_desc), .host = &game->host.host},
                              &game->bus));
    assert_ok(gsys_index_create(&(gsys_index_desc){.size = sizeof(gsys_index_desc), .host = &game->host.host},
                                &game->index));
    const char *const tags[] = {"building", "red", "blue"};
    gsys_tag tag;
    for (uint32_t i = 0; i < COUNT_OF(tags); i++)
        assert_ok(gsys_index_define_tag(game->index, tags[i], &tag));
    const gsys_parameter spawn[] = {{GSYS_TYPE_CHOICE, .name = "unit", .choices = "soldier|raider|turret"},
                                    {GSYS_TYPE_CHOICE, .name = "team", .choices = TEAMS}};
    gsys_encounter_desc desc = {.size = sizeof desc,
                                .spawn_parameter_count = COUNT_OF(spawn),
                                .seed = seed,
                                .host = &game->host.host,
                                .bus = game->bus,
                                .index = game->index,
                                .spawn_parameters = spawn,
                                .accept = accept_position,
                                .spawn = spawn_unit,
                                .user = game};
    assert_ok(gsys_encounter_create(&desc, &game->encounter));
    game->trigger = gsys_encounter_trigger(game->encounter);
    define_vocabulary(game);
}

void game_validate(const test_game *game) {
    validate(gsys_encounter_instance(game->encounter));
}

void game_finish(test_game *game) {
    game_validate(game);
    assert_ok(gsys_encounter_destroy(game->encounter));
    assert_ok(gsys_index_destroy(game->index));
    assert_ok(gsys_bus_destroy(game->bus));
    test_host_finish(&game->host);
}

// ---- Reading ----

char *with_quotes(const char *text) {
    char *copy = strdup(text);
    require(copy);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    return copy;
}

static gsys_result open_prefab(void *user, const char *path, const void **text, uint64_t *size) {
    test_game *game = user;
    const test_file *file = game->files;
    while (file && file->path && strcmp(file->path, path) != 0) file++;
    free(game->opened_text);
    *text = game->opened_text = file && file->path ? with_quotes(file->text) : read_test_file(path, size);
    *size = game->opened_text ? strlen(game->opened_text) : 0;
    game->open_count++;
    return game->opened_text ? GSYS_OK : GSYS_ERR_NOT_FOUND;
}

static void report(void *user, uint32_t level, const gsys_error *diagnostic) {
    test_game *game = user;
    char line[GSYS_ERROR_TEXT_SIZE];
    append(game->diagnostics, sizeof game->diagnostics, "%s%s\n",
           level == GSYS_LOG_WARNING ? "warning: " : "", gsys_error_format(diagnostic, line, sizeof line));
}

gsys_result game_read_with(test_game *game, const char *source, const char *text,
                           gsys_encounter_read_desc *desc) {
    gsys_encounter_read_desc filled = desc ? *desc : (gsys_encounter_read_desc){0};
    filled.size = sizeof filled;
    filled.open = open_prefab;
    filled.report = report;
    filled.user = game;
    game->diagnostics[0] = 0;
    gsys_error error;
    gsys_result result = gsys_encounter_read_mission(game->encounter, &filled,
                                                     &(gsys_json_file){strlen(text), text, source}, &error);
    free(game->opened_text);
    game->opened_text = NULL;
    game_validate(game);
    if (result != GSYS_OK) assert_result(error.result, result);
    if (result != GSYS_OK && result != GSYS_ERR_MEMORY) assert_contains(game->diagnostics, error.message);
    return result;
}

gsys_result game_read(test_game *game, const char *text) {
    char *json = with_quotes(text);
    gsys_result result = game_read_with(game, "m.json", json, NULL);
    free(json);
    return result;
}

void game_read_file(test_game *game, const char *name, const char *arguments) {
    char path[128];
    snprintf(path, sizeof path, "tests/encounter/missions/%s", name);
    uint64_t size;
    char *text = read_test_file(path, &size);
    require(text);
    gsys_result result =
        game_read_with(game, path, text, &(gsys_encounter_read_desc){.arguments = arguments});
    free(text);
    assert_string_equal(game->diagnostics, "");
    assert_ok(result);
}

void game_start_with(test_game *game, const char *text) {
    game_start(game, 1);
    if (game_read(game, text) != GSYS_OK) fail_test(__FILE__, __LINE__, "%s", game->diagnostics);
    game_tick(game);
}

// ---- Playing ----

void game_tick(test_game *game) {
    game->now++;
    assert_ok(gsys_encounter_update(game->encounter, game->now, NULL));
    assert_ok(gsys_bus_update(game->bus, game->now, NULL));
    game_validate(game);
}

void game_ticks(test_game *game, uint32_t count) {
    while (count--) game_tick(game);
}

gsys_object game_add_unit(test_game *game, const char *tag, double x, double y) {
    gsys_object unit;
    gsys_tag handle;
    assert_ok(gsys_index_add(game->index, 0, &unit));
    assert_ok(gsys_index_define_tag(game->index, tag, &handle));
    assert_ok(gsys_index_tag(game->index, unit, handle));
    assert_ok(gsys_encounter_move(game->encounter, unit, x, y));
    return unit;
}

static uint32_t list_units(const test_game *game, const char *tag, gsys_object *out, uint32_t capacity) {
    uint32_t total;
    assert_ok(
        gsys_encounter_list_units(game->encounter, &(gsys_value){.text = tag}, 0, out, capacity, &total));
    return total;
}

uint32_t game_count(const test_game *game, const char *tag) {
    return list_units(game, tag, NULL, 0);
}

gsys_object game_first(const test_game *game, const char *tag) {
    gsys_object unit = 0;
    require(list_units(game, tag, &unit, 1));
    return unit;
}

void game_move_all(test_game *game, const char *tag, double x, double y) {
    gsys_object units[64];
    uint32_t count = list_units(game, tag, units, COUNT_OF(units));
    require(count <= COUNT_OF(units));
    for (uint32_t i = 0; i < count; i++) assert_ok(gsys_encounter_move(game->encounter, units[i], x, y));
}

void game_remove(test_game *game, gsys_object unit, uint32_t how) {
    assert_ok(gsys_encounter_remove(game->encounter, unit, how));
    assert_ok(gsys_index_remove(game->index, unit));
}

void game_kill_all(test_game *game, const char *tag) {
    while (game_count(game, tag)) game_remove(game, game_first(game, tag), GSYS_ENCOUNTER_DEATH);
}

void game_signal(test_game *game, const char *name, uint32_t signal) {
    assert_ok(gsys_encounter_signal(game->encounter, KEY(name), signal));
    game_validate(game);
}

gsys_encounter_object_status game_object(const test_game *game, const char *name) {
    gsys_encounter_object_status object = {.size = sizeof object};
    assert_ok(gsys_encounter_object_info(game->encounter, KEY(name), &object));
    return object;
}

uint64_t game_firings(const test_game *game, const char *trigger) {
    gsys_trigger_status status = {.size = sizeof status};
    assert_ok(gsys_trigger_info(game->trigger, KEY(trigger), &status));
    return status.firings;
}

uint32_t game_count_events(const test_game *game, uint32_t kind) {
    gsys_span events;
    assert_ok(gsys_encounter_events(game->encounter, &events));
    uint32_t count = 0;
    for (uint32_t i = 0; i < events.count; i++)
        count += GSYS_SPAN_AT(gsys_encounter_event, events, i)->kind == kind;
    return count;
}

// ---- Saving ----

void game_parts(test_game *game, gsys_part parts[3]) {
    parts[0] = (gsys_part){"bus", gsys_bus_instance(game->bus)};
    parts[1] = (gsys_part){"index", gsys_index_instance(game->index)};
    parts[2] = (gsys_part){"mission", gsys_encounter_instance(game->encounter)};
}

uint64_t game_hash(test_game *game) {
    gsys_part parts[3];
    game_parts(game, parts);
    return gsys_snapshot_hash(parts, 3);
}

gsys_result game_copy(test_game *from, test_game *to, const gsys_load_desc *desc) {
    gsys_part parts[3];
    uint64_t size;
    game_parts(from, parts);
    assert_ok(gsys_snapshot_save(parts, 3, NULL, 0, &size));
    void *bytes = malloc(size);
    assert_ok(gsys_snapshot_save(parts, 3, bytes, size, &size));
    game_parts(to, parts);
    gsys_result result = gsys_snapshot_load(parts, 3, bytes, size, desc, NULL);
    free(bytes);
    game_validate(to);
    if (result == GSYS_OK) to->now = from->now;
    return result;
}
