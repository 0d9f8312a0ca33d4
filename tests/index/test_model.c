// A seeded random run against a model that keeps a flag for every object and tag. Beside the index runs a
// twin on the portable path, which is loaded from snapshots, and so comes to have other columns and forms of
// set.
#include "support/support.h"

#include <gsys/index.h>

#include <stdio.h>

enum {
    MAX_SLOTS = 9000,
    MAX_TAGS = 320,
    MAX_WATCHES = 4
};

typedef struct model_query {
    uint32_t counts[3]; // all, any, none
    uint32_t tags[3][3];
} model_query;

typedef struct model_watch {
    gsys_index_watch handle;
    uint32_t place; // in the order of events
    model_query query;
    bool seen[MAX_SLOTS];
    uint32_t gone_count;
    gsys_index_event gone[MAX_SLOTS];
} model_watch;

// Plain data, so that a rollback is an assignment.
typedef struct model {
    uint32_t slot_count;
    gsys_object objects[MAX_SLOTS]; // 0 for a free slot
    uint64_t ids[MAX_SLOTS];
    uint32_t named[16]; // the slot, plus 1, that has each name
    gsys_tag tags[MAX_TAGS];
    uint32_t listed[MAX_TAGS]; // the tag, plus 1, at each place in the order of lists
    bool given[MAX_SLOTS][MAX_TAGS];
    model_watch watches[MAX_WATCHES];
} model;

static model now, at_checkpoint;
static char tag_names[MAX_TAGS][24];
static uint32_t covered[MAX_TAGS][MAX_TAGS], covered_count[MAX_TAGS]; // the tags that each stands for
static gsys_index *both[2];
static gsys_random dice;
static uint32_t slot_limit, tag_limit;

#define EACH(index) for (gsys_index **at = both, *index; at < both + 2 && (index = *at); at++)

static uint32_t roll(uint32_t bound) {
    return gsys_random_below(&dice, bound);
}

// ---- The model ----

static bool is_family(uint32_t tag) {
    return strchr(tag_names[tag], '*') != NULL;
}

static void name_tags(void) {
    static const char *const nested[] = {"a",     "a.*", "a.b",  "a.b.*", "a.b.c", "a.b.c.*",
                                         "a.b.d", "ab",  "ab.*", "a.e",   "b.c",   "b.*",
                                         "a-",    "a.",  "a..*", ".*",    ".a",    "a.!"};
    for (uint32_t tag = 0; tag < MAX_TAGS; tag++) {
        snprintf(tag_names[tag], sizeof tag_names[tag], tag % 8 ? "t%u" : "b.%u", tag);
        if (tag < COUNT_OF(nested)) snprintf(tag_names[tag], sizeof tag_names[tag], "%s", nested[tag]);
    }
    for (uint32_t tag = 0; tag < MAX_TAGS; tag++) {
        size_t stem = strlen(tag_names[tag]) - 2;
        covered_count[tag] = 0;
        for (uint32_t other = 0; other < MAX_TAGS; other++) {
            const char *name = tag_names[other];
            bool under = is_family(tag) && strncmp(name, tag_names[tag], stem) == 0 &&
                         (name[stem] == 0 || name[stem] == '.');
            if (other == tag || under) covered[tag][covered_count[tag]++] = other;
        }
    }
}

static bool holds(uint32_t slot, uint32_t tag) {
    for (uint32_t i = 0; i < covered_count[tag]; i++) {
        if (now.given[slot][covered[tag][i]]) return true;
    }
    return false;
}

static bool matches(uint32_t slot, const model_query *query) {
    if (!now.objects[slot]) return false;
    uint32_t held[3] = {0};
    for (uint32_t part = 0; part < 3; part++) {
        for (uint32_t i = 0; i < query->counts[part]; i++) held[part] += holds(slot, query->tags[part][i]);
    }
    return held[0] == query->counts[0] && (held[1] || !query->counts[1]) && !held[2];
}

static bool is_watched(uint32_t tag) {
    for (const model_watch *watch = now.watches; watch < now.watches + MAX_WATCHES; watch++) {
        for (uint32_t part = 0; part < 3 && watch->handle; part++) {
            for (uint32_t i = 0; i < watch->query.counts[part]; i++) {
                if (watch->query.tags[part][i] == tag) return true;
            }
        }
    }
    return false;
}

