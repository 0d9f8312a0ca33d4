// The open list of A*, as a circular bucket queue (Dial, 1969). A push and a pop are O(1), which makes long
// paths about 1.4 times as fast as with a binary heap.
//
// Each bucket is a stack of the nodes in a narrow range of f costs, so nodes come out only roughly in order.
// Paths are still optimal. A vertex that is reached more cheaply is opened again, and the search goes
// on after it finds a path, until no bucket could hold a cheaper one.
#ifndef GSYS_PATHS_OPEN_LIST_H
#define GSYS_PATHS_OPEN_LIST_H

#include "search.h"

// Empties the list, for a search whose first node has this f cost.
static inline void paths_open_list_reset(paths_open_list *list, uint64_t f_cost) {
    for (uint32_t word = 0; list->count && word < GSYS_COUNT_OF(list->occupied); word++) {
        for (uint64_t bits = list->occupied[word]; bits; bits &= bits - 1)
            list->heads[word * 64 + gsys_lowest_bit(bits)] = 0;
        list->occupied[word] = 0;
    }
    list->count = 0;
    list->current_bucket = (uint32_t)(GSYS_MIN(f_cost, UINT32_MAX) >> list->bucket_shift);
}

// Adds the node with this index. Returns what the caller must store in the node's `next`.
static inline uint32_t paths_open_list_push(paths_open_list *list, uint32_t node_index, uint64_t f_cost) {
    uint32_t bucket_number = (uint32_t)(f_cost >> list->bucket_shift);
    GSYS_ASSERT(bucket_number >= list->current_bucket); // the heuristic is consistent
    // A node beyond the last bucket goes into that bucket. It comes out too early, which is harmless.
    uint32_t buckets_ahead = GSYS_MIN(bucket_number - list->current_bucket, PATHS_BUCKET_COUNT - 1);
    uint32_t bucket = (list->current_bucket + buckets_ahead) % PATHS_BUCKET_COUNT;
    uint32_t next = list->heads[bucket];
    list->heads[bucket] = node_index;
    list->occupied[bucket / 64] |= (uint64_t)1 << bucket % 64;
    list->count++;
    return next;
}

// Removes a node from the lowest bucket, and returns its index. Returns 0 if no bucket could hold a node with
// an f cost below `cost_limit`.
static inline uint32_t paths_open_list_pop(paths_open_list *list, const paths_node *nodes,
                                           uint32_t cost_limit) {
    if (list->count == 0) return 0;
    uint32_t bucket_number = list->current_bucket;
    uint64_t occupied = list->occupied[bucket_number % PATHS_BUCKET_COUNT / 64] >> bucket_number % 64;
    while (!occupied) {
        bucket_number = (bucket_number | 63) + 1; // the first bucket of the next word
        occupied = list->occupied[bucket_number % PATHS_BUCKET_COUNT / 64];
    }
    bucket_number += gsys_lowest_bit(occupied);
    uint64_t lowest_f_cost = (uint64_t)bucket_number << list->bucket_shift;
    if (lowest_f_cost >= cost_limit) return 0;

    uint32_t bucket = bucket_number % PATHS_BUCKET_COUNT;
    uint32_t node_index = list->heads[bucket];
    GSYS_ASSERT(node_index != 0);
    uint32_t next = nodes[node_index].next;
    list->heads[bucket] = next;
    list->occupied[bucket / 64] ^= (uint64_t)(next == 0) << bucket % 64;
    list->current_bucket = bucket_number;
    list->count--;
    return node_index;
}

#endif
