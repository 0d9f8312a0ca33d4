// The range search in the octrees: a depth-first descent that tests the codes of each leaf that it reaches.
//
// Those leaves go into a queue, and the search takes one block from each in turn and prefetches the next, so
// that the cache misses of their chains overlap. Together with the prefetches in query.c, this makes radius
// queries among 200,000 entities about 1.3 times as fast.
#include "sleep/kernels/kernels.h"

enum {
    MAX_DEPTH = 144, // halvings from the root's side to the smallest side
    MAX_QUEUED_LEAVES = 32,
    RESULTS_PER_CALL = 128 // the search passes on its results once it has this many
};

// Margins that cover the rounding of every distance in this file.
#define DOUBLE_ROUNDING (1 + 1e-9)
#define FLOAT_ROUNDING 1e-4f

typedef struct search_context {
    const sleep_octrees *octrees;
    sleep_search *search;
    sleep_test_block_fn *test_block;
    // Of the tree that is being searched. The two ranges are multiplied by the search's scale.
    double max_slack, max_range, range_step;
    sleep_leaf_search queue[MAX_QUEUED_LEAVES];
    uint32_t queued_count;
    uint32_t results[RESULTS_PER_CALL + SLEEP_BLOCK_ENTRIES];
    uint32_t result_count;
} search_context;

static void flush_results(search_context *context) {
    if (context->result_count)
        context->search->receive(context->search, context->results, context->result_count);
    context->result_count = 0;
}

static void drain_queue(search_context *context) {
    while (context->queued_count) {
        uint32_t unfinished = 0;
        for (uint32_t i = 0; i < context->queued_count; i++) {
            const sleep_block *block = &context->octrees->blocks.data[context->queue[i].block];
            sleep_prefetch_block(context->octrees, block->next);
            GSYS_ASSERT(context->result_count + block->count <= GSYS_COUNT_OF(context->results));
            context->result_count +=
                context->test_block(&context->queue[i], block, context->results + context->result_count);
            if (context->result_count >= RESULTS_PER_CALL) flush_results(context);
            context->queue[unfinished] = context->queue[i];
            context->queue[unfinished].block = block->next;
            unfinished += block->next != 0;
        }
        context->queued_count = unfinished;
    }
}

static void queue_leaf(search_context *context, const sleep_node *node, uint32_t octant) {
    const sleep_search *search = context->search;
    // The point that a code stands for is less than one step from where the item was inserted.
    double step = node->half_side / (double)SLEEP_CODE_STEPS, base_reach = search->radius + step;
    double normalize = 1 / (base_reach + context->max_range + context->max_slack);
    sleep_leaf_search *leaf = &context->queue[context->queued_count++];
    *leaf = (sleep_leaf_search){
        .position_step = (float)(step * normalize),
        .base_reach = (float)(base_reach * normalize) + FLOAT_ROUNDING,
        .range_step = (float)(context->range_step * normalize),
        .max_range = (float)(context->max_range * normalize),
        .slack = (float)(context->max_slack * normalize),
        .block = node->children[octant] & ~SLEEP_LEAF_BIT,
    };
    for (uint32_t axis = 0; axis < 3; axis++) {
        double from_corner = search->position[axis] - sleep_octant_corner(node, octant, axis);
        leaf->position[axis] = (float)((from_corner - step / 2) * normalize);
    }
    sleep_prefetch_block(context->octrees, leaf->block);
    // A nearest-first search gets each leaf's results at once, because they may shrink its radius.
    if (context->queued_count == MAX_QUEUED_LEAVES || search->is_nearest_first) drain_queue(context);
    if (search->is_nearest_first) flush_results(context);
}

static double max_reach_squared(const search_context *context) {
    double reach = (context->max_range + context->search->radius + context->max_slack) * DOUBLE_ROUNDING;
    return reach * reach;
}

// For each axis, the squared distances from `position` to the node's lower half and to its upper half.
static void measure_gaps(const sleep_node *node, const double position[3], double gaps[3][2]) {
    GSYS_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        double centre = node->centre[axis], coordinate = position[axis];
        double to_lower = GSYS_MAX(coordinate - centre, (centre - node->half_side) - coordinate);
        double to_upper = GSYS_MAX(centre - coordinate, coordinate - (centre + node->half_side));
        gaps[axis][0] = GSYS_MAX(to_lower, 0.0) * to_lower;
        gaps[axis][1] = GSYS_MAX(to_upper, 0.0) * to_upper;
    }
}

