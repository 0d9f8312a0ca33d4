#include "squad.h"

static float get_costly(void *user, const gsys_utility_query *query) {
    squad *s = user;
    require(query->agent == s->units[query->row].agent && query->id == 100 + query->row);
    require(query->target == 0 && query->target_row == GSYS_NONE);
    s->costly_calls++;
    if (s->on_costly_call) s->on_costly_call(s);
    return s->units[query->row].costly;
}

static float get_target_costly(void *user, const gsys_utility_query *query) {
    squad *s = user;
    require(query->target == 100 + query->target_row);
    s->target_calls++;
    return s->units[query->target_row].costly;
}

static uint32_t list_others(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                            uint32_t capacity) {
    squad *s = user;
    uint32_t count = 0;
    s->list_calls++;
    for (uint32_t row = 0; row < s->target_count && count < capacity; row++) {
        if (row != query->row) out[count++] = (gsys_utility_candidate){.id = 100 + row, .row = row};
    }
    return count;
}

void squad_start_empty(squad *s) {
    *s = (squad){.target_count = SQUAD_SIZE};
    test_host_start(&s->host);
    gsys_utility_desc desc = {.size = sizeof desc, .host = &s->host.host, .seed = 7, .user = s};
    assert_ok_despite_failures(&s->host, NULL, gsys_utility_create(&desc, &s->utility));
    const gsys_utility_input_desc inputs[] = {
        {.name = "a", .offset = offsetof(unit, a)},
        {.name = "b", .offset = offsetof(unit, b)},
        {.name = "c", .offset = offsetof(unit, c)},
        {.name = "target_a", .offset = offsetof(unit, a), .flags = GSYS_UTILITY_OF_TARGET},
        {.name = "costly", .ask = get_costly},
        {.name = "target_costly", .ask = get_target_costly, .user = s, .flags = GSYS_UTILITY_OF_TARGET},
    };
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        gsys_utility_input_desc input = inputs[i];
        input.size = sizeof input;
        assert_ok_despite_failures(&s->host, NULL, gsys_utility_define_input(s->utility, &input, NULL));
    }
    gsys_utility_targets_desc others = {.size = sizeof others, .name = "others", .list = list_others};
    assert_ok_despite_failures(&s->host, NULL, gsys_utility_define_targets(s->utility, &others, NULL));
    s->table = (gsys_span){s->units, SQUAD_SIZE, sizeof(unit)};
    s->batch =
        (gsys_utility_batch){sizeof s->batch, 1, {&s->units->agent, SQUAD_SIZE, sizeof(unit)}, &s->table};
}

void squad_start(squad *s, const char *json) {
    squad_start_empty(s);
    if (squad_read(s, json) != GSYS_OK) fail_test(__FILE__, __LINE__, "%s", s->text);
    for (uint32_t i = 0; i < SQUAD_SIZE; i++) {
        assert_ok(gsys_utility_add(s->utility, s->brain, 100 + i, &s->units[i].agent));
    }
}

void squad_finish(squad *s) {
    validate(gsys_utility_instance(s->utility));
    require(gsys_utility_memory(s->utility) == s->host.live_bytes);
    assert_ok(gsys_utility_destroy(s->utility));
    test_host_finish(&s->host);
}

char *requote(const char *json) {
    char *text = strdup(json);
    require(text);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    return text;
}

gsys_result squad_read(squad *s, const char *json) {
    char *text = requote(json);
    gsys_json_file file = {strlen(text), text, "brain.json"};
    gsys_utility_read_desc desc = {.size = sizeof desc, .name = strstr(json, "'name'") ? NULL : "test"};
    gsys_result result = gsys_utility_read_brain(s->utility, &desc, &file, &s->brain, &s->error);
    if (result != GSYS_OK) gsys_error_format(&s->error, s->text, sizeof s->text);
    free(text);
    validate(gsys_utility_instance(s->utility));
    return result;
}

gsys_utility_choice squad_decide(squad *s, uint32_t row) {
    gsys_utility_choice choice;
    assert_ok(gsys_utility_decide(s->utility, &s->batch, row, &choice, NULL));
    validate(gsys_utility_instance(s->utility));
    return choice;
}

const char *squad_decide_name(squad *s, uint32_t row) {
    gsys_utility_choice choice = squad_decide(s, row);
    gsys_utility_agent_status status = {.size = sizeof status};
    assert_ok(gsys_utility_agent_info(s->utility, s->units[row].agent, &status));
    require(status.action == choice.action && status.target == choice.target);
    require(status.behaviour == choice.behaviour && status.id == 100 + row);
    return choice.action == GSYS_NONE ? "none"
                                      : gsys_utility_action_name(s->utility, status.brain, choice.action);
}

const char *squad_explain(squad *s, uint32_t row, const gsys_utility_choice *made) {
    assert_ok(
        gsys_utility_explain_text(s->utility, &s->batch, row, made, s->text, sizeof s->text, NULL, NULL));
    return s->text;
}

const gsys_utility_option *squad_option(squad *s, uint32_t row, uint32_t option) {
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    assert_ok(gsys_utility_explain(s->utility, &s->batch, row, NULL, &explanation, NULL));
    require(option < explanation.options.count);
    return GSYS_SPAN_AT(gsys_utility_option, explanation.options, option);
}
