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

constexpr uint32_t object_count = 1'000'000;
constexpr uint32_t tag_count = 64;
constexpr uint32_t tags_per_object = 4;
const char *const peer = "EnTT " ENTT_VERSION;

// ---- The two sides ----

size_t entt_bytes = 0;

template <class T>
struct counting_allocator {
    using value_type = T;
    counting_allocator() = default;
    template <class Other>
    counting_allocator(const counting_allocator<Other> &) {}
    bool operator==(const counting_allocator &) const = default;

    // Both sides draw on one allocator, so that neither pays for page faults that the other is spared.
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
struct their_world {
    using handle = entt::entity;
    registry_type registry;
    std::vector<storage_type *> tags;

    explicit their_world(uint32_t count) {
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

struct our_world {
    using handle = gsys_object;
    std::unique_ptr<gsys_index, decltype(&gsys_index_destroy)> owner{nullptr, gsys_index_destroy};
    gsys_index *index = nullptr;
    std::vector<gsys_tag> tags;

    explicit our_world(uint32_t count) : tags(count) {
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
memberships spread(uint32_t tags, uint32_t seed) {
    std::mt19937 random(seed);
    memberships result;
    for (uint32_t object = 0; object < object_count; object++) {
        for (uint32_t given = 0; given < tags_per_object;) {
            auto tag = static_cast<uint32_t>(random() % tags);
            auto same = [&](membership other) { return other.tag == tag; };
            if (std::any_of(result.end() - given, result.end(), same)) continue;
            result.push_back({object, tag});
            given++;
        }
    }
    return result;
}

template <class World>
struct populated : World {
    std::vector<typename World::handle> objects;

    populated(uint32_t tag_total, const memberships &given) : World(tag_total), objects(object_count) {
        for (uint32_t i = 0; i < object_count; i++) objects[i] = this->create(i);
        for (membership item : given) this->tag(objects[item.object], item.tag);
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
    auto wanted = [](const step &one) { return bench::wanted("index/" + one.name); };
    if (std::none_of(steps.begin(), steps.end(), wanted)) return;
    std::vector<std::vector<outcome>> ours, theirs;
    for (size_t run = 0; run < 5; run++) {
        ours.push_back(work.template operator()<our_world>());
        theirs.push_back(work.template operator()<their_world>());
    }
    for (size_t i = 0; i < steps.size(); i++) {
        auto median = [&](std::vector<std::vector<outcome>> &runs) {
            std::sort(runs.begin(), runs.end(),
                      [&](auto &a, auto &b) { return a[i].seconds < b[i].seconds; });
            return runs[runs.size() / 2][i].seconds / double(steps[i].calls);
        };
        bench::check(ours[0][i].answer == theirs[0][i].answer, steps[i].name.c_str());
        bench::versus("index/" + steps[i].name, median(ours), median(theirs), peer, steps[i].limit);
    }
}

// ---- Edits ----

void creating(const std::string &name, bool reserved) {
    compare({{name, object_count, bench::at_least(0.9)}}, [&]<class World>() {
        World world(tag_count);
        std::vector<typename World::handle> objects(object_count);
        if (reserved) world.reserve();
        double time = bench::seconds([&] {
            for (uint32_t i = 0; i < object_count; i++) objects[i] = world.create(i);
        });
        return std::vector<outcome>{{time, static_cast<uint32_t>(objects.back())}};
    });
}

void retagging(const std::string &suffix, uint32_t tags, bool shuffle) {
    auto limit = [&](double value) { return tags == tag_count ? bench::at_least(value) : bench::bound{}; };
    memberships given = spread(tags, 1), asked = spread(tags, 2), taken = given;
    if (shuffle) given = shuffled(given, 3), asked = shuffled(asked, 4), taken = shuffled(taken, 5);
    std::vector<step> steps{{"add-" + suffix, given.size(), limit(0.9)},
                            {"has-" + suffix, asked.size(), limit(0.9)},
                            {"has-one-tag-" + suffix, asked.size(), {}},
                            {"remove-" + suffix, taken.size(), limit(4)}};
    compare(steps, [&]<class World>() {
        populated<World> world(tags, {});
        auto each = [&](const memberships &items, auto call) {
            // Laid out beforehand and tightly, so that the benchmark's own tables stay out of the time.
            std::vector<typename World::handle> objects;
            std::vector<uint8_t> numbers;
            for (membership item : items) {
                objects.push_back(world.objects[item.object]);
                numbers.push_back(static_cast<uint8_t>(item.tag));
            }
            uint64_t held = 0;
            double time = bench::seconds([&] {
                uint64_t sum = 0;
                const uint8_t *number = numbers.data();
                for (auto object : objects) sum += call(object, *number++);
                held = sum;
            });
            return outcome{time, held + world.digest()};
        };
        return std::vector{
            each(given, [&](auto object, uint32_t tag) { return world.tag(object, tag), false; }),
            each(asked, [&](auto object, uint32_t tag) { return world.has(object, tag); }),
            each(asked, [&](auto object, uint32_t) { return world.has(object, 0); }),
            each(taken, [&](auto object, uint32_t tag) { return world.untag(object, tag), false; })};
    });
}

void destroying(const std::string &name, bool shuffle) {
    memberships given = spread(tag_count, 1);
    compare({{name, object_count, bench::at_least(8)}}, [&]<class World>() {
        populated<World> world(tag_count, given);
        auto doomed = shuffle ? shuffled(world.objects, 6) : world.objects;
        double time = bench::seconds([&] {
            for (auto object : doomed) world.destroy(object);
        });
        return std::vector<outcome>{{time, world.digest()}};
    });
}

// ---- Queries ----

// The mean time of `work`, over enough calls to take a few milliseconds.
template <class Work>
double repeated(Work &&work) {
    auto repeats = static_cast<uint32_t>(0.003 / std::max(bench::seconds(work), 1e-7)) + 1;
    return bench::seconds([&] {
               for (uint32_t i = 0; i < repeats; i++) work();
           }) /
           repeats;
}

// Tags 0, 1 and 2 are each given to an object with the same chance. Both sides fill an array.
void querying(const std::string &label, double density, bool shuffle) {
    std::string name = "index/query-" + label + (shuffle ? "-shuffled" : "-ordered");
    if (!bench::wanted(name)) return;
    std::mt19937 random(7);
    memberships given = spread(tag_count, 1);
    std::erase_if(given, [](membership item) { return item.tag < 3; });
    for (uint32_t i = 0; i < object_count * 3; i++) {
        if (std::bernoulli_distribution(density)(random)) given.push_back({i / 3, i % 3});
    }
    if (shuffle) given = shuffled(given, 8);
    populated<our_world> ours(tag_count, given);
    populated<their_world> theirs(tag_count, given);

    gsys_index_query query{sizeof query, 2, 0, 1, &ours.tags[0], nullptr, &ours.tags[2]};
    storage_type &a = *theirs.tags[0], &b = *theirs.tags[1], &c = *theirs.tags[2];
    entt::basic_view<entt::get_t<storage_type, storage_type>, entt::exclude_t<storage_type>> view{a, b, c};
    std::vector<gsys_object> found(object_count);
    std::vector<entt::entity> expected(object_count);
    uint32_t found_count = 0;
    entt::entity *end = nullptr;
    auto list = [&] {
        bench::ok(gsys_index_list(ours.index, &query, found.data(), object_count, &found_count));
    };
    auto by_view = [&] {
        entt::entity *out = expected.data();
        view.each([&](entt::entity object) { *out++ = object; });
        bench::keep(end = out);
    };
    auto by_hand = [&] {
        entt::entity *out = expected.data();
        for (const entt::entity *at = a.data(), *last = at + a.size(); at != last; at++) {
            if (b.contains(*at) && !c.contains(*at)) *out++ = *at;
        }
        bench::keep(end = out);
    };
    auto times = bench::medians({[&] { return repeated(list); }, [&] { return repeated(by_view); },
                                 [&] { return repeated(by_hand); }},
                                9);

    std::sort(expected.data(), end);
    auto same = [](gsys_object one, entt::entity other) { return uint32_t(one) == entt::to_entity(other); };
    bench::check(std::equal(found.data(), found.data() + found_count, expected.data(), end, same), "query");
    bench::versus(name, times[0], std::min(times[1], times[2]), peer, bench::at_least(2.5));
}

// Each side hands every member of one tag to the same sum.
void iterating() {
    if (!bench::wanted("index/iterate-unchanged index/iterate-changed index/iterate-safely")) return;
    memberships given = spread(tag_count, 1);
    populated<our_world> ours(tag_count, given);
    populated<their_world> theirs(tag_count, given);
    membership some = given.back();
    gsys_index_query query{sizeof query, 1, 0, 0, &ours.tags[some.tag], nullptr, nullptr};
    gsys_index_iterator *iterator;
    bench::ok(gsys_index_iterator_create(nullptr, &iterator));

    uint64_t sums[3] = {};
    auto by_array = [&] {
        const gsys_object *objects;
        uint32_t count;
        bench::ok(gsys_index_members(ours.index, ours.tags[some.tag], &objects, &count));
        uint64_t sum = 0;
        for (const gsys_object *at = objects, *end = at + count; at != end; at++) sum += uint32_t(*at);
        bench::keep(sums[0] = sum);
    };
    auto after_a_change = [&] {
        ours.untag(ours.objects[some.object], some.tag);
        ours.tag(ours.objects[some.object], some.tag);
        by_array();
    };
    auto by_iterator = [&] {
        bench::ok(gsys_index_iterate(ours.index, &query, iterator));
        uint64_t sum = 0;
        while (gsys_object object = gsys_index_next(ours.index, iterator)) sum += uint32_t(object);
        bench::keep(sums[1] = sum);
    };
    auto by_storage = [&] {
        const storage_type &storage = *theirs.tags[some.tag];
        uint64_t sum = 0;
        for (const entt::entity *at = storage.data(), *end = at + storage.size(); at != end; at++) {
            sum += uint32_t(*at);
        }
        bench::keep(sums[2] = sum);
    };
    auto times =
        bench::medians({[&] { return repeated(by_storage); }, [&] { return repeated(by_array); },
                        [&] { return repeated(after_a_change); }, [&] { return repeated(by_iterator); }},
                       15);
    gsys_index_iterator_destroy(iterator);
    bench::check(sums[0] == sums[2] && sums[1] == sums[2], "iteration");
    bench::versus("index/iterate-unchanged", times[1], times[0], peer, bench::at_least(0.8));
    bench::versus("index/iterate-changed", times[2], times[0], peer);
    bench::versus("index/iterate-safely", times[3], times[0], peer);
}

// ---- Memory ----

void measuring() {
    if (!bench::wanted("index/bytes-per-object index/bytes-per-small-tag")) return;
    memberships given = spread(tag_count, 1);
    populated<our_world> ours(tag_count, given);
    populated<their_world> theirs(tag_count, given);
    std::string detail = std::string(peer) + " " + std::to_string(entt_bytes / object_count);
    auto bytes = [&] { return double(gsys_index_memory(ours.index)) / object_count; };
    bench::row("index/bytes-per-object", bytes(), detail, bench::at_most(48));
    for (gsys_tag tag : ours.tags) {
        const gsys_object *objects;
        uint32_t count;
        bench::ok(gsys_index_members(ours.index, tag, &objects, &count));
    }
    bench::row("index/bytes-per-object-with-64-arrays", bytes(), detail);

    constexpr uint32_t small_tags = 100'000;
    memberships few;
    std::mt19937 random(9);
    for (uint32_t i = 0; i < small_tags * 4; i++) few.push_back({uint32_t(random() % object_count), i / 4});
    populated<our_world> bare(0, {}), tagged(small_tags, few);
    bench::row("index/bytes-per-small-tag",
               double(gsys_index_memory(tagged.index) - gsys_index_memory(bare.index)) / small_tags,
               "100,000 tags of 4 members, names included");
}

} // namespace

int main() {
    for (bool shuffle : {true, false}) {
        querying("50%", 0.5, shuffle);
        querying("5%", 0.05, shuffle);
        querying("0.1%", 0.001, shuffle);
    }
    creating("create", false);
    creating("create-reserved", true);
    retagging("shuffled", tag_count, true);
    retagging("ordered", tag_count, false);
    retagging("128-tags", 128, true);
    destroying("destroy-shuffled", true);
    destroying("destroy-ordered", false);
    iterating();
    measuring();
}
