// The validator of the octrees: it asserts the invariants of octrees.h. It exists only in builds with
// assertions.
#include "octrees.h"

#if GSYS_ASSERTS

typedef struct octree_check {
    const sleep_octrees *octrees;
    sleep_spheres spheres;
    uint32_t sphere_count;
    uint32_t range_class;                          // of the tree that is being checked
    uint32_t node_count, block_count, entry_count; // found so far
} octree_check;

static void validate_entry(const octree_check *check, uint32_t block_index, uint32_t entry) {
    const sleep_block *block = &check->octrees->blocks.data[block_index];
    const sleep_node *parent = &check->octrees->nodes.data[block->parent_link / 8];
    const sleep_octree *tree = &check->octrees->scalars.trees[check->range_class];
    GSYS_ASSERT(block->items[entry] < check->sphere_count);
    const sleep_sphere *sphere = sleep_sphere_of(check->spheres, block->items[entry]);
    uint32_t code = block->codes[entry];
    GSYS_ASSERT(sphere->block == block_index);
    GSYS_ASSERT(sleep_range_class(sphere->range) == check->range_class && sphere->range <= tree->max_range);
    GSYS_ASSERT((code & SLEEP_CODE_RANGE_BITS) == sleep_range_code(sphere->range));

    // A search relies on the item being within one step, plus its slack, of the point that its code stands
    // for.
    double step = parent->half_side / (double)SLEEP_CODE_STEPS, error_squared = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        double from_corner = sphere->centre[axis] - sleep_octant_corner(parent, block->parent_link % 8, axis);
        double error = from_corner - ((code >> 8 * axis & 255) + 0.5) * step;
        error_squared += error * error;
    }
    double max_error = (step + (code & SLEEP_CODE_HAS_SLACK ? tree->max_slack : 0)) * SLEEP_TOLERANCE;
    GSYS_ASSERT(error_squared <= max_error * max_error);
}

static void validate_leaf(octree_check *check, uint32_t first, uint32_t parent_link) {
    const sleep_block *blocks = check->octrees->blocks.data;
    uint32_t leaf_count = 0;
    for (uint32_t index = first; index; index = blocks[index].next) {
        check->block_count++;
        GSYS_ASSERT(index < check->octrees->blocks.count &&
                    check->block_count < check->octrees->blocks.count);
        const sleep_block *block = &blocks[index];
        GSYS_ASSERT(block->parent_link == parent_link);
        GSYS_ASSERT(block->count >= 1 && block->count <= SLEEP_BLOCK_ENTRIES);
        GSYS_ASSERT(index == first || block->count == SLEEP_BLOCK_ENTRIES);
        for (uint32_t entry = 0; entry < block->count; entry++) validate_entry(check, index, entry);
        leaf_count += block->count;
    }
    GSYS_ASSERT(leaf_count > 0 && leaf_count == blocks[first].leaf_count);
    check->entry_count += leaf_count;
}

static void validate_node(octree_check *check, uint32_t index, uint32_t parent_link) {
    GSYS_ASSERT(index != 0 && index < check->octrees->nodes.count);
    const sleep_node *node = &check->octrees->nodes.data[index];
    GSYS_ASSERT(node->parent_link == parent_link);
    if (parent_link) {
        const sleep_node *parent = &check->octrees->nodes.data[parent_link / 8];
        GSYS_ASSERT(node->half_side <= parent->half_side / 2);
        for (uint32_t axis = 0; axis < 3; axis++) {
            double corner = sleep_octant_corner(parent, parent_link % 8, axis);
            GSYS_ASSERT(node->centre[axis] - node->half_side >= corner);
            GSYS_ASSERT(node->centre[axis] + node->half_side <= corner + parent->half_side);
        }
    }
    check->node_count++;
    uint32_t child_count = 0;
    for (uint32_t octant = 0; octant < 8; octant++) {
        uint32_t child = node->children[octant];
        child_count += child != 0;
        if (child & SLEEP_LEAF_BIT) {
            validate_leaf(check, child & ~SLEEP_LEAF_BIT, index * 8 + octant);
        } else if (child) {
            validate_node(check, child, index * 8 + octant);
        }
    }
    GSYS_ASSERT(child_count > 0);
}

uint32_t gsys_sleep_octrees_validate(const sleep_octrees *octrees, sleep_spheres spheres,
                                     uint32_t sphere_count) {
    octree_check check = {.octrees = octrees, .spheres = spheres, .sphere_count = sphere_count};
    for (; check.range_class < SLEEP_RANGE_CLASSES; check.range_class++) {
        uint32_t root = octrees->scalars.trees[check.range_class].root;
        GSYS_ASSERT((octrees->scalars.occupied_classes >> check.range_class & 1) == (root != 0));
        if (root) validate_node(&check, root, 0);
    }
    // Every node and block but index 0 is either in a tree or in a free list.
    for (uint32_t node = octrees->scalars.free_node; node; node = octrees->nodes.data[node].parent_link) {
        check.node_count++;
        GSYS_ASSERT(node < octrees->nodes.count && check.node_count < octrees->nodes.count);
    }
    for (uint32_t block = octrees->scalars.free_block; block; block = octrees->blocks.data[block].next) {
        check.block_count++;
        GSYS_ASSERT(block < octrees->blocks.count && check.block_count < octrees->blocks.count);
    }
    GSYS_ASSERT(check.node_count + 1 == GSYS_MAX(octrees->nodes.count, 1));
    GSYS_ASSERT(check.block_count + 1 == GSYS_MAX(octrees->blocks.count, 1));
    return check.entry_count;
}

#endif
