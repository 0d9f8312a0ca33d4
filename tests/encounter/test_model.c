// The model test: a seeded random run compares two games with a plain model, and validates both after every
// operation. One game is rolled back by checkpoints, and its twin is restored from snapshots and hot
// reloaded.
#include "game.h"

#include <stdio.h>

enum {
    REGIONS = 70, // so that a strip's bitset has more than one word
    UNITS = 40,
    OBJECTIVES = 12,
    REMOVED = 8, // from the index, without gsys_encounter_remove
    NOT_SPAWNED = 9
};

typedef struct model_region {
    int x, y, extent;
    bool is_round;
} model_region;

// Objective i is a `destroy`, a `defend` or a `reach`, by i % 3. Its tag is teams[i / 3 % 2], and its region
// is region i.
typedef struct encounter_model {
    struct {
        gsys_object handle;
        int x, y;
        uint32_t departure; // or UNBORN
        bool has_position, has_tag;
    } units[UNITS];
    bool is_inactive[REGIONS];
    struct {
        uint32_t status;
        uint32_t total;       // units that had its tag at the last tick, in play or not
        uint32_t losses;      // that it has been evaluated for
        uint32_t short_ticks; // how many ticks in a row it has had too few units
    } objectives[OBJECTIVES];
    uint32_t crossings[2]; // entries and exits since the last tick
    uint32_t removals, stalls;
} encounter_model;

static const char *const teams[] = {"red", "blue"};

static bool model_inside(const encounter_model *model, uint32_t unit, const model_region *region) {
    int dx = abs(model->units[unit].x - region->x), dy = abs(model->units[unit].y - region->y),
        extent = region->extent;
    return model->units[unit].has_position && model->units[unit].departure == 0 &&
           (region->is_round ? dx * dx + dy * dy <= extent * extent : dx <= extent && dy <= extent);
}

static void model_evaluate(encounter_model *model, const model_region *regions, uint32_t i) {
    uint32_t by_departure[NOT_SPAWNED + 1] = {0}, inside = 0;
    for (uint32_t unit = i / 3 % 2; unit < UNITS; unit += 2) {
        by_departure[model->units[unit].departure] += model->units[unit].has_tag;
        inside += model->units[unit].has_tag && model_inside(model, unit, &regions[i]);
    }
    uint32_t dead = by_departure[GSYS_ENCOUNTER_DEATH], despawned = by_departure[GSYS_ENCOUNTER_DESPAWN],
             tagged = by_departure[0] + by_departure[GSYS_ENCOUNTER_UNLOAD],
             total = tagged + dead + despawned;
    uint32_t untagged = model->objectives[i].total > total ? model->objectives[i].total - total : 0,
             living = tagged + untagged;
    uint32_t losses = i % 3 == 1 ? dead : dead + despawned;
    bool has_lost = losses > model->objectives[i].losses;
    const bool succeeds[] = {dead && !living && !despawned, false, inside >= 2};
    const bool fails[] = {!living && despawned, has_lost && living + despawned < 3, has_lost && living < 2};
    const bool is_short[] = {!tagged && !dead, false, tagged < 2};
    model->objectives[i].total = total;
    if (!untagged) model->objectives[i].losses = losses;
    model->objectives[i].status = GSYS_ENCOUNTER_ACTIVE;
    if (fails[i % 3]) model->objectives[i].status = GSYS_ENCOUNTER_FAILED;
    if (succeeds[i % 3]) model->objectives[i].status = GSYS_ENCOUNTER_SUCCEEDED;
    model->objectives[i].short_ticks = is_short[i % 3] ? model->objectives[i].short_ticks + 1 : 0;
    model->stalls +=
        model->objectives[i].status == GSYS_ENCOUNTER_ACTIVE && model->objectives[i].short_ticks == 2;
}

