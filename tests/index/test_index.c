// Objects, tags, families, iterators and watches, one behaviour at a time.
#include "index/state.h"
#include "world.h"

static gsys_index_iterator *start_iterator(const gsys_index_query *query) {
    gsys_index_iterator *iterator;
    gsys_index_iterator_desc desc = {.size = sizeof desc, .host = &host.host};
    assert_ok(gsys_index_iterator_create(&desc, &iterator));
    assert_ok(gsys_index_iterate(world, query, iterator));
    return iterator;
}

// Checks that an iterator returns `last` and then ends, and destroys it.
static void finish_iterator(gsys_index_iterator *iterator, gsys_object last) {
    assert_int_equal(gsys_index_next(world, iterator), last);
    assert_int_equal(gsys_index_next(world, iterator), 0);
    assert_ok(gsys_index_iterator_destroy(iterator));
}

// ---- Objects and tags ----

TEST(a_handle_stays_stale_while_its_slot_is_reused_70000_times) {
    gsys_tag tag = define("unit");
    gsys_object first = add(1, tag), latest = first;
    for (uint32_t i = 0; i < 70000; i++) {
        assert_ok(gsys_index_remove(world, latest));
        latest = add(2, tag);
        require(latest != 0 && (uint32_t)latest == (uint32_t)first);
        require(!gsys_index_exists(world, first) && !gsys_index_has(world, first, tag));
    }
    assert_result(gsys_index_untag(world, first, tag), GSYS_ERR_STALE_HANDLE);
    assert_int_equal(gsys_index_id(world, first), 0);
}

TEST(a_slot_that_has_retired_matches_nothing) {
    gsys_tag tag = define("unit");
    populate(3, 0);
    world->state.objects.generations.data[1] = UINT32_MAX;
    assert_ok(gsys_index_remove(world, (uint64_t)UINT32_MAX << 32 | 1));
    assert_int_equal(add(3, 0), first_handle_in(3));
    uint64_t ids[4];
    uint32_t total;
    assert_ok(gsys_index_list_ids(world, WITHOUT(tag), ids, 4, &total));
    require(total == 3 && ids[0] == 0 && ids[1] == 2 && ids[2] == 3);
}

TEST(tagging_twice_and_untagging_once_leaves_it_out) {
    gsys_tag tag = define("unit");
    for (uint32_t others = 0; others <= 200; others += 200) {
        populate(others, tag);
        gsys_object object = add(1, tag);
        assert_ok(gsys_index_tag(world, object, tag));
        assert_int_equal(gsys_index_member_count(world, tag), others + 1);
        assert_ok(gsys_index_untag(world, object, tag));
        require(!gsys_index_has(world, object, tag));
        assert_ok(gsys_index_untag(world, object, tag));
        assert_int_equal(gsys_index_member_count(world, tag), others);
    }
}

TEST(a_name_is_unique_and_goes_with_its_object) {
    gsys_object boss = add(1, define("boss")), other = add(2, 0), found;
    assert_ok(gsys_index_set_name(world, boss, "boss"));
    assert_ok(gsys_index_set_name(world, boss, gsys_index_name(world, boss)));
    assert_result(gsys_index_set_name(world, other, "boss"), GSYS_ERR_EXISTS);
    assert_ok(gsys_index_set_name(world, other, "Boss"));
    reload();
    assert_ok(gsys_index_find_object(world, "boss", &found));
    assert_int_equal(found, boss);
    assert_string_equal(gsys_index_name(world, other), "Boss");

    assert_ok(gsys_index_remove(world, boss));
    assert_null(gsys_index_name(world, add(3, 0)));
    assert_ok(gsys_index_set_name(world, other, "boss"));
    assert_result(gsys_index_find_object(world, "Boss", &found), GSYS_ERR_NOT_FOUND);
    assert_ok(gsys_index_set_name(world, other, NULL));
    assert_result(gsys_index_find_object(world, "boss", &found), GSYS_ERR_NOT_FOUND);
}

TEST(a_removed_tag_is_stale_and_its_successor_is_empty) {
    gsys_tag old = define("old"), kept = define("kept"), listed[2];
    populate(100, old);
    const gsys_object *members;
    uint32_t count;
    assert_ok(gsys_index_members(world, old, &members, &count));
    assert_ok(gsys_index_remove_tag(world, old));
    assert_ok(gsys_index_list_tags(world, listed, 2, &count));
    require(count == 1 && listed[0] == kept);

    gsys_tag successor = define("new");
    assert_result(gsys_index_tag(world, first_handle_in(0), old), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_index_find_tag(world, "old", &old), GSYS_ERR_NOT_FOUND);
    assert_string_equal(gsys_index_tag_name(world, successor), "new");
    assert_ok(gsys_index_members(world, successor, &members, &count));
    assert_int_equal(count, 0);
}

