// Creating, tagging, testing and destroying objects, against EnTT.
//
// Both sides get their calls in the same order: "ordered" goes object by object, "shuffled" at random.
#include "worlds.hpp"

namespace {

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
void compare(const world_size &size, const std::vector<step> &steps, Work work) {
    auto wanted = [&](const step &item) { return bench::wanted(size.prefix + item.name); };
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
        bench::versus(size.prefix + steps[i].name, median(gsys_side), median(entt_side), entt_name,
                      steps[i].limit);
    }
}

} // namespace

void bench_creation(const world_size &size, const std::string &name, bool is_reserved) {
    compare(size, {{name, size.objects, size.bound_at_a_million(0.9)}}, [&]<class World>() {
        World world(tag_count);
        std::vector<typename World::handle> objects(size.objects);
        if (is_reserved) world.reserve(size.objects);
        double time = bench::seconds([&] {
            for (uint32_t i = 0; i < size.objects; i++) objects[i] = world.create(i);
        });
        return std::vector<outcome>{{time, static_cast<uint32_t>(objects.back())}};
    });
}

void bench_tagging(const world_size &size, const std::string &suffix, uint32_t tags, bool is_shuffled) {
    auto limit = [&](double value) {
        return tags == tag_count ? size.bound_at_a_million(value) : bench::bound{};
    };
    memberships added = random_memberships(size, tags, 1), tested = random_memberships(size, tags, 2),
                removed = added;
    if (is_shuffled) {
        added = shuffled(added, 3);
        tested = shuffled(tested, 4);
        removed = shuffled(removed, 5);
    }
    std::vector<step> steps{{"add-" + suffix, added.size(), limit(0.9)},
                            {"has-" + suffix, tested.size(), limit(0.9)},
                            {"has-one-tag-" + suffix, tested.size(), {}},
                            {"has-many-" + suffix, tested.size(), {}},
                            {"remove-" + suffix, removed.size(), limit(4)}};
    compare(size, steps, [&]<class World>() {
        populated<World> world(size, tags, {});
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
        auto time_has_many = [&] {
            std::vector<typename World::handle> objects;
            for (membership item : tested) objects.push_back(world.objects[item.object]);
            std::vector<uint8_t> answers(objects.size());
            double time = bench::seconds([&] { world.has_many(objects, 0, answers.data()); });
            return outcome{time, uint64_t(std::count(answers.begin(), answers.end(), 1))};
        };
        return std::vector{
            time_each(added, [&](auto object, uint32_t tag) { return world.tag(object, tag), false; }),
            time_each(tested, [&](auto object, uint32_t tag) { return world.has(object, tag); }),
            time_each(tested, [&](auto object, uint32_t) { return world.has(object, 0); }), time_has_many(),
            time_each(removed, [&](auto object, uint32_t tag) { return world.untag(object, tag), false; })};
    });
}

void bench_destruction(const world_size &size, const std::string &name, bool is_shuffled) {
    memberships added = random_memberships(size, tag_count, 1);
    compare(size, {{name, size.objects, size.bound_at_a_million(8)}}, [&]<class World>() {
        populated<World> world(size, tag_count, added);
        auto to_destroy = is_shuffled ? shuffled(world.objects, 6) : world.objects;
        double time = bench::seconds([&] {
            for (auto object : to_destroy) world.destroy(object);
        });
        return std::vector<outcome>{{time, world.digest()}};
    });
}
