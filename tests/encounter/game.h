// A small host for the tests: a bus, an index and an encounter, with the words that the test missions use.
#ifndef TESTS_ENCOUNTER_GAME_H
#define TESTS_ENCOUNTER_GAME_H

#include "support/support.h"

#include <gsys/encounter.h>

#define KEY gsys_hash_name

// The tests write JSON with apostrophes for quotes.
typedef struct test_file {
    const char *path, *text;
} test_file;

typedef struct game {
    test_host host;
    gsys_bus *bus;
    gsys_index *index;
    gsys_encounter *encounter;
    gsys_trigger *trigger;
    gsys_bus_topic sighted, dialogue_ended;
    gsys_trigger_clock rounds;
    uint64_t now;

    const test_file *files; // that prefabs may name, ended by a NULL path; others come from the disk
    char *opened;
    uint32_t opens;
    double wall;        // spawn places with x below it are refused
    double spawn_shift; // if not 0, the host itself places each new unit, this far along x
    double last_spawn[3];
    char story[4096];    // what the host's results and callbacks did
    char findings[8192]; // what the last read reported, a line each
} game;

enum {
    SHIP_AWAY,
    SHIP_LANDING,
    SHIP_LANDED,
    SHIP_LEAVING,
    SHIP_GONE
};

void game_start(game *g, uint64_t seed);
void game_finish(game *g);

// `desc` is optional; its size and hooks are filled in, but for `place`.
gsys_result game_read_with(game *g, const char *source, const char *text, gsys_encounter_read_desc *desc);
gsys_result game_read(game *g, const char *text);
void game_read_file(game *g, const char *name, const char *arguments);

// Starts a game, reads a mission that must be without faults, and plays its first tick.
void game_play(game *g, const char *text);

// The caller frees it.
char *with_quotes(const char *text);

void game_tick(game *g);
void game_ticks(game *g, uint32_t count);

gsys_object game_add_unit(game *g, const char *tag, double x, double y);
uint32_t game_count(const game *g, const char *tag);
gsys_object game_first(const game *g, const char *tag);
void game_move_all(game *g, const char *tag, double x, double y);

// Takes a unit out of play, and out of the index.
void game_remove(game *g, gsys_object unit, uint32_t how);
void game_kill_all(game *g, const char *tag);

void game_signal(game *g, const char *name, uint32_t signal);
gsys_encounter_object_status game_object(const game *g, const char *name);
uint64_t game_firings(const game *g, const char *trigger);
uint32_t game_count_events(const game *g, uint32_t kind);

#define assert_status(g, name, expected)                                                                     \
    assert_int_equal(game_object(g, name).status, GSYS_ENCOUNTER_##expected)
#define assert_outcome(g, expected)                                                                          \
    assert_int_equal(gsys_encounter_outcome((g)->encounter), GSYS_ENCOUNTER_##expected)

// The bus, the index and the encounter together.
void game_parts(game *g, gsys_part parts[3]);
uint64_t game_hash(game *g);
gsys_result game_copy(game *from, game *to, const gsys_load_desc *desc);

#endif