// ---- Choosing ----

static uint32_t some_tag(void) {
    uint32_t tag = roll(roll(2) ? 16 : tag_limit);
    if (now.tags[tag]) return tag;
    gsys_tag made[2];
    for (uint32_t i = 0; i < 2; i++) assert_ok(gsys_index_define_tag(both[i], tag_names[tag], &made[i]));
    require(made[0] == made[1]);
    now.tags[tag] = made[0];
    uint32_t place = 0;
    while (now.listed[place]) place++;
    now.listed[place] = tag + 1;
    return tag;
}

static uint32_t some_slot(void) {
    return roll(now.slot_count + !now.slot_count);
}

static model_query some_query(void) {
    model_query query = {.counts = {roll(3), roll(2) * roll(4), roll(2) * roll(4)}};
    for (uint32_t part = 0; part < 3; part++) {
        for (uint32_t i = 0; i < query.counts[part]; i++) query.tags[part][i] = some_tag();
    }
    return query;
}

// Valid until the next call.
static const gsys_index_query *real_query(const model_query *query) {
    static gsys_tag tags[3][3];
    static gsys_index_query real;
    for (uint32_t part = 0; part < 3; part++) {
        for (uint32_t i = 0; i < query->counts[part]; i++) tags[part][i] = now.tags[query->tags[part][i]];
    }
    real = (gsys_index_query){sizeof real, query->counts[0], query->counts[1], query->counts[2],
                              tags[0],     tags[1],          tags[2]};
    return &real;
}

// ---- Edits ----

static void add_objects(uint32_t count) {
    for (uint32_t slot = 0; slot < slot_limit && count > 0; slot++) {
        if (now.objects[slot]) continue;
        now.ids[slot] = gsys_random_u64(&dice);
        gsys_object other;
        assert_ok(gsys_index_add(both[0], now.ids[slot], &now.objects[slot]));
        assert_ok(gsys_index_add_many(both[1], &now.ids[slot], 0, 1, &other));
        require((uint32_t)other == slot && other == now.objects[slot]);
        if (slot == now.slot_count) now.slot_count++;
        count--;
    }
}

static void remove_object(uint32_t slot) {
    gsys_object object = now.objects[slot];
    EACH(index) assert_result(gsys_index_remove(index, object), object ? GSYS_OK : GSYS_ERR_STALE_HANDLE);
    for (model_watch *watch = now.watches; watch < now.watches + MAX_WATCHES; watch++) {
        if (!watch->seen[slot]) continue;
        watch->gone[watch->gone_count++] =
            (gsys_index_event){GSYS_INDEX_EVENT_LEFT, 1, watch->handle, object, now.ids[slot]};
        watch->seen[slot] = false;
    }
    for (uint32_t name = 0; name < COUNT_OF(now.named); name++) {
        if (now.named[name] == slot + 1) now.named[name] = 0;
    }
    memset(now.given[slot], 0, sizeof now.given[slot]);
    now.objects[slot] = 0;
}

// The index is edited one object at a time, and its twin all at once.
static void retag(uint32_t tries) {
    static gsys_object objects[MAX_SLOTS];
    uint32_t tag = some_tag(), count = 0;
    bool give = roll(5) < 3;
    gsys_result expected = is_family(tag) ? GSYS_ERR_ARGUMENT : GSYS_OK;
    while (tries-- > 0) {
        uint32_t slot = some_slot();
        if (!now.objects[slot]) continue;
        objects[count++] = now.objects[slot];
        assert_result((give ? gsys_index_tag : gsys_index_untag)(both[0], now.objects[slot], now.tags[tag]),
                      expected);
        now.given[slot][tag] = give && !is_family(tag);
    }
    assert_result(
        (give ? gsys_index_tag_many : gsys_index_untag_many)(both[1], objects, 0, count, now.tags[tag], NULL),
        expected);
}

static void remove_tag(void) {
    uint32_t tag = some_tag();
    bool watched = is_watched(tag);
    EACH(index)
    assert_result(gsys_index_remove_tag(index, now.tags[tag]), watched ? GSYS_ERR_STATE : GSYS_OK);
    if (watched) return;
    for (uint32_t slot = 0; slot < now.slot_count; slot++) now.given[slot][tag] = false;
    for (uint32_t place = 0; place < MAX_TAGS; place++) {
        if (now.listed[place] == tag + 1) now.listed[place] = 0;
    }
    now.tags[tag] = 0;
}

