// Introsort (Musser, "Introspective Sorting and Selection Algorithms", 1997): quicksort, with insertion sort
// for short ranges and heapsort for ranges that split badly. One body serves 32-bit and 64-bit items.
#include "introsort.h"

enum {
    SHORT_RANGE = 20
};

typedef struct ordering {
    void *items;
    bool wide;
    gsys_before_fn *before; // NULL for ascending values
    const void *context;
} ordering;

typedef struct range {
    uint32_t begin, end, splits_left;
} range;

static GSYS_ALWAYS_INLINE uint64_t item_at(ordering o, size_t i) {
    return o.wide ? ((uint64_t *)o.items)[i] : ((uint32_t *)o.items)[i];
}

static GSYS_ALWAYS_INLINE void put_item(ordering o, size_t i, uint64_t item) {
    if (o.wide) {
        ((uint64_t *)o.items)[i] = item;
    } else {
        ((uint32_t *)o.items)[i] = (uint32_t)item;
    }
}

static GSYS_ALWAYS_INLINE bool precedes(ordering o, uint64_t a, uint64_t b) {
    return o.before ? o.before(o.context, (uint32_t)a, (uint32_t)b) : a < b;
}

static GSYS_ALWAYS_INLINE void insertion_sort(ordering o, range r) {
    for (uint32_t i = r.begin + 1; i < r.end; i++) {
        uint64_t item = item_at(o, i);
        uint32_t at = i;
        for (; at > r.begin && precedes(o, item, item_at(o, at - 1)); at--)
            put_item(o, at, item_at(o, at - 1));
        put_item(o, at, item);
    }
}

static void sift_down(ordering o, size_t base, uint64_t at, uint64_t count, uint64_t item) {
    for (uint64_t child; (child = 2 * at + 1) < count; at = child) {
        size_t first = base + (size_t)child;
        if (child + 1 < count && precedes(o, item_at(o, first), item_at(o, first + 1))) child++;
        if (!precedes(o, item, item_at(o, base + (size_t)child))) break;
        put_item(o, base + (size_t)at, item_at(o, base + (size_t)child));
    }
    put_item(o, base + (size_t)at, item);
}

static void heap_sort(ordering o, range r) {
    uint32_t count = r.end - r.begin;
    for (uint32_t i = count / 2; i-- > 0;) sift_down(o, r.begin, i, count, item_at(o, r.begin + i));
    while (--count > 0) {
        uint64_t last = item_at(o, r.begin + count);
        put_item(o, r.begin + count, item_at(o, r.begin));
        sift_down(o, r.begin, 0, count, last);
    }
}

// Hoare's partition round the median of three. Returns where the second part begins; neither part is empty.
static GSYS_ALWAYS_INLINE uint32_t partition(ordering o, range r) {
    uint32_t quarter = (r.end - r.begin) / 4, low = r.begin, high = r.end - 1;
    uint64_t a = item_at(o, low + quarter), b = item_at(o, low + 2 * quarter), c = item_at(o, high - quarter);
    bool a_first = precedes(o, a, b);
    uint64_t pivot = a_first == precedes(o, b, c) ? b : a_first == precedes(o, a, c) ? c : a;
    for (;; low++, high--) {
        while (precedes(o, item_at(o, low), pivot)) low++;
        while (precedes(o, pivot, item_at(o, high))) high--;
        if (low >= high) return low;
        uint64_t item = item_at(o, low);
        put_item(o, low, item_at(o, high));
        put_item(o, high, item);
    }
}

static GSYS_ALWAYS_INLINE void introsort(ordering o, uint32_t count) {
    range waiting[66]; // one for each split on the way down
    uint32_t depth = 0;
    waiting[depth++] = (range){0, count, 2 * gsys_highest_bit(count | 1)};
    while (depth > 0) {
        range r = waiting[--depth];
        if (r.end - r.begin <= SHORT_RANGE) {
            insertion_sort(o, r);
        } else if (r.splits_left == 0) {
            heap_sort(o, r);
        } else {
            uint32_t middle = partition(o, r);
            waiting[depth++] = (range){middle, r.end, r.splits_left - 1};
            waiting[depth++] = (range){r.begin, middle, r.splits_left - 1};
        }
    }
}

void gsys_introsort_u32(uint32_t *values, uint32_t count) {
    introsort((ordering){.items = values}, count);
}

void gsys_introsort_u64(uint64_t *values, uint32_t count) {
    introsort((ordering){.items = values, .wide = true}, count);
}

void gsys_introsort_ids(uint32_t *ids, uint32_t count, gsys_before_fn *before, const void *context) {
    introsort((ordering){.items = ids, .before = before, .context = context}, count);
}
