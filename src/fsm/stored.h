// What snapshots and parcels share: the tree of states of one order, written by save.c and read by load.c.
// In a parcel it has names in place of numbers, places in place of handles, time left, and no slots.
#ifndef GSYS_FSM_STORED_H
#define GSYS_FSM_STORED_H

#include "state.h"

#include "core/serial/parcel.h"

// ---- For the core ----

void gsys_fsm_write(const gsys_instance *instance, gsys_writer *writer);
void gsys_fsm_write_hashed(const gsys_instance *instance, gsys_writer *writer);
gsys_result gsys_fsm_prepare(gsys_instance *instance, void *staged, gsys_reader *reader);
void gsys_fsm_commit(gsys_instance *instance);

// ---- Writing ----

typedef struct fsm_saver {
    const gsys_fsm *fsm;
    gsys_writer *writer;
    bool hashing;
    const gsys_export_context *context; // for a parcel
} fsm_saver;

// A machine's current order, and those behind it.
void gsys_fsm_write_orders(const fsm_saver *saver, uint32_t machine);

// Word `index` of a frame, if its state has declared a handle there; else 0.
static inline gsys_machine fsm_handle_in(const void *frame, const fsm_script *script, uint32_t index) {
    gsys_machine handle = 0;
    if (index < FSM_HANDLE_WORDS && (script->handles >> index & 1)) {
        memcpy(&handle, (const char *)frame + index * sizeof handle, sizeof handle);
    }
    return handle;
}

// ---- Reading ----

// A state or a signal as it was saved.
typedef struct fsm_saved {
    const char *name;
    uint32_t number; // here and now, or 0
    uint32_t version;
    uint32_t frame_size;
    bool missed;
} fsm_saved;

typedef struct fsm_table {
    GSYS_ARRAY(fsm_saved) saved; // by the number that it had
    const char *kind;
} fsm_table;

typedef struct fsm_loader {
    gsys_fsm *fsm;
    fsm_state *state; // staged
    gsys_reader *reader;
    gsys_import_context *context; // for a parcel, whose machines are staged in the slots of their places
    fsm_table states, signals;
    uint32_t machine; // being read
    uint32_t tasks, timers, waiters;
    GSYS_ARRAY(fsm_loss) losses; // that this load or import causes
    void *old_frame;             // an aligned copy, for migration hooks
} fsm_loader;

fsm_loader gsys_fsm_open_loader(gsys_fsm *fsm, fsm_state *staged, gsys_reader *reader);
void gsys_fsm_close_loader(fsm_loader *loader);

// What a stored state or signal stands for. It is all zeros for none, and after a failure.
fsm_saved gsys_fsm_read_name(const fsm_loader *loader, const fsm_table *table);

// Notes that a signal which concerns a machine is forgotten, if it was stored and is not defined.
gsys_result gsys_fsm_note_if_lost(fsm_loader *loader, fsm_saved signal, gsys_machine machine, uint64_t value);

// Reads the orders of `loader->machine`. It is marked as cancelled if a lenient load lacks what one needs.
// A parcel's timed waits are left frozen, and its waits for machines hold a place where their note goes.
gsys_result gsys_fsm_read_orders(fsm_loader *loader, bool awake);

#endif
