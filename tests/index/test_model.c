// A seeded random run against a model that keeps a flag for every object and tag. A twin runs beside the
// index, on the portable path. It is often loaded from a snapshot, so its sets come to have other mask bits
// and representations. Both are validated after every step.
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
    uint32_t rank; // its index in the order of events
    model_query query;
    bool is_reported[MAX_SLOTS];
    uint32_t removal_count;
    gsys_index_event removals[MAX_SLOTS];
} model_watch;

// Plain data, so that a rollback is an assignment.
typedef struct model {
    uint32_t slot_count;
    gsys_object objects[MAX_SLOTS]; // 0 for a free slot
    uint64_t ids[MAX_SLOTS];
    uint32_t object_by_name[16]; // slots, plus 1
    gsys_tag tags[MAX_TAGS];
    uint32_t tag_by_rank[MAX_TAGS]; // tags, plus 1, in the order of gsys_index_list_tags
    bool has_tag[MAX_SLOTS][MAX_TAGS];
    model_watch watches[MAX_WATCHES];
} model;

static model current, at_checkpoint;
static char tag_names[MAX_TAGS][24];
static uint32_t covered[MAX_TAGS][MAX_TAGS], covered_count[MAX_TAGS]; // each tag, and those under it
static gsys_index *both[2];
static gsys_random random_stream;
static uint32_t slot_limit, tag_limit;

#define EACH(index) for (gsys_index **each = both, *index; each < both + 2 && (index = *each); each++)

static uint32_t random_below(uint32_t bound) {
    return gsys_random_below(&random_stream, bound);
}

static void validate_both(void) {
    EACH(index) validate(gsys_index_instance(index));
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
            bool is_covered = is_family(tag) && strncmp(name, tag_names[tag], stem) == 0 &&
                              (name[stem] == 0 || name[stem] == '.');
            if (other == tag || is_covered) covered[tag][covered_count[tag]++] = other;
        }
    }
}

static bool is_member(uint32_t slot, uint32_t tag) {
    for (uint32_t i = 0; i < covered_count[tag]; i++) {
        if (current.has_tag[slot][covered[tag][i]]) return true;
    }
    return false;
}

static bool matches(uint32_t slot, const model_query *query) {
    if (!current.objects[slot]) return false;
    uint32_t held[3] = {0};
    for (uint32_t part = 0; part < 3; part++) {
        for (uint32_t i = 0; i < query->counts[part]; i++)
            held[part] += is_member(slot, query->tags[part][i]);
    }
    return held[0] == query->counts[0] && (held[1] || !query->counts[1]) && !held[2];
}

static bool is_watched(uint32_t tag) {
    for (const model_watch *watch = current.watches; watch < current.watches + MAX_WATCHES; watch++) {
        for (uint32_t part = 0; part < 3 && watch->handle; part++) {
            for (uint32_t i = 0; i < watch->query.counts[part]; i++) {
                if (watch->query.tags[part][i] == tag) return true;
            }
        }
    }
    return false;
}

// ---- Choosing ----

static uint32_t pick_tag(void) {
    uint32_t tag = random_below(random_below(2) ? 16 : tag_limit);
    if (current.tags[tag]) return tag;
    gsys_tag handles[2];
    for (uint32_t i = 0; i < 2; i++) assert_ok(gsys_index_define_tag(both[i], tag_names[tag], &handles[i]));
    require(handles[0] == handles[1]);
    current.tags[tag] = handles[0];
    uint32_t rank = 0;
    while (current.tag_by_rank[rank]) rank++;
    current.tag_by_rank[rank] = tag + 1;
    return tag;
}

static uint32_t pick_slot(void) {
    return random_below(current.slot_count + !current.slot_count);
}

static model_query pick_query(void) {
    model_query query = {
        .counts = {random_below(3), random_below(2) * random_below(4), random_below(2) * random_below(4)}};
    for (uint32_t part = 0; part < 3; part++) {
        for (uint32_t i = 0; i < query.counts[part]; i++) query.tags[part][i] = pick_tag();
    }
    return query;
}

// Valid until the next call.
static const gsys_index_query *public_query(const model_query *query) {
    static gsys_tag tags[3][3];
    static gsys_index_query converted;
    for (uint32_t part = 0; part < 3; part++) {
        for (uint32_t i = 0; i < query->counts[part]; i++) tags[part][i] = current.tags[query->tags[part][i]];
    }
    converted = (gsys_index_query){sizeof converted, query->counts[0], query->counts[1], query->counts[2],
                                   tags[0],          tags[1],          tags[2]};
    return &converted;
}

