#include "squad.h"

static float get_costly(void *user, const gsys_utility_query *query) {
    test_squad *squad = user;
    require(query->agent == squad->units[query->row].agent && query->id == 100 + query->row);
    require(query->target == 0 && query->target_row == GSYS_NONE);
    squad->costly_calls++;
    if (squad->on_costly_call) squad->on_costly_call(squad);
    return squad->units[query->row].costly;
}

static float get_target_costly(void *user, const gsys_utility_query *query) {
    test_squad *squad = user;
    require(query->target == 100 + query->target_row);
    squad->target_calls++;
    return squad->units[query->target_row].costly;
}

static uint32_t list_others(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                            uint32_t capacity) {
    test_squad *squad = user;
    uint32_t count = 0;
    squad->list_calls++;
    for (uint32_t row = 0; row < squad->target_count && count < capacity; row++) {
        if (row != query->row) out[count++] = (gsys_utility_candidate){.id = 100 + row, .row = row};
    }
    return count;
}

void squad_start_empty(test_squad *squad) {
    *squad = (test_squad){.target_count = SQUAD_SIZE};
    test_host_start(&squad->host);
    gsys_utility_desc desc = {.size = sizeof desc, .host = &squad->host.host, .seed = 7, .user = squad};
    assert_ok_despite_failures(&squad->host, NULL, gsys_utility_create(&desc, &squad->utility));
    const gsys_utility_input_desc inputs[] = {
        {.name = "a", .offset = offsetof(unit, a)},
        {.name = "b", .offset = offsetof(unit, b)},
        {.name = "c", .offset = offsetof(unit, c)},
        {.name = "target_a", .offset = offsetof(unit, a), .flags = GSYS_UTILITY_OF_TARGET},
        {.name = "costly", .ask = get_costly},
        {.name = "target_costly", .ask = get_target_costly, .user = squad, .flags = GSYS_UTILITY_OF_TARGET},
    };
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        gsys_utility_input_desc input = inputs[i];
        input.size = sizeof input;
        assert_ok_despite_failures(&squad->host, NULL,
                                   gsys_utility_define_input(squad->utility, &input, NULL));
    }
    gsys_utility_targets_desc others = {.size = sizeof others, .name = "others", .list = list_others};
    assert_ok_despite_failures(&squad->host, NULL,
                               gsys_utility_define_targets(squad->utility, &others, NULL));
    squad->table = (gsys_span){squad->units, SQUAD_SIZE, sizeof(unit)};
    squad->batch = (gsys_utility_batch){
        sizeof squad->batch, 1, {&squad->units->agent, SQUAD_SIZE, sizeof(unit)}, &squad->table};
}

void squad_start(test_squad *squad, const char *json) {
    squad_start_empty(squad);
    if (squad_read(squad, json) != GSYS_OK) fail_test(__FILE__, __LINE__, "%s", squad->text);
    for (uint32_t i = 0; i < SQUAD_SIZE; i++) {
        assert_ok(gsys_utility_add(squad->utility, squad->brain, 100 + i, &squad->units[i].agent));
    }
}

void squad_finish(test_squad *squad) {
    validate(gsys_utility_instance(squad->utility));
    require(gsys_utility_memory(squad->utility) == squad->host.live_bytes);
    assert_ok(gsys_utility_destroy(squad->utility));
    test_host_finish(&squad->host);
}

char *requote(const char *json) {
    char *text = strdup(json);
    require(text);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    return text;
}

gsys_result squad_read(test_squad *squad, const char *json) {
    char *text = requote(json);
    gsys_json_file file = {strlen(text), text, "brain.json"};
    gsys_utility_read_desc desc = {.size = sizeof desc, .name = strstr(json, "'name'") ? NULL : "test"};
    gsys_result result = gsys_utility_read_brain(squad->utility, &desc, &file, &squad->brain, &squad->error);
    if (result != GSYS_OK) gsys_error_format(&squad->error, squad->text, sizeof squad->text);
    free(text);
    validate(gsys_utility_instance(squad->utility));
    return result;
}

gsys_utility_choice squad_decide(test_squad *squad, uint32_t row) {
    gsys_utility_choice choice;
    assert_ok(gsys_utility_decide(squad->utility, &squad->batch, row, &choice, NULL));
    validate(gsys_utility_instance(squad->utility));
    return choice;
}

const char *squad_decide_name(test_squad *squad, uint32_t row) {
    gsys_utility_choice choice = squad_decide(squad, row);
    gsys_utility_agent_status status = {.size = sizeof status};
    assert_ok(gsys_utility_agent_info(squad->utility, squad->units[row].agent, &status));
    require(status.action == choice.action && status.target == choice.target);
    require(status.behaviour == choice.behaviour && status.id == 100 + row);
    return choice.action == GSYS_NONE ? "none"
                                      : gsys_utility_action_name(squad->utility, status.brain, choice.action);
}

const char *squad_explain(test_squad *squad, uint32_t row, const gsys_utility_choice *made) {
    assert_ok(gsys_utility_explain_text(squad->utility, &squad->batch, row, made, squad->text,
                                        sizeof squad->text, NULL, NULL));
    return squad->text;
}

const gsys_utility_option *squad_option(test_squad *squad, uint32_t row, uint32_t option) {
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    assert_ok(gsys_utility_explain(squad->utility, &squad->batch, row, NULL, &explanation, NULL));
    require(option < explanation.options.count);
    return GSYS_SPAN_AT(gsys_utility_option, explanation.options, option);
}
