// gsys.hpp: lifetimes, ranges, lambdas and what the types refuse.
#include <gsys/gsys.hpp>

#include <memory>
#include <string>
#include <vector>

#include "support/support.h"

namespace {

struct damage {
    int32_t points;
};
struct siren {};

template <class Call, class... Arguments>
constexpr bool is_callable_with = std::is_invocable_v<Call, Arguments...>;

static_assert(is_callable_with<decltype(&gsys::index::has), gsys::index, gsys::object, gsys::tag>);
static_assert(!is_callable_with<decltype(&gsys::index::has), gsys::index, gsys::tag, gsys::object>);
static_assert(!is_callable_with<decltype(&gsys::index::has), gsys::index, uint64_t, gsys::tag>);
static_assert(!std::is_constructible_v<gsys::sleeper, gsys::machine>);
static_assert(!std::is_convertible_v<gsys::topic<siren>, gsys::topic<damage>>);
static_assert(!std::is_copy_constructible_v<gsys::bus> && std::is_nothrow_move_assignable_v<gsys::bus>);
static_assert(sizeof(gsys::object) == 8 && std::is_trivially_copyable_v<gsys::object>);

} // namespace

TEST(an_owner_frees_its_instance_once_however_it_is_moved) {
    test_host host;
    test_host_start(&host);
    {
        gsys::index first(&host.host), second(&host.host);
        gsys::object hero = *first.add(42);
        second = std::move(first);
        gsys::index third(std::move(second));
        assert_int_equal(third.id(hero), 42);
        assert_int_equal(host.live_bytes, gsys_index_memory(third));
    }
    test_host_finish(&host);
}

TEST(an_owner_that_could_not_be_made_is_null_and_says_why) {
    test_host host;
    test_host_start(&host);
    test_host_fail_after(&host, 1);
    gsys::sleep sleep(&host.host);
    require(!sleep);
    assert_result(sleep.status(), GSYS_ERR_MEMORY);
    gsys::result<gsys::sleeper> added = sleep.add({});
    require(!added && *added == 0);
    assert_int_equal(sleep.events().count, 0);
}

TEST(a_query_is_a_range_that_allows_changes) {
    gsys::index index;
    gsys::tag enemy = *index.define_tag("enemy"), dead = *index.define_tag("dead");
    std::vector<gsys::object> objects;
    for (uint64_t id = 0; id < 6; id++) {
        objects.push_back(*index.add(id));
        if (id > 0) assert_ok(index.tag(objects[id], enemy));
    }
    assert_ok(index.tag(objects[2], dead));
    std::string seen;
    for (gsys::object object : gsys::query(index, {enemy}, {}, {dead})) {
        seen += std::to_string(index.id(object));
        index.remove(objects[4]);
    }
    assert_string_equal(seen.c_str(), "135");

    gsys::query kept(index, {}, {dead});
    uint32_t count = 0;
    assert_ok(gsys_index_count(index, kept, &count));
    assert_int_equal(count, 1);
    assert_ok(gsys_index_remove_tag(index, dead));
    require(!(kept.begin() != kept.end()));
    assert_result(kept.status(), GSYS_ERR_STALE_HANDLE);
}

TEST(events_are_a_range_and_a_lambda_can_filter) {
    gsys::sleep sleep;
    gsys_sleep_entity_desc entity{};
    for (entity.id = 1; entity.id <= 3; entity.id++) {
        entity.position[0] = 40.0 * static_cast<double>(entity.id);
        require(sleep.add(entity));
    }
    gsys::observer player = *sleep.add_observer({});
    assert_ok(sleep.move(player, {-1, 0, 0}));
    assert_ok(sleep.update(1));
    uint64_t sum = 0;
    for (const gsys_sleep_event &event : sleep.events()) sum += event.id;
    assert_int_equal(sum, 1 + 2);

    auto query = gsys::sized<gsys_sleep_query>();
    const auto is_last = [last = entity.id - 1](gsys_sleeper, uint64_t id) { return id == last; };
    gsys::bind(query.filter, query.user, is_last);
    gsys_sleep_hit hit{};
    uint32_t found;
    assert_ok(gsys_sleep_list_nearest(sleep, &query, &hit, 1, &found));
    assert_int_equal(hit.id, 3);
}

