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

static uint32_t accept_place(void *user, gsys_encounter_spawn *spawn) {
    return spawn->place[0] >= ((game *)user)->wall;
}

static gsys_result spawn_unit(void *user, const gsys_encounter_spawn *spawn, gsys_object *unit) {
    game *g = user;
    memcpy(g->last_spawn, spawn->place, sizeof g->last_spawn);
    uint64_t id = (uint64_t)(spawn->values[0].integer * 10 + spawn->values[1].integer);
    gsys_result result = gsys_index_add(g->index, id, unit);
    if (result != GSYS_OK || g->spawn_shift == 0) return result;
    return gsys_encounter_move(g->encounter, *unit, spawn->place[0] + g->spawn_shift, spawn->place[1]);
}

static gsys_result say(void *user, const gsys_trigger_call *call) {
    game *g = user;
    append(g->story, sizeof g->story, "%s;", call->values[0].text);
    return GSYS_OK;
}

static gsys_result change_team(void *user, const gsys_trigger_call *call) {
    game *g = user;
    uint32_t count;
    assert_ok(gsys_encounter_list_units(g->encounter, &call->values[0], 0, NULL, 0, &count));
    append(g->story, sizeof g->story, "%u join %s;", count, call->values[1].text);
    return GSYS_OK;
}

// One at a time, so that a retry finds only those that still stand.
static gsys_result collapse(void *user, const gsys_trigger_call *call) {
    game *g = user;
    for (;;) {
        gsys_object unit;
        uint32_t count;
        gsys_result result =
            gsys_encounter_list_units(g->encounter, &call->values[0], call->values[1].id, &unit, 1, &count);
        if (result == GSYS_OK && count)
            result = gsys_encounter_remove(g->encounter, unit, GSYS_ENCOUNTER_DEATH);
        if (result != GSYS_OK || !count) return result;
        append(g->story, sizeof g->story, "crash;");
    }
}

