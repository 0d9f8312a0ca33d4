// gsys as a contender, and the two peers that are built on a tree of all entities.
#pragma once

#include "bench.hpp"
#include "world.hpp"

#include <gsys/sleep.h>

class gsys_contender final : public contender {
    gsys_sleep *sleep = nullptr;
    std::vector<gsys_sleeper> entities, host_order_handles;
    std::vector<gsys_observer> observer_handles;
    uint64_t now = 0;
    uint32_t gained_kind, lost_kind;
    bool uses_host_order;

public:
    // With `in_host_order` the host moves its entities by its own ids, and not in the order of the due list.
    explicit gsys_contender(const world &start, bool in_host_order = false)
        : entities(start.positions.size()),
          gained_kind(start.vision > 0 ? GSYS_SLEEP_EVENT_ENTERED : GSYS_SLEEP_EVENT_WOKE),
          lost_kind(start.vision > 0 ? GSYS_SLEEP_EVENT_LEFT : GSYS_SLEEP_EVENT_SLEPT),
          uses_host_order(in_host_order) {
        gsys_sleep_desc desc{};
        desc.size = sizeof desc;
        desc.dimensions = start.dimensions;
        desc.leave_scale = 1;
        bench::ok(gsys_sleep_create(&desc, &sleep));
        for (uint32_t id = 0; id < entities.size(); id++) {
            const point &position = start.positions[id];
            uint32_t policy = id < start.movers ? GSYS_SLEEP_ALWAYS : GSYS_SLEEP_IN_RANGE;
            gsys_sleep_entity_desc entity{
                sizeof entity, policy, start.ranges[id], 0, id, {position[0], position[1], position[2]}};
            bench::ok(gsys_sleep_add(sleep, &entity, &entities[id]));
        }
        for (uint32_t id = 0; id < start.observers.size(); id++) {
            uint32_t flags = start.vision > 0 ? GSYS_SLEEP_OWN_EVENTS | GSYS_SLEEP_WATCH_ONLY : 0;
            gsys_sleep_observer_desc observer{sizeof observer, flags, 1, start.vision, 0, 0, id, 0, {}};
            bench::ok(gsys_sleep_add_observer(sleep, &observer, &observer_handles.emplace_back()));
        }
    }

    gsys_contender(const gsys_contender &) = delete;
    gsys_contender &operator=(const gsys_contender &) = delete;
    ~gsys_contender() override { gsys_sleep_destroy(sleep); }

    const gsys_sleep *instance() const { return sleep; }

    void list_awake(std::vector<uint32_t> &ids) override {
        gsys_span due;
        bench::ok(gsys_sleep_due(sleep, &due));
        const auto *turns = static_cast<const gsys_sleep_turn *>(due.data);
        for (uint32_t i = 0; i < due.count; i++) ids.push_back(static_cast<uint32_t>(turns[i].id));
        if (!uses_host_order) return;
        std::sort(ids.begin(), ids.end());
        host_order_handles.clear();
        for (uint32_t id : ids) host_order_handles.push_back(entities[id]);
    }

    event_digest tick(const std::vector<point> &moved, const std::vector<point> &observers) override {
        gsys_span due, events;
        bench::ok(gsys_sleep_due(sleep, &due));
        if (due.count) {
            const gsys_sleeper *handles = &static_cast<const gsys_sleep_turn *>(due.data)->entity;
            bench::ok(gsys_sleep_move_many(sleep, uses_host_order ? host_order_handles.data() : handles,
                                           uses_host_order ? 0 : due.stride, moved[0].data(), sizeof(point),
                                           due.count, nullptr));
        }
        bench::ok(gsys_sleep_move_observer_many(sleep, observer_handles.data(), 0, observers[0].data(),
                                                sizeof(point), static_cast<uint32_t>(observer_handles.size()),
                                                nullptr));
        bench::ok(gsys_sleep_update(sleep, ++now));
        bench::ok(gsys_sleep_events(sleep, &events));
        event_digest digest;
        for (uint32_t i = 0; i < events.count; i++) {
            const gsys_sleep_event &event = static_cast<const gsys_sleep_event *>(events.data)[i];
            if (event.kind == gained_kind || event.kind == lost_kind)
                digest.add(event.kind == gained_kind, event.id, event.observer_id);
        }
        return digest;
    }
};

// Each observer searches the tree, and stamps the entities that it finds with the tick. An awake entity
// without that stamp goes to sleep.
class stamped_tree final : public contender {
    struct body {
        point position;
        uint64_t stamp; // 0 while it sleeps
    };

    std::unique_ptr<spatial_tree> tree;
    std::vector<body> bodies;
    std::vector<uint32_t> awake, next, found;
    uint64_t now = 0;
    double range;

public:
    stamped_tree(const world &start, std::unique_ptr<spatial_tree> index)
        : tree(std::move(index)), range(start.ranges[0]) {
        for (const point &position : start.positions) bodies.push_back({position, 0});
    }

    void list_awake(std::vector<uint32_t> &entities) override { entities = awake; }

    event_digest tick(const std::vector<point> &moved, const std::vector<point> &observers) override {
        for (size_t i = 0; i < awake.size(); i++) {
            tree->move(awake[i], bodies[awake[i]].position, moved[i]);
            bodies[awake[i]].position = moved[i];
        }
        event_digest events;
        now++;
        next.clear();
        for (const point &observer : observers) {
            found.clear();
            tree->search(observer, range, found);
            for (uint32_t entity : found) {
                body &candidate = bodies[entity];
                if (candidate.stamp == now || !within(candidate.position, observer, range)) continue;
                if (!candidate.stamp) events.add(true, entity);
                candidate.stamp = now;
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

// Each observer searches the tree, sorts the result, and compares it with that of the tick before.
class query_each final : public contender {
    std::unique_ptr<spatial_tree> tree;
    std::vector<point> positions;
    std::vector<std::vector<uint32_t>> seen;
    std::vector<uint32_t> found;
    uint32_t movers, awake = 0;
    double vision;

    void compare(uint32_t observer, event_digest &events) {
        const std::vector<uint32_t> &before = seen[observer];
        for (size_t old = 0, current = 0; old < before.size() || current < found.size();) {
            uint32_t old_entity = old < before.size() ? before[old] : UINT32_MAX;
            uint32_t new_entity = current < found.size() ? found[current] : UINT32_MAX;
            if (old_entity != new_entity)
                events.add(new_entity < old_entity, std::min(old_entity, new_entity), observer);
            old += old_entity <= new_entity;
            current += new_entity <= old_entity;
        }
        seen[observer].swap(found);
    }

public:
    query_each(const world &start, std::unique_ptr<spatial_tree> index)
        : tree(std::move(index)), positions(start.positions), seen(start.observers.size()),
          movers(start.movers), vision(start.vision) {}

    void list_awake(std::vector<uint32_t> &entities) override {
        for (uint32_t entity = 0; entity < awake; entity++) entities.push_back(entity);
    }

    event_digest tick(const std::vector<point> &moved, const std::vector<point> &observers) override {
        for (uint32_t entity = 0; entity < awake; entity++) {
            tree->move(entity, positions[entity], moved[entity]);
            positions[entity] = moved[entity];
        }
        awake = movers;
        event_digest events;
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