static void rename_object(void) {
    uint32_t slot = some_slot(), name = roll(COUNT_OF(now.named));
    if (!now.objects[slot]) return;
    bool taken = now.named[name] && now.named[name] != slot + 1;
    gsys_result expected = taken ? GSYS_ERR_EXISTS : GSYS_OK;
    EACH(index) assert_result(gsys_index_set_name(index, now.objects[slot], tag_names[name]), expected);
    for (uint32_t other = 0; other < COUNT_OF(now.named) && !taken; other++) {
        if (now.named[other] == slot + 1) now.named[other] = 0;
    }
    if (!taken) now.named[name] = slot + 1;
    for (name = 0; name < COUNT_OF(now.named); name++) {
        gsys_object found;
        EACH(index) {
            gsys_index_find_object(index, tag_names[name], &found);
            require(found == (now.named[name] ? now.objects[now.named[name] - 1] : 0));
        }
    }
}

static model_watch *watch_at(uint32_t place) {
    for (model_watch *watch = now.watches; watch < now.watches + MAX_WATCHES; watch++) {
        if (watch->handle && watch->place == place) return watch;
    }
    return NULL;
}

static void replace_watch(void) {
    model_watch *watch = &now.watches[roll(MAX_WATCHES)];
    if (watch->handle) EACH(index) assert_ok(gsys_index_remove_watch(index, watch->handle));
    memset(watch, 0, sizeof *watch);
    if (roll(4) == 0) return;
    watch->query = some_query();
    while (watch_at(watch->place)) watch->place++;
    EACH(index) assert_ok(gsys_index_add_watch(index, real_query(&watch->query), &watch->handle));
}

// ---- Checks ----

static uint32_t expect_events(model_watch *watch, gsys_index_event *events) {
    uint32_t count = watch->gone_count;
    memcpy(events, watch->gone, count * sizeof *events);
    watch->gone_count = 0;
    for (uint32_t kind = GSYS_INDEX_EVENT_LEFT; kind >= GSYS_INDEX_EVENT_ENTERED; kind--) {
        bool entering = kind == GSYS_INDEX_EVENT_ENTERED;
        for (uint32_t slot = 0; slot < now.slot_count; slot++) {
            if (watch->seen[slot] == entering || matches(slot, &watch->query) != entering) continue;
            events[count++] = (gsys_index_event){kind, 0, watch->handle, now.objects[slot], now.ids[slot]};
            watch->seen[slot] = entering;
        }
    }
    return count;
}

static void check_update(void) {
    static gsys_index_event expected[MAX_WATCHES * 2 * MAX_SLOTS];
    uint32_t count = 0;
    for (uint32_t place = 0; place < MAX_WATCHES; place++) {
        if (watch_at(place)) count += expect_events(watch_at(place), expected + count);
    }
    EACH(index) {
        gsys_span events;
        assert_ok(gsys_index_update(index, 0));
        assert_ok(gsys_index_events(index, &events));
        assert_int_equal(events.count, count);
        for (uint32_t i = 0; i < count; i++) {
            require(memcmp(GSYS_SPAN_AT(gsys_index_event, events, i), &expected[i], sizeof *expected) == 0);
        }
    }
}

static uint32_t list_matches(const model_query *query, gsys_object *objects, uint64_t *ids) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < now.slot_count; slot++) {
        if (!matches(slot, query)) continue;
        ids[count] = now.ids[slot];
        objects[count++] = now.objects[slot];
    }
    return count;
}

static uint32_t score_by_id(void *user, gsys_object object, uint64_t id, double *score) {
    (void)user, (void)object;
    *score = (double)(id % 100) - 50;
    return id % 3 != 0;
}

static void check_search(gsys_index *index, const gsys_index_query *query, uint32_t budget,
                         const gsys_object *objects, const uint64_t *ids, uint32_t count) {
    uint32_t best = GSYS_NONE;
    for (uint32_t i = 0; i < count; i++) {
        if (ids[i] % 3 != 0 && (best == GSYS_NONE || ids[i] % 100 > ids[best] % 100)) best = i;
    }
    gsys_index_search search;
    gsys_index_search_desc desc = {.size = sizeof desc, .query = query};
    gsys_index_search_status progress = {.size = sizeof progress};
    assert_ok(gsys_index_add_search(index, &desc, &search));
    for (uint32_t spent = budget; !progress.done; spent += budget) {
        assert_ok(gsys_index_step_search(index, search, budget, score_by_id, NULL, &progress));
        require(progress.scored == (spent < count ? spent : count) && progress.done == (spent >= count));
    }
    require(progress.object == (best == GSYS_NONE ? 0 : objects[best]));
    assert_ok(gsys_index_remove_search(index, search));
}

