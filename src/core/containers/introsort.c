// Introsort (Musser, "Introspective Sorting and Selection Algorithms", 1997): quicksort, with insertion sort
// for short ranges and heapsort for ranges that partition badly. One implementation is inlined into each of
// the three entry points, where the item width and the comparison become constants.
#include "introsort.h"

enum {
    MAX_INSERTION_SORT = 20, // items in a range
    // Each partition on the way down leaves one range on the stack, and there are at most 2 * 31 of them.
    RANGE_STACK_SIZE = 66
};

typedef struct sort_array {
    void *items;
    bool is_64_bit;
    gsys_before_fn *before; // NULL for ascending values
    const void *context;
} sort_array;

typedef struct sort_range {
    uint32_t begin, end;
    uint32_t depth_limit; // how many more times it may be partitioned before heapsort takes over
} sort_range;

static GSYS_ALWAYS_INLINE uint64_t get_item(sort_array array, size_t index) {
    return array.is_64_bit ? ((uint64_t *)array.items)[index] : ((uint32_t *)array.items)[index];
}

static GSYS_ALWAYS_INLINE void set_item(sort_array array, size_t index, uint64_t item) {
    if (array.is_64_bit) {
        ((uint64_t *)array.items)[index] = item;
    } else {
        ((uint32_t *)array.items)[index] = (uint32_t)item;
    }
}

static GSYS_ALWAYS_INLINE bool precedes(sort_array array, uint64_t a, uint64_t b) {
    return array.before ? array.before(array.context, (uint32_t)a, (uint32_t)b) : a < b;
}

static GSYS_ALWAYS_INLINE void insertion_sort(sort_array array, sort_range range) {
    for (uint32_t i = range.begin + 1; i < range.end; i++) {
        uint64_t item = get_item(array, i);
        uint32_t hole = i;
        for (; hole > range.begin && precedes(array, item, get_item(array, hole - 1)); hole--)
            set_item(array, hole, get_item(array, hole - 1));
        set_item(array, hole, item);
    }
}

// Puts `item` into the max-heap of `count` items that starts at `base`, at or below its node `hole`.
static void sift_down(sort_array array, size_t base, uint64_t hole, uint64_t count, uint64_t item) {
    for (uint64_t child; (child = 2 * hole + 1) < count; hole = child) {
        size_t left = base + (size_t)child;
        if (child + 1 < count && precedes(array, get_item(array, left), get_item(array, left + 1))) child++;
        uint64_t larger = get_item(array, base + (size_t)child);
        if (!precedes(array, item, larger)) break;
        set_item(array, base + (size_t)hole, larger);
    }
    set_item(array, base + (size_t)hole, item);
}

static void heap_sort(sort_array array, sort_range range) {
    uint32_t count = range.end - range.begin;
    for (uint32_t i = count / 2; i-- > 0;)
        sift_down(array, range.begin, i, count, get_item(array, range.begin + i));
    while (--count > 0) {
        uint64_t last = get_item(array, range.begin + count);
        set_item(array, range.begin + count, get_item(array, range.begin));
        sift_down(array, range.begin, 0, count, last);
    }
}

static GSYS_ALWAYS_INLINE uint64_t median_of_three(sort_array array, uint64_t a, uint64_t b, uint64_t c) {
    bool a_precedes_b = precedes(array, a, b);
    if (a_precedes_b == precedes(array, b, c)) return b;
    return a_precedes_b == precedes(array, a, c) ? c : a;
}

// Hoare's partition. Returns the index at which the second part begins. Neither part is empty.
static GSYS_ALWAYS_INLINE uint32_t partition(sort_array array, sort_range range) {
    uint32_t quarter = (range.end - range.begin) / 4, low = range.begin, high = range.end - 1;
    uint64_t pivot = median_of_three(array, get_item(array, low + quarter),
                                     get_item(array, low + 2 * quarter), get_item(array, high - quarter));
    for (;; low++, high--) {
        while (precedes(array, get_item(array, low), pivot)) low++;
        while (precedes(array, pivot, get_item(array, high))) high--;
        if (low >= high) return low;
        uint64_t item = get_item(array, low);
        set_item(array, low, get_item(array, high));
        set_item(array, high, item);
    }
}

static GSYS_ALWAYS_INLINE void introsort(sort_array array, uint32_t count) {
    sort_range stack[RANGE_STACK_SIZE];
    uint32_t stack_size = 0;
    stack[stack_size++] = (sort_range){.end = count, .depth_limit = 2 * gsys_highest_bit(count | 1)};
    while (stack_size > 0) {
        sort_range range = stack[--stack_size];
        if (range.end - range.begin <= MAX_INSERTION_SORT) {
            insertion_sort(array, range);
        } else if (range.depth_limit == 0) {
            heap_sort(array, range);
        } else {
            uint32_t middle = partition(array, range);
            GSYS_ASSERT(range.begin < middle && middle < range.end);
            GSYS_ASSERT(stack_size + 2 <= RANGE_STACK_SIZE);
            stack[stack_size++] = (sort_range){middle, range.end, range.depth_limit - 1};
            stack[stack_size++] = (sort_range){range.begin, middle, range.depth_limit - 1};
        }
    }
}

void gsys_introsort_u32(uint32_t *values, uint32_t count) {
    introsort((sort_array){.items = values}, count);
}

void gsys_introsort_u64(uint64_t *values, uint32_t count) {
    introsort((sort_array){.items = values, .is_64_bit = true}, count);
}

void gsys_introsort_ids(uint32_t *ids, uint32_t count, gsys_before_fn *before, const void *context) {
    introsort((sort_array){.items = ids, .before = before, .context = context}, count);
}
