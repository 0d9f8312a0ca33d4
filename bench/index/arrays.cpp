// The arrays that the index keeps: a tag's members against an EnTT storage, and a watch's matches against an
// EnTT group.
#include "worlds.hpp"

#include <entt/entity/mixin.hpp>

namespace {

template <uint32_t Number>
struct group_tag {};

} // namespace

// A group follows its storages by their signals.
template <uint32_t Number>
struct entt::storage_type<group_tag<Number>> {
    using type = entt::sigh_mixin<entt::storage<group_tag<Number>>>;
};

namespace {

template <class Handle>
uint64_t sum_of_slots(const Handle *objects, size_t count) {
    uint64_t sum = 0;
    for (const Handle *end = objects + count; objects != end; objects++) sum += uint32_t(*objects);
    return sum;
}

// ---- A frame that retags objects and reads a kept query ----

// Some objects lose one of the query's three tags, and as many others gain it.
struct frame {
    uint32_t tag;
    std::vector<uint32_t> losing, gaining;
};

// The second half of the frames undoes the first, so that they can be played again and again.
std::vector<frame> make_frames(const world_size &size, const memberships &added, uint32_t edits_per_frame) {
    std::vector<uint8_t> tag_bits(size.objects);
    for (membership item : added) tag_bits[item.object] |= uint8_t(item.tag < 3 ? 1 << item.tag : 0);
    std::mt19937 random(11);
    // Enough edits that the processor cannot learn their branches, unless the frames would take too long.
    const uint32_t total_edits = 60'000, max_frames = size.objects == million ? 60 : 3'000;
    std::vector<frame> frames(std::min(total_edits / edits_per_frame, max_frames));
    for (uint32_t i = 0; i < frames.size(); i++) {
        frame &edits = frames[i];
        edits.tag = i % 3;
        auto flip_one = [&](bool has_tag) {
            uint32_t object;
            do object = uint32_t(random() % size.objects);
            while (bool(tag_bits[object] >> edits.tag & 1) != has_tag);
            tag_bits[object] ^= uint8_t(1 << edits.tag);
            return object;
        };
        while (edits.losing.size() < edits_per_frame / 2) edits.losing.push_back(flip_one(true));
        while (edits.gaining.size() < edits_per_frame / 2) edits.gaining.push_back(flip_one(false));
    }
    for (size_t i = frames.size(); i-- > 0;)
        frames.push_back({frames[i].tag, frames[i].gaining, frames[i].losing});
    return frames;
}

struct watch_player {
    populated<gsys_world> world;
    gsys_index_watch watch = 0;
    bool has_events;

    watch_player(const world_size &size, const memberships &added, bool with_events)
        : world(size, tag_count, added), has_events(with_events) {
        gsys_index_query query = standard_query(world);
        bench::ok(gsys_index_add_watch(world.index, &query, &watch));
    }

    uint64_t play(const frame &edits) {
        for (uint32_t object : edits.losing) world.untag(world.objects[object], edits.tag);
        for (uint32_t object : edits.gaining) world.tag(world.objects[object], edits.tag);
        if (has_events) bench::ok(gsys_index_update(world.index, 0));
        const gsys_object *matches;
        uint32_t count;
        bench::ok(gsys_index_watch_matches(world.index, watch, &matches, nullptr, &count));
        return sum_of_slots(matches, count);
    }
};

struct group_player {
    entt::registry registry;
    std::vector<entt::entity> objects;
    const entt::sparse_set &matches =
        registry.group<>(entt::get<group_tag<0>, group_tag<1>>, entt::exclude<group_tag<2>>).handle();

    group_player(const world_size &size, const memberships &added) : objects(size.objects) {
        registry.create(objects.begin(), objects.end());
        for (membership item : added) {
            if (item.tag < 3) apply({item.tag, {}, {item.object}});
        }
    }

    template <uint32_t Number>
    void retag(const frame &edits) {
        auto &storage = registry.storage<group_tag<Number>>();
        for (uint32_t object : edits.losing) storage.erase(objects[object]);
        for (uint32_t object : edits.gaining) storage.emplace(objects[object]);
    }

    void apply(const frame &edits) {
        if (edits.tag == 0) retag<0>(edits);
        if (edits.tag == 1) retag<1>(edits);
        if (edits.tag == 2) retag<2>(edits);
    }

