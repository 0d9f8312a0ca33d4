// Inserting items in the octrees, and removing them. See octrees.h for the layout.
//
// Every centre is a small multiple of its cube's half side, so sums of the two are exact at any distance from
// the origin. A cube is not divided where that would stop being true, so items on one point share one long
// leaf.
#include "octrees.h"

#include <math.h>

#define ROOT_HALF_SIDE 0x1p81f // above GSYS_SLEEP_MAX_COORDINATE
#define MIN_HALF_SIDE 0x1p-60
#define MIN_HALF_SIDE_OVER_COORDINATE 0x1p-48
#define MAX_BLOCKS_PER_INSERTION 10

static uint32_t *child_of_link(sleep_octrees *octrees, uint32_t link) {
    GSYS_ASSERT(link / 8 != 0 && link / 8 < octrees->nodes.count);
    return &octrees->nodes.data[link / 8].children[link % 8];
}

// ---- Cubes ----

static bool can_divide(const sleep_node *cube) {
    double largest_coordinate =
        GSYS_MAX(fabs(cube->centre[0]), GSYS_MAX(fabs(cube->centre[1]), fabs(cube->centre[2])));
    return cube->half_side > MIN_HALF_SIDE &&
           cube->half_side > largest_coordinate * MIN_HALF_SIDE_OVER_COORDINATE;
}

static bool cube_contains(const sleep_node *cube, const double position[3]) {
    uint32_t is_inside = 1;
    GSYS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        is_inside &= (uint32_t)(position[axis] >= cube->centre[axis] - cube->half_side);
        is_inside &= (uint32_t)(position[axis] < cube->centre[axis] + cube->half_side);
    }
    return is_inside;
}

static void shrink_to_octant(sleep_node *cube, uint32_t octant) {
    cube->half_side /= 2;
    for (uint32_t axis = 0; axis < 3; axis++)
        cube->centre[axis] += octant >> axis & 1 ? cube->half_side : -cube->half_side;
}

// An item that has used its slack may be outside its leaf. It gets the code of the nearest point inside,
// which is within the slack too.
static inline uint32_t position_code(const sleep_node *node, uint32_t octant, const double position[3]) {
    double steps_per_unit = SLEEP_CODE_STEPS / node->half_side;
    uint32_t code = 0;
    GSYS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        double steps = (position[axis] - sleep_octant_corner(node, octant, axis)) * steps_per_unit;
        steps = steps > 0 ? steps : 0;
        steps = steps < SLEEP_CODE_STEPS - 1 ? steps : SLEEP_CODE_STEPS - 1;
        code |= (uint32_t)(int32_t)steps << 8 * axis;
    }
    return code;
}

// ---- Nodes and blocks ----

// The blocks are most of a large index, so they grow by an eighth and not by the usual half.
static gsys_result grow_blocks(gsys_env *env, sleep_octrees *octrees) {
    gsys_array grown = {0};
    uint64_t total =
        (uint64_t)octrees->blocks.count + octrees->blocks.count / 8 + 2 * MAX_BLOCKS_PER_INSERTION;
    GSYS_TRY(gsys_array_grow(env, &grown, sizeof(sleep_block), total));
    grown.count = octrees->blocks.count;
    gsys_copy(grown.data, octrees->blocks.data, grown.count * sizeof(sleep_block));
    gsys_array_free(env, &octrees->blocks);
    octrees->blocks.raw = grown;
    return GSYS_OK;
}

// Reserves the most that one insertion takes: the unused index 0, a root, and the node and leaves of a split.
static gsys_result reserve_for_insertion(gsys_env *env, sleep_octrees *octrees) {
    GSYS_TRY(gsys_array_reserve_extra(env, &octrees->nodes, 3));
    if (octrees->blocks.capacity - octrees->blocks.count < MAX_BLOCKS_PER_INSERTION)
        GSYS_TRY(grow_blocks(env, octrees));
    if (octrees->nodes.count == 0) {
        gsys_array_push(&octrees->nodes, (sleep_node){0});
        gsys_array_push(&octrees->blocks, (sleep_block){0});
    }
    return GSYS_OK;
}