TEST(typed_messages_reach_a_lambda_while_its_subscription_lives) {
    gsys::bus bus;
    auto hurt = *bus.define_topic<damage>("hurt");
    auto bell = *bus.define_topic<siren>("bell");
    int32_t total = 0, ring_count = 0;
    (*bus.subscribe(bell, [&](siren) { ring_count++; })).detach();
    {
        auto count = *bus.subscribe(hurt, [&](const damage &hit) { total += hit.points; });
        gsys_bus_subscription_desc first{};
        first.priority = 1;
        auto consumer = *bus.subscribe(
            hurt,
            [](damage, const gsys_bus_message &message) {
                return message.target == 7 ? GSYS_BUS_CONSUME : 0;
            },
            first);
        assert_ok(bus.send(hurt, {1}));
        assert_ok(bus.post(hurt, {10}, 0, 7));
        require(bus.post_after(2, hurt, {100}));
        assert_ok(bus.cancel(*bus.post_after(2, hurt, {1000})));
        assert_ok(bus.update(2));
    }
    assert_ok(bus.send(hurt, {10000}));
    assert_ok(bus.send(bell, {}));
    assert_int_equal(total, 101);
    assert_int_equal(ring_count, 1);
}

TEST(a_handler_may_end_its_own_subscription) {
    gsys::bus bus;
    auto bell = *bus.define_topic<siren>("bell");
    auto calls = std::make_shared<int>(0);
    gsys::subscription self;
    self = *bus.subscribe(bell, [&self, calls](siren) {
        self.reset();
        *calls += static_cast<int>(calls.use_count());
    });
    assert_ok(bus.send(bell, {}));
    assert_ok(bus.send(bell, {}));
    assert_int_equal(*calls, 2); // one call, during which the lambda's copy still lived
    assert_int_equal(calls.use_count(), 1);
}

TEST(a_subscription_may_outlive_its_bus_and_follows_it_when_it_moves) {
    auto captured = std::make_shared<int>(0);
    gsys::subscription early, late;
    {
        gsys::bus first;
        auto bell = *first.define_topic<siren>("bell");
        late = *first.subscribe(bell, [captured](siren) { *captured += 1; });
        early = *first.subscribe(bell, [captured](siren) { *captured += 10; });
        require(!first.subscribe(gsys::topic<siren>{99}, [captured](siren) {}));
        auto inner = *first.subscribe(bell, [captured](siren) {});
        (*first.subscribe(bell, [held = std::move(inner)](siren) {})).detach();
        gsys::bus second = std::move(first);
        early.reset();
        assert_ok(second.send(bell, {}));
    }
    late.reset();
    assert_int_equal(*captured, 1);
    assert_int_equal(captured.use_count(), 1);
}

TEST(a_lambda_is_a_state_with_a_typed_frame) {
    struct burst {
        uint32_t shots;
    };
    gsys::fsm fsm;
    std::vector<uint64_t> fired;
    auto shoot =
        *fsm.define_state<burst>(1, "shoot", [&](const gsys_fsm_run *run, burst &frame) -> gsys_fsm_step {
            GSYS_FSM_BEGIN(run);
            for (; frame.shots > 0; frame.shots--) {
                fired.push_back(run->now);
                GSYS_FSM_WAIT(run, 1, 5);
            }
            GSYS_FSM_END(run);
        });
    auto rest = *fsm.define_state<siren>(2, "rest", [](auto *run, siren) { return gsys_fsm_finish(run, 9); });
    gsys::machine gunner = *fsm.add(7);
    assert_ok(fsm.order(gunner, shoot, {2}));
    assert_ok(fsm.order(gunner, rest, {}, GSYS_FSM_QUEUE));
    for (uint64_t now = 0; now <= 10; now++) assert_ok(fsm.update(now));
    require(fired == std::vector<uint64_t>({0, 5}));
    gsys::span<gsys_fsm_event> events = fsm.events();
    assert_int_equal(events[events.count - 1].value, 9);
}

