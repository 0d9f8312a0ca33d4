// Sorting depths, against vqsort, std::stable_sort and qsort.
//
// Each timing sorts many different inputs, so that no branch predictor can learn one.
#include "sort.hpp"

#include <bit>
#include <numeric>

direction random_direction(gsys_random &random) {
    float z = gsys_random_float(&random) * 2 - 1, angle = gsys_random_float(&random) * 6.2831853f;
    float radius = std::sqrt(1 - z * z);
    return {radius * std::cos(angle), radius * std::sin(angle), z};
}

namespace {

// ---- Inputs ----

// With fewer keys than triangles, this samples the mesh evenly. With more, it repeats the mesh, turned
// differently each time.
void fill_from_mesh(const triangle_mesh &mesh, gsys_random &random, float *depths, uint32_t count) {
    direction view_direction{};
    float distance = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i % mesh.triangle_count == 0) {
            view_direction = random_direction(random);
            distance = 20 + gsys_random_float(&random) * 10;
        }
        size_t triangle =
            count < mesh.triangle_count ? size_t{i} * mesh.triangle_count / count : i % mesh.triangle_count;
        float sum = 0;
        for (size_t corner = 0; corner < 3; corner++) {
            const float *position = mesh.positions + size_t{mesh.indices[triangle * 3 + corner]} * 3;
            sum += position[0] * view_direction[0] + position[1] * view_direction[1] +
                   position[2] * view_direction[2];
        }
        depths[i] = distance + sum / 3;
    }
}

void fill(const std::string &shape, const triangle_mesh &mesh, gsys_random &random, float *depths,
          uint32_t count) {
    auto random_fraction = [&] { return gsys_random_float(&random); };
    float centres[16];
    for (float &centre : centres) centre = 10 + random_fraction() * 980;
    if (shape == "mesh") {
        fill_from_mesh(mesh, random, depths, count);
    } else if (shape == "clusters") {
        std::generate_n(depths, count, [&] {
            return centres[gsys_random_below(&random, 8)] + random_fraction() + random_fraction();
        });
    } else if (shape == "16-values") {
        std::generate_n(depths, count, [&] { return centres[gsys_random_below(&random, 16)]; });
    } else {
        std::generate_n(depths, count, [&] { return 1 + random_fraction() * 999; });
        if (shape == "outlier") depths[gsys_random_below(&random, count)] = 1e9f;
    }
}

// ---- Contenders ----

using sorter = std::function<void(const float *depths, uint32_t count, uint32_t *order)>;

struct depth_and_index {
    float depth;
    uint32_t index;
};

template <class Sort>
sorter on_pairs(uint32_t max_count, Sort sort) {
    return [pairs = std::vector<depth_and_index>(max_count), sort](const float *depths, uint32_t count,
                                                                   uint32_t *order) mutable {
        for (uint32_t i = 0; i < count; i++) pairs[i] = {depths[i], i};
        sort(pairs.data(), count);
        for (uint32_t i = 0; i < count; i++) order[i] = pairs[i].index;
    };
}

void by_stable_sort(depth_and_index *pairs, uint32_t count) {
    std::stable_sort(pairs, pairs + count,
                     [](depth_and_index a, depth_and_index b) { return a.depth > b.depth; });
}

void by_qsort(depth_and_index *pairs, uint32_t count) {
    std::qsort(pairs, count, sizeof *pairs, [](const void *left, const void *right) {
        auto a = *static_cast<const depth_and_index *>(left),
             b = *static_cast<const depth_and_index *>(right);
        if (a.depth != b.depth) return a.depth > b.depth ? -1 : 1;
        return (a.index > b.index) - (a.index < b.index);
    });
}

struct instance {
    gsys_sort *sort = nullptr;

    explicit instance(uint32_t host_flags) {
        gsys_host host{};
        host.size = sizeof host;
        host.flags = host_flags;
        gsys_sort_desc desc{sizeof desc, 0, &host};
        bench::ok(gsys_sort_create(&desc, &sort));
    }
    instance(const instance &) = delete;
    ~instance() { gsys_sort_destroy(sort); }

    void operator()(const float *depths, uint32_t count, uint32_t *order) const {
        bench::ok(gsys_sort_floats(sort, depths, count, GSYS_SORT_DESCENDING, order));
    }
};

