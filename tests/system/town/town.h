// A town: a small game that uses every module, for the soak, thread and misuse tests.
//
// It has a subsystem for each module, which can be opened alone. All its state is in one struct, so that
// towns can run side by side on threads. It uses no cmocka, and only the public API and the validators.
#ifndef TESTS_TOWN_H
#define TESTS_TOWN_H

#include <gsys/gsys.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

// A descriptor of this type, by pointer, with its size set.
#define DESC(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})

#define TOWN_MEMORY_CAP ((uint64_t)256 << 20)
#define TOWN_SIDE 32 // of the bounded map, in cells

enum subsystem_number {
    INDEX,
    FSM,
    UTILITY,
    SLEEP,
    GRID,
    PATHS,
    SORT,
    BUS,
    TRIGGER,
    ENCOUNTER,
    TRACE,
    SUBSYSTEMS
};

enum town_state {
    PATROL = 1,
    WALK,
    STUNNED
};

enum town_signal {
    SPOTTED = 1,
    HIT
};

typedef struct citizen {
    gsys_utility_agent agent;
    gsys_object object;
    gsys_machine machine;
    gsys_sleeper sleeper;
    gsys_grid_marker marker;
    gsys_bus_subscription subscription;
    gsys_bus_delay delay;
    gsys_encounter_position unit;
    float position[3];
    float hunger;
} citizen;

typedef struct test_town {
    // Set these after town_start.
    gsys_host host;
    const gsys_grid_runner *runner;
    bool churns;            // entities are added and removed, and chunks stream; otherwise they only change
    bool allows_errors;     // a call may fail
    bool fails_allocations; // each call has its first allocation fail, then its second, until it succeeds

    gsys_allocator allocator;
    _Atomic uint64_t live_bytes, allocations;
    uint64_t failing_allocation; // by its number; 0 for none
    uint64_t nth;                // the same allocation, counted from the start of the call
    uint64_t live_before, failure_count;

    uint64_t now;
    uint64_t callbacks; // a digest of the callbacks that have run on the town's own thread, in order
    gsys_random rng;
    gsys_error error;
    uint32_t count;
    citizen *citizens;

    gsys_index *index;
    gsys_tag tags[3];
    gsys_index_watch watch;
    gsys_index_search search;
    gsys_index_iterator *iterator;

    gsys_fsm *fsm;

    gsys_utility *utility;
    uint32_t brain;
    gsys_span table;
    gsys_utility_batch batch;
    gsys_utility_choice *choices;

    gsys_sleep *sleep;
    gsys_observer observers[3];

    gsys_grid_memory_store *store;
    gsys_grid *grid;
    uint32_t soil, moisture;
    gsys_grid_focus focus;
    gsys_grid_pin pin;
    gsys_grid_obstacle obstacle;
    gsys_grid_watch sight;

    gsys_grid *map;
    gsys_paths *paths;
    uint32_t profile, filter;
    gsys_paths_request request;

    gsys_sort *sort;
    gsys_sort_table *directions;
    gsys_sort_list lists[2];
    gsys_sort_geometry points;

    gsys_bus *bus;
    gsys_bus_topic topics[2];
    gsys_bus_outbox *outbox;

    gsys_bus *trigger_bus;
    gsys_trigger *trigger;
    gsys_bus_topic hit;
    gsys_trigger_clock rounds;

    gsys_bus *mission_bus;
    gsys_index *units;
    gsys_encounter *encounter;

    gsys_trace *trace;
} test_town;

// The code that drives one module, in the order in which it is called. `prepare` makes what the instance
// depends on. `read` makes `const` calls alone, and gives a digest of their answers.
typedef struct subsystem {
    const char *name;
    void (*prepare)(test_town *);
    void (*create)(test_town *);
    void (*fill)(test_town *);
    void (*tick)(test_town *);
    uint64_t (*read)(const test_town *);
    gsys_instance *(*instance)(test_town *);
} subsystem;

extern const subsystem index_subsystem, fsm_subsystem, utility_subsystem, sleep_subsystem, grid_subsystem,
    paths_subsystem, sort_subsystem, bus_subsystem, trigger_subsystem, encounter_subsystem, trace_subsystem;
extern const subsystem *const subsystems[SUBSYSTEMS];

// Gives a town `count` citizens, at least 8, and a host whose allocator counts. It must not move afterwards.
void town_start(test_town *town, uint32_t count);
void town_open(test_town *town, const subsystem *tested);
void town_open_all(test_town *town);
void town_tick_all(test_town *town);
uint64_t town_hash(test_town *town);

// Runs the validator of every instance that exists.
void town_validate(test_town *town);

// Destroys whatever is open, and checks that all memory was released.
void town_finish(test_town *town);

// ---- For subsystems ----

// Makes a call, which must succeed. If `fails_allocations` is set, it is repeated, so its arguments must
// change nothing.
#define MUST_SUCCEED(town, call)                                                                             \
    do {                                                                                                     \
        if ((town)->fails_allocations) town_fail_allocation(town, 1);                                        \
        while (town_must_repeat(town, call, #call)) continue;                                                \
    } while (0)

// Makes the nth allocation from now fail, counting from 1. With 0, none fails.
void town_fail_allocation(test_town *town, uint64_t nth);
bool town_must_repeat(test_town *town, gsys_result result, const char *call);

// Ends the program.
_Noreturn void town_abort(const char *subject, const char *reason);

static inline uint32_t random_below(test_town *town, uint32_t bound) {
    return gsys_random_below(&town->rng, bound);
}

static inline uint64_t mix_hash(uint64_t digest, uint64_t value) {
    return (digest ^ value) * 0x9E3779B97F4A7C15u + 1;
}

// For the answers of `read`, whose calls must succeed.
static inline uint64_t mix_answer(uint64_t digest, gsys_result result, const void *bytes, size_t size) {
    if (result != GSYS_OK) town_abort("a reader", gsys_result_text(result));
    return gsys_hash_bytes(bytes, size, digest);
}

// The code and the files that the subsystems define.
gsys_fsm_state_fn town_patrol;
gsys_index_score_fn town_score;
gsys_utility_input_fn town_luck;
gsys_utility_targets_fn town_neighbours;
gsys_grid_generate_fn town_generate;
gsys_paths_filter_fn town_is_even;
gsys_bus_handler_fn town_receive;
gsys_trigger_result_fn town_say;
gsys_encounter_spawn_fn town_spawn;
gsys_encounter_signal_fn town_signal_lamp;
extern const gsys_json_file town_brain, town_triggers, town_mission;

#endif
