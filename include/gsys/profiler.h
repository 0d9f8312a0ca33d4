// A hierarchical CPU profiler, which shows where a frame's time goes. A zone is a named, timed scope. The
// library's zones and the host's zones nest in one call tree.
//
// Put a profiler in gsys_host, and each instance opens zones such as "sleep.update". Only one thread at a
// time may use a profiler: gsys opens zones only on the thread that called it, and never in a `const` call.
// Without a profiler, a zone costs one test of a pointer.
#ifndef GSYS_PROFILER_H
#define GSYS_PROFILER_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GSYS_PROFILER_HOOKS_ONLY = 1 ///< Call `begin` and `end`, but read no clock and record nothing.
};

/// Zones nested deeper than this count towards the deepest recorded zone.
#define GSYS_PROFILER_MAX_DEPTH 64

typedef struct gsys_profiler_desc {
    uint32_t size;
    uint32_t flags;          ///< GSYS_PROFILER_*.
    uint32_t trace_capacity; ///< How many of the latest zones to keep for a trace. Default: none.
    uint32_t reserved;
    const gsys_host *host;
    /// Hooks that forward zones to an engine's profiler. Set both or neither. They are always called in
    /// pairs. The library's zone names are string literals.
    void (*begin)(void *user, const char *name);
    void (*end)(void *user);
    /// Nanoseconds from any origin. Default: the system's monotonic clock.
    uint64_t (*clock)(void *user);
    void *user;
} gsys_profiler_desc;

/// A new profiler is switched on.
GSYS_API gsys_result gsys_profiler_create(const gsys_profiler_desc *desc, gsys_profiler **profiler);
GSYS_API gsys_result gsys_profiler_destroy(gsys_profiler *profiler);

/// Switches recording and the hooks on or off, from the next outermost zone.
GSYS_API gsys_result gsys_profiler_enable(gsys_profiler *profiler, uint32_t enabled);

/// Opens a zone inside the current one. The name is copied the first time that it appears under that parent.
/// If that allocation fails, the zone's time counts towards its parent. `profiler` may be NULL, so the calls
/// can stay in a shipped game.
GSYS_API void gsys_profiler_begin(gsys_profiler *profiler, const char *name);

/// Closes the innermost open zone, if there is one.
GSYS_API void gsys_profiler_end(gsys_profiler *profiler);

/// Clears all counts and the trace, and keeps the memory. Fails with GSYS_ERR_BUSY while a zone is open.
GSYS_API gsys_result gsys_profiler_reset(gsys_profiler *profiler);

/// One node of the call tree. This struct never grows.
typedef struct gsys_profiler_zone {
    uint64_t calls;
    uint64_t total_ns; ///< Including nested zones.
    uint64_t self_ns;  ///< Excluding nested zones.
    uint32_t parent;   ///< The parent's index in the list, or GSYS_NONE.
    uint32_t depth;    ///< 0 for an outermost zone.
    char name[64];     ///< Longer names are truncated.
} gsys_profiler_zone;

/// Lists the call tree: each zone before those inside it, siblings in the order first seen.
/// A call is counted when its zone closes.
GSYS_API gsys_result gsys_profiler_list_zones(const gsys_profiler *profiler, gsys_profiler_zone *out,
                                              uint32_t capacity, uint32_t *total);

/// Writes the call tree as a table to print.
GSYS_API gsys_result gsys_profiler_export_text(const gsys_profiler *profiler, char *out, uint64_t capacity,
                                               uint64_t *size);

/// Writes the latest `trace_capacity` zones as Chrome trace JSON, for chrome://tracing and Perfetto.
GSYS_API gsys_result gsys_profiler_export_trace(const gsys_profiler *profiler, char *out, uint64_t capacity,
                                                uint64_t *size);

#ifdef __cplusplus
}
#endif

#endif
