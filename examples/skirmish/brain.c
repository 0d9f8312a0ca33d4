// What units choose to do. This file supplies the words; brains/unit.json weighs them.
// The callbacks may run on workers, so they only read.
#include "replay.h"

#include <math.h>
#include <stddef.h>

enum {
    CHASE_RANGE = 24,
    HELP_RANGE = 8
};

static float distance_to_target(void *user, const gsys_utility_query *query) {
    const unit *units = ((const game *)user)->state.units;
    gsys_grid_cell a = units[query->row].cell, b = units[query->target_row].cell;
    return sqrtf((float)((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)));
}

static float can_hit_target(void *user, const gsys_utility_query *query) {
    const game *g = user;
    return unit_can_hit(g, &g->state.units[query->row], &g->state.units[query->target_row]);
}

// Lists the units that have every one of the tags, and that `suits` accepts.
static uint32_t list_units(const game *g, const unit *me, const gsys_tag *tags, uint32_t tag_count,
                           bool (*suits)(const game *, const unit *, const unit *),
                           gsys_utility_candidate *out, uint32_t capacity) {
    gsys_index_query query = {.size = sizeof query, .all = tags, .all_count = tag_count};
    uint64_t ids[MAX_UNITS];
    uint32_t total = 0, count = 0;
    gsys_index_list_ids(g->index, &query, ids, MAX_UNITS, &total);
    for (uint32_t i = 0; i < total && count < capacity; i++) {
        if (suits(g, me, &g->state.units[ids[i]]))
            out[count++] = (gsys_utility_candidate){ids[i], (uint32_t)ids[i], 0};
    }
    return count;
}

// The way to a quarry may lead out of range, and giving it up there would turn the unit back for ever.
static bool is_worth_attacking(const game *g, const unit *me, const unit *other) {
    if (unit_is_sheltered(g, other)) return false;
    if (unit_types[me->type].pace == 0) return unit_can_hit(g, me, other);
    return id_of(g, other) == me->quarry || within(me->cell, other->cell, CHASE_RANGE);
}

static bool is_worth_helping(const game *g, const unit *me, const unit *other) {
    return other->health < 1 && other->type != BUILDING && within(me->cell, other->cell, HELP_RANGE) &&
           unit_sees(g, me, other);
}

static uint32_t list_enemies(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                             uint32_t capacity) {
    const game *g = user;
    const unit *me = &g->state.units[query->row];
    if (me->team == NEUTRAL || unit_types[me->type].range == 0) return 0;
    gsys_tag tags[] = {g->team_tags[me->team == PLAYER ? ENEMY : PLAYER], g->spotted_tag};
    return list_units(g, me, tags, COUNT_OF(tags), is_worth_attacking, out, capacity);
}

static uint32_t list_wounded(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                             uint32_t capacity) {
    const game *g = user;
    const unit *me = &g->state.units[query->row];
    return list_units(g, me, &g->team_tags[me->team], 1, is_worth_helping, out, capacity);
}

bool brain_define(game *g) {
    const gsys_utility_input_desc inputs[] = {
        {.name = "medkits", .offset = offsetof(unit, medkits), .type = GSYS_UTILITY_UINT32},
        {.name = "has_order", .offset = offsetof(unit, has_order), .type = GSYS_UTILITY_UINT32},
        {.name = "target_health", .offset = offsetof(unit, health), .flags = GSYS_UTILITY_OF_TARGET},
        {.name = "target_threat", .offset = offsetof(unit, threat), .flags = GSYS_UTILITY_OF_TARGET},
        {.name = "distance", .ask = distance_to_target, .user = g, .flags = GSYS_UTILITY_OF_TARGET},
        {.name = "can_hit", .ask = can_hit_target, .user = g, .flags = GSYS_UTILITY_OF_TARGET},
    };
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        gsys_utility_input_desc input = inputs[i];
        input.size = sizeof input;
        MUST(gsys_utility_define_input(g->utility, &input, NULL));
    }
    gsys_utility_targets_desc enemies = {sizeof enemies, MAX_UNITS, "enemies", list_enemies, g};
    gsys_utility_targets_desc wounded = {sizeof wounded, MAX_UNITS, "wounded", list_wounded, g};
    MUST(gsys_utility_define_targets(g->utility, &enemies, NULL));
    MUST(gsys_utility_define_targets(g->utility, &wounded, NULL));
    MUST(gsys_utility_define_behaviour(g->utility, STATE_ADVANCE, "advance", NULL));
    MUST(gsys_utility_define_behaviour(g->utility, STATE_ATTACK, "attack", NULL));
    MUST(gsys_utility_define_behaviour(g->utility, STATE_HEAL, "heal", NULL));
    return brain_read(g, 0);
}

