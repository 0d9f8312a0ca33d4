// The fixture of the encounter tests: a small game with a bus, an index and an encounter, and the vocabulary
// that the test missions use. Its helpers validate the encounter after each tick, read, signal and load.
#ifndef TESTS_ENCOUNTER_GAME_H
#define TESTS_ENCOUNTER_GAME_H

#include "support/support.h"

#include <gsys/encounter.h>

#define KEY gsys_hash_name

// The tests write JSON with apostrophes for quotes.
typedef struct test_file {
    const char *path, *text;
} test_file;

typedef struct test_game {
    test_host host;
    gsys_bus *bus;
    gsys_index *index;
    gsys_encounter *encounter;
    gsys_trigger *trigger;
    gsys_bus_topic sighted, dialogue_ended;
    gsys_trigger_clock rounds;
    uint64_t now;

    const test_file *files; // prefab files in memory, ended by a NULL path; other paths are read from disk
    char *opened_text;
    uint32_t open_count;
    double min_spawn_x; // spawn positions with a smaller x are rejected
    double spawn_shift; // if not 0, the host itself moves each new unit this far along x
    double last_spawn[3];
    char transcript[4096];  // the output of the host's results
    char diagnostics[8192]; // what the last read reported, one line each
} test_game;

enum {
    SHIP_AWAY,
    SHIP_LANDING,
    SHIP_LANDED,
    SHIP_LEAVING,
    SHIP_GONE
};

void game_start(test_game *game, uint64_t seed);
void game_finish(test_game *game);
void game_validate(const test_game *game);

// `desc` is optional. This fills in its size, and every hook except `place`.
gsys_result game_read_with(test_game *game, const char *source, const char *text,
                           gsys_encounter_read_desc *desc);
gsys_result game_read(test_game *game, const char *text);
void game_read_file(test_game *game, const char *name, const char *arguments);

// Starts a game, reads a mission that must have no errors, and runs its first tick.
void game_start_with(test_game *game, const char *text);

// A copy of `text` with quotes in place of apostrophes. The caller frees it.
char *with_quotes(const char *text);

void game_tick(test_game *game);
void game_ticks(test_game *game, uint32_t count);

gsys_object game_add_unit(test_game *game, const char *tag, double x, double y);
uint32_t game_count(const test_game *game, const char *tag);
gsys_object game_first(const test_game *game, const char *tag);
void game_move_all(test_game *game, const char *tag, double x, double y);

// Takes a unit out of play, and out of the index.
void game_remove(test_game *game, gsys_object unit, uint32_t how);
void game_kill_all(test_game *game, const char *tag);

void game_signal(test_game *game, const char *name, uint32_t signal);
gsys_encounter_object_status game_object(const test_game *game, const char *name);
uint64_t game_firings(const test_game *game, const char *trigger);
uint32_t game_count_events(const test_game *game, uint32_t kind);

#define assert_status(game, name, expected)                                                                  \
    assert_int_equal(game_object(game, name).status, GSYS_ENCOUNTER_##expected)
#define assert_outcome(game, expected)                                                                       \
    assert_int_equal(gsys_encounter_outcome((game)->encounter), GSYS_ENCOUNTER_##expected)

// The bus, the index and the encounter together.
void game_parts(test_game *game, gsys_part parts[3]);
uint64_t game_hash(test_game *game);
gsys_result game_copy(test_game *from, test_game *to, const gsys_load_desc *desc);

#endif
