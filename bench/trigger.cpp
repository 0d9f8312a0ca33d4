// How triggers and missions scale: a message among unrelated triggers, reading a larger mission, an idle
// tick, moving units among regions, and counting units. Each row compares gsys with itself on another input.
#include "bench.hpp"

#include <gsys/encounter.h>

#include <algorithm>

namespace {

using bench::ok;
using std::to_string;

// ---- A message among unrelated triggers ----

constexpr uint32_t topic_count = 8, addressed_targets = 16, messages = 200000;

struct payload {
    int64_t amount, spare;
};

// Each of a few targets on one topic has `listeners` triggers. The others listen to other topics, or to other
// targets of the same topic.
class trigger_set {
public:
    trigger_set(uint32_t listeners, uint32_t unrelated) : listeners_(listeners) {
        ok(gsys_bus_create(nullptr, &bus_));
        gsys_trigger_desc desc = {};
        desc.size = sizeof desc;
        desc.bus = bus_;
        ok(gsys_trigger_create(&desc, &trigger_));
        define_vocabulary();
        // The related triggers are spread evenly among the others, as they would be in a file.
        uint32_t related = listeners * addressed_targets, total = related + unrelated;
        for (uint32_t i = 0, added = 0; i < total; i++) {
            if (uint64_t{i + 1} * related / total > added) {
                add(i, 0, 1 + added++ % addressed_targets);
            } else {
                add(i, i % 2 ? 0 : 1 + i / 2 % (topic_count - 1), 1000 + i);
            }
        }
    }
    trigger_set(const trigger_set &) = delete;
    ~trigger_set() {
        gsys_trigger_destroy(trigger_);
        gsys_bus_destroy(bus_);
    }

    double run() {
        sum_ = 0;
        double time = bench::seconds([&] {
            for (uint32_t i = 0; i < messages; i++) {
                payload body = {3, 0};
                ok(gsys_bus_post(bus_, topics_[0], 0, 1 + i % addressed_targets, &body, sizeof body));
                if (i % 100 != 99) continue;
                ok(gsys_trigger_update(trigger_, ++now_, nullptr));
                ok(gsys_bus_update(bus_, now_, nullptr));
            }
        });
        bench::check(sum_ == int64_t{3} * messages * listeners_, "each listener fired for each message");
        return time / messages;
    }

private:
    static gsys_parameter parameter(uint32_t type, uint32_t flags, const char *name) {
        return {type, flags, 0, 0, 0, name, nullptr, nullptr, nullptr};
    }

    void define_vocabulary() {
        const gsys_parameter fields[] = {parameter(GSYS_TYPE_ID, GSYS_PARAMETER_TARGET, "to"),
                                         parameter(GSYS_TYPE_INTEGER, 0, "amount"),
                                         parameter(GSYS_TYPE_INTEGER, 0, "spare")};
        for (uint32_t i = 0; i < topic_count; i++) {
            std::string name = "m" + to_string(i);
            gsys_trigger_kind kind = {sizeof kind, 3,       name.c_str(), nullptr, fields,
                                      nullptr,     nullptr, nullptr,      nullptr};
            ok(gsys_trigger_define_message(trigger_, &kind, &topics_[i], nullptr));
        }
        auto tally = [](void *user, const gsys_trigger_call *call) -> gsys_result {
            *static_cast<int64_t *>(user) += call->values[0].integer;
            return GSYS_OK;
        };
        gsys_trigger_kind kind = {sizeof kind, 1,       "tally", nullptr, &fields[1],
                                  nullptr,     nullptr, tally,   &sum_};
        ok(gsys_trigger_define_result(trigger_, &kind, nullptr));
    }

    static gsys_value clause(const char *kind, const gsys_value *values, uint32_t count) {
        return {0, count, 0, 0, 0, {}, kind, values};
    }

