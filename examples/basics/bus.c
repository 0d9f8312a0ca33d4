// Publish and subscribe on the message bus.
// A delayed message sets off a grenade three ticks after it is thrown.
// A shield is a one-shot subscription with a higher priority, which consumes the first hit on its bearer.
#include <gsys/bus.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    KNIGHT = 1,
    ARCHER = 2,
    ORC = 3
};

static const char *const names[] = {"", "knight", "archer", "orc"};

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "bus: %s\n", gsys_result_text(result));
    exit(1);
}

static gsys_result explode(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    gsys_bus_topic hit = *(const gsys_bus_topic *)user;
    printf("tick %llu: the %s's grenade goes off\n", (unsigned long long)gsys_bus_now(message->bus),
           names[message->sender]);
    int32_t damage = 12;
    gsys_result result = gsys_bus_post(message->bus, hit, message->sender, KNIGHT, &damage, sizeof damage);
    if (result != GSYS_OK) return result;
    return gsys_bus_post(message->bus, hit, message->sender, ARCHER, &damage, sizeof damage);
}

static gsys_result take_damage(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)value;
    printf("  the %s loses %d\n", names[message->target], *(const int32_t *)message->payload);
    return GSYS_OK;
}

static gsys_result block_hit(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)value;
    printf("  the %s's shield breaks\n", names[message->target]);
    return GSYS_BUS_CONSUME; // later handlers do not receive this message
}

int main(void) {
    gsys_bus *bus;
    gsys_bus_topic blast, hit;
    check(gsys_bus_create(NULL, &bus));
    check(gsys_bus_define_topic(bus, "blast", &blast));
    check(gsys_bus_define_topic(bus, "hit", &hit));
    check(gsys_bus_listen(bus, blast, explode, &hit, NULL));
    check(gsys_bus_listen(bus, hit, take_damage, NULL, NULL));

    gsys_bus_subscription_desc shield = {
        .size = sizeof shield,
        .flags = GSYS_BUS_ONCE,
        .topic = hit,
        .priority = 1,
        .target = KNIGHT,
        .handler = block_hit,
    };
    check(gsys_bus_subscribe(bus, &shield, NULL));

    for (uint64_t tick = 1; tick <= 10; tick++) {
        check(gsys_bus_update(bus, tick, NULL));
        if (tick == 1 || tick == 5) check(gsys_bus_post_after(bus, 3, blast, ORC, 0, NULL, 0, NULL));
    }
    check(gsys_bus_destroy(bus));
    return 0;
}
