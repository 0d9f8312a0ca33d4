// A seeded random run of a plain model beside two games, through loads, reloads and rollbacks.
#include "game.h"

#include <stdio.h>

enum {
    REGIONS = 70, // more than one word of a strip
    UNITS = 40,
    GOALS = 12,
    REMOVED = 8, // from the index alone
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
        bool is_placed, has_tag;
    } units[UNITS];
    bool is_closed[REGIONS];
    struct {
        uint32_t status;
        uint32_t total;       // units that had its tag at the last tick, in play or not
        uint32_t losses;      // that it has outlasted
        uint32_t short_ticks; // in a row
    } goals[GOALS];
    uint32_t crossings[2], removals, stalls;
} model;

static const char *const teams[] = {"red", "blue"};

static bool model_inside(const model *m, uint32_t unit, const model_region *region) {
    int dx = abs(m->units[unit].x - region->x), dy = abs(m->units[unit].y - region->y), reach = region->reach;
    return m->units[unit].is_placed && m->units[unit].fate == 0 &&
           (region->is_round ? dx * dx + dy * dy <= reach * reach : dx <= reach && dy <= reach);
}

static void model_judge(model *m, const model_region *regions, uint32_t i) {
    uint32_t by_fate[UNBORN + 1] = {0}, inside = 0;
    for (uint32_t unit = i / 3 % 2; unit < UNITS; unit += 2) {
        by_fate[m->units[unit].fate] += m->units[unit].has_tag;
        inside += m->units[unit].has_tag && model_inside(m, unit, &regions[i]);
    }
    uint32_t dead = by_fate[GSYS_ENCOUNTER_DEATH], fled = by_fate[GSYS_ENCOUNTER_DESPAWN],
             tagged = by_fate[0] + by_fate[GSYS_ENCOUNTER_UNLOAD], total = tagged + dead + fled;
    uint32_t dropped = m->goals[i].total > total ? m->goals[i].total - total : 0, living = tagged + dropped;
    uint32_t losses = i % 3 == 1 ? dead : dead + fled;
    bool has_lost = losses > m->goals[i].losses;
    const bool succeeds[] = {dead && !living && !fled, false, inside >= 2};
    const bool fails[] = {!living && fled, has_lost && living + fled < 3, has_lost && living < 2};
    const bool is_short[] = {!tagged && !dead, false, tagged < 2};
    m->goals[i].total = total;
    if (!dropped) m->goals[i].losses = losses;
    m->goals[i].status = succeeds[i % 3] ? GSYS_ENCOUNTER_SUCCEEDED
                         : fails[i % 3]  ? GSYS_ENCOUNTER_FAILED
                                         : GSYS_ENCOUNTER_ACTIVE;
    m->goals[i].short_ticks = is_short[i % 3] ? m->goals[i].short_ticks + 1 : 0;
    m->stalls += m->goals[i].status == GSYS_ENCOUNTER_ACTIVE && m->goals[i].short_ticks == 2;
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

// Gives a unit in play its tag or takes it away, or removes the unit from the index alone.
static void step_in_index(gsys_random *random, model *m, game *games) {
    uint32_t unit = gsys_random_below(random, UNITS);
    bool removes = gsys_random_below(random, 4) == 0;
    if (m->units[unit].fate != 0) return;
    for (game *g = games; g < games + 2; g++) {
        gsys_object handle = m->units[unit].handle;
        assert_ok(removes ? gsys_index_remove(g->index, handle)
                          : (m->units[unit].has_tag ? gsys_index_untag : gsys_index_tag)(
                                g->index, handle, KEY(teams[unit % 2])));
    }
    m->removals += removes && (m->units[unit].is_placed || m->units[unit].has_tag);
    m->units[unit].has_tag = !m->units[unit].has_tag;
    m->units[unit].fate = removes ? REMOVED : 0;
}

static void step_unit(gsys_random *random, const model_region *regions, model *m, game *games) {
    uint32_t unit = gsys_random_below(random, UNITS), how = gsys_random_below(random, 12),
             fate = m->units[unit].fate;
    int x = gsys_random_between(random, -50, 50), y = gsys_random_between(random, -50, 50);
    if (how == GSYS_ENCOUNTER_DESPAWN && unit % 2) how = GSYS_ENCOUNTER_DEATH;
    bool leaves = fate == 0 && how >= GSYS_ENCOUNTER_DEATH && how <= GSYS_ENCOUNTER_UNLOAD;
    if (fate == GSYS_ENCOUNTER_DEATH || fate == GSYS_ENCOUNTER_DESPAWN || fate == REMOVED) return;
    model before = *m;
    for (game *g = games; g < games + 2; g++) {
        gsys_object handle = before.units[unit].handle;
        if (fate == UNBORN) {
            handle = game_add_unit(g, teams[unit % 2], x, y);
        } else if (fate == GSYS_ENCOUNTER_UNLOAD) {
            assert_ok(gsys_index_add(g->index, 0, &handle));
            assert_ok(gsys_encounter_restore(g->encounter, before.units[unit].handle, handle));
        } else if (leaves && x % 2 && m->units[unit].has_tag) {
            assert_ok(gsys_index_remove(g->index, handle));
            assert_ok(gsys_encounter_remove(g->encounter, handle, how));
        } else if (leaves) {
            game_remove(g, handle, how);
        } else {
            assert_ok(gsys_encounter_move(g->encounter, handle, x, y));
        }
        m->units[unit].handle = handle;
    }
    m->units[unit].fate = leaves ? how : 0;
    m->units[unit].is_placed = fate != GSYS_ENCOUNTER_UNLOAD;
    m->units[unit].has_tag |= fate == UNBORN;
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
        if (m->goals[i].status == GSYS_ENCOUNTER_INACTIVE) m->goals[i].status = GSYS_ENCOUNTER_ACTIVE;
    }
    for (game *g = games; g < games + 2; g++)
        assert_ok(gsys_encounter_signal(g->encounter, KEY(name), signal));
}