    void add(uint32_t number, uint32_t topic, uint64_t target) {
        std::string name = "t" + to_string(number), kind = "m" + to_string(topic);
        gsys_value to = {}, bounds[2] = {};
        to.id = target;
        bounds[0].flags = GSYS_VALUE_FIELD;
        bounds[0].text = "amount";
        bounds[1].number = 1;
        gsys_value on = clause(kind.c_str(), &to, 1), when = clause("compare", bounds, 2),
                   then = clause("tally", bounds, 1);
        gsys_trigger_rule rule = {sizeof rule, GSYS_TRIGGER_ALWAYS, 0, 0, name.c_str(), &on, &when, &then};
        ok(gsys_trigger_add(trigger_, &rule, nullptr, nullptr));
    }

    gsys_bus *bus_ = nullptr;
    gsys_trigger *trigger_ = nullptr;
    gsys_bus_topic topics_[topic_count] = {};
    uint32_t listeners_;
    uint64_t now_ = 0;
    int64_t sum_ = 0;
};

void unrelated_triggers(uint32_t listeners) {
    std::string name = "trigger/unrelated-triggers-" + to_string(listeners);
    if (!bench::wanted(name)) return;
    trigger_set few(listeners, 100), many(listeners, 100000);
    auto times = bench::medians({[&] { return few.run(); }, [&] { return many.run(); }}, 9);
    bench::row(name, times[1] / times[0],
               "a message among 100,000 " + bench::time_text(times[1]) + ", among 100 " +
                   bench::time_text(times[0]),
               bench::at_most(1.5));
}

// ---- Missions ----

// In each scene, # is its number and % the next one's.
const char scene_objects[] = R"(
    "gate#": {"kind": "region", "at": [#0, 5], "radius": 3, "units": "squad"},
    "camp#": {"prefab": "camp", "at": [#0, 20], "guards": 3, "active": false},
    "scene#": {"kind": "group", "objects": {
        "fuse#": {"kind": "timer", "time": 300},
        "hold#": {"kind": "occupy", "title": "Hold the gate", "units": "squad", "region": "gate#", "time": 60}}},)";
const char scene_triggers[] = R"(
    "enter#": {"on": {"entered": "gate#"},
               "if": [{"has_tag": "squad"}, {"count": {"units": "squad", "in": "gate#", "at_least": 2}}],
               "do": [{"activate": ["camp#", "scene#"]}, {"deactivate": "gate#"}]},
    "late#": {"on": {"elapsed": "fuse#"},
              "do": {"delay": {"time": 30, "name": "more#", "do": {"spawn": "camp#.guards"}}}},
    "next#": {"on": {"succeeded": "hold#"}, "do": [{"cancel": "more#"}, {"activate": "gate%"}]},)";
const char head[] = R"({"title": "A long road",
  "prefabs": {"camp": {"parameters": {"at": {}, "guards": 2},
    "objects": {"guards": {"kind": "spawner", "at": "$at", "radius": 4, "count": "$guards", "tags": "foe"},
                "clear": {"kind": "destroy", "units": "guards"}},
    "triggers": {"done": {"on": {"succeeded": "clear"}, "do": {"succeed": "self"}}}}},
  "objects": {"squad": {"kind": "spawner", "at": [0, 50], "count": 4},)";
constexpr uint32_t objects_per_scene = 7, triggers_per_scene = 4, usual_scenes = 10;

std::string mission_text(uint32_t scenes) {
    std::string text = head;
    for (const char *part : {scene_objects, scene_triggers}) {
        for (uint32_t scene = 1; scene <= scenes; scene++) {
            for (const char *cursor = part; *cursor; cursor++) {
                if (*cursor == '#') {
                    text += to_string(scene);
                } else if (*cursor == '%') {
                    text += to_string(scene % scenes + 1);
                } else {
                    text += *cursor;
                }
            }
        }
        text += part == scene_objects ? "}, \"triggers\": {" : "}}";
    }
    return text;
}

class game {
public:
    game() {
        desc_.size = sizeof desc_;
        ok(gsys_bus_create(nullptr, &desc_.bus));
        ok(gsys_index_create(nullptr, &desc_.index));
        ok(gsys_encounter_create(&desc_, &encounter_));
    }
    game(const game &) = delete;
    ~game() {
        gsys_encounter_destroy(encounter_);
        gsys_index_destroy(desc_.index);
        gsys_bus_destroy(desc_.bus);
    }

    // Parses, expands, checks and installs.
    double read(const std::string &text, uint32_t scenes) {
        gsys_json_file file = {text.size(), text.data(), "road.json"};
        double time =
            bench::seconds([&] { ok(gsys_encounter_read_mission(encounter_, nullptr, &file, nullptr)); });
        uint32_t objects = 0, triggers = 0;
        ok(gsys_encounter_list(encounter_, nullptr, nullptr, 0, &objects));
        ok(gsys_trigger_list(gsys_encounter_trigger(encounter_), nullptr, 0, &triggers));
        bench::check(objects == 1 + scenes * objects_per_scene && triggers == scenes * triggers_per_scene,
                     "the whole mission was read");
        return time;
    }

    double idle(uint32_t ticks) {
        double time = bench::seconds([&] {
            for (uint32_t i = 0; i < ticks; i++) tick();
        });
        return time / ticks;
    }

    // Reads a mission that is written with apostrophes for quotes, and runs its first tick.
    void start(std::string text) {
        std::replace(text.begin(), text.end(), '\'', '"');
        gsys_json_file file = {text.size(), text.data(), "mission.json"};
        ok(gsys_encounter_read_mission(encounter_, nullptr, &file, nullptr));
        tick();
    }

    // The mean time of a tick in which `count` units walk across a map of 1,000 by 1,000.
    double move_units(uint32_t count, uint32_t ticks) {
        while (units_.size() < count) {
            gsys_encounter_position position = {0, double(units_.size() * 37 % 1000),
                                                double(units_.size() * 91 % 1000)};
            ok(gsys_index_add(desc_.index, 0, &position.unit));
            units_.push_back(position);
        }
        double time = bench::seconds([&] {
            for (uint32_t i = 0; i < ticks; i++) {
                for (gsys_encounter_position &position : units_)
                    position.x = position.x < 1000 ? position.x + 0.5 : 0;
                ok(gsys_encounter_move_many(encounter_, units_.data(), 0, count, nullptr));
                tick();
            }
        });
        return time / ticks;
    }

    // The mean time to post a message and deliver it, at 100 messages a tick.
    double post_messages(const char *topic_name) {
        gsys_bus_topic topic;
        ok(gsys_bus_define_topic(desc_.bus, topic_name, &topic));
        double time = bench::seconds([&] {
            for (uint32_t i = 0; i < messages; i++) {
                ok(gsys_bus_post(desc_.bus, topic, 0, 0, nullptr, 0));
                if (i % 100 == 99) tick();
            }
        });
        return time / messages;
    }

private:
    void tick() {
        ok(gsys_encounter_update(encounter_, ++now_, nullptr));
        ok(gsys_bus_update(desc_.bus, now_, nullptr));
    }

    std::vector<gsys_encounter_position> units_;
    gsys_encounter_desc desc_ = {};
    gsys_encounter *encounter_ = nullptr;
    uint64_t now_ = 0;
};

std::string size_text(uint32_t scenes) {
    return to_string(1 + scenes * (objects_per_scene + triggers_per_scene)) + " objects and triggers ";
}

// Each read goes into a new encounter. The mean of several makes a sample long enough to time.
std::function<double()> reader_of(uint32_t scenes) {
    return [scenes, text = mission_text(scenes)] {
        uint32_t reads = 2000 / scenes;
        double total = 0;
        for (uint32_t i = 0; i < reads; i++) total += game().read(text, scenes);
        return total / reads;
    };
}

void load_mission(const std::string &name, uint32_t scenes, bench::bound limit) {
    if (!bench::wanted(name)) return;
    auto times = bench::medians({reader_of(scenes), reader_of(10 * scenes)}, 9);
    bench::row(name, times[1] / times[0],
               size_text(10 * scenes) + bench::time_text(times[1]) + ", " + size_text(scenes) +
                   bench::time_text(times[0]),
               limit);
}

void idle_tick() {
    const std::string name = "trigger/idle-tick-100x";
    if (!bench::wanted(name)) return;
    game usual, large;
    usual.read(mission_text(usual_scenes), usual_scenes);
    large.read(mission_text(100 * usual_scenes), 100 * usual_scenes);
    auto times = bench::medians({[&] { return usual.idle(100000); }, [&] { return large.idle(100000); }});
    bench::row(name, times[1] / times[0],
               size_text(100 * usual_scenes) + bench::time_text(times[1]) + ", " + size_text(usual_scenes) +
                   bench::time_text(times[0]));
}

// ---- Units ----

// Every mission below needs an objective, or reading it would log a warning.
const std::string objects_head = "{'objects': {'last': {'kind': 'survive', 'time': 4000000000},";

std::string regions_text(uint32_t count) {
    std::string text = objects_head;
    for (uint32_t i = 0; i < count; i++) {
        text += "'r" + to_string(i) + "': {'kind': 'region', 'radius': 20, 'at': [" +
                to_string(i * 617 % 1000) + ", " + to_string(i * 383 % 997) + "]},";
    }
    return text + "}}";
}

// The encounter's broad phase keeps the cost of a move from growing with the number of regions.
void move_among_regions() {
    const std::string name = "trigger/move-among-regions-10x";
    if (!bench::wanted(name)) return;
    game few, many;
    few.start(regions_text(10));
    many.start(regions_text(100));
    auto times = bench::medians(
        {[&] { return few.move_units(1000, 200); }, [&] { return many.move_units(1000, 200); }});
    bench::row(name, times[1] / times[0],
               "moving 1,000 units among 100 regions " + bench::time_text(times[1]) + ", among 10 " +
                   bench::time_text(times[0]));
}

std::string army_text(uint32_t units) {
    return objects_head + "'army': {'kind': 'spawner', 'at': [0, 0], 'count': " + to_string(units) +
           "}},"
           "'triggers': {'rout': {'on': 'died', 'if': {'count': {'units': 'army', 'at_most': 3}}}}}";
}

// A `count` condition reads the index's count, and does not list the units.
void count_condition() {
    const std::string name = "trigger/count-condition-100x";
    if (!bench::wanted(name)) return;
    game few, many;
    few.start(army_text(100));
    many.start(army_text(10000));
    auto times = bench::medians({[&] { return few.post_messages("encounter.died"); },
                                 [&] { return many.post_messages("encounter.died"); }});
    bench::row(name, times[1] / times[0],
               "a message whose condition counts 10,000 units " + bench::time_text(times[1]) +
                   ", 100 units " + bench::time_text(times[0]));
}

// A game posts many kinds of message that the current mission has no trigger for. Those are not decoded.
void ignored_message() {
    const std::string name = "trigger/ignored-message";
    if (!bench::wanted(name)) return;
    game quiet;
    quiet.start(objects_head + "}}");
    auto times = bench::medians({[&] { return quiet.post_messages("unsubscribed"); },
                                 [&] { return quiet.post_messages("encounter.died"); }});
    bench::row(name, times[1] / times[0],
               "a kind of message that no trigger listens for " + bench::time_text(times[1]) +
                   ", a topic with no subscriber " + bench::time_text(times[0]));
}

} // namespace

int main() {
    unrelated_triggers(1);
    unrelated_triggers(8);
    load_mission("trigger/load-mission-10x", usual_scenes, bench::at_most(12));
    load_mission("trigger/load-mission-100x-over-10x", 10 * usual_scenes, {});
    idle_tick();
    move_among_regions();
    count_condition();
    ignored_message();
}