TEST(a_states_hooks_get_their_own_user_pointer) {
    gsys::fsm fsm;
    uint32_t exits = 0;
    gsys_fsm_state_desc desc{};
    desc.exit = [](void *user, const gsys_fsm_run *) { ++*static_cast<uint32_t *>(user); };
    desc.user = &exits;
    auto rest = *fsm.define_state<siren>(
        1, "rest", [](auto *run, siren) { return gsys_fsm_finish(run, 0); }, desc);
    assert_ok(fsm.order(*fsm.add(7), rest));
    assert_ok(fsm.update(1));
    assert_int_equal(exits, 1);
}

// ---- A payload that has grown ----

TEST(a_grown_payload_fails_the_load_or_else_one_update) {
    struct more_damage {
        int32_t points, poison;
    };
    uint8_t bytes[512];
    uint64_t size;
    gsys_error error;
    gsys::bus old, typed_first, loaded_first;
    require(old.post_after(10, *old.define_topic<damage>("hurt"), {5}));
    require(old.post_after(10, *old.define_topic<siren>("bell"), {}));
    assert_ok(gsys_bus_save(old, bytes, sizeof bytes, &size));
    assert_result(old.define_topic<more_damage>("hurt").code, GSYS_ERR_EXISTS);

    require(typed_first.define_topic<more_damage>("hurt"));
    assert_result(gsys_bus_load(typed_first, bytes, size, &error), GSYS_ERR_VERSION);
    assert_contains(error.message, "\"hurt\"");

    std::string received;
    assert_ok(gsys_bus_load(loaded_first, bytes, size, nullptr));
    gsys::topic<more_damage> hurt;
    assert_ok(gsys_bus_find_topic(loaded_first, "hurt", &hurt.raw));
    auto hurt_subscription = *loaded_first.subscribe(hurt, [&](more_damage) { received += "hurt;"; });
    auto bell_subscription = *loaded_first.subscribe(*loaded_first.define_topic<siren>("bell"),
                                                     [&](siren) { received += "bell;"; });
    assert_result(loaded_first.update(10, &error), GSYS_ERR_INVALID);
    assert_contains(error.message, "\"hurt\"");
    assert_ok(loaded_first.update(11));
    assert_string_equal(received.c_str(), "bell;");
}

// ---- Rollback ----

namespace {

struct rollback {
    gsys::bus bus;
    gsys::checkpoint checkpoint;
    gsys::topic<siren> bell = *bus.define_topic<siren>("bell");
    std::string received;

    void take() {
        gsys_part part = {nullptr, gsys_bus_instance(bus)};
        assert_ok(gsys_checkpoint_take(checkpoint, &part, 1));
    }
    void restore() const { assert_ok(gsys_checkpoint_restore(checkpoint)); }
    std::string ring() {
        received.clear();
        assert_ok(bus.send(bell, {}));
        return received;
    }
    gsys::subscription by_number(uintptr_t number) {
        return *bus.subscribe(bell, [this, number](siren) { received += std::to_string(number); });
    }
    gsys::subscription by_text(const std::string &text, gsys_bus_subscription_desc desc = {}) {
        return *bus.subscribe(
            bell, [this, text](siren) { received += text; }, desc);
    }
};

} // namespace