static void step_tick(const model_region *regions, model *m, game *games) {
    for (uint32_t i = 0; i < GOALS; i++) {
        if (m->goals[i].status == GSYS_ENCOUNTER_ACTIVE) model_judge(m, regions, i);
    }
    for (game *g = games; g < games + 2; g++) {
        game_tick(g);
        assert_int_equal(game_count_events(g, GSYS_ENCOUNTER_EVENT_ENTERED), m->crossings[0]);
        assert_int_equal(game_count_events(g, GSYS_ENCOUNTER_EVENT_LEFT), m->crossings[1]);
        assert_int_equal(game_count_events(g, GSYS_ENCOUNTER_EVENT_REMOVED), m->removals);
        assert_int_equal(game_count_events(g, GSYS_ENCOUNTER_EVENT_STALLED), m->stalls);
        for (uint32_t i = 0; i < GOALS; i++) {
            char name[16];
            sprintf(name, "g%u", i);
            assert_int_equal(game_object(g, name).status, m->goals[i].status);
        }
    }
    m->crossings[0] = m->crossings[1] = m->removals = m->stalls = 0;
    assert_int_equal(game_hash(&games[0]), game_hash(&games[1]));
}

TEST(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks) {
    uint32_t endings[3][4] = {{0}};
    for (uint64_t seed = 0; seed < 12; seed++) {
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
            if (choice == 0) step_in_index(&random, &m, games);
            if (choice > 0 && choice < 7) step_unit(&random, regions, &m, games);
            if (choice == 7) step_signal(&random, regions, &m, games);
            if (choice > 7) step_tick(regions, &m, games);
        }
        for (uint32_t i = 0; i < GOALS; i++) endings[i % 3][m.goals[i].status]++;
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
        cmocka_unit_test(a_random_run_agrees_with_the_model_through_loads_reloads_and_rollbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
