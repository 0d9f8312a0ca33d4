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
constexpr bool takes = std::is_invocable_v<Call, Arguments...>;

static_assert(takes<decltype(&gsys::index::has), gsys::index, gsys::object, gsys::tag>);
static_assert(!takes<decltype(&gsys::index::has), gsys::index, gsys::tag, gsys::object>);
static_assert(!takes<decltype(&gsys::index::has), gsys::index, uint64_t, gsys::tag>);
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
    for (gsys::object o : gsys::query(index, {enemy}, {}, {dead})) {
        seen += std::to_string(index.id(o));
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
    int32_t total = 0, rung = 0;
    (*bus.subscribe(bell, [&](siren) { rung++; })).detach();
    {
        auto count = *bus.subscribe(hurt, [&](const damage &d) { total += d.points; });
        gsys_bus_subscription_desc first{};
        first.priority = 1;
        auto shield = *bus.subscribe(
            hurt, [](damage, const gsys_bus_message &m) { return m.target == 7 ? GSYS_BUS_CONSUME : 0; },
            first);
        assert_ok(bus.send(hurt, {1}));
        assert_ok(bus.post(hurt, {10}, 0, 7));
        assert_ok(gsys_bus_post(bus, hurt, 0, 0, "short", 2));
        require(bus.post_after(2, hurt, {100}));
        assert_ok(bus.cancel(*bus.post_after(2, hurt, {1000})));
        assert_ok(bus.update(2));
    }
    assert_ok(bus.send(hurt, {10000}));
    assert_ok(bus.send(bell, {}));
    assert_int_equal(total, 101);
    assert_int_equal(rung, 1);
}

TEST(a_handler_may_end_its_own_subscription) {
    gsys::bus bus;
    auto bell = *bus.define_topic<siren>("bell");
    auto calls = std::make_shared<int>(0);
    gsys::subscription own;
    own = *bus.subscribe(bell, [&own, calls](siren) {
        own.reset();
        *calls += static_cast<int>(calls.use_count());
    });
    assert_ok(bus.send(bell, {}));
    assert_ok(bus.send(bell, {}));
    assert_int_equal(*calls, 2); // one call, during which the lambda's copy still lived
    assert_int_equal(calls.use_count(), 1);
}

TEST(a_subscription_may_outlive_its_bus_and_follows_it_when_it_moves) {
    auto witness = std::make_shared<int>(0);
    gsys::subscription early, late;
    {
        gsys::bus first;
        auto bell = *first.define_topic<siren>("bell");
        late = *first.subscribe(bell, [witness](siren) { *witness += 1; });
        early = *first.subscribe(bell, [witness](siren) { *witness += 10; });
        require(!first.subscribe(gsys::topic<siren>{99}, [witness](siren) {}));
        auto inner = *first.subscribe(bell, [witness](siren) {});
        (*first.subscribe(bell, [held = std::move(inner)](siren) {})).detach();
        gsys::bus second = std::move(first);
        early.reset();
        assert_ok(second.send(bell, {}));
    }
    late.reset();
    assert_int_equal(*witness, 1);
    assert_int_equal(witness.use_count(), 1);
}

TEST(a_lambda_is_a_state_with_a_typed_frame) {
    struct burst {
        uint32_t shots;
    };
    gsys::fsm fsm;
    std::vector<uint64_t> fired;
    auto shoot =
        *fsm.define_state<burst>(1, "shoot", [&](const gsys_fsm_run *run, burst &my) -> gsys_fsm_step {
            GSYS_FSM_BEGIN(run);
            for (; my.shots > 0; my.shots--) {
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
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
