// Searching the forest. Leaves that the descent reaches wait in a queue, and give up a block each in turn, so
// that the cache misses of their chains overlap.
#include "forest.h"

enum {
    MAX_DEPTH = 144, // from the root's half to the least
    QUEUE = 32,
    BATCH = 128
};

// These cover the rounding of every distance here.
#define ROUNDING (1 + 1e-9)
#define FLOAT_ROUNDING 1e-4f

// A leaf's lengths are in units of the search's whole reach, so that floats can hold them at any scale.
typedef struct queued_leaf {
    float from[3]; // the search's point, less the middle of the leaf's lowest step
    float step;
    float base, range_step, longest, skin; // the parts of the reach
    uint32_t block;
} queued_leaf;

typedef struct searcher {
    const sleep_forest *forest;
    sleep_search *search;
    double skin;       // of this tree
    double longest;    // this tree's range, times the search's scale
    double range_step; // also scaled
    queued_leaf queue[QUEUE];
    uint32_t queued;
    uint32_t found[BATCH + SLEEP_BLOCK];
    uint32_t found_count;
} searcher;

static void hand_over(searcher *s) {
    if (s->found_count) s->search->visit(s->search, s->found, s->found_count);
    s->found_count = 0;
}

// The first loop has a fixed length and no branch, so that compilers turn it into SIMD.
static void sift_block(searcher *s, queued_leaf leaf, const sleep_block *block) {
    int32_t marks[16], passes[16];
    memcpy(marks, (const char *)block + offsetof(sleep_block, marks), sizeof marks);
    for (uint32_t i = 0; i < 16; i++) {
        float x = (float)(marks[i] & 255) * leaf.step - leaf.from[0];
        float y = (float)((uint32_t)marks[i] >> 8 & 255) * leaf.step - leaf.from[1];
        float z = (float)((uint32_t)marks[i] >> 16 & 255) * leaf.step - leaf.from[2];
        float range = (float)(((uint32_t)marks[i] >> 24 & 127) + 1) * leaf.range_step;
        float reach =
            GSYS_MIN(range, leaf.longest) + (float)((uint32_t)marks[i] >> 31) * leaf.skin + leaf.base;
        passes[i] = x * x + y * y + z * z <= reach * reach;
    }
    uint32_t count = s->found_count;
    for (uint32_t i = 0, end = block->count; i < end; i++) {
        s->found[count] = block->items[i];
        count += (uint32_t)passes[i];
    }
    s->found_count = count;
}

static void drain_queue(searcher *s) {
    while (s->queued) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < s->queued; i++) {
            const sleep_block *block = &s->forest->blocks.data[s->queue[i].block];
            sleep_prefetch_block(s->forest, block->next);
            sift_block(s, s->queue[i], block);
            if (s->found_count >= BATCH) hand_over(s);
            s->queue[kept] = s->queue[i];
            s->queue[kept].block = block->next;
            kept += block->next != 0;
        }
        s->queued = kept;
    }
}

static void queue_leaf(searcher *s, const sleep_node *node, uint32_t octant) {
    // A mark is less than one step from its item.
    double step = node->half / 256.0, base = s->search->radius + step;
    double unit = 1 / (base + s->longest + s->skin);
    queued_leaf *leaf = &s->queue[s->queued++];
    *leaf = (queued_leaf){
        .step = (float)(step * unit),
        .base = (float)(base * unit) + FLOAT_ROUNDING,
        .range_step = (float)(s->range_step * unit),
        .longest = (float)(s->longest * unit),
        .skin = (float)(s->skin * unit),
        .block = node->children[octant] & ~SLEEP_LEAF,
    };
    for (uint32_t axis = 0; axis < 3; axis++) {
        leaf->from[axis] =
            (float)((s->search->at[axis] - sleep_corner(node, octant, axis) - step / 2) * unit);
    }
    sleep_prefetch_block(s->forest, leaf->block);
    if (s->queued == QUEUE || s->search->nearest_first) drain_queue(s);
    if (s->search->nearest_first) hand_over(s);
}

static double reach_squared(const searcher *s) {
    double reach = (s->longest + s->search->radius + s->skin) * ROUNDING;
    return reach * reach;
}

// The squared distance along each axis from the point to the node's lower and upper halves.
static void measure_gaps(const sleep_node *node, const double at[3], double gaps[3][2]) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        double centre = node->centre[axis], from = at[axis];
        double lower = GSYS_MAX(from - centre, (centre - node->half) - from);
        double upper = GSYS_MAX(centre - from, from - (centre + node->half));
        gaps[axis][0] = GSYS_MAX(lower, 0.0) * lower;
        gaps[axis][1] = GSYS_MAX(upper, 0.0) * upper;
    }
}

static void search_tree(searcher *s, uint32_t root) {
    uint32_t stack[MAX_DEPTH * 7 + 8], depth = 0;
    for (stack[depth++] = root; depth;) {
        const sleep_node *node = &s->forest->nodes.data[stack[--depth]];
        double gaps[3][2], reach = reach_squared(s);
        measure_gaps(node, s->search->at, gaps);
        // Bit n is for the octant across the planes n from the point's own.
        uint32_t own = sleep_octant(node->centre, s->search->at), near = 0;
        for (uint32_t n = 0; n < 8; n++) {
            uint32_t octant = own ^ n;
            double gap = gaps[0][octant & 1] + gaps[1][octant >> 1 & 1] + gaps[2][octant >> 2];
            near |= ((uint32_t)(gap <= reach) & (uint32_t)(node->children[octant] != 0)) << n;
        }
        uint32_t inner[8], inner_count = 0;
        for (; near; near &= near - 1) {
            uint32_t octant = own ^ gsys_lowest_bit(near), child = node->children[octant];
            if (child & SLEEP_LEAF) {
                queue_leaf(s, node, octant);
            } else {
                GSYS_PREFETCH(&s->forest->nodes.data[child]);
                inner[inner_count++] = child;
            }
        }
        while (inner_count) stack[depth++] = inner[--inner_count];
    }
    drain_queue(s);
}

void gsys_sleep_search(const sleep_forest *forest, sleep_search *search) {
    searcher s;
    s.forest = forest;
    s.search = search;
    s.queued = s.found_count = 0;
    for (uint64_t planted = forest->at.planted; planted; planted &= planted - 1) {
        uint32_t range_class = gsys_lowest_bit(planted);
        const sleep_tree *tree = &forest->at.trees[range_class];
        s.skin = tree->skin;
        s.longest = tree->range * search->scale;
        s.range_step = sleep_range_step(range_class) * search->scale;
        search_tree(&s, tree->root);
    }
    hand_over(&s);
}