// Descends for as long as the search reaches into only one octant, which needs less arithmetic than the rest.
static uint32_t skip_upper_levels(const search_context *context, uint32_t index) {
    const double *position = context->search->position;
    double reach_squared = max_reach_squared(context);
    for (;;) {
        const sleep_node *node = &context->octrees->nodes.data[index];
        uint32_t octant = sleep_octant(node->centre, position), child = node->children[octant];
        bool is_near_middle = false;
        for (uint32_t axis = 0; axis < 2; axis++) {
            double offset = position[axis] - node->centre[axis];
            is_near_middle |= offset * offset <= reach_squared;
        }
        // A flat world has nothing on the other side along z, however near that side is.
        double z_offset = position[2] - node->centre[2];
        is_near_middle |= z_offset * z_offset <= reach_squared && node->children[octant ^ 4];
        if (is_near_middle || !child || child & SLEEP_LEAF_BIT) return index;
        index = child;
    }
}

static void search_tree(search_context *context, uint32_t root) {
    const double *position = context->search->position;
    uint32_t stack[MAX_DEPTH * 7 + 8], stack_count = 0;
    stack[stack_count++] = skip_upper_levels(context, root);
    while (stack_count) {
        const sleep_node *node = &context->octrees->nodes.data[stack[--stack_count]];
        double gaps[3][2], reach_squared = max_reach_squared(context);
        measure_gaps(node, position, gaps);
        uint32_t in_reach = 0;
        GSYS_UNROLL
        for (uint32_t octant = 0; octant < 8; octant++) {
            double gap = gaps[0][octant & 1] + gaps[1][octant >> 1 & 1] + gaps[2][octant >> 2];
            in_reach |= ((uint32_t)(gap <= reach_squared) & (uint32_t)(node->children[octant] != 0))
                        << octant;
        }
        // From here, bit n is for the octant `nearest_octant ^ n`, so that the nearest comes first.
        uint32_t nearest_octant =
            context->search->is_nearest_first ? sleep_octant(node->centre, position) : 0;
        if (nearest_octant & 1) in_reach = (in_reach & 0x55) << 1 | (in_reach >> 1 & 0x55);
        if (nearest_octant & 2) in_reach = (in_reach & 0x33) << 2 | (in_reach >> 2 & 0x33);
        if (nearest_octant & 4) in_reach = (in_reach & 0x0F) << 4 | in_reach >> 4;
        uint32_t child_nodes[8], child_count = 0;
        for (; in_reach; in_reach &= in_reach - 1) {
            uint32_t octant = nearest_octant ^ gsys_lowest_bit(in_reach), child = node->children[octant];
            if (child & SLEEP_LEAF_BIT) {
                queue_leaf(context, node, octant);
            } else {
                GSYS_PREFETCH(&context->octrees->nodes.data[child]);
                child_nodes[child_count++] = child;
            }
        }
        GSYS_ASSERT(stack_count + child_count <= GSYS_COUNT_OF(stack));
        while (child_count) stack[stack_count++] = child_nodes[--child_count];
    }
    drain_queue(context);
}

void gsys_sleep_octrees_search(gsys_simd simd, const sleep_octrees *octrees, sleep_search *search) {
    search_context context; // its two arrays are left uninitialised
    context.octrees = octrees;
    context.search = search;
    context.test_block = GSYS_SIMD_SELECT(simd, gsys_sleep_test_block);
    context.queued_count = context.result_count = 0;
    for (uint64_t classes = octrees->scalars.occupied_classes; classes; classes &= classes - 1) {
        uint32_t range_class = gsys_lowest_bit(classes);
        const sleep_octree *tree = &octrees->scalars.trees[range_class];
        context.max_slack = GSYS_MAX(tree->max_slack, SLEEP_MIN_SLACK);
        context.max_range = tree->max_range * search->scale;
        context.range_step = sleep_range_step(range_class) * search->scale;
        search_tree(&context, tree->root);
    }
    flush_results(&context);
}
