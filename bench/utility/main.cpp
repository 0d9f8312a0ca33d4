// Utility AI against the usual ways to write it by hand.
#include "parts.hpp"

int main() {
    bench_decisions();
    bench_targets();
    bench_weights();
}
