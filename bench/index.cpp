// The object index against EnTT, whose named storages of no type are its fastest form of tag.
//
// EnTT is built without signals, its storages are looked up once, and it carries no id for an object.
// Both sides get their calls in the same order: "ordered" goes object by object, "shuffled" at random.
#include "bench.hpp"

#include <gsys/index.h>

#define ENTT_NO_MIXIN
#include <entt/entity/registry.hpp>

#include <memory>
#include <random>

namespace {

constexpr uint32_t million = 1'000'000;
uint32_t object_count; // main sets this and the next for each size of world
std::string row_prefix;
constexpr uint32_t tag_count = 64;
constexpr uint32_t tags_per_object = 4;
const char *const peer = "EnTT " ENTT_VERSION;

// The bounds apply only to the world of a million objects.
bench::bound bound_at_a_million(double ratio) {
    return object_count == million ? bench::at_least(ratio) : bench::bound{};
}

// ---- The two sides ----

size_t entt_bytes = 0;

template <class T>
struct counting_allocator {
    using value_type = T;
    counting_allocator() = default;
    template <class Other>
    counting_allocator(const counting_allocator<Other> &) {}
    bool operator==(const counting_allocator &) const = default;

    // Both sides use one allocator, so that page faults cost them the same.
    T *allocate(size_t count) {
        const gsys_allocator *source = gsys_allocator_default();
        entt_bytes += count * sizeof(T);
        return static_cast<T *>(source->allocate(source->user, count * sizeof(T) + !count, 16));
    }
    void deallocate(T *block, size_t count) {
        const gsys_allocator *source = gsys_allocator_default();
        entt_bytes -= count * sizeof(T);
        if (block) source->release(source->user, block, count * sizeof(T) + !count, 16);
    }
};

using registry_type = entt::basic_registry<entt::entity, counting_allocator<entt::entity>>;
using storage_type = registry_type::storage_for_type<void>;

// Both worlds number their objects from 0, and offer the same calls.
struct entt_world {
    using handle = entt::entity;
    registry_type registry;
    std::vector<storage_type *> tags;

    explicit entt_world(uint32_t count) {
        for (uint32_t i = 0; i < count; i++) tags.push_back(&registry.storage<void>(i));
    }
    void reserve() { registry.storage<entt::entity>().reserve(object_count); }
    handle create(uint32_t) { return registry.create(); }
    void destroy(handle object) { registry.destroy(object); }
    void tag(handle object, uint32_t tag) { tags[tag]->emplace(object); }
    void untag(handle object, uint32_t tag) { tags[tag]->erase(object); }
    bool has(handle object, uint32_t tag) const { return tags[tag]->contains(object); }
    size_t count(uint32_t tag) const { return tags[tag]->size(); }
};

struct gsys_world {
    using handle = gsys_object;
    std::unique_ptr<gsys_index, decltype(&gsys_index_destroy)> owner{nullptr, gsys_index_destroy};
    gsys_index *index = nullptr;
    std::vector<gsys_tag> tags;

    explicit gsys_world(uint32_t count) : tags(count) {
        bench::ok(gsys_index_create(nullptr, &index));
        owner.reset(index);
        for (uint32_t i = 0; i < count; i++) {
            bench::ok(gsys_index_define_tag(index, ("tag" + std::to_string(i)).c_str(), &tags[i]));
        }
    }
    void reserve() { bench::ok(gsys_index_reserve(index, object_count)); }
    handle create(uint32_t id) {
        handle object;
        bench::ok(gsys_index_add(index, id, &object));
        return object;
    }
    void destroy(handle object) { bench::ok(gsys_index_remove(index, object)); }
    void tag(handle object, uint32_t tag) { bench::ok(gsys_index_tag(index, object, tags[tag])); }
    void untag(handle object, uint32_t tag) { bench::ok(gsys_index_untag(index, object, tags[tag])); }
    bool has(handle object, uint32_t tag) const { return gsys_index_has(index, object, tags[tag]); }
    size_t count(uint32_t tag) const { return gsys_index_member_count(index, tags[tag]); }
};

// ---- Workloads ----

struct membership {
    uint32_t object;
    uint32_t tag;
};
using memberships = std::vector<membership>;

template <class Items>
Items shuffled(Items items, uint32_t seed) {
    std::shuffle(items.begin(), items.end(), std::mt19937(seed));
    return items;
}

// Each object gets different tags, drawn evenly.
memberships random_memberships(uint32_t tags, uint32_t seed) {
    std::mt19937 random(seed);
    memberships result;
    for (uint32_t object = 0; object < object_count; object++) {
        for (uint32_t added = 0; added < tags_per_object;) {
            auto tag = static_cast<uint32_t>(random() % tags);
            auto same = [&](membership other) { return other.tag == tag; };
            if (std::any_of(result.end() - added, result.end(), same)) continue;
            result.push_back({object, tag});
            added++;
        }
    }
    return result;
}

template <class World>
struct populated : World {
    std::vector<typename World::handle> objects;

