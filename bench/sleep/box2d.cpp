// Box2D's dynamic tree, as an index of all entities. It is 2D only.
#include "world.hpp"

#include <box2d/b2_dynamic_tree.h>

#include <algorithm>
#include <cmath>

namespace {

// Box2D widens every box by 0.1, which also covers the rounding to floats.
b2AABB box_of(const point &position, double half) {
    return {{static_cast<float>(position[0] - half), static_cast<float>(position[1] - half)},
            {static_cast<float>(position[0] + half), static_cast<float>(position[1] + half)}};
}

class box2d_tree final : public spatial_tree {
    b2DynamicTree tree;
    std::vector<int32> proxies;
    double slack;

    struct collector {
        const b2DynamicTree &tree;
        std::vector<uint32_t> &found;

        bool QueryCallback(int32 proxy) {
            found.push_back(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(tree.GetUserData(proxy))));
            return true;
        }
    };

public:
    box2d_tree(const world &start, double allowed) : slack(allowed) {
        for (uintptr_t entity = 0; entity < start.positions.size(); entity++) {
            proxies.push_back(
                tree.CreateProxy(box_of(start.positions[entity], 0), reinterpret_cast<void *>(entity)));
        }
    }

    // Box2D stretches a box ahead by four times the displacement that it is given.
    void move(uint32_t entity, const point &from, const point &to) override {
        double stretch = std::max(1.0, slack / b2_aabbMultiplier / std::sqrt(distance_squared(from, to)));
        b2Vec2 ahead(static_cast<float>((to[0] - from[0]) * stretch),
                     static_cast<float>((to[1] - from[1]) * stretch));
        b2AABB box = box_of(to, 0);
        if (slack == 0 || !tree.GetFatAABB(proxies[entity]).Contains(box))
            tree.MoveProxy(proxies[entity], box, ahead);
    }

    void search(const point &position, double range, std::vector<uint32_t> &found) override {
        collector into{tree, found};
        tree.Query(&into, box_of(position, range + 0.01));
    }
};

} // namespace

std::unique_ptr<spatial_tree> make_box2d_tree(const world &start, double slack) {
    return std::make_unique<box2d_tree>(start, slack);
}
