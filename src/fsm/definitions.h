// States, signals and rows as an instance keeps them. define.c fills them in.
#ifndef GSYS_FSM_DEFINITIONS_H
#define GSYS_FSM_DEFINITIONS_H

#include "core/containers/names.h"

#include <gsys/fsm.h>

// A state's definition. Unused numbers are all zeros, and so is GSYS_FSM_IDLE.
typedef struct fsm_script {
    gsys_fsm_state_fn *run;
    void *user;
    uint64_t points; // a bit for each that it may wait at
    uint32_t frame_size;
    uint32_t version;
    gsys_fsm_exit_fn *exit;
    gsys_fsm_migrate_fn *migrate;
    uint64_t handles;
} fsm_script;

// Names under numbers of the host's choosing.
typedef struct fsm_glossary {
    gsys_names names;
    gsys_u32s numbers; // by name
    gsys_u32s entries; // by number: its name + 1, or 0
} fsm_glossary;

typedef struct fsm_row {
    gsys_fsm_row row;
    uint32_t next; // with the same `from` and `signal`
    uint32_t last; // of those, in the first
} fsm_row;

static inline bool fsm_is_defined(const fsm_glossary *glossary, uint32_t number) {
    return number < glossary->entries.count && glossary->entries.data[number] != 0;
}

static inline bool fsm_has_point(uint64_t points, uint64_t point) {
    return GSYS_LIKELY(point <= GSYS_FSM_MAX_POINT) && (points >> point & 1);
}

static inline uint64_t fsm_row_key(uint32_t from, uint32_t signal) {
    return (uint64_t)from << 32 | signal;
}

#endif