// Makes a childless node in the shape of `cube`, and attaches it to `parent_link` unless that is 0.
static uint32_t new_node(sleep_octrees *octrees, const sleep_node *cube, uint32_t parent_link) {
    uint32_t node = octrees->scalars.free_node;
    if (node) {
        octrees->scalars.free_node = octrees->nodes.data[node].parent_link;
    } else {
        GSYS_ASSERT(octrees->nodes.count < octrees->nodes.capacity);
        node = octrees->nodes.count++;
    }
    octrees->nodes.data[node] = (sleep_node){
        .centre = {cube->centre[0], cube->centre[1], cube->centre[2]},
        .half_side = cube->half_side,
        .parent_link = parent_link,
    };
    if (parent_link) *child_of_link(octrees, parent_link) = node;
    return node;
}

static uint32_t new_block(sleep_octrees *octrees) {
    uint32_t block = octrees->scalars.free_block;
    GSYS_ASSERT(block || octrees->blocks.count < octrees->blocks.capacity);
    if (!block) return octrees->blocks.count++;
    octrees->scalars.free_block = octrees->blocks.data[block].next;
    return block;
}

// Returns the block that followed the freed block in its leaf.
static uint32_t free_block(sleep_octrees *octrees, uint32_t block) {
    uint32_t next = octrees->blocks.data[block].next;
    octrees->blocks.data[block].next = octrees->scalars.free_block;
    octrees->scalars.free_block = block;
    return next;
}

// ---- Inserting ----

// Adds an entry to the leaf in the sphere's octant of `node`. `slack_bit` is SLEEP_CODE_HAS_SLACK or 0.
static void add_to_leaf(sleep_octrees *octrees, uint32_t node, sleep_sphere *sphere, uint32_t item,
                        uint32_t slack_bit) {
    sleep_node *parent = &octrees->nodes.data[node];
    uint32_t octant = sleep_octant(parent->centre, sphere->centre);
    GSYS_ASSERT(!parent->children[octant] || parent->children[octant] & SLEEP_LEAF_BIT);
    uint32_t first = parent->children[octant] & ~SLEEP_LEAF_BIT;
    if (!first || octrees->blocks.data[first].count == SLEEP_BLOCK_ENTRIES) {
        sleep_block empty = {
            .next = first,
            .parent_link = node * 8 + octant,
            .leaf_count = octrees->blocks.data[first].leaf_count,
        };
        first = new_block(octrees);
        octrees->blocks.data[first] = empty;
        parent->children[octant] = first | SLEEP_LEAF_BIT;
    }
    sleep_block *block = &octrees->blocks.data[first];
    block->codes[block->count] =
        position_code(parent, octant, sphere->centre) | sleep_range_code(sphere->range) | slack_bit;
    block->items[block->count++] = item;
    block->leaf_count++;
    sphere->block = first;
}

// Replaces a full leaf with a node: the smallest cube that contains the leaf's items and `position`.
static void split_leaf(sleep_octrees *octrees, sleep_spheres spheres, uint32_t link,
                       const double position[3]) {
    uint32_t items[SLEEP_MAX_LEAF_ENTRIES], slack_bits[SLEEP_MAX_LEAF_ENTRIES], count = 0;
    uint32_t first = *child_of_link(octrees, link) & ~SLEEP_LEAF_BIT;
    GSYS_ASSERT(octrees->blocks.data[first].leaf_count <= SLEEP_MAX_LEAF_ENTRIES);
    for (uint32_t next = first; next; next = free_block(octrees, next)) {
        const sleep_block *block = &octrees->blocks.data[next];
        for (uint32_t i = 0; i < block->count; i++) {
            GSYS_PREFETCH(sleep_sphere_of(spheres, block->items[i]));
            slack_bits[count] = block->codes[i] & SLEEP_CODE_HAS_SLACK;
            items[count++] = block->items[i];
        }
    }
    double low[3] = {position[0], position[1], position[2]};
    double high[3] = {position[0], position[1], position[2]};
    for (uint32_t i = 0; i < count; i++) {
        const double *centre = sleep_sphere_of(spheres, items[i])->centre;
        for (uint32_t axis = 0; axis < 3; axis++) {
            low[axis] = GSYS_MIN(low[axis], centre[axis]);
            high[axis] = GSYS_MAX(high[axis], centre[axis]);
        }
    }
    sleep_node cube = octrees->nodes.data[link / 8];
    shrink_to_octant(&cube, link % 8);
    while (can_divide(&cube) && sleep_octant(cube.centre, low) == sleep_octant(cube.centre, high)) {
        shrink_to_octant(&cube, sleep_octant(cube.centre, low));
    }
    uint32_t node = new_node(octrees, &cube, link);
    for (uint32_t i = 0; i < count; i++)
        add_to_leaf(octrees, node, sleep_sphere_of(spheres, items[i]), items[i], slack_bits[i]);
}

