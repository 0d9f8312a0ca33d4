// Saving, reloading, rolling back, running out of memory, and a plain model run beside the real thing.
#include "game.h"

#include <stdio.h>

TEST(a_countdown_of_300_saved_after_60_ends_240_later) {
    const char *text =
        "{'objects': {'fuse': {'kind': 'timer', 'time': 300}}, 'triggers': {'hello': {'on': 'started'}}}";
    game first, second;
    game_play(&first, text);
    game_ticks(&first, 60);
    game_start(&second, 99);
    assert_ok(game_read(&second, text));
    uint8_t bytes[1024];
    uint64_t size;
    assert_ok(gsys_encounter_save(first.encounter, bytes, sizeof bytes, &size));
    assert_ok(gsys_encounter_load(second.encounter, bytes, size, NULL));
    assert_int_equal(gsys_encounter_hash(second.encounter), gsys_encounter_hash(first.encounter));
    assert_int_equal(game_firings(&second, "hello"), 1);
    second.now = first.now;
    game_ticks(&second, 239);
    assert_status(&second, "fuse", ACTIVE);
    game_tick(&second);
    assert_status(&second, "fuse", SUCCEEDED);
    game_finish(&first);
    game_finish(&second);
}

TEST(an_encounter_and_its_own_triggers_cannot_both_be_parts) {
    game g;
    game_start(&g, 1);
    const gsys_part parts[] = {{"a", gsys_trigger_instance(g.trigger)},
                               {"b", gsys_encounter_instance(g.encounter)}};
    uint64_t size;
    assert_result(gsys_snapshot_save(parts, 2, NULL, 0, &size), GSYS_ERR_ARGUMENT);
    game_finish(&g);
}

// ---- Changed missions ----

static const char before_edit[] =
    "{'objects': {'gone': {'kind': 'counter'}, 'fuse': {'kind': 'timer', 'time': 20}, 'foes': {'kind': "
    "'spawner', 'at': [0, 0], 'count': 2},"
    " 'n': {'kind': 'counter', 'value': 5}, 'turned': {'kind': 'counter'}, 'hold': {'kind': 'defend', "
    "'units': 'red'}},"
    " 'triggers': {'hello': {'on': 'started', 'do': {'add': 'n'}}, 'old': {'on': 'won'}}}";
static const char after_edit[] =
    "{'objects': {'kill': {'kind': 'destroy', 'units': 'foes'}, 'n': {'kind': 'counter', 'value': 50}, "
    "'turned': {'kind': 'timer', 'time': 99},"
    " 'foes': {'kind': 'spawner', 'at': [0, 0], 'count': 9}, 'fuse': {'kind': 'timer', 'time': 30}, 'hold': "
    "{'kind': 'defend', 'units': 'red', 'time': 3},"
    " 'shut': {'kind': 'group', 'objects': {'asleep': {'kind': 'counter'}}}},"
    " 'triggers': {'hello': {'on': 'started', 'do': {'add': 'n'}}}}";

static void list_dropped(void *user, const char *part, const char *kind, const char *name) {
    char *findings = user;
    sprintf(findings + strlen(findings), "%s: %s %s;", part, kind, name);
}

TEST(a_reload_or_a_load_keeps_what_kept_its_name_and_lists_the_rest) {
    game games[2], *reloaded = &games[0], *loaded = &games[1];
    game_play(reloaded, before_edit);
    game_remove(reloaded, game_first(reloaded, "foes"), GSYS_ENCOUNTER_DEATH);
    game_ticks(reloaded, 10);
    game_start(loaded, 1);
    assert_ok(game_read(loaded, after_edit));
    assert_ok(game_copy(reloaded, loaded,
                        &(gsys_load_desc){.size = sizeof(gsys_load_desc),
                                          .dropped = list_dropped,
                                          .user = loaded->findings}));
    assert_string_equal(loaded->findings,
                        "mission: object gone;mission: object turned;mission: trigger old;");
    assert_ok(game_read(reloaded, after_edit));
    assert_string_equal(reloaded->findings, "dropped the trigger \"old\"\ndropped the object \"gone\"\n"
                                            "dropped the object \"turned\", whose kind has changed\n");
    assert_int_equal(game_hash(reloaded), game_hash(loaded));
    for (game *g = games; g < games + 2; g++) {
        game_ticks(g, 9);
        assert_status(g, "fuse", ACTIVE);
        game_tick(g);
        assert_status(g, "fuse", SUCCEEDED);
        assert_status(g, "turned", ACTIVE);
        assert_status(g, "hold", SUCCEEDED);
        assert_status(g, "asleep", INACTIVE);
        assert_int_equal(game_object(g, "n").progress, 6);
        assert_int_equal(game_object(g, "kill").progress, 1);
        assert_int_equal(game_object(g, "kill").goal, 2);
        game_finish(g);
    }
}

