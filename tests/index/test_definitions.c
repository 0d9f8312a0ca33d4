// What happens to tags, families and watches when another version of the game loads a save, and in a
// rollback.
#include "world.h"

static uint8_t saved[4096];
static uint64_t saved_size;

// Saves `world`, and replaces it with an empty one.
static void save_and_restart(void) {
    assert_ok(gsys_index_save(world, saved, sizeof saved, &saved_size));
    finish_world(NULL);
    start_world(NULL);
}

static void load(void) {
    assert_ok_despite_failures(&host, gsys_index_instance(world),
                               gsys_index_load(world, saved, saved_size, NULL));
}

static gsys_checkpoint *take_checkpoint(void) {
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"index", gsys_index_instance(world)}, 1));
    return checkpoint;
}

static void restore(const gsys_checkpoint *checkpoint) {
    assert_ok_despite_failures(&host, gsys_index_instance(world), gsys_checkpoint_restore(checkpoint));
}

// The names of all the tags, in their order.
static const char *tag_list_text(void) {
    static char text[256];
    gsys_tag tags[16];
    uint32_t count;
    assert_ok(gsys_index_list_tags(world, tags, COUNT_OF(tags), &count));
    char *end = text;
    *end = 0;
    for (uint32_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), gsys_index_tag_name(world, tags[i]));
    return text;
}

// The watch of the last update's event at this index.
static gsys_index_watch watch_of_event(uint32_t index) {
    gsys_span events;
    assert_ok(gsys_index_events(world, &events));
    require(index < events.count);
    return GSYS_SPAN_AT(gsys_index_event, events, index)->watch;
}

// ---- Tags and families ----

TEST(held_and_saved_tags_survive_a_version_with_more_fewer_or_reordered_ones) {
    const char *const versions[][3] = {{"burning", "tree", "red"}, {"red", "tree"}, {"red"}};
    const char *const lists[] = {"tree red burning", "tree red", "tree red"};
    gsys_tag tree = define("tree"), red = define("red");
    gsys_object oak = add(1, tree), brick = add(2, red);
    uint64_t hash = gsys_index_hash(world);
    save_and_restart();
    for (uint32_t version = 0; version < COUNT_OF(versions); version++) {
        const char *const *names = versions[version];
        gsys_tag held[3];
        finish_world(NULL);
        start_world(NULL);
        for (uint32_t i = 0; i < 3 && names[i]; i++) held[i] = define(names[i]);
        load();
        for (uint32_t i = 0; i < 3 && names[i]; i++) {
            assert_string_equal(gsys_index_tag_name(world, held[i]), names[i]);
            assert_int_equal(gsys_index_has(world, oak, held[i]), strcmp(names[i], "tree") == 0);
        }
        require(gsys_index_has(world, oak, tree) && gsys_index_has(world, brick, red));
        assert_string_equal(tag_list_text(), lists[version]);
        assert_int_equal(gsys_index_hash(world), hash);
    }
}

TEST(a_new_family_gathers_the_members_of_a_save_and_a_new_tag_is_saved_once_used) {
    gsys_object drone = add(1, define("enemy.air"));
    save_and_restart();
    gsys_tag enemies = define("enemy.*"), sea = define("enemy.sea");
    load();
    require(gsys_index_has(world, drone, enemies));
    gsys_object boat = add(2, sea);
    assert_int_equal(gsys_index_member_count(world, enemies), 2);
    reload();
    require(gsys_index_has(world, boat, sea));
}

TEST(tags_and_families_survive_a_restore_to_a_time_before_them) {
    populate(100, define("enemy.air"));
    uint64_t hash = gsys_index_hash(world);
    gsys_checkpoint *checkpoint = take_checkpoint();
    gsys_tag enemies = define("enemy.*"), late = define("late");
    add(100, late);
    restore(checkpoint);
    assert_int_equal(gsys_index_hash(world), hash);
    assert_int_equal(gsys_index_member_count(world, enemies), 100);
    assert_int_equal(gsys_index_member_count(world, late), 0);
    require(gsys_index_has(world, add(100, late), late));
    gsys_checkpoint_destroy(checkpoint);
}