// The node at `link` does not contain `position`. This gives it a new parent: the smallest cube that contains
// both.
static void insert_parent(sleep_octrees *octrees, uint32_t link, const double position[3]) {
    uint32_t child = *child_of_link(octrees, link);
    const double *child_centre = octrees->nodes.data[child].centre;
    sleep_node cube = octrees->nodes.data[link / 8];
    while (sleep_octant(cube.centre, position) == sleep_octant(cube.centre, child_centre)) {
        shrink_to_octant(&cube, sleep_octant(cube.centre, position));
    }
    uint32_t child_link = new_node(octrees, &cube, link) * 8 + sleep_octant(cube.centre, child_centre);
    octrees->nodes.data[child].parent_link = child_link;
    *child_of_link(octrees, child_link) = child;
}

// Descends from `node` to the node whose leaf can take an item at `position`, and adds nodes on the way where
// they are needed.
static uint32_t descend(sleep_octrees *octrees, sleep_spheres spheres, uint32_t node,
                        const double position[3]) {
    for (;;) {
        const sleep_node *parent = &octrees->nodes.data[node];
        uint32_t octant = sleep_octant(parent->centre, position);
        uint32_t link = node * 8 + octant, child = parent->children[octant];
        if (!child) return node;
        if (child & SLEEP_LEAF_BIT) {
            uint32_t leaf_count = octrees->blocks.data[child & ~SLEEP_LEAF_BIT].leaf_count;
            if (leaf_count < octrees->scalars.leaf_limit || !can_divide(parent)) return node;
            split_leaf(octrees, spheres, link, position);
        } else if (!cube_contains(&octrees->nodes.data[child], position)) {
            insert_parent(octrees, link, position);
        }
        node = *child_of_link(octrees, link);
    }
}

// The index of an item's entry in the block that holds it. The loop's length is fixed, so it is predictable.
static uint32_t find_entry(const sleep_block *block, uint32_t item) {
    uint32_t entry = 0;
    GSYS_UNROLL
    for (uint32_t i = SLEEP_BLOCK_ENTRIES; i--;) entry = block->items[i] == item ? i : entry;
    GSYS_ASSERT(entry < block->count && block->items[entry] == item);
    return entry;
}

// Rewrites an item's code if the item is still inside its leaf, as it is after a short move.
static bool try_move_within_leaf(sleep_octrees *octrees, const sleep_sphere *sphere, uint32_t item,
                                 uint32_t slack_bit) {
    sleep_block *block = &octrees->blocks.data[sphere->block];
    const sleep_node *parent = &octrees->nodes.data[block->parent_link / 8];
    uint32_t octant = block->parent_link % 8;
    bool is_in_parent = cube_contains(parent, sphere->centre);
    bool is_in_octant = sleep_octant(parent->centre, sphere->centre) == octant;
    if (!(is_in_parent & is_in_octant)) return false;
    uint32_t *code = &block->codes[find_entry(block, item)];
    *code = position_code(parent, octant, sphere->centre) | (*code & SLEEP_CODE_RANGE_BITS) | slack_bit;
    return true;
}

// Removes an item that has moved. Returns the lowest node above its old leaf that contains its new centre, or
// 0 if the leaf is now empty, since the nodes above it may then have been freed.
static uint32_t remove_moved(sleep_octrees *octrees, sleep_spheres spheres, uint32_t item) {
    const sleep_sphere *sphere = sleep_sphere_of(spheres, item);
    uint32_t link = octrees->blocks.data[sphere->block].parent_link, node = link / 8;
    bool is_last = octrees->blocks.data[*child_of_link(octrees, link) & ~SLEEP_LEAF_BIT].leaf_count == 1;
    gsys_sleep_octrees_remove(octrees, spheres, item);
    if (is_last) return 0;
    while (node && !cube_contains(&octrees->nodes.data[node], sphere->centre))
        node = octrees->nodes.data[node].parent_link / 8;
    return node;
}

