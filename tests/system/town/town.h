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

typedef struct town {
    // Set these after town_start.
    gsys_host host;
    const gsys_grid_runner *runner;
    bool churns;            // things come and go, and chunks stream; otherwise they only move and change
    bool allows_errors;     // a call may fail
    bool fails_allocations; // each call has its first allocation fail, then its second, until it succeeds

    gsys_allocator allocator;
    _Atomic uint64_t live_bytes, allocations;
    uint64_t failing_allocation; // by its number; 0 for none
    uint64_t nth, live_before, failure_count;

    uint64_t now;
    uint64_t callbacks; // a digest of those that have run on the town's own thread, in order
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
} town;

// The code that drives one module, in the order in which it is called. `prepare` makes what the instance
// depends on. `read` makes `const` calls alone, and gives a digest of their answers.
typedef struct subsystem {
    const char *name;
    void (*prepare)(town *);
    void (*create)(town *);
    void (*fill)(town *);
    void (*tick)(town *);
    uint64_t (*read)(const town *);
    gsys_instance *(*instance)(town *);
} subsystem;

extern const subsystem index_subsystem, fsm_subsystem, utility_subsystem, sleep_subsystem, grid_subsystem,
    paths_subsystem, sort_subsystem, bus_subsystem, trigger_subsystem, encounter_subsystem, trace_subsystem;
extern const subsystem *const subsystems[SUBSYSTEMS];

// Gives a town `count` citizens, at least 8, and a host whose allocator counts. It must not move afterwards.
void town_start(town *t, uint32_t count);
void town_open(town *t, const subsystem *which);
void town_open_all(town *t);
void town_tick_all(town *t);
uint64_t town_hash(town *t);

// Runs the validator of every instance that exists.
void town_validate(town *t);

// Destroys whatever is open, and checks that all memory was released.
void town_finish(town *t);

// ---- For subsystems ----

// Makes a call, which must succeed. If `fails_allocations` is set, it is repeated, so its arguments must
// change nothing.
#define MUST_SUCCEED(t, call)                                                                                \
    do {                                                                                                     \
        if ((t)->fails_allocations) town_fail_allocation(t, 1);                                              \
        while (town_must_repeat(t, call, #call)) continue;                                                   \
    } while (0)

void town_fail_allocation(town *t, uint64_t nth);
bool town_must_repeat(town *t, gsys_result result, const char *call);

// Ends the program.
_Noreturn void town_abort(const char *what, const char *why);

static inline uint32_t random_below(town *t, uint32_t bound) {
    return gsys_random_below(&t->rng, bound);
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
gsys_bus_handler_fn town_hear;
gsys_trigger_result_fn town_say;
gsys_encounter_spawn_fn town_spawn;
gsys_encounter_signal_fn town_light;
extern const gsys_json_file town_brain, town_triggers, town_mission;

#endif