static gsys_result widen(void *user, uint32_t version, const void *stored, uint32_t size, void *data) {
    (void)user;
    *(uint64_t *)data = version * 100 + size + *(const uint8_t *)stored;
    return GSYS_OK;
}

static void start_with_crate(game *g, gsys_encounter_kind kind) {
    game_start(g, 1);
    kind.size = sizeof kind;
    assert_ok(gsys_encounter_define_object(g->encounter, &kind, NULL));
    assert_ok(game_read(g, strcmp(kind.name, "crate") == 0 ? "{'objects': {'c': {'kind': 'crate'}}}" : "{}"));
}

TEST(a_hosts_kind_migrates_its_data_and_a_removed_one_needs_a_lenient_load) {
    game old, other;
    start_with_crate(&old, (gsys_encounter_kind){
                               .name = "crate", .data_size = 2, .data_version = 1, .states = "shut|open"});
    assert_ok(gsys_encounter_set_state(old.encounter, KEY("c"), 1));
    gsys_encounter_kind newer = {
        .name = "crate", .data_size = 8, .data_version = 2, .states = "locked|shut|open"};
    start_with_crate(&other, newer);
    assert_result(game_copy(&old, &other, NULL), GSYS_ERR_VERSION);
    game_finish(&other);

    newer.migrate = widen;
    start_with_crate(&other, newer);
    assert_ok(game_copy(&old, &other, NULL));
    assert_int_equal(*(const uint64_t *)game_object(&other, "c").data, 102);
    assert_int_equal(game_object(&other, "c").state, 2);
    game_finish(&other);

    start_with_crate(&other, (gsys_encounter_kind){.name = "barrel"});
    assert_result(game_copy(&old, &other, NULL), GSYS_ERR_NOT_FOUND);
    assert_ok(game_copy(&old, &other,
                        &(gsys_load_desc){.size = sizeof(gsys_load_desc), .flags = GSYS_LOAD_LENIENT}));
    game_finish(&other);
    game_finish(&old);
}

// ---- Running out of memory ----

static const char lively[] =
    "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 3, 'active': false}, 'n': {'kind': "
    "'counter'},"
    " 'foes': {'kind': 'spawner', 'at': [0, 0], 'radius': 4, 'count': 9, 'tags': ['x.a', 'b']}, 'beat': "
    "{'kind': 'timer', 'time': 2, 'repeat': true},"
    " 'g': {'kind': 'group', 'objects': {'ship': {'kind': 'dropship', 'at': 'r'}, 'hold': {'kind': 'occupy', "
    "'units': 'x.*', 'region': 'r', 'time': 3}}}},"
    " 'triggers': {'go': {'on': 'started', 'do': [{'activate': ['r', 'g']}, {'dialogue': 'go'}]},"
    "  'in': {'on': 'entered', 'always': true, 'do': [{'add': 'n'}, {'tag': 'seen'}]},"
    "  'more': {'on': 'elapsed', 'times': 3, 'do': [{'spawn': 'foes'}, {'delay': {'time': 5, 'do': "
    "[{'dialogue': 'late'}, {'despawn': 'seen'}]}}]},"
    "  'down': {'on': {'changed': {'state': 'landed'}}, 'do': [{'signal': {'to': 'ship', 'name': "
    "'take_off'}}, {'collapse': 'b'}]}}}";

// Runs a tick until nothing is left of it, trying again after any failure.
static void finish_tick(game *g) {
    g->now++;
    for (int round = 0; round < 5; round++) {
        gsys_result results[] = {gsys_encounter_update(g->encounter, g->now, NULL),
                                 gsys_bus_update(g->bus, g->now, NULL)};
        for (int i = 0; i < 2; i++) require(results[i] == GSYS_OK || results[i] == GSYS_ERR_MEMORY);
    }
}