// Each flight takes ten ticks, and the saved data counts the landings.
static gsys_result fly(void *user, const gsys_encounter_call *call) {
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

static void define_words(game *g) {
    const gsys_parameter sighted[] = {{GSYS_TYPE_ID, GSYS_PARAMETER_TARGET, .name = "unit"},
                                      {GSYS_TYPE_ID, GSYS_PARAMETER_SENDER, .name = "by"}};
    const gsys_parameter ended[] = {
        {GSYS_TYPE_NAME, GSYS_PARAMETER_TARGET, .name = "name", .domain = "dialogue"}};
    assert_ok(gsys_trigger_define_message(
        g->trigger, &(gsys_trigger_kind){KIND("sighted", sighted), .user = g}, &g->sighted, NULL));
    assert_ok(gsys_trigger_define_message(g->trigger,
                                          &(gsys_trigger_kind){KIND("dialogue_ended", ended), .user = g},
                                          &g->dialogue_ended, NULL));

    const gsys_parameter units = {GSYS_TYPE_ID, GSYS_PARAMETER_INVOLVED, .name = "units", .domain = "tag"};
    const gsys_parameter line[] = {
        {GSYS_TYPE_TEXT, GSYS_PARAMETER_REQUIRED, .name = "line"},
        {GSYS_TYPE_NAME, GSYS_PARAMETER_DECLARES, .name = "name", .domain = "dialogue"}};
    const gsys_parameter sound[] = {
        {GSYS_TYPE_CHOICE, GSYS_PARAMETER_REQUIRED, .name = "name", .choices = "alarm|horn"}};
    const gsys_parameter team[] = {
        units, {GSYS_TYPE_CHOICE, GSYS_PARAMETER_REQUIRED, .name = "team", .choices = TEAMS}};
    const gsys_parameter ruins[] = {units, {GSYS_TYPE_NAME, .name = "in", .domain = "region"}};
    const gsys_trigger_kind results[] = {{KIND("dialogue", line), .result = say, .user = g},
                                         {KIND("sound", sound), .result = say, .user = g},
                                         {KIND("change_team", team), .result = change_team, .user = g},
                                         {KIND("collapse", ruins), .result = collapse, .user = g}};
    for (uint32_t i = 0; i < COUNT_OF(results); i++)
        assert_ok(gsys_trigger_define_result(g->trigger, &results[i], NULL));

    const gsys_parameter at = {GSYS_TYPE_PLACE, GSYS_PARAMETER_REQUIRED, .name = "at"};
    gsys_encounter_kind ship = {sizeof ship,           .parameter_count = 1,
                                .data_size = 4,        .name = "dropship",
                                .parameters = &at,     .states = "away|landing|landed|leaving|gone",
                                .signals = "take_off", .signal = fly};
    assert_ok(gsys_encounter_define_object(g->encounter, &ship, NULL));
    assert_ok(gsys_trigger_define_clock(g->trigger, "rounds", &g->rounds));
}

void game_start(game *g, uint64_t seed) {
    *g = (game){.wall = -1e9};
    test_host_start(&g->host);
    assert_ok(
        gsys_bus_create(&(gsys_bus_desc){.size = sizeof(gsys_bus_desc), .host = &g->host.host}, &g->bus));
    assert_ok(gsys_index_create(&(gsys_index_desc){.size = sizeof(gsys_index_desc), .host = &g->host.host},
                                &g->index));
    const char *const tags[] = {"building", "red", "blue"};
    gsys_tag tag;
    for (uint32_t i = 0; i < COUNT_OF(tags); i++) assert_ok(gsys_index_define_tag(g->index, tags[i], &tag));
    const gsys_parameter spawn[] = {{GSYS_TYPE_CHOICE, .name = "unit", .choices = "soldier|raider|turret"},
                                    {GSYS_TYPE_CHOICE, .name = "team", .choices = TEAMS}};
    gsys_encounter_desc desc = {sizeof desc, COUNT_OF(spawn), seed,       &g->host.host, g->bus, g->index,
                                spawn,       accept_place,    spawn_unit, NULL,          g};
    assert_ok(gsys_encounter_create(&desc, &g->encounter));
    g->trigger = gsys_encounter_trigger(g->encounter);
    define_words(g);
}

void game_finish(game *g) {
    assert_ok(gsys_encounter_destroy(g->encounter));
    assert_ok(gsys_index_destroy(g->index));
    assert_ok(gsys_bus_destroy(g->bus));
    test_host_finish(&g->host);
}

// ---- Reading ----

char *with_quotes(const char *text) {
    char *copy = strdup(text);
    require(copy);
    for (char *at = strchr(copy, '\''); at; at = strchr(at, '\'')) *at = '"';
    return copy;
}

static gsys_result open_prefab(void *user, const char *path, const void **text, uint64_t *size) {
    game *g = user;
    const test_file *file = g->files;
    while (file && file->path && strcmp(file->path, path) != 0) file++;
    free(g->opened);
    *text = g->opened = file && file->path ? with_quotes(file->text) : read_test_file(path, size);
    *size = g->opened ? strlen(g->opened) : 0;
    g->opens++;
    return g->opened ? GSYS_OK : GSYS_ERR_NOT_FOUND;
}

static void report(void *user, uint32_t level, const gsys_error *finding) {
    game *g = user;
    char line[GSYS_ERROR_TEXT_SIZE];
    append(g->findings, sizeof g->findings, "%s%s\n", level == GSYS_LOG_WARNING ? "warning: " : "",
           gsys_error_format(finding, line, sizeof line));
}

gsys_result game_read_with(game *g, const char *source, const char *text, gsys_encounter_read_desc *desc) {
    gsys_encounter_read_desc own = desc ? *desc : (gsys_encounter_read_desc){0};
    own.size = sizeof own;
    own.open = open_prefab;
    own.report = report;
    own.user = g;
    g->findings[0] = 0;
    gsys_error error;
    gsys_result result = gsys_encounter_read_mission(g->encounter, &own,
                                                     &(gsys_json_file){strlen(text), text, source}, &error);
    free(g->opened);
    g->opened = NULL;
    if (result != GSYS_OK) assert_result(error.result, result);
    if (result != GSYS_OK && result != GSYS_ERR_MEMORY) assert_contains(g->findings, error.message);
    return result;
}

gsys_result game_read(game *g, const char *text) {
    char *json = with_quotes(text);
    gsys_result result = game_read_with(g, "m.json", json, NULL);
    free(json);
    return result;
}

void game_read_file(game *g, const char *name, const char *arguments) {
    char path[128];
    snprintf(path, sizeof path, "tests/encounter/missions/%s", name);
    uint64_t size;
    char *text = read_test_file(path, &size);
    require(text);
    gsys_result result = game_read_with(g, path, text, &(gsys_encounter_read_desc){.arguments = arguments});
    free(text);
    assert_string_equal(g->findings, "");
    assert_ok(result);
}

void game_play(game *g, const char *text) {
    game_start(g, 1);
    if (game_read(g, text) != GSYS_OK) fail_test(__FILE__, __LINE__, "%s", g->findings);
    game_tick(g);
}

// ---- Playing ----

void game_tick(game *g) {
    g->now++;
    assert_ok(gsys_encounter_update(g->encounter, g->now, NULL));
    assert_ok(gsys_bus_update(g->bus, g->now, NULL));
}

void game_ticks(game *g, uint32_t count) {
    while (count--) game_tick(g);
}

gsys_object game_add_unit(game *g, const char *tag, double x, double y) {
    gsys_object unit;
    gsys_tag handle;
    assert_ok(gsys_index_add(g->index, 0, &unit));
    assert_ok(gsys_index_define_tag(g->index, tag, &handle));
    assert_ok(gsys_index_tag(g->index, unit, handle));
    assert_ok(gsys_encounter_move(g->encounter, unit, x, y));
    return unit;
}

static uint32_t list_units(const game *g, const char *tag, gsys_object *out, uint32_t capacity) {
    uint32_t total;
    assert_ok(gsys_encounter_list_units(g->encounter, &(gsys_value){.text = tag}, 0, out, capacity, &total));
    return total;
}

uint32_t game_count(const game *g, const char *tag) {
    return list_units(g, tag, NULL, 0);
}

gsys_object game_first(const game *g, const char *tag) {
    gsys_object unit = 0;
    require(list_units(g, tag, &unit, 1));
    return unit;
}

void game_move_all(game *g, const char *tag, double x, double y) {
    gsys_object units[64];
    uint32_t count = list_units(g, tag, units, COUNT_OF(units));
    require(count <= COUNT_OF(units));
    for (uint32_t i = 0; i < count; i++) assert_ok(gsys_encounter_move(g->encounter, units[i], x, y));
}

void game_remove(game *g, gsys_object unit, uint32_t how) {
    assert_ok(gsys_encounter_remove(g->encounter, unit, how));
    assert_ok(gsys_index_remove(g->index, unit));
}

void game_kill_all(game *g, const char *tag) {
    while (game_count(g, tag)) game_remove(g, game_first(g, tag), GSYS_ENCOUNTER_DEATH);
}

void game_signal(game *g, const char *name, uint32_t signal) {
    assert_ok(gsys_encounter_signal(g->encounter, KEY(name), signal));
}

gsys_encounter_object_status game_object(const game *g, const char *name) {
    gsys_encounter_object_status object = {.size = sizeof object};
    assert_ok(gsys_encounter_object_info(g->encounter, KEY(name), &object));
    return object;
}

uint64_t game_firings(const game *g, const char *trigger) {
    gsys_trigger_status status = {.size = sizeof status};
    assert_ok(gsys_trigger_info(g->trigger, KEY(trigger), &status));
    return status.firings;
}

uint32_t game_count_events(const game *g, uint32_t kind) {
    gsys_span events;
    assert_ok(gsys_encounter_events(g->encounter, &events));
    uint32_t count = 0;
    for (uint32_t i = 0; i < events.count; i++)
        count += GSYS_SPAN_AT(gsys_encounter_event, events, i)->kind == kind;
    return count;
}

// ---- Saving ----

void game_parts(game *g, gsys_part parts[3]) {
    parts[0] = (gsys_part){"bus", gsys_bus_instance(g->bus)};
    parts[1] = (gsys_part){"index", gsys_index_instance(g->index)};
    parts[2] = (gsys_part){"mission", gsys_encounter_instance(g->encounter)};
}

uint64_t game_hash(game *g) {
    gsys_part parts[3];
    game_parts(g, parts);
    return gsys_snapshot_hash(parts, 3);
}

gsys_result game_copy(game *from, game *to, const gsys_load_desc *desc) {
    gsys_part parts[3];
    uint64_t size;
    game_parts(from, parts);
    assert_ok(gsys_snapshot_save(parts, 3, NULL, 0, &size));
    void *bytes = malloc(size);
    assert_ok(gsys_snapshot_save(parts, 3, bytes, size, &size));
    game_parts(to, parts);
    gsys_result result = gsys_snapshot_load(parts, 3, bytes, size, desc, NULL);
    free(bytes);
    if (result == GSYS_OK) to->now = from->now;
    return result;
}
