// Index, fsm, utility, sleep and bus together. Every entity has tags, a machine in a timed wait, an agent
// with a cooldown, a position, a saved subscription and a delayed message. About one in a hundred is busy in
// a tick.
#include "parts.hpp"

#include <cstring>

namespace {

constexpr uint32_t period = 200; // of the machines and the messages

struct unit {
    gsys_utility_agent agent;
    gsys_object object;
    gsys_sleeper sleeper;
    float hunger, x, y;
};

const char brain_text[] = R"({"name": "villager", "inertia": 1.2, "actions": {
    "eat": {"cooldown": 30, "considerations": {"hunger": {"curve": "logistic"}}},
    "work": {"considerations": {"hunger": {"range": [1, 0]}}}}})";

gsys_fsm_step work(void *, const gsys_fsm_run *run) {
    ++*static_cast<uint64_t *>(run->frame);
    return gsys_fsm_wait(run, 1, run->point ? period : 1 + static_cast<uint32_t>(run->id * 7 % period));
}

gsys_result remind(void *, const gsys_bus_message *message, uint64_t) {
    return gsys_bus_post_after(message->bus, period, message->topic, 0, message->target, message->payload,
                               message->payload_size, nullptr);
}

template <class Desc>
Desc default_desc() {
    Desc desc{};
    desc.size = sizeof desc;
    if constexpr (requires { desc.host; }) desc.host = &counted_host;
    return desc;
}

struct world {
    gsys_index *index = nullptr;
    gsys_fsm *fsm = nullptr;
    gsys_utility *utility = nullptr;
    gsys_sleep *sleep = nullptr;
    gsys_bus *bus = nullptr;
    std::vector<gsys_part> parts;
    std::vector<unit> units;
    std::vector<uint32_t> rows;
    std::vector<gsys_utility_choice> choices;
    gsys_tag tags[8] = {};
    gsys_observer observers[4] = {};
    gsys_bus_topic topic = 0;
    uint32_t brain = 0;
    double side;

    explicit world(uint32_t count) : units(count), side(10 * std::sqrt(count)) {
        create();
        define();
        gsys_random random;
        gsys_random_seed(&random, 1, 0);
        for (uint32_t id = 0; id < count; id++) add(id, &random);
    }

    ~world() {
        gsys_index_destroy(index);
        gsys_fsm_destroy(fsm);
        gsys_utility_destroy(utility);
        gsys_sleep_destroy(sleep);
        gsys_bus_destroy(bus);
    }

    void create() {
        auto index_desc = default_desc<gsys_index_desc>();
        auto fsm_desc = default_desc<gsys_fsm_desc>();
        auto utility_desc = default_desc<gsys_utility_desc>();
        auto sleep_desc = default_desc<gsys_sleep_desc>();
        auto bus_desc = default_desc<gsys_bus_desc>();
        sleep_desc.dimensions = 2;
        sleep_desc.range = static_cast<float>(side / 36);
        bench::ok(gsys_index_create(&index_desc, &index));
        bench::ok(gsys_fsm_create(&fsm_desc, &fsm));
        bench::ok(gsys_utility_create(&utility_desc, &utility));
        bench::ok(gsys_sleep_create(&sleep_desc, &sleep));
        bench::ok(gsys_bus_create(&bus_desc, &bus));
        parts = {{"index", gsys_index_instance(index)},
                 {"fsm", gsys_fsm_instance(fsm)},
                 {"utility", gsys_utility_instance(utility)},
                 {"sleep", gsys_sleep_instance(sleep)},
                 {"bus", gsys_bus_instance(bus)}};
    }