    populated(uint32_t tag_total, const memberships &added) : World(tag_total), objects(object_count) {
        for (uint32_t i = 0; i < object_count; i++) objects[i] = this->create(i);
        for (membership item : added) this->tag(objects[item.object], item.tag);
    }

    uint64_t digest() const {
        uint64_t sum = 0;
        for (uint32_t tag = 0; tag < this->tags.size(); tag++) sum = sum * 31 + this->count(tag);
        return sum;
    }
};

struct outcome {
    double seconds;
    uint64_t answer;
};

struct step {
    std::string name;
    size_t calls;
    bench::bound limit;
};

// Runs `work` for each kind of world. It gives an outcome for each step, and each step becomes a row.
template <class Work>
void compare(const std::vector<step> &steps, Work work) {
    auto wanted = [](const step &item) { return bench::wanted(row_prefix + item.name); };
    if (std::none_of(steps.begin(), steps.end(), wanted)) return;
    std::vector<std::vector<outcome>> gsys_side, entt_side;
    for (size_t run = 0; run < 5; run++) {
        gsys_side.push_back(work.template operator()<gsys_world>());
        entt_side.push_back(work.template operator()<entt_world>());
    }
    for (size_t i = 0; i < steps.size(); i++) {
        auto median = [&](std::vector<std::vector<outcome>> &runs) {
            std::sort(runs.begin(), runs.end(),
                      [&](auto &left, auto &right) { return left[i].seconds < right[i].seconds; });
            return runs[runs.size() / 2][i].seconds / double(steps[i].calls);
        };
        bench::check(gsys_side[0][i].answer == entt_side[0][i].answer, steps[i].name.c_str());
        bench::versus(row_prefix + steps[i].name, median(gsys_side), median(entt_side), peer, steps[i].limit);
    }
}

// ---- Edits ----

void bench_creation(const std::string &name, bool reserved) {
    compare({{name, object_count, bound_at_a_million(0.9)}}, [&]<class World>() {
        World world(tag_count);
        std::vector<typename World::handle> objects(object_count);
        if (reserved) world.reserve();
        double time = bench::seconds([&] {
            for (uint32_t i = 0; i < object_count; i++) objects[i] = world.create(i);
        });
        return std::vector<outcome>{{time, static_cast<uint32_t>(objects.back())}};
    });
}

void bench_tagging(const std::string &suffix, uint32_t tags, bool shuffle) {
    auto limit = [&](double value) { return tags == tag_count ? bound_at_a_million(value) : bench::bound{}; };
    memberships added = random_memberships(tags, 1), tested = random_memberships(tags, 2), removed = added;
    if (shuffle) {
        added = shuffled(added, 3);
        tested = shuffled(tested, 4);
        removed = shuffled(removed, 5);
    }
    std::vector<step> steps{{"add-" + suffix, added.size(), limit(0.9)},
                            {"has-" + suffix, tested.size(), limit(0.9)},
                            {"has-one-tag-" + suffix, tested.size(), {}},
                            {"remove-" + suffix, removed.size(), limit(4)}};
    compare(steps, [&]<class World>() {
        populated<World> world(tags, {});
        auto time_each = [&](const memberships &items, auto call) {
            // Laid out beforehand and tightly, so that the benchmark's own tables stay out of the time.
            std::vector<typename World::handle> objects;
            std::vector<uint8_t> numbers;
            for (membership item : items) {
                objects.push_back(world.objects[item.object]);
                numbers.push_back(static_cast<uint8_t>(item.tag));
            }
            uint64_t true_count = 0;
            double time = bench::seconds([&] {
                uint64_t sum = 0;
                const uint8_t *number = numbers.data();
                for (auto object : objects) sum += call(object, *number++);
                true_count = sum;
            });
            return outcome{time, true_count + world.digest()};
        };
        return std::vector{
            time_each(added, [&](auto object, uint32_t tag) { return world.tag(object, tag), false; }),
            time_each(tested, [&](auto object, uint32_t tag) { return world.has(object, tag); }),
            time_each(tested, [&](auto object, uint32_t) { return world.has(object, 0); }),
            time_each(removed, [&](auto object, uint32_t tag) { return world.untag(object, tag), false; })};
    });
}

void bench_destruction(const std::string &name, bool shuffle) {
    memberships added = random_memberships(tag_count, 1);
    compare({{name, object_count, bound_at_a_million(8)}}, [&]<class World>() {
        populated<World> world(tag_count, added);
        auto to_destroy = shuffle ? shuffled(world.objects, 6) : world.objects;
        double time = bench::seconds([&] {
            for (auto object : to_destroy) world.destroy(object);
        });
        return std::vector<outcome>{{time, world.digest()}};
    });
}

// ---- Queries ----

// The mean time of `work`, over enough calls to take a few milliseconds.
template <class Work>
double mean_seconds(Work &&work) {
    auto repeats = static_cast<uint32_t>(0.003 / std::max(bench::seconds(work), 1e-7)) + 1;
    return bench::seconds([&] {
               for (uint32_t i = 0; i < repeats; i++) work();
           }) /
           repeats;
}

// Tags 0, 1 and 2 are each given to an object with the same chance. Both sides fill an array.
void bench_query(const std::string &label, double density, bool shuffle) {
    std::string name = row_prefix + "query-" + label + (shuffle ? "-shuffled" : "-ordered");
    if (!bench::wanted(name)) return;
    std::mt19937 random(7);
    memberships added = random_memberships(tag_count, 1);
    std::erase_if(added, [](membership item) { return item.tag < 3; });
    for (uint32_t i = 0; i < object_count * 3; i++) {
        if (std::bernoulli_distribution(density)(random)) added.push_back({i / 3, i % 3});
    }
    if (shuffle) added = shuffled(added, 8);
    populated<gsys_world> gsys_side(tag_count, added);
    populated<entt_world> entt_side(tag_count, added);

    gsys_index_query query{sizeof query, 2, 0, 1, &gsys_side.tags[0], nullptr, &gsys_side.tags[2]};
    storage_type &required = *entt_side.tags[0], &also_required = *entt_side.tags[1],
                 &excluded = *entt_side.tags[2];
    entt::basic_view<entt::get_t<storage_type, storage_type>, entt::exclude_t<storage_type>> view{
        required, also_required, excluded};
    std::vector<gsys_object> found(object_count);
    std::vector<entt::entity> expected(object_count);
    uint32_t found_count = 0;
    entt::entity *end = nullptr;
    auto list = [&] {
        bench::ok(gsys_index_list(gsys_side.index, &query, found.data(), object_count, &found_count));
    };
    auto by_view = [&] {
        entt::entity *out = expected.data();
        view.each([&](entt::entity object) { *out++ = object; });
        bench::keep(end = out);
    };
    auto by_hand = [&] {
        entt::entity *out = expected.data();
        for (const entt::entity *next = required.data(), *last = next + required.size(); next != last;
             next++) {
            if (also_required.contains(*next) && !excluded.contains(*next)) *out++ = *next;
        }
        bench::keep(end = out);
    };
    auto times = bench::medians({[&] { return mean_seconds(list); }, [&] { return mean_seconds(by_view); },
                                 [&] { return mean_seconds(by_hand); }},
                                9);

    std::sort(expected.data(), end);
    auto same = [](gsys_object item, entt::entity other) { return uint32_t(item) == entt::to_entity(other); };
    bench::check(std::equal(found.data(), found.data() + found_count, expected.data(), end, same), "query");
    bench::versus(name, times[0], std::min(times[1], times[2]), peer, bound_at_a_million(2.5));
}

// Each side adds up the handles of all the members of one tag.
void bench_iteration() {
    const std::string name = row_prefix + "iterate-";
    if (!bench::wanted(name + "unchanged " + name + "changed " + name + "safely")) return;
    memberships added = random_memberships(tag_count, 1);
    populated<gsys_world> gsys_side(tag_count, added);
    populated<entt_world> entt_side(tag_count, added);
    membership sample = added.back();
    gsys_index_query query{sizeof query, 1, 0, 0, &gsys_side.tags[sample.tag], nullptr, nullptr};
    gsys_index_iterator *iterator;
    bench::ok(gsys_index_iterator_create(nullptr, &iterator));

    uint64_t sums[3] = {};
    auto by_array = [&] {
        const gsys_object *objects;
        uint32_t count;
        bench::ok(gsys_index_members(gsys_side.index, gsys_side.tags[sample.tag], &objects, &count));
        uint64_t sum = 0;
        for (const gsys_object *next = objects, *end = next + count; next != end; next++)
            sum += uint32_t(*next);
        bench::keep(sums[0] = sum);
    };
    auto after_a_change = [&] {
        gsys_side.untag(gsys_side.objects[sample.object], sample.tag);
        gsys_side.tag(gsys_side.objects[sample.object], sample.tag);
        by_array();
    };
    auto by_iterator = [&] {
        bench::ok(gsys_index_iterate(gsys_side.index, &query, iterator));
        uint64_t sum = 0;
        while (gsys_object object = gsys_index_next(gsys_side.index, iterator)) sum += uint32_t(object);
        bench::keep(sums[1] = sum);
    };
    auto by_storage = [&] {
        const storage_type &storage = *entt_side.tags[sample.tag];
        uint64_t sum = 0;
        for (const entt::entity *next = storage.data(), *end = next + storage.size(); next != end; next++) {
            sum += uint32_t(*next);
        }
        bench::keep(sums[2] = sum);
    };
    auto times = bench::medians(
        {[&] { return mean_seconds(by_storage); }, [&] { return mean_seconds(by_array); },
         [&] { return mean_seconds(after_a_change); }, [&] { return mean_seconds(by_iterator); }},
        15);
    gsys_index_iterator_destroy(iterator);
    bench::check(sums[0] == sums[2] && sums[1] == sums[2], "iteration");
    bench::versus(name + "unchanged", times[1], times[0], peer, bound_at_a_million(0.8));
    bench::versus(name + "changed", times[2], times[0], peer);
    bench::versus(name + "safely", times[3], times[0], peer);
}

// ---- Memory ----

void report_memory() {
    if (!bench::wanted("index/bytes-per-object index/bytes-per-small-tag")) return;
    memberships added = random_memberships(tag_count, 1);
    populated<gsys_world> gsys_side(tag_count, added);
    populated<entt_world> entt_side(tag_count, added);
    std::string detail = std::string(peer) + " " + std::to_string(entt_bytes / object_count);
    auto bytes = [&] { return double(gsys_index_memory(gsys_side.index)) / object_count; };
    bench::row("index/bytes-per-object", bytes(), detail, bench::at_most(48));
    for (gsys_tag tag : gsys_side.tags) {
        const gsys_object *objects;
        uint32_t count;
        bench::ok(gsys_index_members(gsys_side.index, tag, &objects, &count));
    }
    bench::row("index/bytes-per-object-with-64-arrays", bytes(), detail);

    constexpr uint32_t small_tags = 100'000;
    memberships few;
    std::mt19937 random(9);
    for (uint32_t i = 0; i < small_tags * 4; i++) few.push_back({uint32_t(random() % object_count), i / 4});
    populated<gsys_world> bare(0, {}), tagged(small_tags, few);
    bench::row("index/bytes-per-small-tag",
               double(gsys_index_memory(tagged.index) - gsys_index_memory(bare.index)) / small_tags,
               "100,000 tags of 4 members, names included");
}

} // namespace

int main() {
    // A size that games usually have. These rows exercise the fast paths of src/index.
    object_count = 20'000;
    row_prefix = "index/20k-";
    bench_query("50%", 0.5, true);
    bench_query("5%", 0.05, true);
    bench_query("1%", 0.01, true);
    bench_creation("create", false);
    bench_tagging("shuffled", tag_count, true);
    bench_tagging("128-tags", 128, true);
    bench_destruction("destroy-shuffled", true);
    bench_iteration();

    object_count = 200'000;
    row_prefix = "index/200k-";
    bench_query("0.2%", 0.002, true);

    object_count = million;
    row_prefix = "index/";
    for (bool shuffle : {true, false}) {
        bench_query("50%", 0.5, shuffle);
        bench_query("5%", 0.05, shuffle);
        bench_query("0.1%", 0.001, shuffle);
    }
    bench_creation("create", false);
    bench_creation("create-reserved", true);
    bench_tagging("shuffled", tag_count, true);
    bench_tagging("ordered", tag_count, false);
    bench_tagging("128-tags", 128, true);
    bench_destruction("destroy-shuffled", true);
    bench_destruction("destroy-ordered", false);
    bench_iteration();
    report_memory();
}
