// Activation by distance: a player drives past a million houses, and only those within range are ever awake.
#include <gsys/sleep.h>

#include <stdio.h>
#include <stdlib.h>

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "sleep: %s\n", gsys_result_text(result));
    exit(1);
}

static void build_town(gsys_sleep *sleep) {
    check(gsys_sleep_reserve(sleep, 1000 * 1000, 1));
    for (uint32_t row = 0; row < 1000; row++) {
        for (uint32_t column = 0; column < 1000; column++) {
            gsys_sleep_entity_desc house = {
                .size = sizeof house, .id = row * 1000 + column, .position = {column * 100.0, row * 100.0}};
            check(gsys_sleep_add(sleep, &house, NULL));
        }
    }
}

static void print_events(const gsys_sleep *sleep, unsigned tick) {
    gsys_span events;
    check(gsys_sleep_events(sleep, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        unsigned house = (unsigned)event->id;
        if (event->kind == GSYS_SLEEP_EVENT_WOKE) {
            printf("tick %2u: house %u woke after %u ticks\n", tick, house, (unsigned)event->ticks);
        } else if (event->kind == GSYS_SLEEP_EVENT_SLEPT) {
            printf("tick %2u: house %u slept\n", tick, house);
        }
    }
}

int main(void) {
    gsys_sleep *sleep;
    gsys_sleep_desc desc = {.size = sizeof desc, .dimensions = 2, .range = 80};
    check(gsys_sleep_create(&desc, &sleep));
    build_town(sleep);

    // An observer wakes the entities that are within range of it.
    gsys_observer player;
    check(gsys_sleep_add_observer(sleep, NULL, &player));
    for (unsigned tick = 1; tick <= 30; tick++) {
        const double position[3] = {50000 + tick * 10.0, 50010, 0};
        check(gsys_sleep_move_observer(sleep, player, position));
        check(gsys_sleep_update(sleep, tick));
        print_events(sleep, tick);
    }
    printf("%u of %u houses are awake\n", gsys_sleep_awake_count(sleep), gsys_sleep_count(sleep));
    check(gsys_sleep_destroy(sleep));
    return 0;
}
