#include "rig.h"

#include <stdio.h>

static uint32_t test_flag(void *user, const gsys_trigger_call *call) {
    return ((rig *)user)->flags >> call->values->integer & 1;
}

static gsys_result say(void *user, const gsys_trigger_call *call) {
    rig *r = user;
    size_t length = strlen(r->story);
    snprintf(r->story + length, sizeof r->story - length, "%s;", call->values->text);
    return GSYS_OK;
}

static gsys_result note(void *user, const gsys_trigger_call *call) {
    rig *r = user;
    const gsys_value *v = call->values;
    size_t length = strlen(r->story);
    snprintf(r->story + length, sizeof r->story - length, "%d %g %d %d %g;", (int)v[0].integer, v[1].number,
             (int)v[2].integer, (int)v[3].id, v[4].place[1]);
    return GSYS_OK;
}

static gsys_result twice(void *user, const gsys_trigger_call *call) {
    (void)user;
    gsys_result result = gsys_trigger_run(call, call->values);
    return result == GSYS_OK ? gsys_trigger_run(call, call->values) : result;
}

static gsys_result act(void *user, const gsys_trigger_call *call) {
    return ((rig *)user)->action(user, call);
}

static uint32_t gate(void *user, gsys_trigger_key key) {
    return key != ((rig *)user)->gated;
}

#define KIND(name, parameters) sizeof(gsys_trigger_kind), COUNT_OF(parameters), name, "A test's.", parameters

void rig_start(rig *r, uint64_t seed) {
    *r = (rig){0};
    test_host_start(&r->host);
    assert_ok(gsys_bus_create(NULL, &r->bus));
    assert_ok(gsys_trigger_create(
        &(gsys_trigger_desc){sizeof(gsys_trigger_desc), 0, seed, &r->host.host, r->bus, gate, .user = r},
        &r->trigger));
    const gsys_parameter fields[] = {{GSYS_TYPE_ID, GSYS_PARAMETER_TARGET, .name = "victim"},
                                     {GSYS_TYPE_INTEGER, .name = "amount"},
                                     {GSYS_TYPE_ID, GSYS_PARAMETER_SENDER, .name = "by"},
                                     {GSYS_TYPE_NUMBER, .name = "range"},
                                     {GSYS_TYPE_BOOLEAN, .name = "critical"},
                                     {GSYS_TYPE_CHOICE, .name = "weapon", .choices = "fist|sword|bow"}};
    const gsys_parameter bit[] = {{GSYS_TYPE_INTEGER, GSYS_PARAMETER_REQUIRED, 0, 31, .name = "bit"}};
    const gsys_parameter line[] = {
        {GSYS_TYPE_TEXT, GSYS_PARAMETER_REQUIRED, .name = "line", .doc = "\"Quoted\" </script>"}};
    const gsys_parameter noted[] = {{GSYS_TYPE_INTEGER, 0, 0, 100, 7, .name = "whole"},
                                    {GSYS_TYPE_NUMBER, .preset = 0.5, .name = "number"},
                                    {GSYS_TYPE_BOOLEAN, .preset = 1, .name = "truth"},
                                    {GSYS_TYPE_ID, GSYS_PARAMETER_INVOLVED, .name = "who"},
                                    {GSYS_TYPE_PLACE, .name = "at"}};
    const gsys_parameter inner[] = {{GSYS_TYPE_RESULT, .name = "do"}};
    assert_ok(gsys_trigger_define_message(r->trigger, &(gsys_trigger_kind){KIND("hit", fields), .user = r},
                                          &r->hit, NULL));
    assert_ok(gsys_trigger_define_condition(
        r->trigger, &(gsys_trigger_kind){KIND("flag", bit), .condition = test_flag, .user = r}, NULL));
    const gsys_trigger_kind results[] = {{KIND("say", line), .result = say, .user = r},
                                         {KIND("note", noted), .result = note, .user = r},
                                         {KIND("twice", inner), .result = twice},
                                         {KIND("host", inner), .result = act, .user = r}};
    for (uint32_t i = 0; i < COUNT_OF(results); i++)
        assert_ok(gsys_trigger_define_result(r->trigger, &results[i], NULL));
    assert_ok(gsys_trigger_define_clock(r->trigger, "rounds", &r->rounds));
}

void rig_finish(rig *r) {
    assert_ok(gsys_trigger_destroy(r->trigger));
    assert_ok(gsys_bus_destroy(r->bus));
    test_host_finish(&r->host);
}

static void report(void *user, uint32_t level, const gsys_error *finding) {
    (void)level;
    rig *r = user;
    char line[GSYS_ERROR_TEXT_SIZE];
    size_t length = strlen(r->findings);
    snprintf(r->findings + length, sizeof r->findings - length, "%s\n",
             gsys_error_format(finding, line, sizeof line));
}

gsys_result rig_read_into(rig *r, uint32_t collection, const char *text) {
    char *copy = strdup(text);
    require(copy);
    for (char *at = strchr(copy, '\''); at; at = strchr(at, '\'')) *at = '"';
    gsys_json *json;
    assert_ok(gsys_json_create(
        &(gsys_json_desc){.size = sizeof(gsys_json_desc), .max_depth = 200, .source = "t.json"}, copy,
        strlen(copy), &json, NULL));
    free(copy);
    r->findings[0] = 0;
    gsys_trigger_read_desc desc = {sizeof desc, collection, report, .user = r};
    gsys_result result = gsys_trigger_read_triggers(r->trigger, &desc, gsys_json_root(json), NULL);
    gsys_json_destroy(json);
    return result;
}

gsys_result rig_read(rig *r, const char *text) {
    return rig_read_into(r, 0, text);
}

void rig_play(rig *r, const char *text) {
    rig_start(r, 1);
    if (rig_read(r, text) != GSYS_OK) fail_test(__FILE__, __LINE__, "%s", r->findings);
}

void rig_hit(rig *r, uint64_t victim, int64_t amount) {
    assert_ok(gsys_bus_post(r->bus, r->hit, 9, victim, &(hit){.amount = amount}, sizeof(hit)));
    assert_ok(gsys_bus_dispatch(r->bus, NULL));
}

void rig_wait(rig *r, uint64_t ticks) {
    r->now += ticks;
    assert_ok(gsys_trigger_update(r->trigger, r->now, NULL));
    assert_ok(gsys_bus_update(r->bus, r->now, NULL));
}

gsys_trigger_status rig_status(const rig *r, const char *name) {
    gsys_trigger_status status = {.size = sizeof status};
    assert_ok(gsys_trigger_info(r->trigger, KEY(name), &status));
    return status;
}