TEST(a_lambda_that_is_subscribed_again_after_a_restore_replaces_itself) {
    rollback game;
    std::vector<gsys::subscription> kept;
    gsys::subscription assigned;
    game.take();
    for (int attempt = 0; attempt < 3; attempt++) {
        game.restore();
        game.by_number(1).detach();
        game.by_number(1).detach();
        kept.push_back(game.by_number(2));
        assigned = game.by_number(3);
        game.by_text("a").detach();
        game.by_text("b").detach();
        assert_string_equal(game.ring().c_str(), "1123ab");
    }
    kept.erase(kept.begin(), kept.end() - 1);
    assert_string_equal(game.ring().c_str(), "1123ab");
    kept.clear();
    assert_string_equal(game.ring().c_str(), "113ab");
}

TEST(a_lambda_with_other_captures_or_of_another_tick_or_key_replaces_none) {
    rollback game;
    gsys_bus_subscription_desc keyed{};
    game.take();
    game.by_number(1).detach();
    game.by_text("a").detach();
    game.restore();
    game.by_number(2).detach();
    keyed.key = 2;
    game.by_text("b", keyed).detach();
    assert_ok(game.bus.update(1));
    game.by_text("c").detach();
    assert_string_equal(game.ring().c_str(), "1a2bc");
}

TEST(a_replaced_lambda_is_freed) {
    rollback game;
    auto captured = std::make_shared<int>(0);
    game.take();
    for (int attempt = 0; attempt < 3; attempt++) {
        game.restore();
        (*game.bus.subscribe(game.bell, [captured](siren) {})).detach();
        assert_int_equal(captured.use_count(), 2);
    }
}

TEST(a_restore_revives_a_once_only_lambda_whose_subscription_still_exists) {
    rollback game;
    gsys_bus_subscription_desc once{};
    once.flags = GSYS_BUS_ONCE;
    gsys::subscription kept = game.by_text("a", once), ended = game.by_text("b", once);
    game.take();
    assert_string_equal(game.ring().c_str(), "ab");
    ended.reset();
    game.restore();
    assert_string_equal(game.ring().c_str(), "a");
    assert_string_equal(game.ring().c_str(), "");
}

TEST(padding_between_captures_does_not_keep_a_lambda_from_replacing_itself) {
    rollback game;
    game.take();
    for (int junk = 1; junk <= 3; junk++) {
        auto listener = [letter = 'a', &game](siren) { game.received += letter; };
        // The captures' order is the compiler's choice, so the gap is found by looking for the reference.
        auto *bytes = reinterpret_cast<unsigned char *>(&listener);
        const rollback *address = &game;
        size_t letter_offset = std::memcmp(bytes, &address, sizeof(void *)) == 0 ? sizeof(void *) : 0;
        bytes[letter_offset + 1] = static_cast<unsigned char>(junk);
        game.restore();
        (*game.bus.subscribe(game.bell, listener)).detach();
        assert_string_equal(game.ring().c_str(), "a");
    }
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(an_owner_frees_its_instance_once_however_it_is_moved),
        cmocka_unit_test(an_owner_that_could_not_be_made_is_null_and_says_why),
        cmocka_unit_test(a_query_is_a_range_that_allows_changes),
        cmocka_unit_test(events_are_a_range_and_a_lambda_can_filter),
        cmocka_unit_test(typed_messages_reach_a_lambda_while_its_subscription_lives),
        cmocka_unit_test(a_handler_may_end_its_own_subscription),
        cmocka_unit_test(a_subscription_may_outlive_its_bus_and_follows_it_when_it_moves),
        cmocka_unit_test(a_lambda_is_a_state_with_a_typed_frame),
        cmocka_unit_test(a_states_hooks_get_their_own_user_pointer),
        cmocka_unit_test(a_grown_payload_fails_the_load_or_else_one_update),
        cmocka_unit_test(a_lambda_that_is_subscribed_again_after_a_restore_replaces_itself),
        cmocka_unit_test(a_lambda_with_other_captures_or_of_another_tick_or_key_replaces_none),
        cmocka_unit_test(a_replaced_lambda_is_freed),
        cmocka_unit_test(a_restore_revives_a_once_only_lambda_whose_subscription_still_exists),
        cmocka_unit_test(padding_between_captures_does_not_keep_a_lambda_from_replacing_itself),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
