// Utility AI. A medic scores attacking against healing each of her friends, takes the best option, and prints
// the numbers behind her choice.
#include <gsys/utility.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEDIC = 0, // her row in the game's array of units
    UNIT_COUNT = 3
};

typedef struct unit {
    gsys_utility_agent agent;
    float health;
} unit;

static const char medic_json[] = "{ \"name\": \"medic\", \"inertia\": 1.25, \"actions\": {"
                                 "  \"attack\": { \"weight\": 30 },"
                                 "  \"heal\": { \"weight\": 100, \"targets\": \"friends\", \"cooldown\": 2,"
                                 "    \"considerations\": { \"friend_health\": {"
                                 "      \"range\": [100, 0], \"curve\": \"logistic\" } } } } }";

// A call that is given this and fails writes the details here, such as the line in the brain.
static gsys_error error;

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    char text[GSYS_ERROR_TEXT_SIZE];
    fprintf(stderr, "%s\n",
            error.result ? gsys_error_format(&error, text, sizeof text) : gsys_result_text(result));
    exit(1);
}

// Lists the possible targets of "heal": every unit but the one that is deciding.
static uint32_t list_friends(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                             uint32_t capacity) {
    (void)user;
    uint32_t count = 0;
    for (uint32_t row = 0; row < UNIT_COUNT && count < capacity; row++) {
        gsys_utility_candidate candidate = {.id = row, .row = row};
        if (row != query->row) out[count++] = candidate;
    }
    return count;
}

// Defines the names that the brain uses, and then reads it.
static uint32_t read_medic_brain(gsys_utility *utility) {
    gsys_utility_input_desc health = {
        .size = sizeof health,
        .flags = GSYS_UTILITY_OF_TARGET,
        .offset = offsetof(unit, health),
        .name = "friend_health",
    };
    gsys_utility_targets_desc friends = {.size = sizeof friends, .name = "friends", .list = list_friends};
    check(gsys_utility_define_input(utility, &health, &error));
    check(gsys_utility_define_targets(utility, &friends, &error));

    gsys_json_file file = {.size = strlen(medic_json), .text = medic_json, .source = "medic.json"};
    uint32_t brain;
    check(gsys_utility_read_brain(utility, NULL, &file, &brain, &error));
    return brain;
}

int main(void) {
    unit units[UNIT_COUNT] = {{.health = 100}, {.health = 35}, {.health = 20}};
    gsys_utility *utility;
    check(gsys_utility_create(NULL, &utility));
    uint32_t brain = read_medic_brain(utility);
    check(gsys_utility_add(utility, brain, MEDIC, &units[MEDIC].agent));

    // A batch says where the agents' handles and their inputs are. Both are read from the game's array.
    gsys_span agents = {.data = &units[0].agent, .count = UNIT_COUNT, .stride = sizeof(unit)};
    gsys_span table = {.data = units, .count = UNIT_COUNT, .stride = sizeof(unit)};
    gsys_utility_batch batch = {.size = sizeof batch, .table_count = 1, .agents = agents, .tables = &table};
    for (uint64_t tick = 0; tick < 3; tick++) {
        gsys_utility_choice choice;
        check(gsys_utility_update(utility, tick));
        check(gsys_utility_decide(utility, &batch, MEDIC, &choice, &error));

        char text[1024];
        check(gsys_utility_explain_text(utility, &batch, MEDIC, &choice, text, sizeof text, NULL, &error));
        puts(text);
        if (choice.target_row != GSYS_NONE) units[choice.target_row].health = 100;
    }
    check(gsys_utility_destroy(utility));
    return 0;
}