TEST(array_forms_read_the_hosts_structs) {
    struct unit {
        uint64_t id;
        gsys_object object;
    } units[3] = {{.id = 7}, {.id = 0}, {.id = UINT64_MAX}};
    gsys_object objects[3];
    uint64_t ids[3];
    uint8_t has[3];
    gsys_tag tag = define("unit");
    assert_ok(gsys_index_add_many(world, &units[0].id, sizeof *units, 3, objects));
    for (uint32_t i = 0; i < 3; i++) units[i].object = objects[2 - i];
    assert_ok(gsys_index_tag_many(world, &units[0].object, sizeof *units, 2, tag, NULL));
    assert_ok(gsys_index_untag_many(world, &units[0].object, sizeof *units, 1, tag, NULL));
    assert_ok(gsys_index_has_many(world, &units[0].object, sizeof *units, 3, tag, has));
    assert_ok(gsys_index_id_many(world, &units[0].object, sizeof *units, 3, ids));
    require(!has[0] && has[1] && !has[2] && ids[0] == UINT64_MAX && ids[1] == 0 && ids[2] == 7);
    units[1].object = units[0].object;
    assert_ok(gsys_index_remove_many(world, &units[0].object, sizeof *units, 3, NULL));
    assert_int_equal(count_of(NULL), 1);
}

TEST(one_stale_handle_fails_an_array_call_and_is_named) {
    gsys_tag tag = define("unit");
    gsys_object objects[] = {add(0, 0), add(1, tag), add(2, 0)};
    assert_ok(gsys_index_remove(world, objects[2]));
    uint64_t hash = gsys_index_hash(world);
    gsys_error error;
    assert_result(gsys_index_tag_many(world, objects, 0, 3, tag, NULL), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_index_untag_many(world, objects, 0, 3, tag, NULL), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_index_remove_many(world, objects, 0, 3, &error), GSYS_ERR_STALE_HANDLE);
    assert_int_equal(error.item, 2);
    assert_int_equal(gsys_index_hash(world), hash);
}

TEST(an_array_of_members_is_not_changed_by_edits) {
    gsys_tag tag = define("unit");
    populate(300, tag);
    const gsys_object *members;
    const uint64_t *ids;
    uint32_t count, id_count;
    assert_ok(gsys_index_members(world, tag, &members, &count));
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(members[i], first_handle_in(i));
        assert_ok(gsys_index_remove(world, members[i]));
        add(1000 + i, tag);
        assert_ok(gsys_index_member_ids(world, tag, &ids, &id_count));
        require(id_count == 300 && ids[i] == 1000 + i);
    }
}

TEST(a_rollback_does_not_revive_an_array_from_another_timeline) {
    gsys_tag tag = define("unit");
    populate(2, 0);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"index", gsys_index_instance(world)}, 1));
    for (uint32_t slot = 0; slot < 2; slot++) {
        const gsys_object *members;
        uint32_t count;
        assert_ok(gsys_index_tag(world, first_handle_in(slot), tag));
        assert_ok(gsys_index_members(world, tag, &members, &count));
        require(count == 1 && members[0] == first_handle_in(slot));
        gsys_index_iterator *iterator = start_iterator(NULL);
        assert_ok(gsys_checkpoint_restore(checkpoint));
        finish_iterator(iterator, 0);
    }
    gsys_checkpoint_destroy(checkpoint);
}

// ---- Families ----

TEST(a_family_covers_its_stem_and_what_nests_under_it) {
    gsys_tag before = define("enemy.air.*");
    add(0, define("enemy"));
    add(1, define("enemy.air"));
    add(2, define("enemy.air.drone"));
    add(3, define("enemy_base"));
    add(4, define("enemy.airlock"));
    gsys_tag after = define("enemy.*"), exact = define("enemy");
    require(count_of(WITH(before)) == 2 && count_of(WITH(after)) == 4 && count_of(WITH(exact)) == 1);
    assert_ok(gsys_index_remove_tag(world, before));
    assert_ok(gsys_index_untag(world, first_handle_in(2), define("enemy.air.drone")));
    assert_int_equal(gsys_index_member_count(world, after), 3);
}

TEST(an_object_stays_in_a_family_until_its_last_tag_there_goes) {
    gsys_tag family = define("enemy.*"), air = define("enemy.air"), sea = define("enemy.sea");
    gsys_object seaplane = add(1, air);
    assert_ok(gsys_index_tag(world, seaplane, sea));
    assert_ok(gsys_index_untag(world, seaplane, air));
    require(gsys_index_has(world, seaplane, family));
    gsys_error error;
    assert_result(gsys_index_untag_many(world, &seaplane, 0, 1, family, &error), GSYS_ERR_ARGUMENT);
    assert_contains(error.message, "\"enemy.*\" is a family");
    assert_ok(gsys_index_remove_tag(world, sea));
    require(!gsys_index_has(world, seaplane, family));
}

TEST(names_nest_as_deep_as_they_are_long) {
    char name[GSYS_MAX_NAME + 1] = "a";
    gsys_tag families[127];
    for (size_t depth = 0; depth < 127; depth++) {
        memcpy(name + depth * 2 + 1, ".*", 3);
        families[depth] = define(name);
        name[depth * 2 + 2] = 'a';
    }
    gsys_object object = add(1, define(name));
    reload();
    for (uint32_t depth = 0; depth < 127; depth++) require(gsys_index_has(world, object, families[depth]));
    assert_ok(gsys_index_untag(world, object, define(name)));
    assert_int_equal(gsys_index_member_count(world, families[0]), 0);
}

