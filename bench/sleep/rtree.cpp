// Boost's R-tree, bulk-loaded, as an index of the sleepers alone and as an index of everything.
#include "world.hpp"

#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/geometry.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/iterator/function_output_iterator.hpp>

namespace {

namespace bg = boost::geometry;
namespace bgi = boost::geometry::index;

// Of linear, quadratic and R*, with 8 to 32 entries, none was clearly quicker on these worlds.
using split = bgi::quadratic<16>;

template <size_t D>
struct space {
    using dot = bg::model::point<double, D, bg::cs::cartesian>;
    using box = bg::model::box<dot>;

    static dot dot_of(const point &at, double shift = 0) {
        dot own(at[0] + shift, at[1] + shift);
        if constexpr (D == 3) bg::set<2>(own, at[2] + shift);
        return own;
    }

    // A hair wider than the range, so that rounding loses nothing.
    static box box_of(const point &at, double range) {
        return {dot_of(at, -range - 1e-6), dot_of(at, range + 1e-6)};
    }

    static point point_of(const dot &own) {
        point at{bg::get<0>(own), bg::get<1>(own), 0};
        if constexpr (D == 3) at[2] = bg::get<2>(own);
        return at;
    }
};

// Each observer searches the tree, and what it wakes comes out. The awake are in a dense array, and each
// tries first the observer that last kept it up. With one range the tree holds points; with many, each
// range's box.
template <size_t D, bool Mixed>
class sleepers final : public contender {
    using in = space<D>;
    using shape = std::conditional_t<Mixed, typename in::box, typename in::dot>;
    using value = std::pair<shape, uint32_t>;

    struct body {
        point at;
        float range;
        uint32_t entity;
    };

    bgi::rtree<value, split> tree;
    std::vector<body> resting; // read only for mixed ranges
    std::vector<body> awake;
    std::vector<uint32_t> keepers;
    std::vector<value> woken;
    float range;

    static value value_of(const body &own) {
        if constexpr (Mixed) {
            return {in::box_of(own.at, own.range), own.entity};
        } else {
            return {in::dot_of(own.at), own.entity};
        }
    }

    body body_of(const value &own) const {
        if constexpr (Mixed) {
            return resting[own.second];
        } else {
            return {in::point_of(own.first), range, own.second};
        }
    }

    void put_to_sleep(const std::vector<point> &moved, const std::vector<point> &observers, answer &events) {
        for (size_t i = awake.size(); i--;) {
            body &own = awake[i];
            own.at = moved[i];
            if (within(own.at, observers[keepers[i]], own.range)) continue;
            uint32_t keeper = 0;
            while (keeper < observers.size() && !within(own.at, observers[keeper], own.range)) keeper++;
            keepers[i] = keeper;
            if (keeper < observers.size()) continue;
            events.add(false, own.entity);
            tree.insert(value_of(own));
            if (Mixed) resting[own.entity] = own;
            own = awake.back();
            keepers[i] = keepers.back();
            awake.pop_back();
            keepers.pop_back();
        }
    }

    void wake(const point &at, uint32_t observer, answer &events) {
        auto consider = boost::make_function_output_iterator([&](const value &found) {
            body own = body_of(found);
            if (!within(own.at, at, own.range)) return;
            woken.push_back(found);
            awake.push_back(own);
            keepers.push_back(observer);
            events.add(true, own.entity);
        });
        woken.clear();
        tree.query(bgi::intersects(in::box_of(at, Mixed ? 0 : range)), consider);
        tree.remove(woken.begin(), woken.end());
    }

public:
    explicit sleepers(const world &start) : range(start.ranges[0]) {
        std::vector<value> values;
        for (uint32_t entity = 0; entity < start.positions.size(); entity++) {
            body own{start.positions[entity], start.ranges[entity], entity};
            values.push_back(value_of(own));
            if (Mixed) resting.push_back(own);
        }
        tree = decltype(tree)(values);
    }

    void list_awake(std::vector<uint32_t> &entities) override {
        for (const body &own : awake) entities.push_back(own.entity);
    }

    answer tick(const std::vector<point> &moved, const std::vector<point> &observers) override {
        answer events;
        put_to_sleep(moved, observers, events);
        for (uint32_t observer = 0; observer < observers.size(); observer++) {
            wake(observers[observer], observer, events);
        }
        return events;
    }
};

template <size_t D>
class everything final : public tree_of_everything {
    using in = space<D>;
    using value = std::pair<typename in::dot, uint32_t>;

    bgi::rtree<value, split> tree;
    std::vector<point> filed;
    double slack;

public:
    everything(const world &start, double allowed) : filed(start.positions), slack(allowed) {
        std::vector<value> values;
        for (uint32_t entity = 0; entity < filed.size(); entity++)
            values.emplace_back(in::dot_of(filed[entity]), entity);
        tree = decltype(tree)(values);
    }

    void move(uint32_t entity, const point &, const point &to) override {
        if (within(filed[entity], to, slack)) return;
        tree.remove(value{in::dot_of(filed[entity]), entity});
        tree.insert(value{in::dot_of(to), entity});
        filed[entity] = to;
    }

    void search(const point &at, double range, std::vector<uint32_t> &found) override {
        auto consider = boost::make_function_output_iterator([&](const value &own) {
            if (within(in::point_of(own.first), at, range + slack + 1e-6)) found.push_back(own.second);
        });
        tree.query(bgi::intersects(in::box_of(at, range + slack)), consider);
    }
};

} // namespace

std::unique_ptr<contender> make_rtree_of_sleepers(const world &start) {
    if (start.mixed_ranges && start.dimensions == 2) return std::make_unique<sleepers<2, true>>(start);
    if (start.mixed_ranges) return std::make_unique<sleepers<3, true>>(start);
    if (start.dimensions == 2) return std::make_unique<sleepers<2, false>>(start);
    return std::make_unique<sleepers<3, false>>(start);
}

std::unique_ptr<tree_of_everything> make_rtree(const world &start, double slack) {
    if (start.dimensions == 2) return std::make_unique<everything<2>>(start, slack);
    return std::make_unique<everything<3>>(start, slack);
}
