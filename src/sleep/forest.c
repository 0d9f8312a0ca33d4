// Filing items in the forest, and taking them out. See forest.h for the layout.
//
// Every centre is a small multiple of its cube's half, so all sums of the two are exact at any distance from
// the origin. A cube is not divided once that would stop being so: items on one point share one long leaf.
#include "forest.h"

#include <math.h>

#define ROOT_HALF 0x1p81f
#define LEAST_HALF 0x1p-60
#define PRECISION 0x1p-48

static sleep_ball *ball_of(sleep_balls balls, uint32_t item) {
    return (sleep_ball *)(void *)(balls.data + item * balls.stride);
}

static uint32_t class_of(float range) {
    uint32_t exponent = gsys_float_bits(range) >> 23, least = 127 - 44;
    return exponent < least ? 0 : (exponent - least) / 2;
}

static uint32_t *link_of(sleep_forest *forest, uint32_t owner) {
    return &forest->nodes.data[owner / 8].children[owner % 8];
}

// ---- Cubes ----

static bool can_divide(const sleep_node *cube) {
    double far = GSYS_MAX(fabs(cube->centre[0]), GSYS_MAX(fabs(cube->centre[1]), fabs(cube->centre[2])));
    return cube->half > LEAST_HALF && cube->half > far * PRECISION;
}

static bool holds(const sleep_node *cube, const double at[3]) {
    uint32_t inside = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        inside &= (uint32_t)(at[axis] >= cube->centre[axis] - cube->half);
        inside &= (uint32_t)(at[axis] < cube->centre[axis] + cube->half);
    }
    return inside;
}

static void shrink_to(sleep_node *cube, uint32_t octant) {
    cube->half /= 2;
    for (uint32_t axis = 0; axis < 3; axis++)
        cube->centre[axis] += octant >> axis & 1 ? cube->half : -cube->half;
}

// An item that strayed may lie outside its leaf. The nearest point inside serves as well.
static inline uint32_t place_mark(const sleep_node *node, uint32_t octant, const double at[3]) {
    double steps = 256 / node->half;
    uint32_t mark = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        double place = (at[axis] - sleep_corner(node, octant, axis)) * steps;
        place = place > 0 ? place : 0;
        mark |= (uint32_t)(int32_t)(place < 255 ? place : 255) << 8 * axis;
    }
    return mark;
}

static uint32_t range_mark(float range) {
    return (uint32_t)(range / sleep_range_step(class_of(range))) << 24;
}

// ---- Nodes and blocks ----

// Enough for a root and a split.
static gsys_result reserve(gsys_env *env, sleep_forest *forest) {
    GSYS_TRY(gsys_array_reserve_extra(env, &forest->nodes, 3));
    GSYS_TRY(gsys_array_reserve_extra(env, &forest->blocks, 10));
    if (forest->nodes.count == 0) {
        gsys_array_push(&forest->nodes, (sleep_node){0});
        gsys_array_push(&forest->blocks, (sleep_block){0});
    }
    return GSYS_OK;
}

static uint32_t new_node(sleep_forest *forest, const sleep_node *cube, uint32_t owner) {
    uint32_t node = forest->at.free_node ? forest->at.free_node : forest->nodes.count++;
    if (forest->at.free_node) forest->at.free_node = forest->nodes.data[node].owner;
    forest->nodes.data[node] =
        (sleep_node){{cube->centre[0], cube->centre[1], cube->centre[2]}, cube->half, owner, {0}};
    if (owner) *link_of(forest, owner) = node;
    return node;
}

static uint32_t new_block(sleep_forest *forest) {
    uint32_t block = forest->at.free_block;
    if (!block) return forest->blocks.count++;
    forest->at.free_block = forest->blocks.data[block].next;
    return block;
}

// Returns the next block of the chain.
static uint32_t free_block(sleep_forest *forest, uint32_t block) {
    uint32_t next = forest->blocks.data[block].next;
    forest->blocks.data[block].next = forest->at.free_block;
    forest->at.free_block = block;
    return next;
}

// ---- Filing ----