// The median seconds for one sort by each contender, after checking that all agree on every input.
std::vector<double> time_sorters(const std::vector<sorter> &sorters, const std::vector<float> &inputs,
                                 uint32_t count, size_t runs) {
    std::vector<uint32_t> order(count), expected(count);
    std::vector<std::function<double()>> contenders;
    for (size_t first = 0; first < inputs.size(); first += count) {
        sorters[0](&inputs[first], count, expected.data());
        for (size_t i = 1; i < sorters.size(); i++) {
            sorters[i](&inputs[first], count, order.data());
            bench::check(order == expected, "the orders differ");
        }
    }
    contenders.reserve(sorters.size());
    for (const sorter &sort : sorters) {
        contenders.emplace_back([&] {
            double time = bench::seconds([&] {
                for (size_t first = 0; first < inputs.size(); first += count)
                    sort(&inputs[first], count, order.data());
            });
            return time * count / static_cast<double>(inputs.size());
        });
    }
    return bench::medians(contenders, runs);
}

// ---- Rows ----

struct totals {
    std::vector<double> ratios; // against vqsort, from 1k
    double worst = INFINITY;
    std::string worst_name;
    double max_scratch = 0;
};

void measure(const std::string &shape, const std::string &size, uint32_t count, const triangle_mesh &mesh,
             totals &all) {
    std::string name = "sort/" + shape + "-" + size;
    gsys_random random;
    gsys_random_seed(&random, count, 0);
    std::vector<float> inputs(size_t{count} * std::max(1u, 300000 / count));
    for (size_t first = 0; first < inputs.size(); first += count)
        fill(shape, mesh, random, &inputs[first], count);

    instance with_simd(0), portable(GSYS_HOST_PORTABLE);
    std::vector<uint64_t> packed(count);
    sorter vqsort = [&](const float *depths, uint32_t key_count, uint32_t *order) {
        vqsort_depths(depths, key_count, packed.data(), order);
    };
    if (bench::wanted(name + "-vqsort")) {
        if (vqsort_has_avx512()) {
            auto times = time_sorters({std::cref(with_simd), vqsort}, inputs, count, 11);
            bench::versus(name + "-vqsort-avx512", times[0], times[1], "vqsort, free");
        }
        vqsort_limit_to_avx2(true);
        auto times = time_sorters({std::cref(with_simd), vqsort}, inputs, count, 11);
        double ratio = times[1] / times[0];
        bench::versus(name + "-vqsort", times[0], times[1], "vqsort", bench::at_least(0.8));
        if (count >= 1000) all.ratios.push_back(ratio);
        if (ratio < all.worst) all.worst_name = shape + "-" + size;
        all.worst = std::min(all.worst, ratio);
        if (count >= 1000) {
            all.max_scratch =
                std::max(all.max_scratch, static_cast<double>(gsys_sort_memory(with_simd.sort)) / count);
        }
        if (shape == "uniform" && count == 1000000) {
            bench::row("sort/scratch-1M", static_cast<double>(gsys_sort_memory(with_simd.sort)) / count,
                       "bytes for each key", bench::at_most(16));
        }
    }
    if (!bench::wanted(name + "-stable_sort") && !bench::wanted(name + "-qsort")) return;
    auto times = time_sorters({std::cref(with_simd), on_pairs(count, by_stable_sort),
                               on_pairs(count, by_qsort), std::cref(portable)},
                              inputs, count, 5);
    bool has_bound = shape == "uniform" && count >= 1000;
    bench::versus(name + "-stable_sort", times[0], times[1], "std::stable_sort",
                  has_bound ? bench::at_least(10) : bench::bound{});
    bench::versus(name + "-qsort", times[0], times[2], "qsort");
    if (shape == "uniform") bench::versus(name + "-portable", times[3], times[1], "std::stable_sort");
}

} // namespace

int main() {
    triangle_mesh mesh{};
    std::vector<std::string> shapes = {"uniform", "clusters", "outlier", "16-values"};
    if (mesh_read(bench::data_path("meshes/fish.obj").c_str(), &mesh)) {
        shapes.emplace_back("mesh");
    } else {
        std::puts("sort: skipping the rows that need that mesh");
    }
    const std::pair<const char *, uint32_t> sizes[] = {
        {"64", 64}, {"1k", 1000}, {"10k", 10000}, {"100k", 100000}, {"1M", 1000000}};
    totals all;
    for (const std::string &shape : shapes) {
        all.ratios.clear();
        for (auto [size, count] : sizes) measure(shape, size, count, mesh, all);
        if (all.ratios.size() < 4) continue;
        bench::row("sort/" + shape + "-mean", bench::geometric_mean(all.ratios),
                   "geometric mean over 1k to 1M, vqsort",
                   shape == "uniform" ? bench::at_least(1.8) : bench::bound{});
    }
    if (all.max_scratch > 0) {
        bench::row("sort/worst-row", all.worst, all.worst_name + ", vqsort", bench::at_least(0.8));
        bench::row("sort/scratch-most", all.max_scratch, "bytes for each key, the instance included, from 1k",
                   bench::at_most(16));
    }
    if (mesh.triangle_count) measure_mesh(mesh);
    mesh_free(&mesh);
}