// ---- Edits ----

static void add_objects(uint32_t count) {
    for (uint32_t slot = 0; slot < slot_limit && count > 0; slot++) {
        if (current.objects[slot]) continue;
        current.ids[slot] = gsys_random_u64(&random_stream);
        gsys_object other;
        assert_ok(gsys_index_add(both[0], current.ids[slot], &current.objects[slot]));
        assert_ok(gsys_index_add_many(both[1], &current.ids[slot], 0, 1, &other));
        require((uint32_t)other == slot && other == current.objects[slot]);
        if (slot == current.slot_count) current.slot_count++;
        count--;
    }
}

static void remove_object(uint32_t slot) {
    gsys_object object = current.objects[slot];
    EACH(index) assert_result(gsys_index_remove(index, object), object ? GSYS_OK : GSYS_ERR_STALE_HANDLE);
    for (model_watch *watch = current.watches; watch < current.watches + MAX_WATCHES; watch++) {
        if (!watch->is_reported[slot]) continue;
        watch->removals[watch->removal_count++] =
            (gsys_index_event){GSYS_INDEX_EVENT_LEFT, 1, watch->handle, object, current.ids[slot]};
        watch->is_reported[slot] = false;
    }
    for (uint32_t name = 0; name < COUNT_OF(current.object_by_name); name++) {
        if (current.object_by_name[name] == slot + 1) current.object_by_name[name] = 0;
    }
    memset(current.has_tag[slot], 0, sizeof current.has_tag[slot]);
    current.objects[slot] = 0;
}

// The index is edited one object at a time, and its twin all at once.
static void retag(uint32_t tries) {
    static gsys_object objects[MAX_SLOTS];
    uint32_t tag = pick_tag(), count = 0;
    bool is_tagging = random_below(5) < 3;
    gsys_result expected = is_family(tag) ? GSYS_ERR_ARGUMENT : GSYS_OK;
    while (tries-- > 0) {
        uint32_t slot = pick_slot();
        if (!current.objects[slot]) continue;
        objects[count++] = current.objects[slot];
        assert_result((is_tagging ? gsys_index_tag : gsys_index_untag)(both[0], current.objects[slot],
                                                                       current.tags[tag]),
                      expected);
        current.has_tag[slot][tag] = is_tagging && !is_family(tag);
    }
    assert_result((is_tagging ? gsys_index_tag_many : gsys_index_untag_many)(both[1], objects, 0, count,
                                                                             current.tags[tag], NULL),
                  expected);
}

static void remove_tag(void) {
    uint32_t tag = pick_tag();
    bool is_in_a_watch = is_watched(tag);
    EACH(index)
    assert_result(gsys_index_remove_tag(index, current.tags[tag]), is_in_a_watch ? GSYS_ERR_STATE : GSYS_OK);
    if (is_in_a_watch) return;
    for (uint32_t slot = 0; slot < current.slot_count; slot++) current.has_tag[slot][tag] = false;
    for (uint32_t rank = 0; rank < MAX_TAGS; rank++) {
        if (current.tag_by_rank[rank] == tag + 1) current.tag_by_rank[rank] = 0;
    }
    current.tags[tag] = 0;
}

static void rename_object(void) {
    uint32_t slot = pick_slot(), name = random_below(COUNT_OF(current.object_by_name));
    if (!current.objects[slot]) return;
    bool is_taken = current.object_by_name[name] && current.object_by_name[name] != slot + 1;
    gsys_result expected = is_taken ? GSYS_ERR_EXISTS : GSYS_OK;
    EACH(index) assert_result(gsys_index_set_name(index, current.objects[slot], tag_names[name]), expected);
    for (uint32_t other = 0; other < COUNT_OF(current.object_by_name) && !is_taken; other++) {
        if (current.object_by_name[other] == slot + 1) current.object_by_name[other] = 0;
    }
    if (!is_taken) current.object_by_name[name] = slot + 1;
    for (name = 0; name < COUNT_OF(current.object_by_name); name++) {
        gsys_object found;
        EACH(index) {
            gsys_index_find_object(index, tag_names[name], &found);
            require(found ==
                    (current.object_by_name[name] ? current.objects[current.object_by_name[name] - 1] : 0));
        }
    }
}

static model_watch *watch_of_rank(uint32_t rank) {
    for (model_watch *watch = current.watches; watch < current.watches + MAX_WATCHES; watch++) {
        if (watch->handle && watch->rank == rank) return watch;
    }
    return NULL;
}