static void generate_mission(gsys_random *random, model_region *regions, char *text) {
    text += sprintf(text, "{'objects': {");
    for (uint32_t i = 0; i < REGIONS; i++) {
        model_region *region = &regions[i];
        region->x = gsys_random_between(random, -40, 40);
        region->y = gsys_random_between(random, -40, 40);
        region->extent = gsys_random_between(random, 0, 20);
        region->is_round = i % 2;
        text += sprintf(text, "'r%u': {'kind': 'region', 'at': [%d, %d], ", i, region->x, region->y);
        text += region->is_round
                    ? sprintf(text, "'radius': %d},", region->extent)
                    : sprintf(text, "'width': %d, 'height': %d},", 2 * region->extent, 2 * region->extent);
    }
    for (uint32_t i = 0; i < OBJECTIVES; i++) {
        text +=
            sprintf(text, "'g%u': {'optional': true, 'active': false, 'units': '%s', ", i, teams[i / 3 % 2]);
        if (i % 3 == 0) text += sprintf(text, "'kind': 'destroy'},");
        if (i % 3 == 1) text += sprintf(text, "'kind': 'defend', 'at_least': 3},");
        if (i % 3 == 2) text += sprintf(text, "'kind': 'reach', 'count': 2, 'region': 'r%u'},", i);
    }
    sprintf(text, "}}");
}

// Changes the index directly: toggles the tag of a unit in play, or removes the unit.
static void step_in_index(gsys_random *random, encounter_model *model, test_game *games) {
    uint32_t unit = gsys_random_below(random, UNITS);
    bool removes = gsys_random_below(random, 4) == 0;
    if (model->units[unit].departure != 0) return;
    for (test_game *game = games; game < games + 2; game++) {
        gsys_object handle = model->units[unit].handle;
        if (removes) {
            assert_ok(gsys_index_remove(game->index, handle));
        } else if (model->units[unit].has_tag) {
            assert_ok(gsys_index_untag(game->index, handle, KEY(teams[unit % 2])));
        } else {
            assert_ok(gsys_index_tag(game->index, handle, KEY(teams[unit % 2])));
        }
    }
    model->removals += removes && (model->units[unit].has_position || model->units[unit].has_tag);
    model->units[unit].has_tag = !model->units[unit].has_tag;
    model->units[unit].departure = removes ? REMOVED : 0;
}

// Spawns, restores, removes or moves a unit.
static void step_unit(gsys_random *random, const model_region *regions, encounter_model *model,
                      test_game *games) {
    uint32_t unit = gsys_random_below(random, UNITS), how = gsys_random_below(random, 12),
             departure = model->units[unit].departure;
    int x = gsys_random_between(random, -50, 50), y = gsys_random_between(random, -50, 50);
    if (how == GSYS_ENCOUNTER_DESPAWN && unit % 2) how = GSYS_ENCOUNTER_DEATH;
    bool leaves = departure == 0 && how >= GSYS_ENCOUNTER_DEATH && how <= GSYS_ENCOUNTER_UNLOAD;
    if (departure == GSYS_ENCOUNTER_DEATH || departure == GSYS_ENCOUNTER_DESPAWN || departure == REMOVED)
        return;
    encounter_model before = *model;
    for (test_game *game = games; game < games + 2; game++) {
        gsys_object handle = before.units[unit].handle;
        if (departure == NOT_SPAWNED) {
            handle = game_add_unit(game, teams[unit % 2], x, y);
        } else if (departure == GSYS_ENCOUNTER_UNLOAD) {
            assert_ok(gsys_index_add(game->index, 0, &handle));
            assert_ok(gsys_encounter_restore(game->encounter, before.units[unit].handle, handle));
        } else if (leaves && x % 2 && model->units[unit].has_tag) {
            assert_ok(gsys_index_remove(game->index, handle));
            assert_ok(gsys_encounter_remove(game->encounter, handle, how));
        } else if (leaves) {
            game_remove(game, handle, how);
        } else {
            assert_ok(gsys_encounter_move(game->encounter, handle, x, y));
        }
        model->units[unit].handle = handle;
    }
    model->units[unit].departure = leaves ? how : 0;
    model->units[unit].has_position = departure != GSYS_ENCOUNTER_UNLOAD;
    model->units[unit].has_tag |= departure == NOT_SPAWNED;
    model->units[unit].x = x;
    model->units[unit].y = y;
    for (uint32_t i = 0; i < REGIONS && !leaves; i++) {
        bool was_inside = model_inside(&before, unit, &regions[i]),
             is_inside = model_inside(model, unit, &regions[i]);
        if (was_inside != is_inside && !model->is_inactive[i]) model->crossings[was_inside]++;
    }
}