    void define() {
        for (size_t i = 0; i < std::size(tags); i++)
            bench::ok(gsys_index_define_tag(index, ("tag" + std::to_string(i)).c_str(), &tags[i]));
        auto query = default_desc<gsys_index_query>();
        query.all = tags + 6;
        query.all_count = 2;
        gsys_index_watch watch;
        bench::ok(gsys_index_add_watch(index, &query, &watch));

        auto state = default_desc<gsys_fsm_state_desc>();
        state.name = "work";
        state.frame_size = 16;
        state.run = work;
        bench::ok(gsys_fsm_define_state(fsm, 1, &state));

        auto input = default_desc<gsys_utility_input_desc>();
        input.name = "hunger";
        input.offset = offsetof(unit, hunger);
        gsys_json_file file = {sizeof brain_text - 1, brain_text, "villager"};
        bench::ok(gsys_utility_define_input(utility, &input, nullptr));
        bench::ok(gsys_utility_read_brain(utility, nullptr, &file, &brain, nullptr));

        for (gsys_observer &observer : observers)
            bench::ok(gsys_sleep_add_observer(sleep, nullptr, &observer));
        bench::ok(gsys_bus_define_topic(bus, "reminder", &topic));
        bench::ok(gsys_bus_define_handler(bus, "remind", remind, nullptr));
    }

    void add(uint32_t row, gsys_random *random) {
        const uint64_t id = row + 1;
        unit &entity_data = units[row];
        entity_data.hunger = gsys_random_float(random);
        entity_data.x = gsys_random_float(random) * static_cast<float>(side);
        entity_data.y = gsys_random_float(random) * static_cast<float>(side);
        bench::ok(gsys_index_add(index, id, &entity_data.object));
        bench::ok(gsys_index_tag(index, entity_data.object, tags[gsys_random_below(random, 4)]));
        bench::ok(gsys_index_tag(index, entity_data.object, tags[4 + gsys_random_below(random, 3)]));

        gsys_machine machine;
        bench::ok(gsys_fsm_add(fsm, id, &machine));
        bench::ok(gsys_fsm_order(fsm, machine, GSYS_FSM_REPLACE, 1, nullptr, 0));
        bench::ok(gsys_utility_add(utility, brain, id, &entity_data.agent));

        auto entity = default_desc<gsys_sleep_entity_desc>();
        entity.id = id;
        entity.position[0] = entity_data.x;
        entity.position[1] = entity_data.y;
        bench::ok(gsys_sleep_add(sleep, &entity, &entity_data.sleeper));

        auto subscription = default_desc<gsys_bus_subscription_desc>();
        subscription.topic = topic;
        subscription.target = subscription.owner = id;
        subscription.handler_name = "remind";
        bench::ok(gsys_bus_subscribe(bus, &subscription, nullptr));
        uint32_t ticks = gsys_random_below(random, period);
        bench::ok(gsys_bus_post_after(bus, ticks, topic, 0, id, &id, sizeof id, nullptr));
    }

    // The observers move. Each entity that is awake moves a little, decides, and is tagged by its choice.
    void tick(uint64_t now) {
        for (uint32_t i = 0; i < std::size(observers); i++) {
            const double position[3] = {side / 10 + static_cast<double>(now) / 2, side * (i + 1) / 5};
            bench::ok(gsys_sleep_move_observer(sleep, observers[i], position));
        }
        gsys_span due;
        bench::ok(gsys_sleep_update(sleep, now));
        bench::ok(gsys_sleep_due(sleep, &due));
        rows.resize(due.count);
        choices.resize(due.count);
        for (uint32_t i = 0; i < due.count; i++)
            rows[i] = static_cast<uint32_t>(GSYS_SPAN_AT(gsys_sleep_turn, due, i)->id - 1);

        gsys_span table = {units.data(), static_cast<uint32_t>(units.size()), sizeof(unit)};
        gsys_utility_batch batch = {sizeof batch, 1, table, &table};
        bench::ok(gsys_utility_update(utility, now));
        bench::ok(
            gsys_utility_decide_many(utility, &batch, rows.data(), 0, due.count, choices.data(), nullptr));
        for (size_t i = 0; i < rows.size(); i++) {
            const unit &entity_data = units[rows[i]];
            const double position[3] = {entity_data.x + static_cast<double>(now % 2), entity_data.y};
            bench::ok(gsys_sleep_move(sleep, entity_data.sleeper, position));
            if (!choices[i].changed) continue;
            bench::ok(
                (choices[i].action ? gsys_index_untag : gsys_index_tag)(index, entity_data.object, tags[7]));
        }
        bench::ok(gsys_index_update(index, now));
        bench::ok(gsys_fsm_update(fsm, now, nullptr));
        bench::ok(gsys_bus_update(bus, now, nullptr));
    }
};

