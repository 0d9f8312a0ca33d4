// Adds the creatures, and wakes them and puts them to sleep. A creature gets an actor, a utility agent and a
// state machine when it wakes, and loses them when it sleeps. Only its position, hunger and tags are kept.
#include "game.h"

enum {
    BATCH_SIZE = 256,
    INITIAL_ROWS = 12 * 1024
};

// ---- Filling the world ----

static void add_batch(crowd_game *game, uint32_t first, uint32_t count) {
    gsys_sleep_entity_desc entities[BATCH_SIZE] = {0};
    creature_traits traits[BATCH_SIZE];
    for (uint32_t i = 0; i < count; i++) {
        traits[i] = world_initial_traits(&game->world, first + i);
        entities[i] =
            (gsys_sleep_entity_desc){.size = sizeof *entities,
                                     .id = first + i,
                                     .position = {(double)traits[i].cell.x, (double)traits[i].cell.y}};
    }
    gsys_object objects[BATCH_SIZE];
    check(gsys_sleep_add_many(game->sleep, entities, 0, count, NULL, NULL));
    check(gsys_index_add_many(game->index, &entities[0].id, sizeof *entities, count, objects));
    for (uint32_t i = 0; i < count; i++) {
        game->creatures[first + i] =
            (creature_data){.object = objects[i], .row = GSYS_NONE, .hunger = traits[i].hunger};
        if (traits[i].is_boar) check(gsys_index_tag(game->index, objects[i], game->boar));
    }
}

void creatures_populate(crowd_game *game, progress_fn *progress) {
    uint32_t total = game->world.creatures;
    game->creatures = resize_array(NULL, total, sizeof *game->creatures);
    check(gsys_sleep_reserve(game->sleep, total, PLAYERS));
    check(gsys_index_reserve(game->index, total));
    check(gsys_index_define_tag(game->index, "boar", &game->boar));
    check(gsys_index_define_tag(game->index, "wary", &game->wary));
    for (uint32_t done = 0; done < total;) {
        uint32_t count = total - done < BATCH_SIZE ? total - done : BATCH_SIZE;
        add_batch(game, done, count);
        if (progress) progress(done, done + count, total);
        done += count;
    }
}

// ---- The pool of actors, with a free list of rows ----

static void free_row(crowd_game *game, uint32_t row) {
    game->actors[row] = (actor_data){.next_free = game->first_free_row};
    game->first_free_row = row;
}

static void add_rows(crowd_game *game) {
    uint32_t old_count = game->row_count;
    game->row_count = old_count ? 2 * old_count : INITIAL_ROWS;
    game->actors = resize_array(game->actors, game->row_count, sizeof *game->actors);
    game->due_rows = resize_array(game->due_rows, game->row_count, sizeof *game->due_rows);
    game->choices = resize_array(game->choices, game->row_count, sizeof *game->choices);
    game->positions = resize_array(game->positions, game->row_count, sizeof *game->positions);
    game->machines = resize_array(game->machines, game->row_count, sizeof *game->machines);
    for (uint32_t row = game->row_count; row > old_count; row--) free_row(game, row - 1);
    check(gsys_utility_reserve(game->utility, game->brain, game->row_count));
    check(gsys_fsm_reserve(game->fsm, game->row_count));
}

static uint32_t allocate_row(crowd_game *game) {
    if (game->first_free_row == GSYS_NONE) add_rows(game);
    uint32_t row = game->first_free_row;
    game->first_free_row = game->actors[row].next_free;
    return row;
}

// ---- Waking and sleeping ----

static void wake(crowd_game *game, uint32_t id, gsys_sleeper sleeper) {
    creature_data *creature = &game->creatures[id];
    gsys_sleep_entity_status status = {.size = sizeof status};
    check(gsys_sleep_entity_info(game->sleep, sleeper, &status));
    creature_traits traits = {
        .cell = {.x = (int32_t)status.position[0], .y = (int32_t)status.position[1]},
        .hunger = creature->hunger,
        .is_boar = gsys_index_has(game->index, creature->object, game->boar) != 0,
    };
    bool is_wary = gsys_index_has(game->index, creature->object, game->wary);

    creature->row = allocate_row(game);
    actor_data *actor = &game->actors[creature->row];
    *actor = (actor_data){.body = body_wake(&game->world, id, game->now, traits, is_wary), .id = id};
    check(gsys_utility_add(game->utility, game->brain, creature->row, &actor->agent));
    check(gsys_fsm_add(game->fsm, creature->row, &actor->machine));
    game->totals.wakes++;
}

// Removes the machines of the creatures that fell asleep.
// Their exit handlers use the actors, so this comes first.
static void remove_machines(crowd_game *game, gsys_span events) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind != GSYS_SLEEP_EVENT_SLEPT) continue;
        uint32_t row = game->creatures[event->id].row;
        game->machines[count++] = game->actors[row].machine;
    }
    check(gsys_fsm_remove_many(game->fsm, game->machines, 0, count, NULL));
}

static void put_to_sleep(crowd_game *game, uint32_t id) {
    creature_data *creature = &game->creatures[id];
    const actor_data *actor = &game->actors[creature->row];
    check(gsys_utility_remove(game->utility, actor->agent));
    creature->hunger = actor->body.hunger;
    free_row(game, creature->row);
    creature->row = GSYS_NONE;
}

void creatures_wake_and_sleep(crowd_game *game) {
    gsys_span events;
    check(gsys_sleep_update(game->sleep, game->now));
    check(gsys_sleep_events(game->sleep, &events));
    remove_machines(game, events);
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind == GSYS_SLEEP_EVENT_WOKE) wake(game, (uint32_t)event->id, event->entity);
        if (event->kind == GSYS_SLEEP_EVENT_SLEPT) put_to_sleep(game, (uint32_t)event->id);
    }
}
