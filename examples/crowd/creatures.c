// Filling the world, and waking and sleeping. A creature gets an actor, an agent and a machine when it wakes,
// and gives them up when it sleeps: it forgets what it was doing, and keeps its place, hunger and traits.
#include "game.h"

enum {
    BATCH = 256,
    FIRST_ROWS = 12 * 1024
};

// ---- Filling the world ----

static void add_batch(game *g, uint32_t first, uint32_t count) {
    gsys_sleep_entity_desc entities[BATCH] = {0};
    birth births[BATCH];
    for (uint32_t i = 0; i < count; i++) {
        births[i] = land_birth(&g->world, first + i);
        entities[i] = (gsys_sleep_entity_desc){
            .size = sizeof *entities, .id = first + i, .position = {births[i].cell.x, births[i].cell.y}};
    }
    gsys_object objects[BATCH];
    check(gsys_sleep_add_many(g->sleep, entities, 0, count, NULL, NULL));
    check(gsys_index_add_many(g->index, &entities[0].id, sizeof *entities, count, objects));
    for (uint32_t i = 0; i < count; i++) {
        g->creatures[first + i] = (creature){objects[i], GSYS_NONE, births[i].hunger};
        if (births[i].is_boar) check(gsys_index_tag(g->index, objects[i], g->boar));
    }
}

void creatures_populate(game *g, progress_fn *progress) {
    uint32_t total = g->world.creatures;
    g->creatures = resize(NULL, total, sizeof *g->creatures);
    check(gsys_sleep_reserve(g->sleep, total, PLAYERS));
    check(gsys_index_reserve(g->index, total));
    check(gsys_index_define_tag(g->index, "boar", &g->boar));
    check(gsys_index_define_tag(g->index, "wary", &g->wary));
    for (uint32_t done = 0; done < total;) {
        uint32_t count = total - done < BATCH ? total - done : BATCH;
        add_batch(g, done, count);
        if (progress) progress(done, done + count, total);
        done += count;
    }
}

// ---- Rows ----

static void free_row(game *g, uint32_t row) {
    g->actors[row] = (actor){.next_free = g->free_row};
    g->free_row = row;
}

static void add_rows(game *g) {
    uint32_t old_count = g->row_count;
    g->row_count = old_count ? 2 * old_count : FIRST_ROWS;
    g->actors = resize(g->actors, g->row_count, sizeof *g->actors);
    g->due_rows = resize(g->due_rows, g->row_count, sizeof *g->due_rows);
    g->choices = resize(g->choices, g->row_count, sizeof *g->choices);
    g->positions = resize(g->positions, g->row_count, sizeof *g->positions);
    g->machines = resize(g->machines, g->row_count, sizeof *g->machines);
    for (uint32_t row = g->row_count; row > old_count; row--) free_row(g, row - 1);
    check(gsys_utility_reserve(g->utility, g->brain, g->row_count));
    check(gsys_fsm_reserve(g->fsm, g->row_count));
}

static uint32_t take_row(game *g) {
    if (g->free_row == GSYS_NONE) add_rows(g);
    uint32_t row = g->free_row;
    g->free_row = g->actors[row].next_free;
    return row;
}

// ---- Waking and sleeping ----

static void wake(game *g, uint32_t id, gsys_sleeper sleeper) {
    creature *own = &g->creatures[id];
    gsys_sleep_entity_status status = {.size = sizeof status};
    check(gsys_sleep_entity_info(g->sleep, sleeper, &status));
    birth traits = {.cell = {(int32_t)status.position[0], (int32_t)status.position[1]},
                    .hunger = own->hunger,
                    .is_boar = gsys_index_has(g->index, own->object, g->boar)};
    bool is_wary = gsys_index_has(g->index, own->object, g->wary);

    own->row = take_row(g);
    actor *self = &g->actors[own->row];
    *self = (actor){.body = body_wake(&g->world, id, g->now, traits, is_wary), .id = id};
    check(gsys_utility_add(g->utility, g->brain, own->row, &self->agent));
    check(gsys_fsm_add(g->fsm, own->row, &self->machine));
    g->played.wakes++;
}

// First, since their exit handlers use the actors.
static void stop_machines(game *g, gsys_span events) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind == GSYS_SLEEP_EVENT_SLEPT)
            g->machines[count++] = g->actors[g->creatures[event->id].row].machine;
    }
    check(gsys_fsm_remove_many(g->fsm, g->machines, 0, count, NULL));
}

static void put_to_sleep(game *g, uint32_t id) {
    creature *own = &g->creatures[id];
    const actor *self = &g->actors[own->row];
    check(gsys_utility_remove(g->utility, self->agent));
    own->hunger = self->body.hunger;
    free_row(g, own->row);
    own->row = GSYS_NONE;
}

void creatures_wake_and_sleep(game *g) {
    gsys_span events;
    check(gsys_sleep_update(g->sleep, g->now));
    check(gsys_sleep_events(g->sleep, &events));
    stop_machines(g, events);
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind == GSYS_SLEEP_EVENT_WOKE) wake(g, (uint32_t)event->id, event->entity);
        if (event->kind == GSYS_SLEEP_EVENT_SLEPT) put_to_sleep(g, (uint32_t)event->id);
    }
}
