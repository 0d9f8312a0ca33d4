// The spatial index: loose, compressed octrees, one for each class of range. Separate trees keep a few long
// ranges from slowing a search among many short ones. Each class covers ranges four times as long as the
// class before it. A zeroed sleep_octrees is empty, and is ready once `leaf_limit` is set.
//
// A node is a cube whose side is a power of two. "Compressed" means that it may be at any depth inside its
// parent's octant: empty levels are left out, so the depth of a tree follows the density of its items and not
// the size of the world. A leaf is a chain of blocks of entries. An entry is an item's index and a 32-bit
// code of its quantized position and range, so that a search rejects most items without reading them.
//
// "Loose" means that an item may move away from where it was inserted, by up to the slack that it was
// inserted with. A search may return items that are too far away, and in any order, but it misses none.
#ifndef GSYS_SLEEP_OCTREES_H
#define GSYS_SLEEP_OCTREES_H

#include "core/fp.h"
#include "core/serial/visitor.h"

enum {
    SLEEP_BLOCK_ENTRIES = 14, // which makes a block two cache lines
    SLEEP_MAX_LEAF_ENTRIES = 7 * SLEEP_BLOCK_ENTRIES,
    SLEEP_RANGE_CLASSES = 64
};

// The first member of every item (an entity or an observer).
typedef struct sleep_sphere {
    double centre[3];
    float range;
    uint32_t block; // the block that holds the item's entry; 0 while the item is not in an octree
} sleep_sphere;

// The array of items that a set of octrees indexes.
typedef struct sleep_spheres {
    char *data;
    size_t stride;
} sleep_spheres;

#define sleep_spheres_of(array) ((sleep_spheres){(char *)(array)->data, sizeof *(array)->data})

// A "link" names one child reference of one node, as node * 8 + octant.
typedef struct sleep_node {
    double centre[3];
    float half_side;
    uint32_t parent_link; // 0 for a root; in a free node, the next free node
    uint32_t children[8]; // 0 for none, a node, or SLEEP_LEAF_BIT | the first block of a leaf
} sleep_node;

#define SLEEP_LEAF_BIT 0x80000000u

typedef struct sleep_block {
    uint32_t next; // the next block of the leaf, or of the free list
    uint32_t parent_link;
    uint32_t count;      // only the first block of a leaf can be less than full
    uint32_t leaf_count; // the entries of this block and the later blocks of its leaf
    uint32_t codes[SLEEP_BLOCK_ENTRIES];
    uint32_t items[SLEEP_BLOCK_ENTRIES];
} sleep_block;

// From its lowest bit, a code holds x, y and z in a byte each, then seven bits of range, then a bit that is
// set if the item was inserted with slack. Each coordinate counts 256ths of the leaf's side.
#define SLEEP_CODE_STEPS 256
#define SLEEP_CODE_RANGE_SHIFT 24
#define SLEEP_CODE_RANGE_BITS 0x7F000000u
#define SLEEP_CODE_HAS_SLACK 0x80000000u

typedef struct sleep_octree {
    uint32_t root;
    float max_range, max_slack; // over all items inserted since the tree was last empty
} sleep_octree;

typedef struct sleep_octrees {
    GSYS_ARRAY(sleep_node) nodes; // index 0 of both arrays is unused, so that 0 can mean none
    GSYS_ARRAY(sleep_block) blocks;
    struct {
        sleep_octree trees[SLEEP_RANGE_CLASSES];
        uint64_t occupied_classes; // a bit for each tree that has items
        uint32_t free_node, free_block;
        uint32_t leaf_limit; // a leaf with this many entries is split; at most SLEEP_MAX_LEAF_ENTRIES
    } scalars;
} sleep_octrees;

// A search for the items whose distance from `position` is at most `scale` * their range + `radius`.
typedef struct sleep_search {
    double position[3];
    double scale;
    double radius; // `receive` may lower it
    bool is_nearest_first;
    void (*receive)(struct sleep_search *search, const uint32_t *items, uint32_t count);
} sleep_search;