    uint64_t play(const frame &edits) {
        apply(edits);
        return sum_of_slots(matches.data(), matches.size());
    }
};

struct frame_case {
    std::string name;
    uint32_t objects;
    double density;
    uint32_t edits_per_frame;
    bool has_events = false;
};

double compare_frames(const frame_case &item, bench::bound limit = {}) {
    const world_size size{item.objects, "index/kept-query-"};
    memberships added = query_workload(size, item.density);
    const std::vector<frame> frames = make_frames(size, added, item.edits_per_frame);
    watch_player gsys_side(size, added, item.has_events);
    group_player entt_side(size, added);
    uint64_t gsys_digest = 0, entt_digest = 0;
    auto play_all = [&](auto &player, uint64_t &digest) {
        double time = bench::seconds([&] {
            for (const frame &edits : frames) digest = digest * 31 + player.play(edits);
        });
        return time / double(frames.size());
    };
    auto times = bench::medians(
        {[&] { return play_all(gsys_side, gsys_digest); }, [&] { return play_all(entt_side, entt_digest); }},
        9);
    bench::check(gsys_digest == entt_digest, "kept query");
    bench::versus(size.prefix + item.name, times[0], times[1], "an EnTT group", limit);
    return times[1] / times[0];
}

} // namespace

void bench_kept_queries() {
    if (!bench::wanted("index/kept-query")) return;
    const std::pair<std::string, uint32_t> sizes[] = {
        {"2k-", 2'000}, {"20k-", 20'000}, {"200k-", 200'000}, {"1M-", million}};
    const std::pair<std::string, double> densities[] = {{"50%", 0.5}, {"20%", 0.2}, {"5%", 0.05}};
    std::vector<double> ratios;
    for (const auto &[size_name, objects] : sizes) {
        for (const auto &[density_name, density] : densities)
            ratios.push_back(compare_frames({size_name + density_name, objects, density, objects / 100},
                                            bench::at_least(1)));
    }
    bench::row("index/kept-query", bench::geometric_mean(ratios),
               "the geometric mean of those frames, which retag 1%", bench::at_least(1));

    compare_frames({"20k-50%-with-events", 20'000, 0.5, 200, true});
    compare_frames({"20k-5%-with-events", 20'000, 0.05, 200, true});
    compare_frames({"20k-50%-2-edits", 20'000, 0.5, 2});
    compare_frames({"20k-50%-20-edits", 20'000, 0.5, 20});
    compare_frames({"1M-50%-20-edits", million, 0.5, 20});
    compare_frames({"1M-5%-20-edits", million, 0.05, 20});
}

// Each side adds up the handles of all the members of one tag.
void bench_iteration(const world_size &size) {
    const std::string name = size.prefix + "iterate-";
    if (!bench::wanted(name + "unchanged " + name + "changed " + name + "safely")) return;
    memberships added = random_memberships(size, tag_count, 1);
    populated<gsys_world> gsys_side(size, tag_count, added);
    populated<entt_world> entt_side(size, tag_count, added);
    const uint32_t tag = added.back().tag;
    std::erase_if(added, [&](membership item) { return item.tag != tag; });
    const memberships to_change = shuffled(added, 10);
    gsys_index_query query{sizeof query, 1, 0, 0, &gsys_side.tags[tag], nullptr, nullptr};
    gsys_index_iterator *iterator;
    bench::ok(gsys_index_iterator_create(nullptr, &iterator));

    uint64_t sums[3] = {};
    auto by_array = [&] {
        const gsys_object *objects;
        uint32_t count;
        bench::ok(gsys_index_members(gsys_side.index, gsys_side.tags[tag], &objects, &count));
        bench::keep(sums[0] = sum_of_slots(objects, count));
    };
    size_t change_count = 0;
    auto after_each_of_two_changes = [&] {
        gsys_object object = gsys_side.objects[to_change[change_count++ % to_change.size()].object];
        gsys_side.untag(object, tag);
        by_array();
        gsys_side.tag(object, tag);
        by_array();
    };
    auto by_iterator = [&] {
        bench::ok(gsys_index_iterate(gsys_side.index, &query, iterator));
        uint64_t sum = 0;
        while (gsys_object object = gsys_index_next(gsys_side.index, iterator)) sum += uint32_t(object);
        bench::keep(sums[1] = sum);
    };
    auto by_storage = [&] {
        const storage_type &storage = *entt_side.tags[tag];
        bench::keep(sums[2] = sum_of_slots(storage.data(), storage.size()));
    };
    auto times =
        bench::medians({[&] { return mean_seconds(by_storage); }, [&] { return mean_seconds(by_array); },
                        [&] { return mean_seconds(after_each_of_two_changes) / 2; },
                        [&] { return mean_seconds(by_iterator); }},
                       15);
    gsys_index_iterator_destroy(iterator);
    bench::check(sums[0] == sums[2] && sums[1] == sums[2], "iteration");
    bench::versus(name + "unchanged", times[1], times[0], entt_name, size.bound_at_a_million(0.8));
    bench::versus(name + "changed", times[2], times[0], entt_name);
    bench::versus(name + "safely", times[3], times[0], entt_name);
}