static void add_to_leaf(sleep_forest *forest, uint32_t node, sleep_ball *ball, uint32_t item,
                        uint32_t strays) {
    sleep_node *parent = &forest->nodes.data[node];
    uint32_t octant = sleep_octant(parent->centre, ball->at);
    uint32_t first = parent->children[octant] & ~SLEEP_LEAF;
    if (!first || forest->blocks.data[first].count == SLEEP_BLOCK) {
        sleep_block fresh = {
            .next = first, .owner = node * 8 + octant, .total = forest->blocks.data[first].total};
        first = new_block(forest);
        forest->blocks.data[first] = fresh;
        parent->children[octant] = first | SLEEP_LEAF;
    }
    sleep_block *block = &forest->blocks.data[first];
    block->marks[block->count] = place_mark(parent, octant, ball->at) | range_mark(ball->range) | strays;
    block->items[block->count++] = item;
    block->total++;
    ball->block = first;
}

// Replaces a full leaf with the smallest cube that holds its items and a new one at `at`.
static void split_leaf(sleep_forest *forest, sleep_balls balls, uint32_t owner, const double at[3]) {
    uint32_t items[SLEEP_MAX_LEAF], strays[SLEEP_MAX_LEAF], count = 0;
    for (uint32_t next = *link_of(forest, owner) & ~SLEEP_LEAF; next; next = free_block(forest, next)) {
        const sleep_block *block = &forest->blocks.data[next];
        for (uint32_t i = 0; i < block->count; i++) {
            GSYS_PREFETCH(ball_of(balls, block->items[i]));
            strays[count] = block->marks[i] & SLEEP_STRAYS;
            items[count++] = block->items[i];
        }
    }
    double low[3] = {at[0], at[1], at[2]}, high[3] = {at[0], at[1], at[2]};
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            low[axis] = GSYS_MIN(low[axis], ball_of(balls, items[i])->at[axis]);
            high[axis] = GSYS_MAX(high[axis], ball_of(balls, items[i])->at[axis]);
        }
    }
    sleep_node cube = forest->nodes.data[owner / 8];
    shrink_to(&cube, owner % 8);
    while (can_divide(&cube) && sleep_octant(cube.centre, low) == sleep_octant(cube.centre, high)) {
        shrink_to(&cube, sleep_octant(cube.centre, low));
    }
    uint32_t node = new_node(forest, &cube, owner);
    for (uint32_t i = 0; i < count; i++)
        add_to_leaf(forest, node, ball_of(balls, items[i]), items[i], strays[i]);
}

// Puts, above a node that does not hold `at`, the smallest cube that holds both.
static void widen(sleep_forest *forest, uint32_t owner, const double at[3]) {
    uint32_t child = *link_of(forest, owner);
    const double *centre = forest->nodes.data[child].centre;
    sleep_node cube = forest->nodes.data[owner / 8];
    while (sleep_octant(cube.centre, at) == sleep_octant(cube.centre, centre)) {
        shrink_to(&cube, sleep_octant(cube.centre, at));
    }
    uint32_t below = new_node(forest, &cube, owner) * 8 + sleep_octant(cube.centre, centre);
    forest->nodes.data[child].owner = below;
    *link_of(forest, below) = child;
}

// The node whose leaf takes an item at `at`.
static uint32_t descend(sleep_forest *forest, sleep_balls balls, uint32_t node, const double at[3]) {
    for (;;) {
        const sleep_node *parent = &forest->nodes.data[node];
        uint32_t owner = node * 8 + sleep_octant(parent->centre, at), child = parent->children[owner % 8];
        if (!child) return node;
        if (child & SLEEP_LEAF) {
            bool full = forest->blocks.data[child & ~SLEEP_LEAF].total >= forest->at.leaf_limit;
            if (!full || !can_divide(parent)) return node;
            split_leaf(forest, balls, owner, at);
        } else if (!holds(&forest->nodes.data[child], at)) {
            widen(forest, owner, at);
        }
        node = *link_of(forest, owner);
    }
}

static uint32_t entry_of(const sleep_block *block, uint32_t item) {
    uint32_t entry = 0;
    while (block->items[entry] != item) entry++;
    return entry;
}

