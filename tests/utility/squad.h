// The tests' fixture: a small host with eight units, and an input of each kind.
#ifndef TESTS_UTILITY_SQUAD_H
#define TESTS_UTILITY_SQUAD_H

#include "support/support.h"

#include <gsys/utility.h>

#define SQUAD_SIZE 8

typedef struct unit {
    gsys_utility_agent agent;
    float a, b, c; // the inputs "a", "b" and "c"; "target_a" reads a candidate's `a`
    float costly;  // the callback "costly" returns this, and "target_costly" returns the candidate's
} unit;

// The list "others" holds the first `target_count` units, except the agent itself. Unit i has the id 100 + i.
typedef struct test_squad {
    test_host host;
    gsys_utility *utility;
    unit units[SQUAD_SIZE];
    gsys_span table;
    gsys_utility_batch batch;
    uint32_t brain;
    uint32_t target_count;
    uint32_t costly_calls, target_calls, list_calls;
    void (*on_costly_call)(struct test_squad *); // runs inside "costly"
    gsys_error error;
    char text[4096];
} test_squad;

// Creates the instance and its vocabulary, with no brain. The struct must not move afterwards.
void squad_start_empty(test_squad *squad);

// The same, with this brain and an agent for each unit.
void squad_start(test_squad *squad, const char *json);
void squad_finish(test_squad *squad);

// Reads JSON in which ' stands for ". The brain is called "test" unless the text has a 'name'.
gsys_result squad_read(test_squad *squad, const char *json);

// A copy with " for each '. The caller frees it.
char *requote(const char *json);

gsys_utility_choice squad_decide(test_squad *squad, uint32_t row);

// Decides, and returns the action's name or "none".
const char *squad_decide_name(test_squad *squad, uint32_t row);

// The explanation as text, and one option of it. Each is valid until the next call of either.
const char *squad_explain(test_squad *squad, uint32_t row, const gsys_utility_choice *made);
const gsys_utility_option *squad_option(test_squad *squad, uint32_t row, uint32_t option);

#endif