void bench_serialization(const world &game, const std::string &prefix, size_t runs) {
    const gsys_part *parts = game.parts.data();
    const auto count = static_cast<uint32_t>(game.parts.size());
    const auto entities = static_cast<double>(game.units.size());
    uint64_t size, hash = gsys_snapshot_hash(parts, count);
    std::string bytes_by_part;
    for (const gsys_part &part : game.parts) {
        bench::ok(gsys_snapshot_save(&part, 1, nullptr, 0, &size));
        bytes_by_part += (bytes_by_part.empty() ? "" : ", ") + std::string(part.name) + " " +
                         std::to_string(std::lround(static_cast<double>(size) / entities));
    }
    bench::ok(gsys_snapshot_save(parts, count, nullptr, 0, &size));
    std::vector<char> bytes(size);
    auto timed = [](auto call) { return [call] { return cpu_seconds([&] { bench::ok(call()); }); }; };
    auto times = bench::medians(
        {timed([&] { return gsys_snapshot_save(parts, count, bytes.data(), size, &size); }),
         timed([&] { return gsys_snapshot_load(parts, count, bytes.data(), size, nullptr, nullptr); }),
         timed([&] { return gsys_snapshot_hash(parts, count) == hash ? GSYS_OK : GSYS_ERR_CORRUPT; })},
        runs);
    bench::row(prefix + "stored-bytes-per-entity", static_cast<double>(size) / entities, bytes_by_part);
    const char *const names[] = {"save", "load", "hash"};
    for (size_t i = 0; i < std::size(names); i++)
        bench::row(prefix + names[i] + "-ns-per-entity", times[i] * 1e9 / entities,
                   bench::time_text(times[i]));
}

} // namespace

void bench_parcel() {
    const uint32_t squad = 8, exports = 5000;
    const world game(1000);
    char bytes[4096];
    uint64_t size, allocations_before = allocations;
    auto export_squads = [&] {
        for (uint32_t i = 0; i < exports; i++) {
            const gsys_object *first = &game.units[i % 100 * squad].object;
            bench::ok(gsys_index_export(game.index, first, sizeof(unit), squad, bytes, sizeof bytes, &size,
                                        nullptr));
        }
    };
    double time = bench::medians({[&] { return cpu_seconds(export_squads); }})[0] / exports;
    bench::row("snapshot/parcel-of-8-ns", time * 1e9, "to export 8 objects of an index");
    bench::row("snapshot/parcel-of-8-allocations", static_cast<double>(allocations - allocations_before),
               "in all the exports", bench::at_most(0));
}

void bench_entities(uint32_t count, const std::string &label) {
    const std::string prefix = "snapshot/" + label + "-";
    const size_t runs = count > 100000 ? 5 : 101;
    world game(count);
    uint64_t now = 0;
    while (now < 10) game.tick(now++);

    rollback_times times = time_rollback(
        game.parts, [&](uint64_t tick_number) { game.tick(tick_number); }, now, runs);
    std::string copy = ", memcpy " + bench::time_text(times.copy);
    bench::row(prefix + "take", times.take / times.copy, "gsys " + bench::time_text(times.take) + copy,
               bench::at_most(3));
    bench::row(prefix + "restore", times.restore / times.copy,
               "gsys " + bench::time_text(times.restore) + copy + ", a tick " + bench::time_text(times.tick),
               bench::at_most(3));
    bench::row(prefix + "warm-allocations", static_cast<double>(times.warm_allocations),
               "in " + std::to_string(runs) + " takes and restores", bench::at_most(0));
    bench::row(prefix + "live-bytes-per-entity", static_cast<double>(times.bytes) / count, "in a checkpoint");
    bench_serialization(game, prefix, count > 100000 ? 5 : 21);
}