// Most moves stay in their leaf.
static bool refile_in_place(sleep_forest *forest, const sleep_ball *ball, uint32_t item, uint32_t strays) {
    sleep_block *block = &forest->blocks.data[ball->block];
    const sleep_node *node = &forest->nodes.data[block->owner / 8];
    if (!holds(node, ball->at) || sleep_octant(node->centre, ball->at) != block->owner % 8) return false;
    uint32_t *mark = &block->marks[entry_of(block, item)];
    *mark = place_mark(node, block->owner % 8, ball->at) | (*mark & 0x7F000000u) | strays;
    return true;
}

gsys_result gsys_sleep_file(gsys_env *env, sleep_forest *forest, sleep_balls balls, uint32_t item,
                            float skin) {
    sleep_ball *ball = ball_of(balls, item);
    uint32_t range_class = class_of(ball->range), strays = skin > 0 ? SLEEP_STRAYS : 0;
    sleep_tree *tree = &forest->at.trees[range_class];
    if (!ball->block || !refile_in_place(forest, ball, item, strays)) {
        gsys_sleep_unfile(forest, balls, item);
        GSYS_TRY(reserve(env, forest));
        if (!tree->root) tree->root = new_node(forest, &(sleep_node){.half = ROOT_HALF}, 0);
        forest->at.planted |= (uint64_t)1 << range_class;
        add_to_leaf(forest, descend(forest, balls, tree->root, ball->at), ball, item, strays);
    }
    tree->range = GSYS_MAX(tree->range, ball->range);
    tree->skin = GSYS_MAX(tree->skin, skin);
    return GSYS_OK;
}

// ---- Taking out ----

// Frees a node that has lost a child, if it is now empty or only leads to one other node; and so on upwards.
static void collapse(sleep_forest *forest, uint32_t range_class, uint32_t node) {
    for (;;) {
        sleep_node *own = &forest->nodes.data[node];
        uint32_t owner = own->owner, only = 0, count = 0;
        for (uint32_t octant = 0; octant < 8; octant++) {
            only |= own->children[octant];
            count += own->children[octant] != 0;
        }
        if (count > 1 || only & SLEEP_LEAF || (only && !owner)) return;
        own->owner = forest->at.free_node;
        forest->at.free_node = node;
        if (!owner) break;
        *link_of(forest, owner) = only;
        if (only) forest->nodes.data[only].owner = owner;
        node = owner / 8;
    }
    forest->at.trees[range_class] = (sleep_tree){0};
    forest->at.planted &= ~((uint64_t)1 << range_class);
}

void gsys_sleep_unfile(sleep_forest *forest, sleep_balls balls, uint32_t item) {
    sleep_ball *ball = ball_of(balls, item);
    if (!ball->block) return;
    sleep_block *block = &forest->blocks.data[ball->block];
    uint32_t owner = block->owner, entry = entry_of(block, item);
    uint32_t *link = link_of(forest, owner);

    // The leaf's newest entry fills the gap.
    sleep_block *first = &forest->blocks.data[*link & ~SLEEP_LEAF];
    uint32_t total = --first->total, last = --first->count;
    block->marks[entry] = first->marks[last];
    block->items[entry] = first->items[last];
    ball_of(balls, first->items[last])->block = ball->block;
    ball->block = 0;
    if (last) return;

    uint32_t next = free_block(forest, *link & ~SLEEP_LEAF);
    *link = next ? next | SLEEP_LEAF : 0;
    if (next) {
        forest->blocks.data[next].total = total;
    } else {
        collapse(forest, class_of(ball->range), owner / 8);
    }
}

float gsys_sleep_longest_range(const sleep_forest *forest) {
    return forest->at.planted ? forest->at.trees[gsys_highest_bit(forest->at.planted)].range : 0;
}

void gsys_sleep_visit_forest(gsys_visitor *visitor, sleep_forest *forest) {
    gsys_visit_array(visitor, &forest->nodes);
    gsys_visit_array(visitor, &forest->blocks);
    gsys_visit_value(visitor, &forest->at);
}
