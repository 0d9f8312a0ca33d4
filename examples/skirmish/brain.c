// The utility AI that chooses each unit's action. This file defines the inputs and the lists of targets, and
// brains/unit.json scores the actions from them. The callbacks may run on worker threads, so they only read.
#include "replay.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>

enum {
    CHASE_RANGE = 24,
    HELP_RANGE = 8
};

// ---- Inputs and targets ----

static float distance_to_target(void *user, const gsys_utility_query *query) {
    const unit_data *units = ((const skirmish_game *)user)->state.units;
    gsys_grid_cell from = units[query->row].cell, to = units[query->target_row].cell;
    int32_t dx = to.x - from.x, dy = to.y - from.y;
    return sqrtf((float)(dx * dx + dy * dy));
}

static float can_hit_target(void *user, const gsys_utility_query *query) {
    const skirmish_game *game = user;
    return unit_can_hit(game, &game->state.units[query->row], &game->state.units[query->target_row]);
}

typedef bool target_filter_fn(const skirmish_game *game, const unit_data *unit, const unit_data *target);

// Lists the units that have all the tags and pass the filter.
static uint32_t list_units(const skirmish_game *game, const unit_data *unit, const gsys_tag *tags,
                           uint32_t tag_count, target_filter_fn *filter, gsys_utility_candidate *out,
                           uint32_t capacity) {
    gsys_index_query query = {.size = sizeof query, .all_count = tag_count, .all = tags};
    uint64_t ids[MAX_UNITS];
    uint32_t total = 0, count = 0;
    gsys_index_list_ids(game->index, &query, ids, MAX_UNITS, &total);
    for (uint32_t i = 0; i < total && count < capacity; i++) {
        if (!filter(game, unit, &game->state.units[ids[i]])) continue;
        out[count++] = (gsys_utility_candidate){.id = ids[i], .row = (uint32_t)ids[i]};
    }
    return count;
}

// The current target stays valid at any distance. The path to it may lead out of CHASE_RANGE, and a unit that
// gave up there would turn back, choose the same target again, and never arrive.
static bool is_worth_attacking(const skirmish_game *game, const unit_data *unit, const unit_data *other) {
    if (unit_is_indoors(game, other)) return false;
    if (unit_types[unit->type].step_ticks == 0) return unit_can_hit(game, unit, other);
    return unit_id(game, other) == unit->attack_target || is_within(unit->cell, other->cell, CHASE_RANGE);
}

static bool is_worth_helping(const skirmish_game *game, const unit_data *unit, const unit_data *other) {
    return other->health < 1 && other->type != BUILDING && is_within(unit->cell, other->cell, HELP_RANGE) &&
           unit_sees(game, unit, other);
}

static uint32_t list_enemies(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                             uint32_t capacity) {
    const skirmish_game *game = user;
    const unit_data *unit = &game->state.units[query->row];
    if (unit->team == NEUTRAL || unit_types[unit->type].range == 0) return 0;
    gsys_tag tags[] = {game->team_tags[unit->team == PLAYER ? ENEMY : PLAYER], game->spotted_tag};
    return list_units(game, unit, tags, COUNT_OF(tags), is_worth_attacking, out, capacity);
}

static uint32_t list_wounded(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                             uint32_t capacity) {
    const skirmish_game *game = user;
    const unit_data *unit = &game->state.units[query->row];
    return list_units(game, unit, &game->team_tags[unit->team], 1, is_worth_helping, out, capacity);
}

bool brain_define(skirmish_game *game) {
    // An input is either a field of the unit, given by its offset, or a callback.
    gsys_utility_input_desc inputs[] = {
        {.offset = offsetof(unit_data, medkits), .type = GSYS_UTILITY_UINT32, .name = "medkits"},
        {.offset = offsetof(unit_data, has_order), .type = GSYS_UTILITY_UINT32, .name = "has_order"},
        {.flags = GSYS_UTILITY_OF_TARGET, .offset = offsetof(unit_data, health), .name = "target_health"},
        {.flags = GSYS_UTILITY_OF_TARGET, .offset = offsetof(unit_data, threat), .name = "target_threat"},
        {.flags = GSYS_UTILITY_OF_TARGET, .name = "distance", .ask = distance_to_target, .user = game},
        {.flags = GSYS_UTILITY_OF_TARGET, .name = "can_hit", .ask = can_hit_target, .user = game},
    };
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        inputs[i].size = sizeof *inputs;
        CHECK(gsys_utility_define_input(game->utility, &inputs[i], NULL));
    }
    gsys_utility_targets_desc enemies = {
        .size = sizeof enemies, .capacity = MAX_UNITS, .name = "enemies", .list = list_enemies, .user = game};
    gsys_utility_targets_desc wounded = {
        .size = sizeof wounded, .capacity = MAX_UNITS, .name = "wounded", .list = list_wounded, .user = game};
    CHECK(gsys_utility_define_targets(game->utility, &enemies, NULL));
    CHECK(gsys_utility_define_targets(game->utility, &wounded, NULL));
    CHECK(gsys_utility_define_behaviour(game->utility, STATE_ADVANCE, "advance", NULL));
    CHECK(gsys_utility_define_behaviour(game->utility, STATE_ATTACK, "attack", NULL));
    CHECK(gsys_utility_define_behaviour(game->utility, STATE_HEAL, "heal", NULL));
    return brain_read(game, 0);
}

