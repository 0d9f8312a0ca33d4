// A grenade goes off three ticks after it is thrown. A shield takes the first hit on its bearer.
#include <gsys/bus.h>

#include <stdio.h>

enum {
    KNIGHT = 1,
    ARCHER = 2,
    ORC = 3
};

static const char *const names[] = {"", "knight", "archer", "orc"};

static gsys_result explode(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    const gsys_bus_topic *hit = user;
    printf("tick %llu: the %s's grenade goes off\n", (unsigned long long)gsys_bus_now(message->bus),
           names[message->sender]);
    int32_t damage = 12;
    gsys_result result = gsys_bus_post(message->bus, *hit, message->sender, KNIGHT, &damage, sizeof damage);
    if (result != GSYS_OK) return result;
    return gsys_bus_post(message->bus, *hit, message->sender, ARCHER, &damage, sizeof damage);
}

static gsys_result wound(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)value;
    printf("  the %s loses %d\n", names[message->target], *(const int32_t *)message->payload);
    return GSYS_OK;
}

static gsys_result block(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user, (void)value;
    printf("  the %s's shield breaks\n", names[message->target]);
    return GSYS_BUS_CONSUME;
}

int main(void) {
    gsys_bus *bus;
    gsys_bus_topic blast = 0, hit = 0;
    if (gsys_bus_create(NULL, &bus) != GSYS_OK) return 1;
    gsys_bus_define_topic(bus, "blast", &blast);
    gsys_bus_define_topic(bus, "hit", &hit);
    gsys_bus_listen(bus, blast, explode, &hit, NULL);
    gsys_bus_listen(bus, hit, wound, NULL, NULL);
    gsys_bus_subscription_desc shield = {.size = sizeof shield,
                                         .flags = GSYS_BUS_ONCE,
                                         .topic = hit,
                                         .priority = 1,
                                         .target = KNIGHT,
                                         .handler = block};
    gsys_bus_subscribe(bus, &shield, NULL);

    gsys_result result = GSYS_OK;
    for (uint64_t tick = 1; tick <= 10 && result == GSYS_OK; tick++) {
        result = gsys_bus_update(bus, tick, NULL);
        if (tick == 1 || tick == 5) gsys_bus_post_after(bus, 3, blast, ORC, 0, NULL, 0, NULL);
    }
    gsys_bus_destroy(bus);
    return result == GSYS_OK ? 0 : 1;
}
