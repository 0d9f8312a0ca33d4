// After a restore or a load, every call gives the answer that it gave when the state was saved.
#include "scene.h"

enum {
    ENTITIES = 6
};

static gsys_sleeper entities[ENTITIES];
static gsys_observer client;

static const gsys_sleep_band bands[] = {{20, 1}, {0, 2}};

static uint64_t hash_span(uint64_t digest, gsys_span span) {
    return gsys_hash_bytes(span.data, (uint64_t)span.count * span.stride, digest);
}

static uint64_t hash_answers(const scene *world) {
    uint64_t digest = gsys_sleep_count(world->sleep) * 100 + gsys_sleep_awake_count(world->sleep);
    digest = hash_span(hash_span(digest, scene_events(world)), scene_due(world));
    for (uint32_t i = 0; i < ENTITIES; i++) {
        gsys_sleep_entity_status entity = {.size = sizeof entity};
        digest += (uint64_t)gsys_sleep_entity_info(world->sleep, entities[i], &entity);
        digest = gsys_hash_bytes(&entity, sizeof entity, digest);
    }
    gsys_sleep_observer_status observer = {.size = sizeof observer};
    gsys_sleep_hit hits[2][ENTITIES] = {0};
    uint32_t total;
    assert_ok(gsys_sleep_observer_info(world->sleep, client, &observer));
    assert_ok(gsys_sleep_list_seen(world->sleep, client, hits[0], ENTITIES, &total));
    assert_ok(gsys_sleep_list_within(world->sleep, QUERY(.radius = 500), hits[1], ENTITIES, &total));
    return gsys_hash_bytes(hits, sizeof hits, gsys_hash_bytes(&observer, sizeof observer, digest));
}

// Starts a scene that has events, a due list, a group, and changes that await an update.
static void start_busy(scene *world, const gsys_sleep_desc *desc) {
    scene_start(world, desc);
    for (uint32_t i = 0; i < ENTITIES; i++) entities[i] = scene_add(world, (char)('a' + i), 25 * i);
    assert_ok(gsys_sleep_set_leader(world->sleep, entities[0], entities[2], GSYS_SLEEP_RIDE));
    client = scene_add_observer(world, 'P', 0, GSYS_SLEEP_OWN_EVENTS);
    scene_step(world);
    require(scene_events(world).count && scene_due(world).count);
    assert_ok(gsys_sleep_remove(world->sleep, entities[1]));
    assert_ok(gsys_sleep_wake(world->sleep, entities[5], 9));
}

TEST(events_lists_and_answers_read_the_same_after_a_restore_and_a_load) {
    for (uint32_t has_bands = 0; has_bands < 2; has_bands++) {
        scene world, loaded;
        start_busy(&world, has_bands ? SETTINGS(.bands = bands, .band_count = 2) : NULL);
        uint64_t answers = hash_answers(&world);
        scene_start(&loaded, NULL);
        copy_by_snapshot(gsys_sleep_instance(world.sleep), gsys_sleep_instance(loaded.sleep));
        assert_int_equal(hash_answers(&loaded), answers);

        gsys_checkpoint *checkpoint;
        assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
        assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_sleep_instance(world.sleep)}, 1));
        scene_step(&world);
        require(hash_answers(&world) != answers);
        assert_ok(gsys_checkpoint_restore(checkpoint));
        assert_int_equal(hash_answers(&world), answers);
        assert_ok(gsys_checkpoint_destroy(checkpoint));
        scene_finish(&world);
        scene_finish(&loaded);
    }
}

TEST(a_saved_group_keeps_its_handles_whatever_the_next_version_adds_before_the_load) {
    scene old, next;
    start_busy(&old, NULL);
    scene_start(&next, NULL);
    gsys_sleeper first = scene_add(&next, 'x', 0);
    assert_ok(gsys_sleep_set_leader(next.sleep, scene_add(&next, 'y', 0), first, 0));
    copy_by_snapshot(gsys_sleep_instance(old.sleep), gsys_sleep_instance(next.sleep));
    gsys_sleep_entity_status member = {.size = sizeof member};
    assert_ok(gsys_sleep_entity_info(next.sleep, entities[0], &member));
    require(member.id == 'a' && member.leader == entities[2] && member.rides);
    scene_finish(&old);
    scene_finish(&next);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_lists_and_answers_read_the_same_after_a_restore_and_a_load),
        cmocka_unit_test(a_saved_group_keeps_its_handles_whatever_the_next_version_adds_before_the_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
