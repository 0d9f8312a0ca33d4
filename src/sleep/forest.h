// The spatial index: an octree for each class of range, so that a few long ranges do not slow a search among
// many short ones. Classes differ by a factor of four. All zeros, with a `leaf_limit`, is an empty forest.
//
// A node is a cube whose side is a power of two, at any depth inside its parent's octant: empty levels are
// left out, so that the depth follows the density and not the size of the world. A leaf is a chain of blocks.
// Each entry has its place in the leaf and its range in a byte each, so that a search skips most items
// unread.
//
// An item may stray from where it was filed by up to its `skin`. A search may give items that are too far,
// and in any order, but it misses none.
#ifndef GSYS_SLEEP_FOREST_H
#define GSYS_SLEEP_FOREST_H

#include "core/fp.h"
#include "core/serial/visitor.h"

enum {
    SLEEP_BLOCK = 14,
    SLEEP_MAX_LEAF = 7 * SLEEP_BLOCK,
    SLEEP_CLASSES = 64
};

// What an item begins with.
typedef struct sleep_ball {
    double at[3];
    float range;
    uint32_t block; // that holds its entry; 0 if it is not filed
} sleep_ball;

// The owner's array of items.
typedef struct sleep_balls {
    char *data;
    size_t stride;
} sleep_balls;

#define sleep_balls_of(array) ((sleep_balls){(char *)(array)->data, sizeof *(array)->data})

typedef struct sleep_node {
    double centre[3];
    float half;           // of the side
    uint32_t owner;       // parent * 8 + octant; 0 for a root; the next free node
    uint32_t children[8]; // 0, a node, or the first block of a leaf with the top bit set
} sleep_node;

typedef struct sleep_block {
    uint32_t next;
    uint32_t owner; // node * 8 + octant
    uint32_t count; // only a leaf's first block is not full
    uint32_t total; // in the first block: of the whole leaf
    uint32_t marks[SLEEP_BLOCK];
    uint32_t items[SLEEP_BLOCK];
} sleep_block;

typedef struct sleep_tree {
    uint32_t root;
    float range, skin; // the largest since the tree was last empty
} sleep_tree;

typedef struct sleep_forest {
    GSYS_ARRAY(sleep_node) nodes; // item 0 of each is unused, so that 0 means none
    GSYS_ARRAY(sleep_block) blocks;
    struct {
        sleep_tree trees[SLEEP_CLASSES];
        uint64_t planted; // a bit for each tree that has items
        uint32_t free_node, free_block;
        uint32_t leaf_limit; // at most SLEEP_MAX_LEAF
    } at;
} sleep_forest;

// Finds the items within `scale` times their range, plus `radius`, of a point.
typedef struct sleep_search {
    double at[3];
    double scale;
    double radius; // `visit` may lower it
    bool nearest_first;
    void (*visit)(struct sleep_search *search, const uint32_t *items, uint32_t count);
} sleep_search;

// Files an item where its ball now is, whether or not it was filed. After a failure it is not.
gsys_result gsys_sleep_file(gsys_env *env, sleep_forest *forest, sleep_balls balls, uint32_t item,
                            float skin);

// Takes an item out, if it is in. Do this before changing its range.
void gsys_sleep_unfile(sleep_forest *forest, sleep_balls balls, uint32_t item);

void gsys_sleep_search(const sleep_forest *forest, sleep_search *search);

// No item has a longer range than this.
float gsys_sleep_longest_range(const sleep_forest *forest);

void gsys_sleep_visit_forest(gsys_visitor *visitor, sleep_forest *forest);

static inline void sleep_prefetch_block(const sleep_forest *forest, uint32_t block) {
    if (!block) return;
    GSYS_PREFETCH(&forest->blocks.data[block]);
    GSYS_PREFETCH(&forest->blocks.data[block].items[SLEEP_BLOCK - 1]);
}

// ---- Shared by filing and searching ----

#define SLEEP_LEAF 0x80000000u

// A mark is x, y and z in a byte each, then seven bits of range, then this if the item has had a skin.
#define SLEEP_STRAYS 0x80000000u

// The range that one step of a mark's range stands for: class n holds ranges below 2^(2n - 42).
static inline double sleep_range_step(uint32_t range_class) {
    return gsys_double_from_bits((uint64_t)(1023 - 49 + 2 * range_class) << 52);
}

static inline uint32_t sleep_octant(const double centre[3], const double at[3]) {
    return (uint32_t)(at[0] >= centre[0]) | (uint32_t)(at[1] >= centre[1]) << 1 |
           (uint32_t)(at[2] >= centre[2]) << 2;
}

// The lowest coordinate of an octant, whose side is the node's `half`.
static inline double sleep_corner(const sleep_node *node, uint32_t octant, uint32_t axis) {
    return node->centre[axis] - (double)node->half * (~octant >> axis & 1);
}

static inline double sleep_distance_squared(const double a[3], const double b[3]) {
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

#endif