TEST(tags_from_a_misprediction_change_neither_the_hash_nor_the_order_of_the_replay) {
    gsys_checkpoint *checkpoint = take_checkpoint();
    add(1, define("first"));
    define("second");
    uint64_t hash = gsys_index_hash(world);
    assert_ok(gsys_index_remove_tag(world, define("first")));
    define("guess");
    restore(checkpoint);
    add(1, define("first"));
    define("second");
    assert_int_equal(gsys_index_hash(world), hash);
    assert_string_equal(tag_list_text(), "first second guess");
    gsys_checkpoint_destroy(checkpoint);
}

TEST(a_later_checkpoint_gets_its_capacity_back_after_an_earlier_one_was_restored) {
    gsys_checkpoint *earlier = take_checkpoint();
    assert_ok(gsys_index_reserve(world, 5000));
    gsys_tag tag = define("unit");
    gsys_checkpoint *later = take_checkpoint();
    restore(earlier);
    restore(later);
    uint64_t allocations = host.allocations;
    populate(5000, 0);
    assert_int_equal(host.allocations, allocations);
    assert_string_equal(gsys_index_tag_name(world, tag), "unit");
    gsys_checkpoint_destroy(earlier);
    gsys_checkpoint_destroy(later);
}

TEST(a_tags_version_changes_with_its_members_and_at_a_restore) {
    gsys_tag tag = define("flag.red"), family = define("flag.*"), other = define("other");
    gsys_object first = add(1, tag), second = add(2, 0);
    gsys_checkpoint *checkpoint = take_checkpoint();
    uint64_t versions[5][2];
    for (uint32_t step = 0; step < COUNT_OF(versions); step++) {
        if (step == 1 || step == 3) {
            if (step == 3) restore(checkpoint);
            assert_ok(gsys_index_untag(world, first, tag));
            assert_ok(gsys_index_tag(world, second, tag));
        }
        if (step == 2 || step == 4) assert_ok(gsys_index_remove(world, second));
        versions[step][0] = gsys_index_tag_version(world, tag);
        versions[step][1] = gsys_index_tag_version(world, family);
        for (uint32_t i = 0; i < step; i++)
            require(versions[i][0] != versions[step][0] && versions[i][1] != versions[step][1]);
        add(3, other);
        assert_int_equal(gsys_index_tag_version(world, tag), versions[step][0]);
    }
    assert_int_equal(gsys_index_tag_version(world, 0), 0);
    gsys_checkpoint_destroy(checkpoint);
}

// ---- Watches ----

TEST(held_and_saved_watches_survive_a_version_with_more_fewer_or_reordered_ones) {
    gsys_tag tree = define("tree"), red = define("red");
    gsys_index_watch trees = watch(WITH(tree)), reds = watch(WITH(red)), again = watch(WITH(tree));
    add(1, tree);
    assert_string_equal(update(), "+1 +1");
    add(2, red);
    save_and_restart();

    gsys_index_watch all = watch(NULL);
    red = define("red");
    tree = define("tree");
    require(watch(WITH(tree)) == trees && watch(WITH(tree)) == again && trees != again);
    load();
    require(watch_of_event(0) == trees && watch_of_event(1) == again);
    assert_string_equal(update(), "+2 +1 +2");
    require(watch_of_event(0) == reds && watch_of_event(1) == all && watch_of_event(2) == all);
    reload();
    assert_string_equal(update(), "");
}

TEST(a_watch_that_the_saved_game_removed_stays_removed) {
    assert_ok(gsys_index_remove_watch(world, watch(NULL)));
    add(1, 0);
    save_and_restart();
    gsys_index_watch held = watch(NULL);
    load();
    assert_string_equal(update(), "");
    assert_result(gsys_index_remove_watch(world, held), GSYS_ERR_STALE_HANDLE);
}

static void record_dropped(void *user, const char *part, const char *kind, const char *name) {
    stpcpy(stpcpy(stpcpy(user, part), kind), name);
}

TEST(a_watch_added_in_play_is_rolled_back_and_its_handle_never_means_another_query) {
    gsys_tag tree = define("tree"), red = define("red");
    update();
    assert_ok(gsys_index_save(world, saved, sizeof saved, &saved_size));
    gsys_checkpoint *checkpoint = take_checkpoint();
    gsys_index_watch trees = watch(WITH(tree));
    restore(checkpoint);
    watch(WITH(red));
    assert_result(gsys_index_remove_watch(world, trees), GSYS_ERR_STALE_HANDLE);
    restore(checkpoint);
    assert_int_equal(watch(WITH(tree)), trees);

    char dropped[64] = "";
    gsys_load_desc desc = {.size = sizeof desc, .dropped = record_dropped, .user = dropped};
    assert_ok(gsys_snapshot_load(&(gsys_part){NULL, gsys_index_instance(world)}, 1, saved, saved_size, &desc,
                                 NULL));
    assert_string_equal(dropped, "indexwatchtree");
    assert_result(gsys_index_remove_watch(world, trees), GSYS_ERR_STALE_HANDLE);
    gsys_checkpoint_destroy(checkpoint);
}