TEST(running_out_of_memory_anywhere_loses_nothing_and_runs_nothing_twice) {
    char whole[4200], summary[4200];
    for (uint64_t nth = 0;; nth++) {
        game g;
        game_start(&g, 3);
        assert_ok(game_read(&g, lively));
        uint64_t before = g.host.allocations;
        test_host_fail_after(&g.host, nth);
        for (int tick = 0; tick < 25; tick++) finish_tick(&g);
        uint32_t objects;
        assert_ok(gsys_index_count(g.index, NULL, &objects));
        sprintf(summary, "%s %d entered, %u left, ship %u", g.story, (int)game_object(&g, "n").progress,
                objects, game_object(&g, "ship").state);
        if (nth == 0) memcpy(whole, summary, sizeof whole);
        assert_string_equal(summary, whole);
        assert_contains(summary, "ship 4");
        assert_outcome(&g, WON);
        bool is_done = nth > g.host.allocations - before;
        game_finish(&g);
        if (is_done) break;
    }
}

TEST(a_tick_that_ran_out_of_memory_can_be_saved_and_finished_elsewhere) {
    for (uint64_t nth = 1; nth < 60; nth++) {
        game first, second;
        game_start(&first, 3);
        game_start(&second, 4);
        assert_ok(game_read(&first, lively));
        assert_ok(game_read(&second, lively));
        test_host_fail_after(&first.host, nth);
        if (gsys_encounter_update(first.encounter, 1, NULL) == GSYS_OK) gsys_bus_update(first.bus, 1, NULL);
        test_host_fail_after(&first.host, 0);
        assert_ok(game_copy(&first, &second, NULL));
        for (int tick = 0; tick < 12; tick++) {
            assert_int_equal(game_hash(&first), game_hash(&second));
            game_tick(&first);
            game_tick(&second);
        }
        game_finish(&first);
        game_finish(&second);
    }
}

static void play_on(void *user) {
    game *g = user;
    g->story[0] = 0;
    uint64_t now = gsys_trigger_time(g->trigger, 0), size;
    for (uint64_t i = 0; i < 3; i++) gsys_encounter_update(g->encounter, now + i * 4, NULL);
    gsys_bus_dispatch(g->bus, NULL);
    gsys_encounter_save(g->encounter, NULL, 0, &size);
}

TEST(damaged_snapshots_are_refused_or_safe) {
    const char *text = "{'objects': {'r': {'kind': 'region', 'at': [0, 0], 'radius': 3}, 'ship': {'kind': "
                       "'dropship', 'at': 'r'},"
                       " 'o': {'kind': 'occupy', 'units': 'red', 'region': 'r', 'time': 9}, 's': {'kind': "
                       "'spawner', 'in': 'r', 'active': false, 'tags': 'new'}},"
                       " 'triggers': {'t': {'on': 'died', 'if': {'has_tag': 'red'}}}}";
    game first, second;
    game_play(&first, text);
    game_play(&second, text);
    game_add_unit(&first, "red", 0, 0);
    game_remove(&first, game_add_unit(&first, "red", 9, 0), GSYS_ENCOUNTER_UNLOAD);
    game_tick(&first);
    game_remove(&first, game_add_unit(&first, "red", 9, 0), GSYS_ENCOUNTER_DEATH);
    test_host_fail_after(&first.host, 1);
    assert_ok(gsys_encounter_signal(first.encounter, KEY("s"), GSYS_ENCOUNTER_ACTIVATE));
    assert_status(&first, "s", ACTIVE); // its task waits in the snapshot
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_encounter_instance(first.encounter), &size);
    assert_ok_despite_failures(&second.host, gsys_encounter_instance(second.encounter),
                               gsys_encounter_load(second.encounter, bytes, size, NULL));
    free(bytes);
    check_damaged_snapshots(gsys_encounter_instance(first.encounter),
                            gsys_encounter_instance(second.encounter), play_on, &second);
    game_finish(&first);
    game_finish(&second);
}

// ---- The model ----

enum {
    REGIONS = 70, // more than one word of a strip
    UNITS = 40,
    GOALS = 12,
    UNBORN = 9
};

typedef struct model_region {
    int x, y, reach;
    bool is_round;
} model_region;

// Objective i is a destroy, a defend or a reach by i % 3, of the tag i / 3 % 2, in region i.
typedef struct model {
    struct {
        gsys_object handle;
        int x, y;
        uint32_t fate; // or UNBORN
        bool is_placed;
    } units[UNITS];
    bool is_closed[REGIONS];
    uint32_t statuses[GOALS], crossings[2];
} model;

static const char *const teams[] = {"red", "blue"};

static bool model_inside(const model *m, uint32_t unit, const model_region *region) {
    int dx = abs(m->units[unit].x - region->x), dy = abs(m->units[unit].y - region->y), reach = region->reach;
    return m->units[unit].is_placed && m->units[unit].fate == 0 &&
           (region->is_round ? dx * dx + dy * dy <= reach * reach : dx <= reach && dy <= reach);
}