// ---- Iterators ----

TEST(an_object_untagged_and_tagged_again_is_visited_once) {
    gsys_tag tag = define("unit");
    gsys_object object = add(1, tag);
    assert_ok(gsys_index_untag(world, object, tag));
    assert_ok(gsys_index_tag(world, object, tag));
    finish_iterator(start_iterator(WITH(tag)), object);
}

TEST(an_object_made_in_a_removed_ones_slot_is_visited_by_the_next_loop_alone) {
    gsys_tag tag = define("unit");
    gsys_object first = add(0, tag), object = add(1, tag);
    gsys_index_iterator *outer = start_iterator(WITH(tag));
    assert_int_equal(gsys_index_next(world, outer), first);
    assert_ok(gsys_index_remove(world, object));
    gsys_object successor = add(2, tag);
    assert_int_equal((uint32_t)successor, (uint32_t)object);
    gsys_index_iterator *inner = start_iterator(WITH(tag));
    assert_int_equal(gsys_index_next(world, inner), first);
    finish_iterator(inner, successor);
    finish_iterator(outer, 0);
}

TEST(a_loop_outlives_its_tags) {
    gsys_tag tag = define("unit");
    add(0, tag);
    gsys_object untagged = add(1, 0);
    gsys_index_iterator *with = start_iterator(WITH(tag)), *without = start_iterator(WITHOUT(tag));
    assert_ok(gsys_index_remove_tag(world, tag));
    finish_iterator(with, 0);
    finish_iterator(without, untagged);
}

// ---- Watches ----

TEST(a_watch_reports_the_net_change) {
    gsys_tag tag = define("unit");
    gsys_object kept = add(1, tag), lost = add(2, tag);
    watch(WITH(tag));
    assert_string_equal(update(), "+1 +2");
    assert_ok(gsys_index_untag(world, kept, tag));
    assert_ok(gsys_index_tag(world, kept, tag));
    assert_ok(gsys_index_remove(world, add(3, tag)));
    assert_ok(gsys_index_untag(world, lost, tag));
    assert_string_equal(update(), "-2");
    assert_string_equal(update(), "");
}

TEST(a_removed_object_leaves_with_its_id_though_its_slot_is_in_use_again) {
    gsys_tag tag = define("unit");
    gsys_object object = add(1, tag);
    watch(WITH(tag));
    watch(NULL);
    assert_string_equal(update(), "+1 +1");
    assert_ok(gsys_index_remove(world, object));
    add(2, tag);
    reload();
    assert_string_equal(update(), "x1 +2 x1 +2");
}

TEST(a_watch_reports_a_tag_that_was_on_the_fast_path_before) {
    gsys_tag tag = define("unit");
    populate(200, tag);
    gsys_index_watch added = watch(WITHOUT(tag));
    assert_string_equal(update(), "");
    assert_ok(gsys_index_untag(world, first_handle_in(150), tag));
    add(200, 0);
    assert_string_equal(update(), "+150 +200");
    assert_result(gsys_index_remove_tag(world, tag), GSYS_ERR_STATE);
    assert_ok(gsys_index_remove(world, first_handle_in(150)));
    assert_ok(gsys_index_remove_watch(world, added));
    assert_string_equal(update(), "");
    assert_ok(gsys_index_remove_tag(world, tag));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_handle_stays_stale_while_its_slot_is_reused_70000_times),
        WORLD_TEST(a_slot_that_has_retired_matches_nothing),
        WORLD_TEST(tagging_twice_and_untagging_once_leaves_it_out),
        WORLD_TEST(a_name_is_unique_and_goes_with_its_object),
        WORLD_TEST(a_removed_tag_is_stale_and_its_successor_is_empty),
        WORLD_TEST(array_forms_read_the_hosts_structs),
        WORLD_TEST(one_stale_handle_fails_an_array_call_and_is_named),
        WORLD_TEST(an_array_of_members_is_not_changed_by_edits),
        WORLD_TEST(a_rollback_does_not_revive_an_array_from_another_timeline),
        WORLD_TEST(a_family_covers_its_stem_and_what_nests_under_it),
        WORLD_TEST(an_object_stays_in_a_family_until_its_last_tag_there_goes),
        WORLD_TEST(names_nest_as_deep_as_they_are_long),
        WORLD_TEST(an_object_untagged_and_tagged_again_is_visited_once),
        WORLD_TEST(an_object_made_in_a_removed_ones_slot_is_visited_by_the_next_loop_alone),
        WORLD_TEST(a_loop_outlives_its_tags),
        WORLD_TEST(a_watch_reports_the_net_change),
        WORLD_TEST(a_removed_object_leaves_with_its_id_though_its_slot_is_in_use_again),
        WORLD_TEST(a_watch_reports_a_tag_that_was_on_the_fast_path_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