static void replace_watch(void) {
    model_watch *watch = &current.watches[random_below(MAX_WATCHES)];
    if (watch->handle) EACH(index) assert_ok(gsys_index_remove_watch(index, watch->handle));
    memset(watch, 0, sizeof *watch);
    if (random_below(4) == 0) return;
    watch->query = pick_query();
    while (watch_of_rank(watch->rank)) watch->rank++;
    EACH(index) assert_ok(gsys_index_add_watch(index, public_query(&watch->query), &watch->handle));
}

// ---- Checks ----

static uint32_t expect_events(model_watch *watch, gsys_index_event *events) {
    uint32_t count = watch->removal_count;
    memcpy(events, watch->removals, count * sizeof *events);
    watch->removal_count = 0;
    for (uint32_t kind = GSYS_INDEX_EVENT_LEFT; kind >= GSYS_INDEX_EVENT_ENTERED; kind--) {
        bool is_entering = kind == GSYS_INDEX_EVENT_ENTERED;
        for (uint32_t slot = 0; slot < current.slot_count; slot++) {
            if (watch->is_reported[slot] == is_entering || matches(slot, &watch->query) != is_entering)
                continue;
            events[count++] =
                (gsys_index_event){kind, 0, watch->handle, current.objects[slot], current.ids[slot]};
            watch->is_reported[slot] = is_entering;
        }
    }
    return count;
}

static void check_update(void) {
    static gsys_index_event expected[MAX_WATCHES * 2 * MAX_SLOTS];
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < MAX_WATCHES; rank++) {
        if (watch_of_rank(rank)) count += expect_events(watch_of_rank(rank), expected + count);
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
    for (uint32_t slot = 0; slot < current.slot_count; slot++) {
        if (!matches(slot, query)) continue;
        ids[count] = current.ids[slot];
        objects[count++] = current.objects[slot];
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
    model_query query = pick_query();
    const gsys_index_query *converted = public_query(&query);
    uint32_t count = list_matches(&query, expected, ids), capacity = random_below(count + 1),
             budget = 1 + random_below(300);
    EACH(index) {
        uint32_t total, slot = pick_slot();
        assert_ok(gsys_index_list(index, converted, found, MAX_SLOTS, &total));
        require(total == count && memcmp(found, expected, count * sizeof *found) == 0);
        found[capacity] = 7;
        assert_ok(gsys_index_list_ids(index, converted, found, capacity, &total));
        require(total == count && memcmp(found, ids, capacity * sizeof *found) == 0 && found[capacity] == 7);
        assert_ok(gsys_index_count(index, converted, &total));
        assert_ok(gsys_index_first(index, converted, found));
        require(total == count && found[0] == (count ? expected[0] : 0));
        gsys_random same_stream = random_stream;
        assert_ok(gsys_index_pick(index, converted, &random_stream, found));
        require(found[0] == (count ? expected[gsys_random_below(&same_stream, count)] : 0));
        require(gsys_index_matches(index, current.objects[slot], converted) == matches(slot, &query));
        check_search(index, converted, budget, expected, ids, count);
    }
}

static void check_tag(void) {
    static gsys_object expected[MAX_SLOTS];
    static uint64_t ids[MAX_SLOTS];
    static uint8_t has[MAX_SLOTS];
    uint32_t tag = pick_tag();
    uint32_t count = list_matches(&(model_query){.counts = {1}, .tags = {{tag}}}, expected, ids), total;
    EACH(index) {
        const uint64_t *members;
        assert_int_equal(gsys_index_member_count(index, current.tags[tag]), count);
        assert_ok(gsys_index_members(index, current.tags[tag], &members, &total));
        require(total == count && (count == 0 || memcmp(members, expected, count * sizeof *members) == 0));
        assert_ok(gsys_index_member_ids(index, current.tags[tag], &members, &total));
        require(total == count && (count == 0 || memcmp(members, ids, count * sizeof *members) == 0));
        assert_ok(gsys_index_has_many(index, current.objects, 0, current.slot_count, current.tags[tag], has));
        for (uint32_t slot = 0; slot < current.slot_count; slot++) require(has[slot] == is_member(slot, tag));
    }
}

static void check_watch(void) {
    static gsys_object expected[MAX_SLOTS];
    static uint64_t expected_ids[MAX_SLOTS];
    const model_watch *watch = &current.watches[random_below(MAX_WATCHES)];
    if (!watch->handle) return;
    uint32_t count = list_matches(&watch->query, expected, expected_ids), total;
    EACH(index) {
        const uint64_t *objects, *ids;
        assert_ok(gsys_index_watch_matches(index, watch->handle, &objects, &ids, &total));
        assert_int_equal(total, count);
        for (uint32_t i = 0; i < count; i++) require(objects[i] == expected[i] && ids[i] == expected_ids[i]);
    }
}

static void check_object(void) {
    uint32_t slot = pick_slot(), count = 0, total;
    if (!current.objects[slot]) return;
    gsys_tag expected[MAX_TAGS], found[MAX_TAGS];
    for (uint32_t tag = 0; tag < MAX_TAGS; tag++) {
        require(gsys_index_has(both[0], current.objects[slot], current.tags[tag]) ==
                (current.tags[tag] && is_member(slot, tag)));
    }
    for (uint32_t i = 0; i < MAX_TAGS; i++) {
        if (current.tag_by_rank[i] && current.has_tag[slot][current.tag_by_rank[i] - 1])
            expected[count++] = current.tags[current.tag_by_rank[i] - 1];
    }
    EACH(index) {
        uint32_t capacity = random_below(2) ? MAX_TAGS : random_below(count + 1);
        assert_ok(gsys_index_list_tags_of(index, current.objects[slot], found, capacity, &total));
        require(total == count &&
                memcmp(found, expected, (capacity < count ? capacity : count) * sizeof *found) == 0);
        require(gsys_index_id(index, current.objects[slot]) == current.ids[slot]);
    }
}

static void edit(void) {
    uint32_t choice = random_below(100), many = 1 + random_below(1 + (slot_limit >> random_below(6)) / 2);
    if (choice < 10) add_objects(random_below(4) ? 1 : many);
    if (choice >= 10 && choice < 25) remove_object(pick_slot());
    for (uint32_t left = choice == 25 ? many / 2 : 0; left > 0; left--) remove_object(pick_slot());
    if (choice >= 26 && choice < 90) retag(random_below(2) ? 1 : many);
    if (choice >= 90 && choice < 93) remove_tag();
    if (choice >= 93 && choice < 97) rename_object();
    if (choice >= 97) replace_watch();
}

static void check_iteration(gsys_index_iterator *iterator) {
    static gsys_object expected[MAX_SLOTS];
    static uint64_t ids[MAX_SLOTS];
    model_query query = pick_query();
    uint32_t count = list_matches(&query, expected, ids);
    assert_ok(gsys_index_iterate(both[0], public_query(&query), iterator));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = (uint32_t)expected[i];
        if (current.objects[slot] != expected[i] || !matches(slot, &query)) continue;
        require(gsys_index_next(both[0], iterator) == expected[i]);
        if (random_below(count) >= 8) continue;
        remove_object((uint32_t)expected[random_below(count)]);
        add_objects(1);
        retag(1 + random_below(30));
    }
    require(gsys_index_next(both[0], iterator) == 0);
}

