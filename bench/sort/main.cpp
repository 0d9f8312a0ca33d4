// Sorting depths, against vqsort, std::stable_sort and qsort, and at each vector width.
//
// In the rows that end in "avx512", gsys and vqsort are both free to use it. In their other rows, both are
// held to AVX2.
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
    } else if (shape == "bell") {
        // A normal distribution, by the Box-Muller transform.
        std::generate_n(depths, count, [&] {
            float radius = std::sqrt(-2 * std::log(1 - random_fraction()));
            return 500 + 100 * radius * std::cos(random_fraction() * 6.2831853f);
        });
    } else if (shape == "nearly-sorted") {
        // As when a host keeps its items in the last frame's order: each is a few places out.
        for (uint32_t i = 0; i < count; i++)
            depths[i] =
                1000 - (static_cast<float>(i) + 8 * random_fraction()) * 900 / static_cast<float>(count);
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

// The inputs of one shape and size.
struct workload {
    std::string shape, name;
    uint32_t count;
    std::vector<float> inputs;
};

workload make_workload(const std::string &shape, const std::string &size, uint32_t count,
                       const triangle_mesh &mesh) {
    gsys_random random;
    gsys_random_seed(&random, count, 0);
    std::vector<float> inputs(size_t{count} * std::max(1u, 300000 / count));
    for (size_t first = 0; first < inputs.size(); first += count)
        fill(shape, mesh, random, &inputs[first], count);
    return {shape, "sort/" + shape + "-" + size, count, std::move(inputs)};
}

// One shape's ratios at each size from 1k.
struct shape_ratios {
    std::vector<double> vqsort_avx512, vqsort, narrow_against_avx2;
    std::vector<double> portable, narrow; // against std::stable_sort, without SIMD and with 128 bits
};

struct extremes {
    double worst_ratio = INFINITY; // against vqsort held to AVX2
    std::string worst_name;
    double max_scratch = 0;
};

sorter vqsort_sorter(uint32_t max_count) {
    return [packed = std::vector<uint64_t>(max_count)](const float *depths, uint32_t count,
                                                       uint32_t *order) mutable {
        vqsort_depths(depths, count, packed.data(), order);
    };
}

void measure_vqsort_avx512(const workload &work, shape_ratios &ratios) {
    std::string name = work.name + "-vqsort-avx512";
    if (!bench::wanted(name) || !vqsort_has_avx512()) return;
    instance widest(0);
    auto times = time_sorters({std::cref(widest), vqsort_sorter(work.count)}, work.inputs, work.count, 11);
    bench::versus(name, times[0], times[1], "vqsort, free");
    if (work.count >= 1000) ratios.vqsort_avx512.push_back(times[1] / times[0]);
}

void measure_vqsort(const workload &work, shape_ratios &ratios, extremes &all) {
    std::string name = work.name + "-vqsort";
    if (!bench::wanted(name)) return;
    instance avx2(GSYS_HOST_SIMD_256);
    vqsort_limit_to_avx2(true);
    auto times = time_sorters({std::cref(avx2), vqsort_sorter(work.count)}, work.inputs, work.count, 11);
    bench::versus(name, times[0], times[1], "vqsort", bench::at_least(0.8));
    double ratio = times[1] / times[0];
    if (ratio < all.worst_ratio) all.worst_name = work.name;
    all.worst_ratio = std::min(all.worst_ratio, ratio);
    if (work.count < 1000) return;
    ratios.vqsort.push_back(ratio);
    double scratch = static_cast<double>(gsys_sort_memory(avx2.sort)) / work.count;
    all.max_scratch = std::max(all.max_scratch, scratch);
    if (work.shape == "uniform" && work.count == 1000000)
        bench::row("sort/scratch-1M", scratch, "bytes for each key", bench::at_most(16));
}

void measure_128_bits(const workload &work, shape_ratios &ratios) {
    std::string name = work.name + "-128-bit-avx2";
    if (!bench::wanted(name)) return;
    instance narrow(GSYS_HOST_SIMD_128), avx2(GSYS_HOST_SIMD_256);
    auto times = time_sorters({std::cref(narrow), std::cref(avx2)}, work.inputs, work.count, 7);
    bench::versus(name, times[0], times[1], "gsys with AVX2");
    if (work.count >= 1000) ratios.narrow_against_avx2.push_back(times[1] / times[0]);
}

void measure_standard_sorts(const workload &work, shape_ratios &ratios) {
    if (!bench::wanted(work.name + "-stable_sort") && !bench::wanted(work.name + "-qsort")) return;
    instance widest(0), portable(GSYS_HOST_PORTABLE), narrow(GSYS_HOST_SIMD_128);
    auto times = time_sorters({std::cref(widest), on_pairs(work.count, by_stable_sort),
                               on_pairs(work.count, by_qsort), std::cref(portable), std::cref(narrow)},
                              work.inputs, work.count, 5);
    bool has_bound = work.shape == "uniform" && work.count >= 1000;
    bench::versus(work.name + "-stable_sort", times[0], times[1], "std::stable_sort",
                  has_bound ? bench::at_least(10) : bench::bound{});
    bench::versus(work.name + "-qsort", times[0], times[2], "qsort");
    if (work.shape != "uniform") return;
    bench::versus(work.name + "-portable", times[3], times[1], "std::stable_sort");
    bench::versus(work.name + "-128-bit", times[4], times[1], "std::stable_sort");
    if (work.count < 1000) return;
    ratios.portable.push_back(times[1] / times[3]);
    ratios.narrow.push_back(times[1] / times[4]);
}

void report_means(const std::string &shape, const shape_ratios &ratios) {
    auto mean_row = [&](const char *suffix, const std::vector<double> &values, const std::string &peer,
                        bench::bound limit) {
        const size_t sizes_from_1k = 4;
        if (values.size() < sizes_from_1k) return;
        bench::row("sort/" + shape + suffix, bench::geometric_mean(values),
                   "geometric mean over 1k to 1M, " + peer, limit);
    };
    const bench::bound none;
    bool is_uniform = shape == "uniform";
    bench::bound avx512_bound = is_uniform            ? bench::at_least(1.5)
                                : shape == "clusters" ? bench::at_least(0.9)
                                                      : none;
    mean_row("-mean-avx512", ratios.vqsort_avx512, "vqsort, free", avx512_bound);
    mean_row("-mean", ratios.vqsort, "vqsort", is_uniform ? bench::at_least(1.8) : none);
    // The bound for 128 bits is 1.6 times that for plain C.
    mean_row("-mean-portable", ratios.portable, "std::stable_sort", bench::at_least(9.6));
    mean_row("-mean-128-bit", ratios.narrow, "std::stable_sort", bench::at_least(15.4));
    mean_row("-mean-128-bit-avx2", ratios.narrow_against_avx2, "gsys with AVX2", none);
}

} // namespace

