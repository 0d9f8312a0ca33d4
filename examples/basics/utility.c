// A medic weighs shooting against healing each of her friends, and says why.
#include <gsys/utility.h>

#include <stdio.h>

typedef struct unit {
    gsys_utility_agent agent;
    float health;
} unit;

static const char medic_json[] = "{ \"name\": \"medic\", \"inertia\": 1.25, \"actions\": {"
                                 "  \"attack\": { \"weight\": 30 },"
                                 "  \"heal\": { \"weight\": 100, \"targets\": \"friends\", \"cooldown\": 2,"
                                 "    \"considerations\": { \"friend_health\": {"
                                 "      \"range\": [100, 0], \"curve\": \"logistic\" } } } } }";

static uint32_t list_friends(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                             uint32_t capacity) {
    (void)user;
    uint32_t count = 0;
    for (uint32_t row = 0; row < 3 && count < capacity; row++) {
        if (row != query->row) out[count++] = (gsys_utility_candidate){.id = row, .row = row};
    }
    return count;
}

int main(void) {
    unit units[] = {{.health = 100}, {.health = 35}, {.health = 20}};
    gsys_utility_input_desc health = {.size = sizeof health,
                                      .name = "friend_health",
                                      .offset = offsetof(unit, health),
                                      .flags = GSYS_UTILITY_OF_TARGET};
    gsys_utility_targets_desc friends = {.size = sizeof friends, .name = "friends", .list = list_friends};
    gsys_json_file file = {.text = medic_json, .size = sizeof medic_json - 1, .source = "medic.json"};

    gsys_utility *utility;
    if (gsys_utility_create(NULL, &utility) != GSYS_OK) return 1;
    gsys_error error;
    uint32_t medic;
    if (gsys_utility_define_input(utility, &health, &error) != GSYS_OK ||
        gsys_utility_define_targets(utility, &friends, &error) != GSYS_OK ||
        gsys_utility_read_brain(utility, NULL, &file, &medic, &error) != GSYS_OK) {
        char text[GSYS_ERROR_TEXT_SIZE];
        fprintf(stderr, "%s\n", gsys_error_format(&error, text, sizeof text));
        return 1;
    }
    if (gsys_utility_add(utility, medic, 0, &units[0].agent) != GSYS_OK) return 1;

    gsys_span table = {units, 3, sizeof *units};
    gsys_utility_batch batch = {.size = sizeof batch,
                                .agents = {&units->agent, 3, sizeof *units},
                                .tables = &table,
                                .table_count = 1};
    for (uint64_t tick = 0; tick < 3; tick++) {
        gsys_utility_choice choice;
        char why[1024];
        if (gsys_utility_update(utility, tick) != GSYS_OK ||
            gsys_utility_decide(utility, &batch, 0, &choice, NULL) != GSYS_OK ||
            gsys_utility_explain_text(utility, &batch, 0, &choice, why, sizeof why, NULL, NULL) != GSYS_OK) {
            return 1;
        }
        puts(why);
        if (choice.target_row != GSYS_NONE) units[choice.target_row].health = 100;
    }
    gsys_utility_destroy(utility);
    return 0;
}
