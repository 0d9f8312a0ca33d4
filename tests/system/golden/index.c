// The index: objects are added, removed and retagged, under queries, watches and a time-sliced search.
#include "scene.h"

#define OBJECTS 6000

static const char *const names[] = {"unit.foot", "unit.air", "unit.air.drone", "hidden", "hurt", "rare"};
static const uint32_t rarities[COUNT_OF(names)] = {2, 3, 9, 4, 20, 400};

static gsys_index *world;

static struct {
    gsys_object objects[OBJECTS];
    gsys_tag tags[COUNT_OF(names)], units;
    gsys_index_search search;
} saved;

static void open_scene(void) {
    MUST(gsys_index_create(&(gsys_index_desc){.size = sizeof(gsys_index_desc), .host = &host}, &world));
    add_part("index", gsys_index_instance(world));
}

static void add(uint32_t i) {
    MUST(gsys_index_add(world, gsys_random_u64(rng()), &saved.objects[i]));
    for (uint32_t tag = 0; tag < COUNT_OF(names); tag++) {
        if (one_in(rarities[tag])) MUST(gsys_index_tag(world, saved.objects[i], saved.tags[tag]));
    }
}

static gsys_index_query query_number(uint32_t number) {
    gsys_index_query query = {
        .size = sizeof query, .all = saved.tags, .any = saved.tags + 3, .none = saved.tags + 3};
    if (number % 4 < 2) query.all_count = 2;
    if (number % 4 == 1) query.none_count = 1;
    if (number % 4 == 2) query.any_count = 3;
    if (number % 4 == 3) {
        query.all = saved.tags + 3;
        query.all_count = 2;
        query.any = &saved.units;
        query.any_count = 1;
    }
    return query;
}

static void populate(void) {
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        MUST(gsys_index_define_tag(world, names[i], &saved.tags[i]));
    MUST(gsys_index_define_tag(world, "unit.*", &saved.units));
    for (uint32_t i = 0; i < OBJECTS; i++) add(i);
    MUST(gsys_index_set_name(world, saved.objects[0], "hero"));
    for (uint32_t i = 1; i < 4; i++) {
        gsys_index_watch watch;
        gsys_index_query query = query_number(i);
        MUST(gsys_index_add_watch(world, &query, &watch));
    }
}

static uint32_t score(void *user, gsys_object object, uint64_t id, double *value) {
    (void)user, (void)object;
    uint64_t denormal_bits = id >> 44;
    memcpy(value, &denormal_bits, sizeof *value);
    return id % 3 != 0;
}

static void search(const gsys_index_query *query) {
    gsys_index_search_desc desc = {.size = sizeof desc, .query = query};
    gsys_index_search_status status = {.size = sizeof status};
    if (!saved.search) MUST(gsys_index_add_search(world, &desc, &saved.search));
    MUST(gsys_index_step_search(world, saved.search, 25, score, NULL, &status));
    hash_number(status.object + status.scored);
    if (!status.done) return;
    MUST(gsys_index_remove_search(world, saved.search));
    saved.search = 0;
}

static void tick(uint32_t now) {
    static gsys_object found[OBJECTS];
    if (now == 0) populate();
    for (uint32_t change = 0; change < 12; change++) {
        uint32_t i = random_below(OBJECTS);
        uint32_t tag = random_below(COUNT_OF(names));
        if (change < 2) {
            MUST(gsys_index_remove(world, saved.objects[i]));
            add(i);
        } else if (one_in(rarities[tag])) {
            MUST(gsys_index_tag(world, saved.objects[i], saved.tags[tag]));
        } else {
            MUST(gsys_index_untag(world, saved.objects[i], saved.tags[tag]));
        }
    }
    if (now % 20 == 0) EXPORT_AND_IMPORT(index, world, &saved.objects[now]);
    uint32_t total;
    gsys_index_query query = query_number(now);
    MUST(gsys_index_list(world, &query, found, OBJECTS, &total));
    hash_output(found, total * sizeof *found);
    MUST(gsys_index_pick(world, &query, rng(), found));
    hash_number(found[0]);
    search(&query);

    const uint64_t *ids;
    MUST(gsys_index_member_ids(world, saved.tags[4], &ids, &total));
    hash_output(ids, total * sizeof *ids);
    gsys_span events;
    MUST(gsys_index_update(world, now));
    MUST(gsys_index_events(world, &events));
    hash_span(events);
}

static void close_scene(void) {
    MUST(gsys_index_destroy(world));
}

const scene index_scene = {"index", false, &saved, sizeof saved, open_scene, tick, close_scene};
