// Adds the creatures, and wakes them and puts them to sleep. A creature gets an actor, a utility agent and a
// state machine when it wakes, and loses them when it sleeps. Only its position, hunger and tags are kept.
#include "game.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH_SIZE = 256,
    INITIAL_ROWS = 12 * 1024,
    CACHE_LINE = 64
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
    gsys_object *objects = game->objects + first;
    check(gsys_sleep_add_many(game->sleep, entities, 0, count, NULL, NULL));
    check(gsys_index_add_many(game->index, &entities[0].id, sizeof *entities, count, objects));
    for (uint32_t i = 0; i < count; i++) {
        game->rows[first + i] = GSYS_NONE;
        game->hungers[first + i] = traits[i].hunger;
        if (traits[i].is_boar) check(gsys_index_tag(game->index, objects[i], game->boar));
    }
}

void creatures_populate(crowd_game *game, progress_fn *progress) {
    uint32_t total = game->world.creatures;
    game->rows = resize_array(NULL, total, sizeof *game->rows);
    game->objects = resize_array(NULL, total, sizeof *game->objects);
    game->hungers = resize_array(NULL, total, sizeof *game->hungers);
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

static void free_actors(actor_data *actors, uint32_t count) {
    const gsys_allocator *allocator = gsys_allocator_default();
    if (actors) allocator->release(allocator->user, actors, count * sizeof *actors, CACHE_LINE);
}

// Unlike realloc, this aligns the actors to cache lines.
static actor_data *grow_actors(actor_data *actors, uint32_t old_count, uint32_t count) {
    const gsys_allocator *allocator = gsys_allocator_default();
    actor_data *grown = allocator->allocate(allocator->user, (uint64_t)count * sizeof *actors, CACHE_LINE);
    check(grown ? GSYS_OK : GSYS_ERR_MEMORY);
    if (grown && actors) memcpy(grown, actors, old_count * sizeof *actors);
    free_actors(actors, old_count);
    return grown;
}

static void add_rows(crowd_game *game) {
    uint32_t old_count = game->row_count;
    game->row_count = old_count ? 2 * old_count : INITIAL_ROWS;
    game->actors = grow_actors(game->actors, old_count, game->row_count);
    game->due_rows = resize_array(game->due_rows, game->row_count, sizeof *game->due_rows);
    game->choices = resize_array(game->choices, game->row_count, sizeof *game->choices);
    game->moves = resize_array(game->moves, game->row_count, sizeof *game->moves);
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

void creatures_free(crowd_game *game) {
    free(game->rows);
    free(game->objects);
    free(game->hungers);
    free_actors(game->actors, game->row_count);
    free(game->due_rows);
    free(game->choices);
    free(game->machines);
    free(game->moves);
}

// ---- Waking and sleeping ----

void creatures_update_sleep(crowd_game *game) {
    // Keep the moves of the creatures that took a step. Copying every one avoids a branch that is hard to
    // predict.
    uint32_t count = 0;
    for (uint32_t i = 0; i < game->turn_count; i++) {
        creature_move move = game->moves[i];
        game->moves[count] = move;
        count += move.has_moved;
    }
    if (count) {
        check(gsys_sleep_move_many(game->sleep, &game->moves->sleeper, sizeof *game->moves,
                                   game->moves->position, sizeof *game->moves, count, NULL));
    }
    check(gsys_sleep_move_observer_many(game->sleep, game->observers, 0, game->players[0].position,
                                        sizeof(player_data), PLAYERS, NULL));
    check(gsys_sleep_update(game->sleep, game->now));
}

// Creatures that have slept for long are not in the processor's cache. Taking one step at a time for a whole
// batch lets the cache misses overlap.
static void wake(crowd_game *game, const gsys_sleep_event *const *events, uint32_t count) {
    if (count == 0) return;
    gsys_object objects[BATCH_SIZE];
    uint64_t rows[BATCH_SIZE];
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = events[i]->id;
        objects[i] = game->objects[id];
        rows[i] = game->rows[id] = allocate_row(game);
        PREFETCH(&game->hungers[id]);
    }
    uint8_t is_boar[BATCH_SIZE], is_wary[BATCH_SIZE];
    gsys_utility_agent agents[BATCH_SIZE];
    check(gsys_index_has_many(game->index, objects, 0, count, game->boar, is_boar));
    check(gsys_index_has_many(game->index, objects, 0, count, game->wary, is_wary));
    check(gsys_utility_add_many(game->utility, game->brain, rows, 0, count, agents));
    check(gsys_fsm_add_many(game->fsm, rows, 0, count, game->machines));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = (uint32_t)events[i]->id;
        gsys_sleep_entity_status status = {.size = sizeof status};
        check(gsys_sleep_entity_info(game->sleep, events[i]->entity, &status));
        creature_traits traits = {
            .cell = {.x = (int32_t)status.position[0], .y = (int32_t)status.position[1]},
            .hunger = game->hungers[id],
            .is_boar = is_boar[i]};
        actor_data *actor = &game->actors[rows[i]];
        actor->agent = agents[i];
        actor->body = body_wake(&game->world, id, game->now, traits, is_wary[i]);
        actor->machine = game->machines[i];
        actor->id = id;
    }
    game->totals.wakes += count;
}

static void put_to_sleep(crowd_game *game, const gsys_sleep_event *const *events, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const actor_data *actor = &game->actors[game->rows[events[i]->id]];
        PREFETCH(&actor->agent);
        PREFETCH(&actor->machine);
    }
    for (uint32_t i = 0; i < count; i++) {
        const actor_data *actor = &game->actors[game->rows[events[i]->id]];
        check(gsys_utility_remove(game->utility, actor->agent));
        game->machines[i] = actor->machine;
    }
    // The machines' exit handlers use the actors, so the rows are freed last.
    check(gsys_fsm_remove_many(game->fsm, game->machines, 0, count, NULL));
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = events[i]->id;
        game->hungers[id] = game->actors[game->rows[id]].body.hunger;
        free_row(game, game->rows[id]);
        game->rows[id] = GSYS_NONE;
    }
}

typedef void batch_fn(crowd_game *game, const gsys_sleep_event *const *events, uint32_t count);

// Passes the sleep module's events of one kind to `handle`, a batch at a time.
static void handle_events(crowd_game *game, uint32_t kind, batch_fn *handle) {
    gsys_span events;
    check(gsys_sleep_events(game->sleep, &events));
    for (uint32_t next = 0; next < events.count;) {
        const gsys_sleep_event *batch[BATCH_SIZE];
        uint32_t count = 0;
        for (; next < events.count && count < BATCH_SIZE; next++) {
            const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, next);
            if (event->kind == kind) batch[count++] = event;
        }
        handle(game, batch, count);
    }
}

void creatures_wake_and_sleep(crowd_game *game) {
    handle_events(game, GSYS_SLEEP_EVENT_SLEPT, put_to_sleep);
    handle_events(game, GSYS_SLEEP_EVENT_WOKE, wake);
}
