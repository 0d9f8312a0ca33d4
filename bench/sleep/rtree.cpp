// Boost's R-tree, bulk-loaded: as an index of the sleeping entities alone, and as an index of all entities.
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

template <size_t Dimensions>
struct space {
    using tree_point = bg::model::point<double, Dimensions, bg::cs::cartesian>;
    using box = bg::model::box<tree_point>;

    static tree_point tree_point_of(const point &position, double shift = 0) {
        tree_point value(position[0] + shift, position[1] + shift);
        if constexpr (Dimensions == 3) bg::set<2>(value, position[2] + shift);
        return value;
    }

    // Slightly wider than the range, so that rounding loses nothing.
    static box box_of(const point &position, double range) {
        return {tree_point_of(position, -range - 1e-6), tree_point_of(position, range + 1e-6)};
    }

    static point point_of(const tree_point &value) {
        point position{bg::get<0>(value), bg::get<1>(value), 0};
        if constexpr (Dimensions == 3) position[2] = bg::get<2>(value);
        return position;
    }
};

// Each observer searches the tree, and the entities that it wakes are removed from the tree. Awake entities
// are in a dense array, and each first tests the observer that last kept it awake. With one range for all,
// the tree holds points. With mixed ranges, it holds each entity's bounding box.
template <size_t Dimensions, bool HasMixedRanges>
class rtree_of_sleepers final : public contender {
    using geometry = space<Dimensions>;
    using shape = std::conditional_t<HasMixedRanges, typename geometry::box, typename geometry::tree_point>;
    using value = std::pair<shape, uint32_t>;

    struct body {
        point position;
        float range;
        uint32_t entity;
    };

    bgi::rtree<value, split> tree;
    std::vector<body> sleeping; // read only for mixed ranges
    std::vector<body> awake;
    std::vector<uint32_t> last_observers;
    std::vector<value> woken;
    float range;

    static value value_of(const body &entry) {
        if constexpr (HasMixedRanges) {
            return {geometry::box_of(entry.position, entry.range), entry.entity};
        } else {
            return {geometry::tree_point_of(entry.position), entry.entity};
        }
    }

    body body_of(const value &entry) const {
        if constexpr (HasMixedRanges) {
            return sleeping[entry.second];
        } else {
            return {geometry::point_of(entry.first), range, entry.second};
        }
    }

    void put_to_sleep(const std::vector<point> &moved, const std::vector<point> &observers,
                      event_digest &events) {
        for (size_t i = awake.size(); i--;) {
            body &entry = awake[i];
            entry.position = moved[i];
            if (within(entry.position, observers[last_observers[i]], entry.range)) continue;
            uint32_t last_observer = 0;
            while (last_observer < observers.size() &&
                   !within(entry.position, observers[last_observer], entry.range))
                last_observer++;
            last_observers[i] = last_observer;
            if (last_observer < observers.size()) continue;
            events.add(false, entry.entity);
            tree.insert(value_of(entry));
            if (HasMixedRanges) sleeping[entry.entity] = entry;
            entry = awake.back();
            last_observers[i] = last_observers.back();
            awake.pop_back();
            last_observers.pop_back();
        }
    }

    void wake(const point &position, uint32_t observer, event_digest &events) {
        auto consider = boost::make_function_output_iterator([&](const value &found) {
            body entry = body_of(found);
            if (!within(entry.position, position, entry.range)) return;
            woken.push_back(found);
            awake.push_back(entry);
            last_observers.push_back(observer);
            events.add(true, entry.entity);
        });
        woken.clear();
        tree.query(bgi::intersects(geometry::box_of(position, HasMixedRanges ? 0 : range)), consider);
        tree.remove(woken.begin(), woken.end());
    }

public:
    explicit rtree_of_sleepers(const world &start) : range(start.ranges[0]) {
        std::vector<value> values;
        for (uint32_t entity = 0; entity < start.positions.size(); entity++) {
            body entry{start.positions[entity], start.ranges[entity], entity};
            values.push_back(value_of(entry));
            if (HasMixedRanges) sleeping.push_back(entry);
        }
        tree = decltype(tree)(values);
    }

    void list_awake(std::vector<uint32_t> &entities) override {
        for (const body &entry : awake) entities.push_back(entry.entity);
    }

    event_digest tick(const std::vector<point> &moved, const std::vector<point> &observers) override {
        event_digest events;
        put_to_sleep(moved, observers, events);
        for (uint32_t observer = 0; observer < observers.size(); observer++) {
            wake(observers[observer], observer, events);
        }
        return events;
    }
};

template <size_t Dimensions>
class rtree_of_all final : public spatial_tree {
    using geometry = space<Dimensions>;
    using value = std::pair<typename geometry::tree_point, uint32_t>;

    bgi::rtree<value, split> tree;
    std::vector<point> inserted_at;
    double slack;

public:
    rtree_of_all(const world &start, double allowed) : inserted_at(start.positions), slack(allowed) {
        std::vector<value> values;
        for (uint32_t entity = 0; entity < inserted_at.size(); entity++)
            values.emplace_back(geometry::tree_point_of(inserted_at[entity]), entity);
        tree = decltype(tree)(values);
    }

    void move(uint32_t entity, const point &, const point &to) override {
        if (within(inserted_at[entity], to, slack)) return;
        tree.remove(value{geometry::tree_point_of(inserted_at[entity]), entity});
        tree.insert(value{geometry::tree_point_of(to), entity});
        inserted_at[entity] = to;
    }

    void search(const point &position, double range, std::vector<uint32_t> &found) override {
        auto consider = boost::make_function_output_iterator([&](const value &entry) {
            if (within(geometry::point_of(entry.first), position, range + slack + 1e-6))
                found.push_back(entry.second);
        });
        tree.query(bgi::intersects(geometry::box_of(position, range + slack)), consider);
    }
};

} // namespace

std::unique_ptr<contender> make_rtree_of_sleepers(const world &start) {
    if (start.mixed_ranges && start.dimensions == 2)
        return std::make_unique<rtree_of_sleepers<2, true>>(start);
    if (start.mixed_ranges) return std::make_unique<rtree_of_sleepers<3, true>>(start);
    if (start.dimensions == 2) return std::make_unique<rtree_of_sleepers<2, false>>(start);
    return std::make_unique<rtree_of_sleepers<3, false>>(start);
}

std::unique_ptr<spatial_tree> make_rtree(const world &start, double slack) {
    if (start.dimensions == 2) return std::make_unique<rtree_of_all<2>>(start, slack);
    return std::make_unique<rtree_of_all<3>>(start, slack);
}