static void check_query(void) {
    static gsys_object expected[MAX_SLOTS], found[MAX_SLOTS + 1];
    static uint64_t ids[MAX_SLOTS];
    model_query query = some_query();
    const gsys_index_query *real = real_query(&query);
    uint32_t count = list_matches(&query, expected, ids), capacity = roll(count + 1), budget = 1 + roll(300);
    EACH(index) {
        uint32_t total, slot = some_slot();
        assert_ok(gsys_index_list(index, real, found, MAX_SLOTS, &total));
        require(total == count && memcmp(found, expected, count * sizeof *found) == 0);
        found[capacity] = 7;
        assert_ok(gsys_index_list_ids(index, real, found, capacity, &total));
        require(total == count && memcmp(found, ids, capacity * sizeof *found) == 0 && found[capacity] == 7);
        assert_ok(gsys_index_count(index, real, &total));
        assert_ok(gsys_index_first(index, real, found));
        require(total == count && found[0] == (count ? expected[0] : 0));
        gsys_random same = dice;
        assert_ok(gsys_index_pick(index, real, &dice, found));
        require(found[0] == (count ? expected[gsys_random_below(&same, count)] : 0));
        require(gsys_index_matches(index, now.objects[slot], real) == matches(slot, &query));
        check_search(index, real, budget, expected, ids, count);
    }
}

static void check_tag(void) {
    static gsys_object expected[MAX_SLOTS];
    static uint64_t ids[MAX_SLOTS];
    static uint8_t has[MAX_SLOTS];
    uint32_t tag = some_tag();
    uint32_t count = list_matches(&(model_query){.counts = {1}, .tags = {{tag}}}, expected, ids), total;
    EACH(index) {
        const uint64_t *members;
        assert_int_equal(gsys_index_member_count(index, now.tags[tag]), count);
        assert_ok(gsys_index_members(index, now.tags[tag], &members, &total));
        require(total == count && (count == 0 || memcmp(members, expected, count * sizeof *members) == 0));
        assert_ok(gsys_index_member_ids(index, now.tags[tag], &members, &total));
        require(total == count && (count == 0 || memcmp(members, ids, count * sizeof *members) == 0));
        assert_ok(gsys_index_has_many(index, now.objects, 0, now.slot_count, now.tags[tag], has));
        for (uint32_t slot = 0; slot < now.slot_count; slot++) require(has[slot] == holds(slot, tag));
    }
}

static void check_object(void) {
    uint32_t slot = some_slot(), count = 0, total;
    if (!now.objects[slot]) return;
    gsys_tag expected[MAX_TAGS], found[MAX_TAGS];
    for (uint32_t tag = 0; tag < MAX_TAGS; tag++) {
        require(gsys_index_has(both[0], now.objects[slot], now.tags[tag]) ==
                (now.tags[tag] && holds(slot, tag)));
    }
    for (uint32_t i = 0; i < MAX_TAGS; i++) {
        if (now.listed[i] && now.given[slot][now.listed[i] - 1])
            expected[count++] = now.tags[now.listed[i] - 1];
    }
    EACH(index) {
        uint32_t capacity = roll(2) ? MAX_TAGS : roll(count + 1);
        assert_ok(gsys_index_list_tags_of(index, now.objects[slot], found, capacity, &total));
        require(total == count &&
                memcmp(found, expected, (capacity < count ? capacity : count) * sizeof *found) == 0);
        require(gsys_index_id(index, now.objects[slot]) == now.ids[slot]);
    }
}

static void edit(void) {
    uint32_t choice = roll(100), many = 1 + roll(1 + (slot_limit >> roll(6)) / 2);
    if (choice < 10) add_objects(roll(4) ? 1 : many);
    if (choice >= 10 && choice < 25) remove_object(some_slot());
    for (uint32_t left = choice == 25 ? many / 2 : 0; left > 0; left--) remove_object(some_slot());
    if (choice >= 26 && choice < 90) retag(roll(2) ? 1 : many);
    if (choice >= 90 && choice < 93) remove_tag();
    if (choice >= 93 && choice < 97) rename_object();
    if (choice >= 97) replace_watch();
}

