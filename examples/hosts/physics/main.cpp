// A game on EnTT and Box2D, with its own allocator and thread pool. Crates drift along a long road. gsys
// reports which are near the player, and Box2D simulates only those.
#include "engine.hpp"

#include <box2d/box2d.h>
#include <entt/entity/registry.hpp>
#include <gsys/gsys.hpp>

#include <cstdio>

namespace {

constexpr int crate_count = 5000;
constexpr float spacing = 4, time_step = 1.0f / 60;

struct crate {
    b2Body *body;
    gsys::sleeper sleeper;
};

// A component that only crates out of range have.
struct parked {
    b2Vec2 velocity;
};

struct road_game {
    counting_allocator memory;
    thread_pool threads{4};
    gsys_host host = make_host(memory, threads);

    entt::registry registry;
    b2World world{{0, 0}};
    gsys::sleep sleep{&host};
    gsys::observer player = *sleep.add_observer({});
    uint64_t now = 0;
    int woke = 0, slept = 0;

    bool add_crate(float x) {
        b2BodyDef definition;
        definition.type = b2_dynamicBody;
        definition.position = {x, 0};
        definition.enabled = false; // as in gsys, where a new entity is asleep
        b2PolygonShape box;
        box.SetAsBox(0.5f, 0.5f);
        b2Body *body = world.CreateBody(&definition);
        body->CreateFixture(&box, 1);

        entt::entity entity = registry.create();
        gsys_sleep_entity_desc desc{};
        desc.id = entt::to_integral(entity); // gsys returns this in every event
        desc.range = 30;
        desc.position[0] = x;
        gsys::result<gsys::sleeper> sleeper = sleep.add(desc);
        registry.emplace<crate>(entity, body, *sleeper);
        registry.emplace<parked>(entity, b2Vec2{0, 1});
        return static_cast<bool>(sleeper);
    }

    void wake(entt::entity entity) {
        b2Body *body = registry.get<crate>(entity).body;
        body->SetEnabled(true);
        body->SetLinearVelocity(registry.get<parked>(entity).velocity);
        registry.erase<parked>(entity);
        woke++;
    }

    void park(entt::entity entity) {
        b2Body *body = registry.get<crate>(entity).body;
        registry.emplace<parked>(entity, body->GetLinearVelocity());
        body->SetAwake(false); // this also zeroes its velocity
        body->SetEnabled(false);
        slept++;
    }

    bool tick(double player_x) {
        sleep.move(player, {player_x, 0, 0});
        if (sleep.update(++now) != GSYS_OK) return false;
        for (const gsys_sleep_event &event : sleep.events()) {
            if (event.kind == GSYS_SLEEP_EVENT_WOKE) wake(static_cast<entt::entity>(event.id));
            if (event.kind == GSYS_SLEEP_EVENT_SLEPT) park(static_cast<entt::entity>(event.id));
        }
        world.Step(time_step, 8, 3);
        for (const gsys_sleep_turn &turn : sleep.due()) {
            const crate &moved = registry.get<crate>(static_cast<entt::entity>(turn.id));
            sleep.move(moved.sleeper, {moved.body->GetPosition().x, moved.body->GetPosition().y, 0});
        }
        return true;
    }

    bool walk(double from, double to) {
        for (int i = 1; i <= 120; i++) {
            if (!tick(from + (to - from) * i / 120)) return false;
        }
        const b2Body *first = registry.get<crate>(entt::entity{0}).body;
        std::printf(
            "player at %3.0f: Box2D has %d bodies, gsys has %u awake; the first crate is %s at y = %.1f\n",
            to, world.GetProxyCount(), gsys_sleep_awake_count(sleep), first->IsAwake() ? "moving" : "still",
            static_cast<double>(first->GetPosition().y));
        return true;
    }

    // Every crate bursts into 100 splinters, drawn back to front.
    // A sort this large uses the engine's threads.
    bool burst() {
        std::vector<float> depths;
        for (auto [entity, data] : registry.view<crate>().each()) {
            for (int i = 0; i < 100; i++) {
                depths.push_back(data.body->GetPosition().x + static_cast<float>(i) / 99);
            }
        }
        std::vector<uint32_t> order(depths.size());
        gsys::sort sort(&host);
        auto count = static_cast<uint32_t>(depths.size());
        if (gsys_sort_floats(sort, depths.data(), count, GSYS_SORT_DESCENDING, order.data()) != GSYS_OK) {
            return false;
        }
        std::printf("the farthest of %u splinters is at x = %.0f\n", count,
                    static_cast<double>(depths[order[0]]));
        return true;
    }
};

} // namespace

int main() {
    road_game game;
    for (int i = 0; i < crate_count; i++) {
        if (!game.add_crate(static_cast<float>(i) * spacing)) return 1;
    }
    if (!game.walk(0, 0) || !game.walk(0, 200) || !game.walk(200, 400) || !game.walk(400, 0) ||
        !game.burst()) {
        return 1;
    }
    std::printf("%d wakes and %d sleeps among %d crates\n", game.woke, game.slept, crate_count);
    std::printf("gsys used the engine's threads: %s; its allocator: %s\n",
                game.threads.run_count() > 0 ? "yes" : "no",
                game.memory.bytes == gsys_sleep_memory(game.sleep) ? "yes" : "no");
    return 0;
}
