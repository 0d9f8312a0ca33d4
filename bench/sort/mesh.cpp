// A whole mesh: the size and the accuracy of its direction tables, and the time of each way to order it.
#include "sort.hpp"

namespace {

using pair_list = std::vector<std::pair<uint32_t, uint32_t>>;

direction cross(const direction &a, const direction &b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

float dot(const direction &a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

direction normalized(direction a) {
    float length = std::sqrt(dot(a, a.data()));
    return {a[0] / length, a[1] / length, a[2] / length};
}

constexpr int screen_size = 1024;

// The vertices as seen along a direction, in pixels.
std::vector<std::array<double, 2>> project(const triangle_mesh &mesh, const direction &view_direction) {
    direction right = normalized(cross(view_direction, {0.3f, 0.9f, 0.1f})),
              up = normalized(cross(right, view_direction));
    std::vector<std::array<double, 2>> projected(mesh.vertex_count);
    double low[2] = {INFINITY, INFINITY}, extent = 0;
    for (size_t i = 0; i < projected.size(); i++) {
        projected[i] = {dot(right, mesh.positions + i * 3), dot(up, mesh.positions + i * 3)};
        for (size_t axis = 0; axis < 2; axis++) low[axis] = std::min(low[axis], projected[i][axis]);
    }
    for (const auto &point : projected) extent = std::max({extent, point[0] - low[0], point[1] - low[1]});
    for (auto &point : projected) {
        for (size_t axis = 0; axis < 2; axis++)
            point[axis] = (point[axis] - low[axis]) / extent * (screen_size - 1);
    }
    return projected;
}

// The pairs of triangles that cover a common pixel.
pair_list overlapping_pairs(const triangle_mesh &mesh, const direction &view_direction) {
    auto projected = project(mesh, view_direction);
    std::vector<uint32_t> last_fragments(size_t{screen_size} * screen_size, GSYS_NONE);
    pair_list fragments, pairs; // a fragment is a triangle and the pixel's earlier fragment
    for (uint32_t triangle = 0; triangle < mesh.triangle_count; triangle++) {
        const uint32_t *corners = mesh.indices + size_t{triangle} * 3;
        auto a = projected[corners[0]], b = projected[corners[1]], c = projected[corners[2]];
        auto [left, right] = std::minmax({a[0], b[0], c[0]});
        auto [top, bottom] = std::minmax({a[1], b[1], c[1]});
        for (int y = static_cast<int>(top); y <= bottom; y++) {
            for (int x = static_cast<int>(left); x <= right; x++) {
                auto side = [&](auto from, auto to) {
                    return (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]);
                };
                if (side(a, b) * side(b, c) <= 0 || side(a, b) * side(c, a) <= 0) continue;
                uint32_t &pixel =
                    last_fragments[static_cast<size_t>(y) * screen_size + static_cast<size_t>(x)];
                for (uint32_t fragment = pixel; fragment != GSYS_NONE;
                     fragment = fragments[fragment].second) {
                    pairs.emplace_back(fragments[fragment].first, triangle);
                }
                fragments.emplace_back(triangle, pixel);
                pixel = static_cast<uint32_t>(fragments.size() - 1);
            }
        }
    }
    std::sort(pairs.begin(), pairs.end());
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    return pairs;
}

gsys_sort_view view_along(const direction &view_direction) {
    return {sizeof(gsys_sort_view), 0, {}, {view_direction[0], view_direction[1], view_direction[2]}};
}

std::vector<direction> table_directions(uint32_t count) {
    std::vector<direction> directions;
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        bool is_corner = x && y && z, is_centre = !x && !y && !z;
        if (count == 8 ? is_corner : !is_centre) directions.push_back({float(x), float(y), float(z)});
    }
    return directions;
}

struct mesh_sorter {
    const triangle_mesh &mesh;
    gsys_sort_geometry geometry{};
    gsys_sort *sort = nullptr;

    explicit mesh_sorter(const triangle_mesh &source) : mesh(source) {
        geometry.size = sizeof geometry;
        geometry.count = mesh.triangle_count;
        geometry.vertex_count = mesh.vertex_count;
        geometry.index_size = 4;
        geometry.positions = mesh.positions;
        geometry.indices = mesh.indices;
        bench::ok(gsys_sort_create(nullptr, &sort));
    }
    mesh_sorter(const mesh_sorter &) = delete;
    ~mesh_sorter() { gsys_sort_destroy(sort); }

    gsys_sort_table *create_table(uint32_t directions, float tolerance) const {
        gsys_sort_table_desc desc{sizeof desc, directions, tolerance, 0};
        gsys_sort_table *table;
        bench::ok(gsys_sort_table_create(sort, &geometry, &desc, &table, nullptr));
        return table;
    }

    gsys_sort_list add_list(uint32_t budget = 0, float turn_threshold = 0) const {
        gsys_sort_list_desc desc{sizeof desc, budget, turn_threshold, 0, -1, 0};
        gsys_sort_list list;
        bench::ok(gsys_sort_add_list(sort, &desc, &list));
        return list;
    }