// Toggles a region, or activates an objective.
static void step_signal(gsys_random *random, const model_region *regions, encounter_model *model,
                        test_game *games) {
    uint32_t i = gsys_random_below(random, REGIONS + OBJECTIVES), signal;
    char name[16];
    if (i < REGIONS) {
        sprintf(name, "r%u", i);
        model->is_inactive[i] = !model->is_inactive[i];
        signal = model->is_inactive[i] ? GSYS_ENCOUNTER_DEACTIVATE : GSYS_ENCOUNTER_ACTIVATE;
        for (uint32_t unit = 0; unit < UNITS && !model->is_inactive[i]; unit++)
            model->crossings[0] += model_inside(model, unit, &regions[i]);
    } else {
        sprintf(name, "g%u", i -= REGIONS);
        signal = GSYS_ENCOUNTER_ACTIVATE;
        if (model->objectives[i].status == GSYS_ENCOUNTER_INACTIVE)
            model->objectives[i].status = GSYS_ENCOUNTER_ACTIVE;
    }
    for (test_game *game = games; game < games + 2; game++)
        assert_ok(gsys_encounter_signal(game->encounter, KEY(name), signal));
}

static void step_tick(const model_region *regions, encounter_model *model, test_game *games) {
    for (uint32_t i = 0; i < OBJECTIVES; i++) {
        if (model->objectives[i].status == GSYS_ENCOUNTER_ACTIVE) model_evaluate(model, regions, i);
    }
    for (test_game *game = games; game < games + 2; game++) {
        game_tick(game);
        assert_int_equal(game_count_events(game, GSYS_ENCOUNTER_EVENT_ENTERED), model->crossings[0]);
        assert_int_equal(game_count_events(game, GSYS_ENCOUNTER_EVENT_LEFT), model->crossings[1]);
        assert_int_equal(game_count_events(game, GSYS_ENCOUNTER_EVENT_REMOVED), model->removals);
        assert_int_equal(game_count_events(game, GSYS_ENCOUNTER_EVENT_STALLED), model->stalls);
        for (uint32_t i = 0; i < OBJECTIVES; i++) {
            char name[16];
            sprintf(name, "g%u", i);
            assert_int_equal(game_object(game, name).status, model->objectives[i].status);
        }
    }
    model->crossings[0] = model->crossings[1] = model->removals = model->stalls = 0;
    assert_int_equal(game_hash(&games[0]), game_hash(&games[1]));
}

TEST(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks) {
    uint32_t endings[3][4] = {{0}};
    for (uint64_t seed = 0; seed < 12; seed++) {
        gsys_random random;
        gsys_random_seed(&random, seed, 0);
        model_region regions[REGIONS];
        char text[(REGIONS + OBJECTIVES) * 128];
        generate_mission(&random, regions, text);
        test_game games[2];
        game_start_with(&games[0], text);
        game_start_with(&games[1], text);
        gsys_part parts[3];
        game_parts(&games[0], parts);
        gsys_checkpoint *checkpoint;
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        encounter_model model = {0};
        for (uint32_t i = 0; i < UNITS; i++) model.units[i].departure = NOT_SPAWNED;
        encounter_model checkpointed = model;
        for (uint32_t i = 0; i < 4000; i++) {
            if (i % 100 == 0) {
                assert_ok(gsys_checkpoint_take(checkpoint, parts, 3));
                checkpointed = model;
            } else if (i % 100 == 17) {
                assert_ok(gsys_checkpoint_restore(checkpoint));
                game_validate(&games[0]);
                model = checkpointed;
                assert_ok(game_copy(&games[0], &games[1], NULL));
            } else if (i % 100 == 60) {
                assert_ok(game_read(&games[1], text));
            }
            uint32_t choice = gsys_random_below(&random, 10);
            if (choice == 0) step_in_index(&random, &model, games);
            if (choice > 0 && choice < 7) step_unit(&random, regions, &model, games);
            if (choice == 7) step_signal(&random, regions, &model, games);
            if (choice > 7) step_tick(regions, &model, games);
            game_validate(&games[0]);
            game_validate(&games[1]);
        }
        for (uint32_t i = 0; i < OBJECTIVES; i++) endings[i % 3][model.objectives[i].status]++;
        gsys_checkpoint_destroy(checkpoint);
        game_finish(&games[0]);
        game_finish(&games[1]);
    }
    // The runs were long enough to reach every possible ending.
    assert_true(endings[0][GSYS_ENCOUNTER_SUCCEEDED] && endings[2][GSYS_ENCOUNTER_SUCCEEDED]);
    assert_true(endings[0][GSYS_ENCOUNTER_FAILED] && endings[1][GSYS_ENCOUNTER_FAILED] &&
                endings[2][GSYS_ENCOUNTER_FAILED]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
