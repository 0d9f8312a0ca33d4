// A batch from the host, once it has been checked: the arrays that one call to decide or explain reads.
#ifndef GSYS_UTILITY_BATCH_H
#define GSYS_UTILITY_BATCH_H

#include "state.h"

typedef struct utility_batch {
    gsys_utility *utility;
    gsys_span agents; // handles, with the stride filled in
    const gsys_span *tables;
    uint32_t table_count;
    bool has_callbacks;     // some agent's brain has one
    gsys_fp_mode host_mode; // the calling thread's, in which callbacks run on every worker
} utility_batch;

// Checks the host's batch and its list of rows. On success `utility->batch_items` has an item for each row,
// sorted by brain, and every agent field that a brain reads is within its table.
gsys_result gsys_utility_batch_prepare(utility_batch *batch, gsys_utility *utility,
                                       const gsys_utility_batch *host_batch, const uint32_t *rows,
                                       uint32_t stride, uint32_t count, gsys_error *error);

// Reads a field of each row as a float. A row past the table's end gives NaN. Returns whether any is NaN.
bool gsys_utility_read_fields(const utility_batch *batch, const utility_input *field, const uint32_t *rows,
                              uint32_t count, float *values);

static inline size_t utility_table_stride(const gsys_span *table, const utility_input *field) {
    return table->stride ? table->stride : utility_type_size(field->type);
}

static inline char *utility_worker_scratch(const gsys_utility *utility, uint32_t worker) {
    GSYS_ASSERT(worker < utility->base.env.jobs.worker_count);
    return utility->scratch + (size_t)worker * utility->scratch_size;
}

#endif
