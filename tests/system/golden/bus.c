// The bus: sends, replies, delays and cancels, saved subscriptions, and outboxes that workers fill.
#include "scene.h"

#define LISTENERS 64
#define JOBS 48

static gsys_bus *bus;
static gsys_bus_topic topics[3];
static gsys_bus_outbox *outboxes[GSYS_MAX_WORKERS];

static struct { gsys_bus_delay delays[32]; } saved;

static gsys_result receive_message(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)user;
    const uint64_t fields[] = {message->topic, message->sender, message->target, value, gsys_bus_now(bus)};
    hash_output(fields, sizeof fields);
    hash_output(message->payload, message->payload_size);
    if (one_in(16))
        MUST(gsys_bus_post(bus, topics[2], value, random_below(LISTENERS), fields, sizeof fields));
    return one_in(10) ? GSYS_BUS_CONSUME : GSYS_OK;
}

static void open_scene(void) {
    static const char *const names[COUNT_OF(topics)] = {"hit", "noise", "reply"};
    MUST(gsys_bus_create(&(gsys_bus_desc){.size = sizeof(gsys_bus_desc), .host = &host}, &bus));
    for (uint32_t i = 0; i < COUNT_OF(topics); i++) MUST(gsys_bus_define_topic(bus, names[i], &topics[i]));
    for (uint32_t i = 0; i < host.jobs->worker_count; i++) MUST(gsys_bus_add_outbox(bus, 4096, &outboxes[i]));
    MUST(gsys_bus_define_handler(bus, "hear", receive_message, NULL));
    MUST(gsys_bus_listen(bus, topics[2], receive_message, NULL, NULL));
    add_part("bus", gsys_bus_instance(bus));
}

static void subscribe(uint32_t owner) {
    gsys_bus_subscription_desc desc = {sizeof desc, GSYS_BUS_OWNED, .owner = owner, .handler_name = "hear"};
    if (one_in(4)) desc.flags |= GSYS_BUS_ONCE;
    desc.topic = random_below(COUNT_OF(topics) + 1);
    desc.priority = random_between(-2, 2);
    desc.target = owner < 4 ? 0 : owner;
    desc.value = random_below(1000);
    MUST(gsys_bus_subscribe(bus, &desc, NULL));
}

static void post_from_workers(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    for (uint32_t i = begin; i < end; i++)
        MUST(gsys_bus_outbox_post(outboxes[worker], i, topics[1], i, i + 1, context, sizeof(uint32_t)));
}

static void tick(uint32_t now) {
    uint32_t payload[24];
    for (uint32_t i = 0; i < COUNT_OF(payload); i++) payload[i] = now * i;
    for (uint32_t i = 0; now == 0 && i < 3 * LISTENERS; i++) subscribe(i % LISTENERS);
    uint32_t owner = random_below(LISTENERS);
    if (one_in(3)) MUST(gsys_bus_unsubscribe_owner(bus, owner, NULL));
    subscribe(owner);

    MUST(gsys_bus_update(bus, now, &error));
    MUST(gsys_bus_send(bus, topics[0], now, owner, payload, 8));
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t size = random_below(sizeof payload);
        uint32_t ticks = random_below(i == 0 ? 3000 : 40);
        gsys_bus_delay *delay = &saved.delays[random_below(COUNT_OF(saved.delays))];
        if (i == 1) hash_number(gsys_bus_cancel(bus, *delay) == GSYS_OK);
        MUST(gsys_bus_post_after(bus, ticks, topics[i % 2], now, random_below(LISTENERS), payload, size,
                                 delay));
        MUST(gsys_bus_post(bus, topics[i % 2], now, random_below(LISTENERS), payload, size));
    }
    if (now % 25) return;
    host.jobs->parallel_for(host.jobs->user, JOBS, 1, post_from_workers, &now);
    MUST(gsys_bus_merge(bus));
}

static void close_scene(void) {
    MUST(gsys_bus_destroy(bus));
}

const scene bus_scene = {"bus", true, &saved, sizeof saved, open_scene, tick, close_scene};
