// One-off queries: "A and B and not C" into an array, against EnTT, CRoaring and plain bitsets.
#include "worlds.hpp"

#include <roaring/roaring.h>

#include <array>

namespace {

// Each contender lists the matches in `found`, and returns how many there are.

struct gsys_contender {
    populated<gsys_world> world;
    gsys_index_query query = standard_query(world);
    std::vector<gsys_object> found;

    gsys_contender(const world_size &size, const memberships &added)
        : world(size, tag_count, added), found(size.objects) {}

    size_t list() {
        uint32_t count;
        bench::ok(gsys_index_list(world.index, &query, found.data(), uint32_t(found.size()), &count));
        return count;
    }
};

struct entt_contender {
    populated<entt_world> world;
    storage_type &required = *world.tags[0], &also_required = *world.tags[1], &excluded = *world.tags[2];
    entt::basic_view<entt::get_t<storage_type, storage_type>, entt::exclude_t<storage_type>> view{
        required, also_required, excluded};
    std::vector<entt::entity> found;

    entt_contender(const world_size &size, const memberships &added)
        : world(size, tag_count, added), found(size.objects) {}

    size_t list() {
        entt::entity *out = found.data();
        view.each([&](entt::entity object) { *out++ = object; });
        return size_t(out - found.data());
    }

    size_t list_by_hand() {
        entt::entity *out = found.data();
        for (const entt::entity *next = required.data(), *end = next + required.size(); next != end; next++) {
            if (also_required.contains(*next) && !excluded.contains(*next)) *out++ = *next;
        }
        return size_t(out - found.data());
    }
};

struct roaring_contender {
    std::array<roaring_bitmap_t *, 3> tags{roaring_bitmap_create(), roaring_bitmap_create(),
                                           roaring_bitmap_create()};
    std::vector<uint32_t> found;

    roaring_contender(const world_size &size, const memberships &added) : found(size.objects) {
        for (membership item : added) {
            if (item.tag < tags.size()) roaring_bitmap_add(tags[item.tag], item.object);
        }
    }
    roaring_contender(const roaring_contender &) = delete;
    roaring_contender &operator=(const roaring_contender &) = delete;
    ~roaring_contender() {
        for (roaring_bitmap_t *tag : tags) roaring_bitmap_free(tag);
    }

    size_t list() {
        roaring_bitmap_t *matches = roaring_bitmap_and(tags[0], tags[1]);
        roaring_bitmap_andnot_inplace(matches, tags[2]);
        roaring_bitmap_to_uint32_array(matches, found.data());
        size_t count = roaring_bitmap_get_cardinality(matches);
        roaring_bitmap_free(matches);
        return count;
    }
};

// The loop that a programmer writes for this one query. Its answers are bare 32-bit indices.
struct bitset_contender {
    std::array<std::vector<uint64_t>, 3> tags;
    std::vector<uint32_t> found;

    bitset_contender(const world_size &size, const memberships &added) : found(size.objects) {
        for (auto &words : tags) words.resize((size.objects + 63) / 64);
        for (membership item : added) {
            if (item.tag < tags.size()) tags[item.tag][item.object / 64] |= uint64_t{1} << item.object % 64;
        }
    }

#ifdef __x86_64__
    [[gnu::target("avx2,bmi,bmi2,popcnt")]]
#endif
    size_t
    list() {
        const uint64_t *required = tags[0].data(), *also_required = tags[1].data(),
                       *excluded = tags[2].data();
        uint32_t *out = found.data();
        for (size_t word = 0, word_count = tags[0].size(); word < word_count; word++) {
            for (uint64_t bits = required[word] & also_required[word] & ~excluded[word]; bits;
                 bits &= bits - 1)
                *out++ = uint32_t(word * 64) + uint32_t(__builtin_ctzll(bits));
        }
        return size_t(out - found.data());
    }
};

template <auto List, class Contender>
std::function<double()> timed(Contender &contender) {
    return [&] { return mean_seconds([&] { bench::keep((contender.*List)()); }); };
}

// The slots of a contender's matches, in ascending order.
template <class Contender>
std::vector<uint32_t> answer_of(Contender &contender) {
    std::vector<uint32_t> slots(contender.list());
    for (size_t i = 0; i < slots.size(); i++) slots[i] = uint32_t(contender.found[i]);
    std::sort(slots.begin(), slots.end());
    return slots;
}

// Prints a row against the fastest of the three peers, and returns its value.
double compare_one_off_query(const world_size &size, const std::string &label, double density) {
    memberships added = query_workload(size, density);
    gsys_contender gsys_side(size, added);
    entt_contender view(size, added);
    roaring_contender roaring(size, added);
    bitset_contender bitsets(size, added);
    std::vector<uint32_t> answer = answer_of(gsys_side);
    bench::check(answer == answer_of(view) && answer == answer_of(roaring) && answer == answer_of(bitsets),
                 "one-off query");

    auto times =
        bench::medians({timed<&gsys_contender::list>(gsys_side), timed<&entt_contender::list>(view),
                        timed<&roaring_contender::list>(roaring), timed<&bitset_contender::list>(bitsets)},
                       9);
    const char *const names[] = {"gsys", "an EnTT view", "CRoaring", "plain bitsets"};
    auto best = size_t(std::min_element(times.begin() + 1, times.end()) - times.begin());
    bench::versus(size.prefix + label, times[0], times[best], names[best]);
    return times[best] / times[0];
}

} // namespace

void bench_query(const world_size &size, const std::string &label, double density, bool is_shuffled) {
    std::string name = size.prefix + "query-" + label + (is_shuffled ? "-shuffled" : "-ordered");
    if (!bench::wanted(name)) return;
    memberships added = query_workload(size, density);
    if (is_shuffled) added = shuffled(added, 8);
    gsys_contender gsys_side(size, added);
    entt_contender entt_side(size, added);
    bench::check(answer_of(gsys_side) == answer_of(entt_side) && entt_side.list_by_hand() == entt_side.list(),
                 "query");
    auto times =
        bench::medians({timed<&gsys_contender::list>(gsys_side), timed<&entt_contender::list>(entt_side),
                        timed<&entt_contender::list_by_hand>(entt_side)},
                       9);
    bench::versus(name, times[0], std::min(times[1], times[2]), entt_name, size.bound_at_a_million(2.5));
}

void bench_one_off_queries() {
    if (!bench::wanted("index/one-off-query")) return;
    const world_size small{2'000, "index/one-off-query-2k-"}, medium{20'000, "index/one-off-query-20k-"},
        large{million, "index/one-off-query-1M-"};
    std::vector<double> ratios;
    for (const world_size &size : {small, medium, large}) {
        ratios.push_back(compare_one_off_query(size, "50%", 0.5));
        ratios.push_back(compare_one_off_query(size, "5%", 0.05));
    }
    ratios.push_back(compare_one_off_query(large, "0.1%", 0.001));
    bench::row("index/one-off-query", bench::geometric_mean(ratios),
               "the geometric mean, against the best peer of each case", bench::at_least(1));
}