TEST(a_removed_watchs_handle_is_not_issued_again) {
    for (int is_playing = 0; is_playing < 2; is_playing++) {
        gsys_index_watch issued[20];
        for (uint32_t i = 0; i < COUNT_OF(issued); i++) {
            issued[i] = watch(NULL);
            for (uint32_t j = 0; j < i; j++) require(issued[j] != issued[i]);
            if (i % 3) assert_ok(gsys_index_remove_watch(world, issued[i]));
        }
        update();
    }
}

TEST(events_read_the_same_after_a_restore_and_a_load) {
    watch(NULL);
    add(1, 0);
    update();
    gsys_index_watch first = watch_of_event(0);
    gsys_checkpoint *checkpoint = take_checkpoint();
    define("late");
    assert_string_equal(update(), "");
    restore(checkpoint);
    assert_int_equal(watch_of_event(0), first);
    reload();
    assert_int_equal(watch_of_event(0), first);
    gsys_checkpoint_destroy(checkpoint);
}

TEST(a_save_whose_list_of_set_up_watches_disagrees_with_its_watches_is_refused) {
    // Two set-up watches, and the handle that version 1 would have given to the first.
    gsys_index_watch watches[2];
    const gsys_index_watch v1_handle = (uint64_t)1 << 32;
    for (uint32_t i = 0; i < 2; i++) assert_ok(gsys_index_add_watch(world, NULL, &watches[i]));
    save_and_restart();

    // The first watch's handle is serialized twice: before its version 1 handle, and then in the list.
    uint8_t *found[2] = {0};
    for (uint64_t offset = 0, count = 0; count < 2; offset++) {
        require(offset + sizeof *watches <= saved_size);
        if (memcmp(saved + offset, &watches[0], sizeof *watches) == 0) found[count++] = saved + offset;
    }
    memcpy(found[0] + sizeof *watches, &v1_handle, sizeof v1_handle);
    uint8_t *list = found[1];
    assert_memory_equal(list, watches, sizeof watches);

    const gsys_index_watch invalid_lists[][2] = {
        {watches[0], watches[0]}, {v1_handle, watches[1]}, {watches[0], 0}};
    uint64_t hash = gsys_index_hash(world);
    for (uint32_t i = 0; i < COUNT_OF(invalid_lists); i++) {
        gsys_error error;
        memcpy(list, invalid_lists[i], sizeof watches);
        repair_checksum(saved, saved_size);
        assert_result(gsys_index_load(world, saved, saved_size, &error), GSYS_ERR_CORRUPT);
        assert_contains(error.message, "bad handle of a watch");
        assert_int_equal(gsys_index_hash(world), hash);
        validate(gsys_index_instance(world));
    }
    memcpy(list, watches, sizeof watches);
    repair_checksum(saved, saved_size);
    load();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(held_and_saved_tags_survive_a_version_with_more_fewer_or_reordered_ones),
        WORLD_TEST(a_new_family_gathers_the_members_of_a_save_and_a_new_tag_is_saved_once_used),
        WORLD_TEST(tags_and_families_survive_a_restore_to_a_time_before_them),
        WORLD_TEST(tags_from_a_misprediction_change_neither_the_hash_nor_the_order_of_the_replay),
        WORLD_TEST(a_later_checkpoint_gets_its_capacity_back_after_an_earlier_one_was_restored),
        WORLD_TEST(a_tags_version_changes_with_its_members_and_at_a_restore),
        WORLD_TEST(held_and_saved_watches_survive_a_version_with_more_fewer_or_reordered_ones),
        WORLD_TEST(a_watch_that_the_saved_game_removed_stays_removed),
        WORLD_TEST(a_watch_added_in_play_is_rolled_back_and_its_handle_never_means_another_query),
        WORLD_TEST(a_removed_watchs_handle_is_not_issued_again),
        WORLD_TEST(events_read_the_same_after_a_restore_and_a_load),
        WORLD_TEST(a_save_whose_list_of_set_up_watches_disagrees_with_its_watches_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