int main() {
    triangle_mesh mesh{};
    std::vector<std::string> shapes = {"uniform", "bell",      "clusters",
                                       "outlier", "16-values", "nearly-sorted"};
    if (mesh_read(bench::data_path("meshes/fish.obj").c_str(), &mesh)) {
        shapes.emplace_back("mesh");
    } else {
        std::puts("sort: skipping the rows that need that mesh");
    }
    const std::pair<const char *, uint32_t> sizes[] = {{"64", 64},     {"256", 256},     {"1k", 1000},
                                                       {"10k", 10000}, {"100k", 100000}, {"1M", 1000000}};
    extremes all;
    for (const std::string &shape : shapes) {
        shape_ratios ratios;
        for (auto [size, count] : sizes) {
            workload work = make_workload(shape, size, count, mesh);
            measure_vqsort_avx512(work, ratios);
            measure_vqsort(work, ratios, all);
            measure_128_bits(work, ratios);
            measure_standard_sorts(work, ratios);
        }
        report_means(shape, ratios);
    }
    if (all.max_scratch > 0) {
        bench::row("sort/worst-row", all.worst_ratio, all.worst_name + ", vqsort", bench::at_least(0.8));
        bench::row("sort/scratch-most", all.max_scratch, "bytes for each key, the instance included, from 1k",
                   bench::at_most(16));
    }
    if (mesh.triangle_count) measure_mesh(mesh);
    mesh_free(&mesh);
}
