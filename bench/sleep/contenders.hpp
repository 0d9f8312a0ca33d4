// gsys as a contender, and the two that are built on a tree of everything.
#pragma once

#include "bench.hpp"
#include "world.hpp"

#include <gsys/sleep.h>

class ours final : public contender {
    gsys_sleep *sleep = nullptr;
    std::vector<gsys_sleeper> entities, shuffled;
    std::vector<gsys_observer> eyes;
    uint64_t now = 0;
    uint32_t woke, slept;
    bool own_order;

public:
    // With `in_own_order` the host moves its entities by its own ids, and not in the order of the due list.
    explicit ours(const world &start, bool in_own_order = false)
        : entities(start.positions.size()),
          woke(start.vision > 0 ? GSYS_SLEEP_EVENT_ENTERED : GSYS_SLEEP_EVENT_WOKE),
          slept(start.vision > 0 ? GSYS_SLEEP_EVENT_LEFT : GSYS_SLEEP_EVENT_SLEPT), own_order(in_own_order) {
        gsys_sleep_desc desc{};
        desc.size = sizeof desc;
        desc.dimensions = start.dimensions;
        desc.leave_scale = 1;
        bench::ok(gsys_sleep_create(&desc, &sleep));
        for (uint32_t id = 0; id < entities.size(); id++) {
            const point &at = start.positions[id];
            uint32_t policy = id < start.movers ? GSYS_SLEEP_ALWAYS : GSYS_SLEEP_IN_RANGE;
            gsys_sleep_entity_desc entity{sizeof entity,        policy, start.ranges[id], 0, id,
                                          {at[0], at[1], at[2]}};
            bench::ok(gsys_sleep_add(sleep, &entity, &entities[id]));
        }
        for (uint32_t id = 0; id < start.observers.size(); id++) {
            uint32_t flags = start.vision > 0 ? GSYS_SLEEP_OWN_EVENTS | GSYS_SLEEP_WATCH_ONLY : 0;
            gsys_sleep_observer_desc observer{sizeof observer, flags, 1, start.vision, 0, 0, id, 0, {}};
            bench::ok(gsys_sleep_add_observer(sleep, &observer, &eyes.emplace_back()));
        }
    }

    ours(const ours &) = delete;
    ours &operator=(const ours &) = delete;
    ~ours() override { gsys_sleep_destroy(sleep); }

    const gsys_sleep *instance() const { return sleep; }

    void list_awake(std::vector<uint32_t> &ids) override {
        gsys_span due;
        bench::ok(gsys_sleep_due(sleep, &due));
        const auto *turns = static_cast<const gsys_sleep_turn *>(due.data);
        for (uint32_t i = 0; i < due.count; i++) ids.push_back(static_cast<uint32_t>(turns[i].id));
        if (!own_order) return;
        std::sort(ids.begin(), ids.end());
        shuffled.clear();
        for (uint32_t id : ids) shuffled.push_back(entities[id]);
    }

    answer tick(const std::vector<point> &moved, const std::vector<point> &observers) override {
        gsys_span due, events;
        bench::ok(gsys_sleep_due(sleep, &due));
        if (due.count) {
            const gsys_sleeper *handles = &static_cast<const gsys_sleep_turn *>(due.data)->entity;
            bench::ok(gsys_sleep_move_many(sleep, own_order ? shuffled.data() : handles,
                                           own_order ? 0 : due.stride, moved[0].data(), sizeof(point),
                                           due.count, nullptr));
        }
        bench::ok(gsys_sleep_move_observer_many(sleep, eyes.data(), 0, observers[0].data(), sizeof(point),
                                                static_cast<uint32_t>(eyes.size()), nullptr));
        bench::ok(gsys_sleep_update(sleep, ++now));
        bench::ok(gsys_sleep_events(sleep, &events));
        answer own;
        for (uint32_t i = 0; i < events.count; i++) {
            const gsys_sleep_event &event = static_cast<const gsys_sleep_event *>(events.data)[i];
            if (event.kind == woke || event.kind == slept)
                own.add(event.kind == woke, event.id, event.observer_id);
        }
        return own;
    }
};

// Each observer searches the tree and stamps what it finds; those awake without a stamp go to sleep.
class stamped_tree final : public contender {
    struct body {
        point at;
        uint64_t stamp; // 0 while it sleeps
    };

    std::unique_ptr<tree_of_everything> tree;
    std::vector<body> bodies;
    std::vector<uint32_t> awake, next, found;
    uint64_t now = 0;
    double range;

public:
    stamped_tree(const world &start, std::unique_ptr<tree_of_everything> own)
        : tree(std::move(own)), range(start.ranges[0]) {
        for (const point &at : start.positions) bodies.push_back({at, 0});
    }

    void list_awake(std::vector<uint32_t> &entities) override { entities = awake; }

    answer tick(const std::vector<point> &moved, const std::vector<point> &observers) override {
        for (size_t i = 0; i < awake.size(); i++) {
            tree->move(awake[i], bodies[awake[i]].at, moved[i]);
            bodies[awake[i]].at = moved[i];
        }
        answer events;
        now++;
        next.clear();
        for (const point &observer : observers) {
            found.clear();
            tree->search(observer, range, found);
            for (uint32_t entity : found) {
                body &own = bodies[entity];
                if (own.stamp == now || !within(own.at, observer, range)) continue;
                if (!own.stamp) events.add(true, entity);
                own.stamp = now;
                next.push_back(entity);
            }
        }
        for (uint32_t entity : awake) {
            if (bodies[entity].stamp == now) continue;
            bodies[entity].stamp = 0;
            events.add(false, entity);
        }
        awake.swap(next);
        return events;
    }
};

// Each observer searches the tree, sorts what it finds and compares that with the tick before.
class query_each final : public contender {
    std::unique_ptr<tree_of_everything> tree;
    std::vector<point> positions;
    std::vector<std::vector<uint32_t>> seen;
    std::vector<uint32_t> found;
    uint32_t movers, awake = 0;
    double vision;

    void compare(uint32_t observer, answer &events) {
        const std::vector<uint32_t> &before = seen[observer];
        for (size_t old = 0, fresh = 0; old < before.size() || fresh < found.size();) {
            uint32_t a = old < before.size() ? before[old] : UINT32_MAX;
            uint32_t b = fresh < found.size() ? found[fresh] : UINT32_MAX;
            if (a != b) events.add(b < a, std::min(a, b), observer);
            old += a <= b;
            fresh += b <= a;
        }
        seen[observer].swap(found);
    }

public:
    query_each(const world &start, std::unique_ptr<tree_of_everything> own)
        : tree(std::move(own)), positions(start.positions), seen(start.observers.size()),
          movers(start.movers), vision(start.vision) {}

    void list_awake(std::vector<uint32_t> &entities) override {
        for (uint32_t entity = 0; entity < awake; entity++) entities.push_back(entity);
    }

    answer tick(const std::vector<point> &moved, const std::vector<point> &observers) override {
        for (uint32_t entity = 0; entity < awake; entity++) {
            tree->move(entity, positions[entity], moved[entity]);
            positions[entity] = moved[entity];
        }
        awake = movers;
        answer events;
        for (uint32_t observer = 0; observer < observers.size(); observer++) {
            found.clear();
            tree->search(observers[observer], vision, found);
            std::erase_if(found, [&](uint32_t entity) {
                return !within(positions[entity], observers[observer], vision);
            });
            std::sort(found.begin(), found.end());
            compare(observer, events);
        }
        return events;
    }
};