static void model_judge(model *m, const model_region *regions) {
    for (uint32_t i = 0; i < GOALS; i++) {
        uint32_t by_fate[UNBORN + 1] = {0}, inside = 0;
        for (uint32_t unit = i / 3 % 2; unit < UNITS; unit += 2) {
            by_fate[m->units[unit].fate]++;
            inside += model_inside(m, unit, &regions[i]);
        }
        uint32_t dead = by_fate[GSYS_ENCOUNTER_DEATH], fled = by_fate[GSYS_ENCOUNTER_DESPAWN],
                 living = by_fate[0] + by_fate[GSYS_ENCOUNTER_UNLOAD];
        const bool succeeds[] = {dead && !living && !fled, false, inside >= 2};
        const bool fails[] = {!living && fled, dead && living + fled < 3, (dead || fled) && living < 2};
        if (m->statuses[i] != GSYS_ENCOUNTER_ACTIVE) continue;
        m->statuses[i] = succeeds[i % 3] ? GSYS_ENCOUNTER_SUCCEEDED
                         : fails[i % 3]  ? GSYS_ENCOUNTER_FAILED
                                         : GSYS_ENCOUNTER_ACTIVE;
    }
}

static void invent_mission(gsys_random *random, model_region *regions, char *text) {
    text += sprintf(text, "{'objects': {");
    for (uint32_t i = 0; i < REGIONS; i++) {
        model_region *r = &regions[i];
        r->x = gsys_random_between(random, -40, 40);
        r->y = gsys_random_between(random, -40, 40);
        r->reach = gsys_random_between(random, 0, 20);
        r->is_round = i % 2;
        text += sprintf(text, "'r%u': {'kind': 'region', 'at': [%d, %d], ", i, r->x, r->y);
        text += r->is_round ? sprintf(text, "'radius': %d},", r->reach)
                            : sprintf(text, "'width': %d, 'height': %d},", 2 * r->reach, 2 * r->reach);
    }
    for (uint32_t i = 0; i < GOALS; i++) {
        text +=
            sprintf(text, "'g%u': {'optional': true, 'active': false, 'units': '%s', ", i, teams[i / 3 % 2]);
        text += i % 3 == 2
                    ? sprintf(text, "'kind': 'reach', 'count': 2, 'region': 'r%u'},", i)
                    : sprintf(text, "%s},", i % 3 ? "'kind': 'defend', 'at_least': 3" : "'kind': 'destroy'");
    }
    sprintf(text, "}}");
}

static void step_unit(gsys_random *random, const model_region *regions, model *m, game *games) {
    uint32_t unit = gsys_random_below(random, UNITS), how = gsys_random_below(random, 12),
             fate = m->units[unit].fate;
    int x = gsys_random_between(random, -50, 50), y = gsys_random_between(random, -50, 50);
    if (how == GSYS_ENCOUNTER_DESPAWN && unit % 2) how = GSYS_ENCOUNTER_DEATH;
    bool leaves = fate == 0 && how >= GSYS_ENCOUNTER_DEATH && how <= GSYS_ENCOUNTER_UNLOAD;
    if (fate == GSYS_ENCOUNTER_DEATH || fate == GSYS_ENCOUNTER_DESPAWN) return;
    model before = *m;
    for (game *g = games; g < games + 2; g++) {
        gsys_object handle = before.units[unit].handle;
        if (fate == UNBORN) {
            handle = game_add_unit(g, teams[unit % 2], x, y);
        } else if (fate == GSYS_ENCOUNTER_UNLOAD) {
            assert_ok(gsys_index_add(g->index, 0, &handle));
            assert_ok(gsys_encounter_restore(g->encounter, before.units[unit].handle, handle));
        } else if (leaves) {
            game_remove(g, handle, how);
        } else {
            assert_ok(gsys_encounter_move(g->encounter, handle, x, y));
        }
        m->units[unit].handle = handle;
    }
    m->units[unit].fate = leaves ? how : 0;
    m->units[unit].is_placed = fate != GSYS_ENCOUNTER_UNLOAD;
    m->units[unit].x = x;
    m->units[unit].y = y;
    for (uint32_t i = 0; i < REGIONS && !leaves; i++) {
        bool was = model_inside(&before, unit, &regions[i]), is = model_inside(m, unit, &regions[i]);
        if (was != is && !m->is_closed[i]) m->crossings[was]++;
    }
}