// Handles from before a restore or a load still name their tags, and those tags have the model's members.
static void check_held_tags(const gsys_tag *held) {
    for (uint32_t tag = 0; tag < MAX_TAGS; tag++) {
        uint32_t count = 0;
        if (!held[tag]) continue;
        for (uint32_t slot = 0; slot < current.slot_count; slot++) count += is_member(slot, tag);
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
    memset(&current, 0, sizeof current);
    gsys_random_seed(&random_stream, seed, 0);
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
        validate_both();
        check_object();
        uint32_t choice = random_below(10 + slots / 300);
        if (choice == 0) check_update();
        if (choice == 1 || choice == 2) check_query();
        if (choice == 3) check_tag();
        if (choice == 4) check_iteration(iterator);
        if (choice == 5) check_watch();
        if (choice <= 5) validate_both();
        if (step % 250 == 100) {
            assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"index", first}, 1));
            at_checkpoint = current;
        }
        if (step % 50 == 0) require(hash_of(first) == hash_of(twin));
        if (step % 250 == 160) {
            assert_ok(gsys_checkpoint_restore(checkpoint));
            gsys_tag held[MAX_TAGS];
            memcpy(held, current.tags, sizeof held);
            current = at_checkpoint;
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

TEST(a_world_with_more_large_tags_than_mask_bits_follows_the_model) {
    run(2, 600, MAX_TAGS, 2000);
}

TEST(a_world_that_grows_over_several_blocks_follows_the_model) {
    run(3, MAX_SLOTS, 100, 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_of_short_lists_follows_the_model),
        cmocka_unit_test(a_world_with_more_large_tags_than_mask_bits_follows_the_model),
        cmocka_unit_test(a_world_that_grows_over_several_blocks_follows_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