// A search as it applies to the codes of one leaf. Lengths are in units of the search's greatest reach, so
// that floats can hold them at any scale. An entry's reach is `base_reach`, plus its range, plus `slack` if
// it has any.
typedef struct sleep_leaf_search {
    float position[3]; // the search's position, relative to the point that the code 0 stands for
    float position_step;
    float base_reach, range_step, max_range, slack;
    uint32_t block; // the next to test
} sleep_leaf_search;

// Inserts an item at the centre of its sphere, or moves its entry there if it has one. After a failure the
// item is in no octree.
gsys_result gsys_sleep_octrees_insert(gsys_env *env, sleep_octrees *octrees, sleep_spheres spheres,
                                      uint32_t item, float slack);

// Removes an item, if it is in an octree. Call this before changing the item's range.
void gsys_sleep_octrees_remove(sleep_octrees *octrees, sleep_spheres spheres, uint32_t item);

void gsys_sleep_octrees_search(gsys_simd simd, const sleep_octrees *octrees, sleep_search *search);

// An upper bound on the ranges of all items.
float gsys_sleep_octrees_max_range(const sleep_octrees *octrees);

void gsys_sleep_octrees_visit(gsys_visitor *visitor, sleep_octrees *octrees);

// Returns the number of entries. It exists only in builds with assertions.
uint32_t gsys_sleep_octrees_validate(const sleep_octrees *octrees, sleep_spheres spheres,
                                     uint32_t sphere_count);

// The validators' margin for comparing distances that were rounded in different ways.
#define SLEEP_TOLERANCE (1 + 1e-5)

static inline sleep_sphere *sleep_sphere_of(sleep_spheres spheres, uint32_t item) {
    return (sleep_sphere *)(void *)(spheres.data + item * spheres.stride);
}

static inline void sleep_prefetch_block(const sleep_octrees *octrees, uint32_t block) {
    if (!block) return;
    GSYS_PREFETCH(&octrees->blocks.data[block]);
    GSYS_PREFETCH(&octrees->blocks.data[block].items[SLEEP_BLOCK_ENTRIES - 1]);
}

// ---- Geometry ----

// Class n holds the ranges below 2^(2n - 42) that no lower class holds.
static inline uint32_t sleep_range_class(float range) {
    uint32_t biased_exponent = gsys_float_bits(range) >> 23, lowest_exponent = 127 - 44;
    return biased_exponent < lowest_exponent ? 0 : (biased_exponent - lowest_exponent) / 2;
}

// The unit of a code's seven bits of range: 2^-7 of the limit of the class, which is 2^(2n - 49).
static inline double sleep_range_step(uint32_t range_class) {
    uint64_t biased_exponent = 1023 - 49 + 2 * range_class;
    return gsys_double_from_bits(biased_exponent << 52);
}

static inline uint32_t sleep_range_code(float range) {
    return (uint32_t)(range / sleep_range_step(sleep_range_class(range))) << SLEEP_CODE_RANGE_SHIFT;
}

// Bit n of an octant is set on the upper side of axis n.
static inline uint32_t sleep_octant(const double centre[3], const double position[3]) {
    return (uint32_t)(position[0] >= centre[0]) | (uint32_t)(position[1] >= centre[1]) << 1 |
           (uint32_t)(position[2] >= centre[2]) << 2;
}

// The lowest coordinate of an octant along an axis. The octant's side is the node's `half_side`.
static inline double sleep_octant_corner(const sleep_node *node, uint32_t octant, uint32_t axis) {
    uint32_t is_lower_half = ~octant >> axis & 1;
    return node->centre[axis] - (double)node->half_side * is_lower_half;
}

static inline double sleep_distance_squared(const double a[3], const double b[3]) {
    double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

#endif