    // The percentage of overlapping pairs that a table orders otherwise than an exact sort of the same view.
    double wrong_pairs(const gsys_sort_table *table, const std::vector<direction> &views,
                       bool is_lossless) const {
        gsys_sort_list list = add_list();
        std::vector<uint32_t> exact(geometry.count), exact_rank(exact), table_rank(exact);
        double wrong_count = 0, pair_count = 0;
        for (const direction &view_direction : views) {
            gsys_sort_view view = view_along(view_direction);
            bench::ok(gsys_sort_items(sort, &geometry, &view, exact.data(), nullptr));
            bench::ok(gsys_sort_follow_table(sort, list, table, view_direction.data(), nullptr));
            const uint32_t *order = gsys_sort_order(sort, list, nullptr);
            if (is_lossless) {
                bench::check(std::equal(exact.begin(), exact.end(), order), "a lossless table is not exact");
                continue;
            }
            for (uint32_t i = 0; i < geometry.count; i++) exact_rank[exact[i]] = table_rank[order[i]] = i;
            for (auto [a, b] : overlapping_pairs(mesh, view_direction)) {
                wrong_count += (exact_rank[a] < exact_rank[b]) != (table_rank[a] < table_rank[b]);
                pair_count++;
            }
        }
        return is_lossless ? 0 : 100 * wrong_count / pair_count;
    }

    float mean_edge() const {
        double sum = 0;
        for (size_t i = 0; i < size_t{geometry.count} * 3; i++) {
            const float *a = mesh.positions + size_t{mesh.indices[i]} * 3;
            const float *b = mesh.positions + size_t{mesh.indices[i % 3 == 2 ? i - 2 : i + 1]} * 3;
            sum += std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
        }
        return static_cast<float>(sum / 3 / geometry.count);
    }
};

std::string percent(double value) {
    char text[32];
    std::snprintf(text, sizeof text, "%.3f%%", value);
    return text;
}

void measure_table(const mesh_sorter &sorter, uint32_t directions, float tolerance) {
    std::string name = "sort/table-" + std::to_string(directions) + (tolerance > 0 ? "-lossy" : "-lossless");
    if (!bench::wanted(name)) return;
    gsys_sort_table *table = sorter.create_table(directions, tolerance);
    uint64_t size;
    bench::ok(gsys_sort_table_save(table, nullptr, 0, &size));
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    std::vector<direction> any_views(20);
    for (direction &view : any_views) view = random_direction(random);
    bench::row(name, static_cast<double>(size) / directions / sorter.geometry.count,
               "bytes for each triangle and direction; overlapping pairs wrong: " +
                   percent(sorter.wrong_pairs(table, table_directions(directions), tolerance == 0)) +
                   " along them, " + percent(sorter.wrong_pairs(table, any_views, false)) +
                   " in random views",
               tolerance > 0 ? bench::bound{} : bench::at_most(1));
    gsys_sort_table_destroy(table);
}

// Each way of getting an order, timed against gsys_sort_items on the same mesh.
void measure_methods(const mesh_sorter &sorter) {
    if (!bench::wanted("sort/way-")) return;
    auto views = table_directions(26);
    gsys_sort_table *table = sorter.create_table(26, 0);
    gsys_sort_list following = sorter.add_list(), lazy = sorter.add_list(0, INFINITY),
                   incremental = sorter.add_list(sorter.geometry.count / 4);
    std::vector<uint32_t> out(size_t{sorter.geometry.count} * 3);
    auto each_view = [&](auto work) {
        return [&, work] {
            return bench::seconds([&] {
                       for (const direction &view_direction : views)
                           bench::ok(work(view_along(view_direction)));
                   }) /
                   static_cast<double>(views.size());
        };
    };
    using view = const gsys_sort_view &;
    auto times = bench::medians(
        {
            each_view([&](view camera) {
                return gsys_sort_items(sorter.sort, &sorter.geometry, &camera, out.data(), nullptr);
            }),
            each_view([&](view camera) {
                return gsys_sort_mesh(sorter.sort, &sorter.geometry, &camera, out.data(), nullptr);
            }),
            each_view([&](view camera) {
                return gsys_sort_follow_table(sorter.sort, following, table, camera.direction, nullptr);
            }),
            each_view([&](view camera) {
                return gsys_sort_refresh(sorter.sort, incremental, &sorter.geometry, &camera, nullptr,
                                         nullptr);
            }),
            each_view([&](view camera) {
                return gsys_sort_refresh(sorter.sort, lazy, &sorter.geometry, &camera, nullptr, nullptr);
            }),
        },
        11);
    const char *const names[] = {"", "index-buffer", "table-expansion", "16th-of-an-incremental-sort",
                                 "lazy-frame"};
    for (size_t i = 1; i < times.size(); i++) {
        bench::versus(std::string("sort/way-") + names[i], times[i], times[0], "gsys_sort_items");
    }
    gsys_sort_table_destroy(table);
}

} // namespace

void measure_mesh(const triangle_mesh &mesh) {
    mesh_sorter sorter(mesh);
    for (uint32_t directions : {8u, 26u}) {
        measure_table(sorter, directions, 0);
        measure_table(sorter, directions, sorter.mean_edge() / 4);
    }
    measure_methods(sorter);
}
