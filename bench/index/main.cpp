// The object index against EnTT, CRoaring and plain bitsets.
#include "parts.hpp"

int main() {
    bench_one_off_queries();
    bench_kept_queries();

    // A size that games usually have. These rows exercise the fast paths of src/index.
    const world_size usual{20'000, "index/20k-"};
    bench_query(usual, "50%", 0.5, true);
    bench_query(usual, "5%", 0.05, true);
    bench_query(usual, "1%", 0.01, true);
    bench_creation(usual, "create", false);
    bench_tagging(usual, "shuffled", tag_count, true);
    bench_tagging(usual, "128-tags", 128, true);
    bench_destruction(usual, "destroy-shuffled", true);
    bench_iteration(usual);

    bench_query({200'000, "index/200k-"}, "0.2%", 0.002, true);

    const world_size large{million, "index/"};
    for (bool is_shuffled : {true, false}) {
        bench_query(large, "50%", 0.5, is_shuffled);
        bench_query(large, "5%", 0.05, is_shuffled);
        bench_query(large, "0.1%", 0.001, is_shuffled);
    }
    bench_creation(large, "create", false);
    bench_creation(large, "create-reserved", true);
    bench_tagging(large, "shuffled", tag_count, true);
    bench_tagging(large, "ordered", tag_count, false);
    bench_tagging(large, "128-tags", 128, true);
    bench_destruction(large, "destroy-shuffled", true);
    bench_destruction(large, "destroy-ordered", false);
    bench_iteration(large);
    report_memory();
}