static void step_signal(gsys_random *random, const model_region *regions, model *m, game *games) {
    uint32_t i = gsys_random_below(random, REGIONS + GOALS), signal;
    char name[16];
    if (i < REGIONS) {
        sprintf(name, "r%u", i);
        m->is_closed[i] = !m->is_closed[i];
        signal = m->is_closed[i] ? GSYS_ENCOUNTER_DEACTIVATE : GSYS_ENCOUNTER_ACTIVATE;
        for (uint32_t unit = 0; unit < UNITS && !m->is_closed[i]; unit++)
            m->crossings[0] += model_inside(m, unit, &regions[i]);
    } else {
        sprintf(name, "g%u", i -= REGIONS);
        signal = GSYS_ENCOUNTER_ACTIVATE;
        if (m->statuses[i] == GSYS_ENCOUNTER_INACTIVE) m->statuses[i] = GSYS_ENCOUNTER_ACTIVE;
    }
    for (game *g = games; g < games + 2; g++)
        assert_ok(gsys_encounter_signal(g->encounter, KEY(name), signal));
}

static void step_tick(const model_region *regions, model *m, game *games) {
    model_judge(m, regions);
    for (game *g = games; g < games + 2; g++) {
        game_tick(g);
        assert_int_equal(game_count_events(g, GSYS_ENCOUNTER_EVENT_ENTERED), m->crossings[0]);
        assert_int_equal(game_count_events(g, GSYS_ENCOUNTER_EVENT_LEFT), m->crossings[1]);
        for (uint32_t i = 0; i < GOALS; i++) {
            char name[16];
            sprintf(name, "g%u", i);
            assert_int_equal(game_object(g, name).status, m->statuses[i]);
        }
    }
    m->crossings[0] = m->crossings[1] = 0;
    assert_int_equal(game_hash(&games[0]), game_hash(&games[1]));
}

TEST(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks) {
    uint32_t endings[3][4] = {{0}};
    for (uint64_t seed = 0; seed < 6; seed++) {
        gsys_random random;
        gsys_random_seed(&random, seed, 0);
        model_region regions[REGIONS];
        char text[(REGIONS + GOALS) * 128];
        invent_mission(&random, regions, text);
        game games[2];
        game_play(&games[0], text);
        game_play(&games[1], text);
        gsys_part parts[3];
        game_parts(&games[0], parts);
        gsys_checkpoint *checkpoint;
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        model m = {0};
        for (uint32_t i = 0; i < UNITS; i++) m.units[i].fate = UNBORN;
        model kept = m;
        for (uint32_t i = 0; i < 4000; i++) {
            if (i % 100 == 0) {
                assert_ok(gsys_checkpoint_take(checkpoint, parts, 3));
                kept = m;
            } else if (i % 100 == 17) {
                assert_ok(gsys_checkpoint_restore(checkpoint));
                m = kept;
                assert_ok(game_copy(&games[0], &games[1], NULL));
            } else if (i % 100 == 60) {
                assert_ok(game_read(&games[1], text));
            }
            uint32_t choice = gsys_random_below(&random, 10);
            if (choice < 7) step_unit(&random, regions, &m, games);
            if (choice == 7) step_signal(&random, regions, &m, games);
            if (choice > 7) step_tick(regions, &m, games);
        }
        for (uint32_t i = 0; i < GOALS; i++) endings[i % 3][m.statuses[i]]++;
        gsys_checkpoint_destroy(checkpoint);
        game_finish(&games[0]);
        game_finish(&games[1]);
    }
    // The runs were long enough to mean something.
    assert_true(endings[0][GSYS_ENCOUNTER_SUCCEEDED] && endings[2][GSYS_ENCOUNTER_SUCCEEDED]);
    assert_true(endings[0][GSYS_ENCOUNTER_FAILED] && endings[1][GSYS_ENCOUNTER_FAILED] &&
                endings[2][GSYS_ENCOUNTER_FAILED]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_countdown_of_300_saved_after_60_ends_240_later),
        cmocka_unit_test(an_encounter_and_its_own_triggers_cannot_both_be_parts),
        cmocka_unit_test(a_reload_or_a_load_keeps_what_kept_its_name_and_lists_the_rest),
        cmocka_unit_test(a_hosts_kind_migrates_its_data_and_a_removed_one_needs_a_lenient_load),
        cmocka_unit_test(running_out_of_memory_anywhere_loses_nothing_and_runs_nothing_twice),
        cmocka_unit_test(a_tick_that_ran_out_of_memory_can_be_saved_and_finished_elsewhere),
        cmocka_unit_test(damaged_snapshots_are_refused_or_safe),
        cmocka_unit_test(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