static void check_loop(gsys_index_iterator *iterator) {
    static gsys_object expected[MAX_SLOTS];
    static uint64_t ids[MAX_SLOTS];
    model_query query = some_query();
    uint32_t count = list_matches(&query, expected, ids);
    assert_ok(gsys_index_iterate(both[0], real_query(&query), iterator));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = (uint32_t)expected[i];
        if (now.objects[slot] != expected[i] || !matches(slot, &query)) continue;
        require(gsys_index_next(both[0], iterator) == expected[i]);
        if (roll(count) >= 8) continue;
        remove_object((uint32_t)expected[roll(count)]);
        add_objects(1);
        retag(1 + roll(30));
    }
    require(gsys_index_next(both[0], iterator) == 0);
}

// Handles from before a restore and a load still name their tags, whose members are the model's.
static void check_held_tags(const gsys_tag *held) {
    for (uint32_t tag = 0; tag < MAX_TAGS; tag++) {
        uint32_t count = 0;
        if (!held[tag]) continue;
        for (uint32_t slot = 0; slot < now.slot_count; slot++) count += holds(slot, tag);
        EACH(index) {
            assert_string_equal(gsys_index_tag_name(index, held[tag]), tag_names[tag]);
            assert_int_equal(gsys_index_member_count(index, held[tag]), count);
        }
    }
}

// ---- The run ----

static void run(uint64_t seed, uint32_t slots, uint32_t tags, uint32_t steps) {
    test_host hosts[2];
    gsys_checkpoint *checkpoint;
    gsys_index_iterator *iterator;
    name_tags();
    memset(&now, 0, sizeof now);
    gsys_random_seed(&dice, seed, 0);
    slot_limit = slots;
    tag_limit = tags;
    for (uint32_t i = 0; i < 2; i++) {
        test_host_start(&hosts[i]);
        hosts[i].host.flags = i ? GSYS_HOST_PORTABLE : 0;
        assert_ok(
            gsys_index_create(&(gsys_index_desc){sizeof(gsys_index_desc), 0, &hosts[i].host}, &both[i]));
    }
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_index_iterator_create(NULL, &iterator));
    gsys_instance *first = gsys_index_instance(both[0]), *twin = gsys_index_instance(both[1]);

    if (tags == MAX_TAGS) {
        add_objects(slots);
        for (uint32_t i = 0; i < 5000; i++) retag(150);
    }
    for (uint32_t step = 0; step < steps; step++) {
        edit();
        check_object();
        uint32_t choice = roll(10 + slots / 300);
        if (choice == 0) check_update();
        if (choice == 1 || choice == 2) check_query();
        if (choice == 3) check_tag();
        if (choice == 4) check_loop(iterator);
        if (step % 250 == 100) {
            assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"index", first}, 1));
            at_checkpoint = now;
        }
        if (step % 50 == 0) require(hash_of(first) == hash_of(twin));
        if (step % 250 == 160) {
            assert_ok(gsys_checkpoint_restore(checkpoint));
            gsys_tag held[MAX_TAGS];
            memcpy(held, now.tags, sizeof held);
            now = at_checkpoint;
            copy_by_snapshot(first, twin);
            check_held_tags(held);
        }
    }
    gsys_index_iterator_destroy(iterator);
    gsys_checkpoint_destroy(checkpoint);
    for (uint32_t i = 0; i < 2; i++) {
        assert_ok(gsys_index_destroy(both[i]));
        test_host_finish(&hosts[i]);
    }
}

TEST(a_world_of_short_lists_follows_the_model) {
    run(1, 50, 40, 6000);
}

TEST(a_world_with_more_large_tags_than_columns_follows_the_model) {
    run(2, 600, MAX_TAGS, 5000);
}

TEST(a_world_that_grows_over_several_blocks_follows_the_model) {
    run(3, MAX_SLOTS, 100, 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_of_short_lists_follows_the_model),
        cmocka_unit_test(a_world_with_more_large_tags_than_columns_follows_the_model),
        cmocka_unit_test(a_world_that_grows_over_several_blocks_follows_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