// Reads the scenario's brain. Whatever its file calls it, it takes the place of the one that units have.
bool brain_read(game *g, uint32_t flags) {
    gsys_utility_read_desc read = {
        .size = sizeof read, .flags = flags, .name = "unit", .report = report_finding};
    gsys_result result =
        gsys_utility_read_brain(g->utility, &read, &g->scenario->files[BRAIN_FILE], &g->brain, NULL);
    if (result == GSYS_ERR_MEMORY) MUST(result);
    return result == GSYS_OK;
}

static void act_on(game *g, unit *u, const gsys_utility_choice *choice) {
    const unit *target = &g->state.units[choice->target];
    if (choice->action == GSYS_NONE) {
        MUST(gsys_fsm_stop(g->fsm, u->machine));
        return;
    }
    if (choice->behaviour == STATE_ATTACK && u->team == PLAYER && u->quarry == GSYS_NONE) {
        tell(g, "%s chooses to attack %s.", name_of(u).text, name_of(target).text);
    }
    u->quarry = choice->behaviour == STATE_ATTACK ? id_of(g, target) : GSYS_NONE;
    orders_give(g, u, choice->behaviour, choice->target);
}

// A reloaded brain may lack what a unit was doing.
static void stop_lost_actions(game *g) {
    gsys_span events;
    MUST(gsys_utility_events(g->utility, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_utility_event *event = GSYS_SPAN_AT(gsys_utility_event, events, i);
        const unit *u = &g->state.units[event->id];
        if (event->kind == GSYS_UTILITY_EVENT_ACTION_LOST && u->fate == IN_PLAY && !player_commands(g, u))
            MUST(gsys_fsm_stop(g->fsm, u->machine));
    }
}

// Only those whom sleep finds due think this tick, all in one batch that reads the game's own array.
// One that is carrying out a player's orders is left out.
void brain_update(game *g) {
    MUST(gsys_utility_update(g->utility, g->state.now));
    stop_lost_actions(g);

    gsys_span due;
    MUST(gsys_sleep_due(g->sleep, &due));
    uint32_t rows[MAX_UNITS], count = 0;
    for (uint32_t i = 0; i < due.count; i++) {
        uint32_t id = (uint32_t)GSYS_SPAN_AT(gsys_sleep_turn, due, i)->id;
        if (!player_commands(g, &g->state.units[id])) rows[count++] = id;
    }

    gsys_span units = {g->state.units, g->state.unit_count, sizeof(unit)};
    gsys_utility_batch batch = {.size = sizeof batch, .tables = &units, .table_count = 1};
    batch.agents = (gsys_span){&g->state.units[0].agent, units.count, units.stride};
    gsys_utility_choice choices[MAX_UNITS];
    MUST(gsys_utility_decide_many(g->utility, &batch, rows, 0, count, choices, NULL));
    for (uint32_t i = 0; i < count; i++) replay_choice(g, &batch, rows[i], &choices[i]);
    for (uint32_t i = 0; i < count; i++) {
        if (choices[i].changed) act_on(g, &g->state.units[rows[i]], &choices[i]);
    }
}