// Reads the scenario's brain. It is always given the name "unit", so that a reload replaces the units' brain.
bool brain_read(skirmish_game *game, uint32_t flags) {
    gsys_utility_read_desc desc = {
        .size = sizeof desc, .flags = flags, .name = "unit", .report = report_diagnostic};
    gsys_result result =
        gsys_utility_read_brain(game->utility, &desc, &game->scenario->files[BRAIN_FILE], &game->brain, NULL);
    if (result == GSYS_ERR_MEMORY) CHECK(result);
    return result == GSYS_OK;
}

// ---- Deciding ----

static void start_chosen_action(skirmish_game *game, unit_data *unit, const gsys_utility_choice *choice) {
    const unit_data *target = &game->state.units[choice->target];
    if (choice->action == GSYS_NONE) {
        CHECK(gsys_fsm_stop(game->fsm, unit->machine));
        return;
    }
    if (choice->behaviour == STATE_ATTACK && unit->team == PLAYER && unit->attack_target == GSYS_NONE) {
        story_print(game, "%s chooses to attack %s.", unit_name(unit).text, unit_name(target).text);
    }
    unit->attack_target = choice->behaviour == STATE_ATTACK ? unit_id(game, target) : GSYS_NONE;
    orders_give(game, unit, choice->behaviour, choice->target);
}

// A reloaded brain may lack the action that a unit was carrying out.
static void stop_lost_actions(skirmish_game *game) {
    gsys_span events;
    CHECK(gsys_utility_events(game->utility, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_utility_event *event = GSYS_SPAN_AT(gsys_utility_event, events, i);
        const unit_data *unit = &game->state.units[event->id];
        if (event->kind != GSYS_UTILITY_EVENT_ACTION_LOST || unit->status != UNIT_ALIVE) continue;
        if (!player_has_orders(game, unit)) CHECK(gsys_fsm_stop(game->fsm, unit->machine));
    }
}

// A batch says where the agents' handles and their inputs are. Both are read from the game's array of units.
// The batch points to `table`, which must outlive it.
gsys_utility_batch brain_batch(const skirmish_game *game, gsys_span *table) {
    const game_state *state = &game->state;
    gsys_span agents = {
        .data = &state->units[0].agent, .count = state->unit_count, .stride = sizeof(unit_data)};
    *table = (gsys_span){.data = state->units, .count = state->unit_count, .stride = sizeof(unit_data)};
    return (gsys_utility_batch){
        .size = sizeof(gsys_utility_batch), .table_count = 1, .agents = agents, .tables = table};
}

// Decides for all the units that the sleep module lists as due, except
// those that have orders from the player.
void brain_update(skirmish_game *game) {
    CHECK(gsys_utility_update(game->utility, game->state.now));
    stop_lost_actions(game);

    gsys_span due;
    CHECK(gsys_sleep_due(game->sleep, &due));
    uint32_t rows[MAX_UNITS], count = 0;
    for (uint32_t i = 0; i < due.count; i++) {
        uint32_t id = (uint32_t)GSYS_SPAN_AT(gsys_sleep_turn, due, i)->id;
        if (!player_has_orders(game, &game->state.units[id])) rows[count++] = id;
    }

    gsys_span table;
    gsys_utility_batch batch = brain_batch(game, &table);
    gsys_utility_choice choices[MAX_UNITS];
    CHECK(gsys_utility_decide_many(game->utility, &batch, rows, 0, count, choices, NULL));
    for (uint32_t i = 0; i < count; i++) replay_record_choice(game, &batch, rows[i], &choices[i]);
    for (uint32_t i = 0; i < count; i++) {
        if (choices[i].changed) start_chosen_action(game, &game->state.units[rows[i]], &choices[i]);
    }
}

// ---- For explanations ----

// For qsort: the chosen option comes first, and the rest by falling score. Ties keep their original order.
static int compare_options(const void *left, const void *right) {
    const gsys_utility_option *a = *(const gsys_utility_option *const *)left;
    const gsys_utility_option *b = *(const gsys_utility_option *const *)right;
    bool a_is_chosen = a->verdict == GSYS_UTILITY_CHOSEN, b_is_chosen = b->verdict == GSYS_UTILITY_CHOSEN;
    if (a_is_chosen != b_is_chosen) return a_is_chosen ? -1 : 1;
    if (a->score != b->score) return a->score > b->score ? -1 : 1;
    return (a > b) - (a < b);
}

// Returns pointers to an explanation's options, best first, and then NULL. The caller frees the array.
const gsys_utility_option **brain_rank_options(const gsys_utility_explanation *explanation) {
    const size_t pointer_size = sizeof(const gsys_utility_option *);
    uint32_t count = explanation->options.count;
    const gsys_utility_option **ranked = allocate_or_exit(count + 1, pointer_size);
    for (uint32_t i = 0; i < count; i++) {
        ranked[i] = GSYS_SPAN_AT(gsys_utility_option, explanation->options, i);
    }
    qsort(ranked, count, pointer_size, compare_options);
    return ranked;
}
