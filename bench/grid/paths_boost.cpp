// Boost's A* on a compressed graph built beforehand. Between searches only the cells visited are reset.
#include "paths_peers.hpp"

#include <boost/graph/astar_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

#include <memory>

namespace paths {
namespace {

struct step {
    uint32_t cost;
};

using graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, step,
                                                 boost::no_property, uint32_t, uint32_t>;

// Boost's way to stop a search.
struct goal_reached {};

struct visitor : boost::default_astar_visitor {
    uint32_t goal;
    std::vector<uint32_t> *visited;

    void discover_vertex(uint32_t vertex, const graph &) const { visited->push_back(vertex); }
    void examine_vertex(uint32_t vertex, const graph &) const {
        if (vertex == goal) throw goal_reached();
    }
};

graph graph_of(const terrain &ground) {
    std::vector<std::pair<uint32_t, uint32_t>> edges;
    std::vector<step> steps;
    for (int y = 0; y < ground.height; y++) {
        for (int x = 0; x < ground.width; x++) {
            for (int neighbour = 0; neighbour < 9; neighbour++) {
                int dx = neighbour % 3 - 1, dy = neighbour / 3 - 1;
                if (neighbour == 4 || !ground.step(x, y, dx, dy)) continue;
                edges.emplace_back(ground.index(x, y), ground.index(x + dx, y + dy));
                steps.push_back({ground.step(x, y, dx, dy)});
            }
        }
    }
    return {boost::edges_are_sorted, edges.begin(), edges.end(), steps.begin(),
            static_cast<uint32_t>(ground.costs.size())};
}

struct boost_astar {
    const terrain &ground;
    graph steps = graph_of(ground);
    std::vector<uint32_t> distances = std::vector<uint32_t>(ground.costs.size(), GSYS_NONE);
    std::vector<uint32_t> f_costs = distances, parents = distances, visited = {}, path = {};
    std::vector<boost::default_color_type> colours = std::vector(ground.costs.size(), boost::white_color);

    uint32_t find(const path_request &request) {
        for (uint32_t vertex : visited) {
            distances[vertex] = f_costs[vertex] = GSYS_NONE;
            colours[vertex] = boost::white_color;
        }
        visited.clear();
        uint32_t start = ground.index(request.from.x, request.from.y),
                 goal = ground.index(request.to.x, request.to.y);
        auto heuristic = [&](uint32_t vertex) {
            return octile(static_cast<int>(vertex) % ground.width - request.to.x,
                          static_cast<int>(vertex) / ground.width - request.to.y);
        };
        distances[start] = 0;
        f_costs[start] = heuristic(start);
        try {
            boost::astar_search_no_init(steps, start, heuristic, visitor{{}, goal, &visited}, parents.data(),
                                        f_costs.data(), distances.data(), boost::get(&step::cost, steps),
                                        colours.data(), boost::get(boost::vertex_index, steps), std::less<>(),
                                        boost::closed_plus<uint32_t>(), GSYS_NONE, 0u);
        } catch (const goal_reached &) {
            for (path.assign(1, goal); path.back() != start;) path.push_back(parents[path.back()]);
            std::reverse(path.begin(), path.end());
        }
        return distances[goal];
    }
};

} // namespace

finder boost_finder(const terrain &ground) {
    return [search = std::make_shared<boost_astar>(boost_astar{ground})](const path_request &request) {
        return search->find(request);
    };
}

} // namespace paths
