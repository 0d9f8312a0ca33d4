// The serialization that snapshots and parcels share: a machine's orders, each a tree of tasks. save.c writes
// them and load.c reads them. A parcel differs from a snapshot in four ways. It has names instead of the
// numbers of states and signals, indices into the parcel instead of handles, ticks left instead of due ticks,
// and no slots.
#ifndef GSYS_FSM_SAVE_H
#define GSYS_FSM_SAVE_H

#include "internal.h"

#include "core/serial/parcel.h"

// ---- The functions of the gsys_module ----

void gsys_fsm_write(const gsys_instance *instance, gsys_writer *writer);
void gsys_fsm_write_hashed(const gsys_instance *instance, gsys_writer *writer);
gsys_result gsys_fsm_prepare(gsys_instance *instance, void *staged, gsys_reader *reader);
void gsys_fsm_commit(gsys_instance *instance);

// ---- Writing ----

typedef struct fsm_saver {
    const gsys_fsm *fsm;
    gsys_writer *writer;
    bool is_hashing;
    const gsys_export_context *context; // NULL unless it writes a parcel
} fsm_saver;

// Writes a machine's current order, and then its queued orders.
void gsys_fsm_write_orders(const fsm_saver *saver, uint32_t machine);

// The 8-byte word at `index` in a frame, if the state's definition marks it as a handle; else 0.
static inline gsys_machine fsm_handle_in_frame(const void *frame, const fsm_definition *definition,
                                               uint32_t index) {
    gsys_machine handle = 0;
    if (index < FSM_HANDLE_WORDS && (definition->handles >> index & 1)) {
        memcpy(&handle, (const char *)frame + index * sizeof handle, sizeof handle);
    }
    return handle;
}

// ---- Reading ----

// A state or a signal, as the saved bytes describe it.
typedef struct fsm_saved_name {
    const char *name;
    uint32_t number; // in this instance, or 0 if it is not defined here
    uint32_t version;
    uint32_t frame_size;
    bool was_reported; // as missing
} fsm_saved_name;

typedef struct fsm_saved_table {
    GSYS_ARRAY(fsm_saved_name) saved; // by its number in the snapshot
    const char *kind;                 // "state" or "signal", for errors
} fsm_saved_table;

typedef struct fsm_loader {
    gsys_fsm *fsm;
    fsm_runtime *runtime; // the staged one
    gsys_reader *reader;
    // NULL unless it reads a parcel. A parcel's machine is staged in the slot that equals its index.
    gsys_import_context *context;
    fsm_saved_table states, signals;
    uint32_t machine;                               // the slot of the machine being read
    uint32_t task_count, timer_count, waiter_count; // read so far
    GSYS_ARRAY(fsm_pending_event) pending_events;   // that this load or import causes
    void *old_frame;                                // an aligned copy, for migration hooks
} fsm_loader;

fsm_loader gsys_fsm_open_loader(gsys_fsm *fsm, fsm_runtime *staged, gsys_reader *reader);
void gsys_fsm_close_loader(fsm_loader *loader);

// Reads a reference to a state or a signal. The result is all zeros for "none", and after a failure.
fsm_saved_name gsys_fsm_read_name(const fsm_loader *loader, const fsm_saved_table *table);

// Adds a pending GSYS_FSM_EVENT_SIGNAL_LOST for a machine, if the saved signal is not defined here.
gsys_result gsys_fsm_report_if_lost(fsm_loader *loader, fsm_saved_name signal, gsys_machine machine,
                                    uint64_t value);

// Reads the orders of `loader->machine`. If a lenient load lacks a definition that they need, the machine is
// marked as cancelled. From a parcel, timed waits are left suspended, and a wait for a machine keeps that
// machine's index in `links.item`.
gsys_result gsys_fsm_read_orders(fsm_loader *loader, bool is_active);

#endif