gsys_result gsys_sleep_octrees_insert(gsys_env *env, sleep_octrees *octrees, sleep_spheres spheres,
                                      uint32_t item, float slack) {
    sleep_sphere *sphere = sleep_sphere_of(spheres, item);
    uint32_t range_class = sleep_range_class(sphere->range);
    uint32_t slack_bit = slack > 0 ? SLEEP_CODE_HAS_SLACK : 0;
    GSYS_ASSERT(range_class < SLEEP_RANGE_CLASSES);
    sleep_octree *tree = &octrees->scalars.trees[range_class];
    if (!sphere->block || !try_move_within_leaf(octrees, sphere, item, slack_bit)) {
        uint32_t ancestor = sphere->block ? remove_moved(octrees, spheres, item) : 0;
        GSYS_TRY(reserve_for_insertion(env, octrees));
        if (!tree->root) tree->root = new_node(octrees, &(sleep_node){.half_side = ROOT_HALF_SIDE}, 0);
        octrees->scalars.occupied_classes |= (uint64_t)1 << range_class;
        uint32_t node = descend(octrees, spheres, ancestor ? ancestor : tree->root, sphere->centre);
        add_to_leaf(octrees, node, sphere, item, slack_bit);
    }
    tree->max_range = GSYS_MAX(tree->max_range, sphere->range);
    tree->max_slack = GSYS_MAX(tree->max_slack, slack);
    return GSYS_OK;
}

// ---- Removing ----

// `node` has lost a child. This frees it if it is empty, or if it only leads to one other node and is not the
// root, and repeats that for its parent.
static void collapse(sleep_octrees *octrees, uint32_t range_class, uint32_t node) {
    for (;;) {
        sleep_node *cube = &octrees->nodes.data[node];
        uint32_t parent_link = cube->parent_link, only_child = 0, child_count = 0;
        for (uint32_t octant = 0; octant < 8; octant++) {
            only_child |= cube->children[octant];
            child_count += cube->children[octant] != 0;
        }
        bool is_root = parent_link == 0;
        if (child_count > 1 || only_child & SLEEP_LEAF_BIT || (only_child && is_root)) return;
        cube->parent_link = octrees->scalars.free_node;
        octrees->scalars.free_node = node;
        if (is_root) break;
        *child_of_link(octrees, parent_link) = only_child;
        if (only_child) octrees->nodes.data[only_child].parent_link = parent_link;
        node = parent_link / 8;
    }
    GSYS_ASSERT(octrees->scalars.trees[range_class].root == node);
    octrees->scalars.trees[range_class] = (sleep_octree){0};
    octrees->scalars.occupied_classes &= ~((uint64_t)1 << range_class);
}

void gsys_sleep_octrees_remove(sleep_octrees *octrees, sleep_spheres spheres, uint32_t item) {
    sleep_sphere *sphere = sleep_sphere_of(spheres, item);
    if (!sphere->block) return;
    sleep_block *block = &octrees->blocks.data[sphere->block];
    uint32_t link = block->parent_link, entry = find_entry(block, item);
    uint32_t *leaf = child_of_link(octrees, link);
    GSYS_ASSERT(*leaf & SLEEP_LEAF_BIT);

    // The leaf's newest entry, which is the last of its first block, fills the gap.
    sleep_block *first = &octrees->blocks.data[*leaf & ~SLEEP_LEAF_BIT];
    uint32_t leaf_count = --first->leaf_count, newest = --first->count;
    block->codes[entry] = first->codes[newest];
    block->items[entry] = first->items[newest];
    sleep_sphere_of(spheres, first->items[newest])->block = sphere->block;
    sphere->block = 0;
    if (first->count) return;

    uint32_t next = free_block(octrees, *leaf & ~SLEEP_LEAF_BIT);
    if (next) {
        *leaf = next | SLEEP_LEAF_BIT;
        // The next block still has the count from when it was first, and the leaf is that size again.
        GSYS_ASSERT(octrees->blocks.data[next].leaf_count == leaf_count);
    } else {
        *leaf = 0;
        collapse(octrees, sleep_range_class(sphere->range), link / 8);
    }
}

float gsys_sleep_octrees_max_range(const sleep_octrees *octrees) {
    uint64_t classes = octrees->scalars.occupied_classes;
    return classes ? octrees->scalars.trees[gsys_highest_bit(classes)].max_range : 0;
}

void gsys_sleep_octrees_visit(gsys_visitor *visitor, sleep_octrees *octrees) {
    gsys_visit_array(visitor, &octrees->nodes);
    gsys_visit_array(visitor, &octrees->blocks);
    gsys_visit_value(visitor, &octrees->scalars);
}
