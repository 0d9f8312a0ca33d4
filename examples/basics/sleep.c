// A player drives past a million houses, and only the nearest are ever awake.
#include <gsys/sleep.h>

#include <stdio.h>

static gsys_result build_town(gsys_sleep *sleep) {
    gsys_result result = gsys_sleep_reserve(sleep, 1000 * 1000, 1);
    for (uint32_t row = 0; row < 1000; row++) {
        for (uint32_t column = 0; column < 1000 && result == GSYS_OK; column++) {
            gsys_sleep_entity_desc house = {.size = sizeof house, .position = {column * 100.0, row * 100.0}};
            house.id = row * 1000 + column;
            result = gsys_sleep_add(sleep, &house, NULL);
        }
    }
    return result;
}

static void print_events(const gsys_sleep *sleep, unsigned tick) {
    gsys_span events;
    gsys_sleep_events(sleep, &events);
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        unsigned house = (unsigned)event->id, ticks = (unsigned)event->ticks;
        if (event->kind == GSYS_SLEEP_EVENT_WOKE)
            printf("tick %2u: house %u woke after %u ticks\n", tick, house, ticks);
        if (event->kind == GSYS_SLEEP_EVENT_SLEPT) printf("tick %2u: house %u slept\n", tick, house);
    }
}

int main(void) {
    gsys_sleep *sleep;
    gsys_sleep_desc desc = {.size = sizeof desc, .dimensions = 2, .range = 80};
    if (gsys_sleep_create(&desc, &sleep) != GSYS_OK) return 1;
    gsys_observer player = 0;
    gsys_result result = build_town(sleep);
    if (result == GSYS_OK) result = gsys_sleep_add_observer(sleep, NULL, &player);

    for (unsigned tick = 1; tick <= 30 && result == GSYS_OK; tick++) {
        const double position[3] = {50000 + tick * 10.0, 50010};
        gsys_sleep_move_observer(sleep, player, position);
        result = gsys_sleep_update(sleep, tick);
        if (result == GSYS_OK) print_events(sleep, tick);
    }
    printf("%u of %u houses are awake\n", gsys_sleep_awake_count(sleep), gsys_sleep_count(sleep));
    gsys_sleep_destroy(sleep);
    return result != GSYS_OK;
}
