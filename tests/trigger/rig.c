// The fixture of the trigger tests; rig.h describes it.
#include "rig.h"

#include <stdio.h>

static uint32_t test_flag(void *user, const gsys_trigger_call *call) {
    return ((test_rig *)user)->flags >> call->values->integer & 1;
}

static gsys_result say(void *user, const gsys_trigger_call *call) {
    test_rig *rig = user;
    size_t length = strlen(rig->transcript);
    snprintf(rig->transcript + length, sizeof rig->transcript - length, "%s;", call->values->text);
    return GSYS_OK;
}

static gsys_result note(void *user, const gsys_trigger_call *call) {
    test_rig *rig = user;
    const gsys_value *values = call->values;
    size_t length = strlen(rig->transcript);
    snprintf(rig->transcript + length, sizeof rig->transcript - length, "%d %g %d %d %g;",
             (int)values[0].integer, values[1].number, (int)values[2].integer, (int)values[3].id,
             values[4].place[1]);
    return GSYS_OK;
}

static gsys_result twice(void *user, const gsys_trigger_call *call) {
    (void)user;
    gsys_result result = gsys_trigger_run(call, call->values);
    return result == GSYS_OK ? gsys_trigger_run(call, call->values) : result;
}

static gsys_result run_action(void *user, const gsys_trigger_call *call) {
    return ((test_rig *)user)->action(user, call);
}

static uint32_t gate(void *user, gsys_trigger_key key) {
    return key != ((test_rig *)user)->gated;
}

#define KIND(name, parameters) sizeof(gsys_trigger_kind), COUNT_OF(parameters), name, "A test's.", parameters

void rig_start(test_rig *rig, uint64_t seed) {
    *rig = (test_rig){0};
    test_host_start(&rig->host);
    assert_ok(gsys_bus_create(NULL, &rig->bus));
    assert_ok(gsys_trigger_create(&(gsys_trigger_desc){sizeof(gsys_trigger_desc), 0, seed, &rig->host.host,
                                                       rig->bus, gate, .user = rig},
                                  &rig->trigger));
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
    assert_ok(gsys_trigger_define_message(
        rig->trigger, &(gsys_trigger_kind){KIND("hit", fields), .user = rig}, &rig->hit, NULL));
    assert_ok(gsys_trigger_define_condition(
        rig->trigger, &(gsys_trigger_kind){KIND("flag", bit), .condition = test_flag, .user = rig}, NULL));
    const gsys_trigger_kind results[] = {{KIND("say", line), .result = say, .user = rig},
                                         {KIND("note", noted), .result = note, .user = rig},
                                         {KIND("twice", inner), .result = twice},
                                         {KIND("host", inner), .result = run_action, .user = rig}};
    for (uint32_t i = 0; i < COUNT_OF(results); i++)
        assert_ok(gsys_trigger_define_result(rig->trigger, &results[i], NULL));
    assert_ok(gsys_trigger_define_clock(rig->trigger, "rounds", &rig->rounds));
}

void rig_finish(test_rig *rig) {
    assert_ok(gsys_trigger_destroy(rig->trigger));
    assert_ok(gsys_bus_destroy(rig->bus));
    test_host_finish(&rig->host);
}

static void report(void *user, uint32_t level, const gsys_error *diagnostic) {
    (void)level;
    test_rig *rig = user;
    char line[GSYS_ERROR_TEXT_SIZE];
    size_t length = strlen(rig->diagnostics);
    snprintf(rig->diagnostics + length, sizeof rig->diagnostics - length, "%s\n",
             gsys_error_format(diagnostic, line, sizeof line));
}

gsys_result rig_read_into(test_rig *rig, uint32_t collection, const char *text) {
    char *copy = strdup(text);
    require(copy);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    gsys_json *json;
    assert_ok(gsys_json_create(
        &(gsys_json_desc){.size = sizeof(gsys_json_desc), .max_depth = 200, .source = "t.json"}, copy,
        strlen(copy), &json, NULL));
    free(copy);
    rig->diagnostics[0] = 0;
    gsys_trigger_read_desc desc = {sizeof desc, collection, report, .user = rig};
    gsys_result result = gsys_trigger_read_triggers(rig->trigger, &desc, gsys_json_root(json), NULL);
    gsys_json_destroy(json);
    if (result != GSYS_ERR_BUSY) validate(gsys_trigger_instance(rig->trigger));
    return result;
}

gsys_result rig_read(test_rig *rig, const char *text) {
    return rig_read_into(rig, 0, text);
}

void rig_start_with(test_rig *rig, const char *text) {
    rig_start(rig, 1);
    if (rig_read(rig, text) != GSYS_OK) fail_test(__FILE__, __LINE__, "%s", rig->diagnostics);
}

void rig_hit(test_rig *rig, uint64_t victim, int64_t amount) {
    assert_ok(gsys_bus_post(rig->bus, rig->hit, 9, victim, &(hit){.amount = amount}, sizeof(hit)));
    assert_ok(gsys_bus_dispatch(rig->bus, NULL));
    validate(gsys_trigger_instance(rig->trigger));
}

void rig_wait(test_rig *rig, uint64_t ticks) {
    rig->now += ticks;
    assert_ok(gsys_trigger_update(rig->trigger, rig->now, NULL));
    assert_ok(gsys_bus_update(rig->bus, rig->now, NULL));
    validate(gsys_trigger_instance(rig->trigger));
}

gsys_trigger_status rig_status(const test_rig *rig, const char *name) {
    gsys_trigger_status status = {.size = sizeof status};
    assert_ok(gsys_trigger_info(rig->trigger, KEY(name), &status));
    return status;
}
