// Traces: record what a game did and why, and look at it afterwards in a browser.
//
// Each tick, set the clock and record what there is to see: units, objectives, messages, the verdicts of
// triggers. A record that says what the last one about the same thing said is dropped, so a host can record
// everything every tick. Then export one self-contained page, or the JSON behind it, which docs/trace.md
// describes.
//
// A trace only watches. It is not game state, and is never saved, hashed or rolled back.
//
// Text is copied, and NULL reads as "". It is shown as text whatever it holds; a byte that is not UTF-8
// becomes U+FFFD. Places are in the host's world units, with y downwards, and are kept to a thousandth.
// Colours are 0xRRGGBB. Each call that records fails with GSYS_ERR_LIMIT when the trace is full.
#ifndef GSYS_TRACE_H
#define GSYS_TRACE_H

#include "profiler.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_trace gsys_trace;

#define GSYS_TRACE_MAX_BYTES 268435456u       ///< Of the JSON. Browsers read little more.
#define GSYS_TRACE_MAX_TICK 9007199254740991u ///< 2^53 - 1, which every JSON reader holds exactly.
#define GSYS_TRACE_MAX_DISTANCE 1e12          ///< Of a coordinate from 0, and of a width or a height.
#define GSYS_TRACE_MAX_MAP_EDGE 4096          ///< Columns or rows in one map.

// ---- The instance ----

typedef struct gsys_trace_desc {
    uint32_t size;
    uint32_t ticks_per_second; ///< At which the page plays. Default: 60.
    uint64_t max_bytes;        ///< Of records and their text, as JSON. Default: 64 MiB.
    const gsys_host *host;
    const char *title;
} gsys_trace_desc;

/// Fails with GSYS_ERR_LIMIT past GSYS_TRACE_MAX_BYTES.
GSYS_API gsys_result gsys_trace_create(const gsys_trace_desc *desc, gsys_trace **trace);
GSYS_API gsys_result gsys_trace_destroy(gsys_trace *trace);

/// Makes room for this many different things (units, notes, objectives, triggers and lines of text), and this
/// many bytes of JSON. A call still allocates if it records more than any before it.
GSYS_API gsys_result gsys_trace_reserve(gsys_trace *trace, uint32_t things, uint64_t bytes);

/// The bytes that the trace holds from its allocator.
GSYS_API uint64_t gsys_trace_memory(const gsys_trace *trace);

/// Sets the tick of the records that follow; 0 at first. Fails with GSYS_ERR_TIME if `now` is before the
/// clock, and with GSYS_ERR_LIMIT past GSYS_TRACE_MAX_TICK.
GSYS_API gsys_result gsys_trace_update(gsys_trace *trace, uint64_t now);

// ---- The map ----

typedef struct gsys_trace_map {
    uint32_t size;
    uint32_t columns, rows;
    uint32_t palette_count;  ///< At most 256.
    double x, y;             ///< Its top left corner.
    double width, height;    ///< Default: a world unit for each cell.
    const uint8_t *cells;    ///< Row by row, each cell's place in the palette.
    const uint32_t *palette; ///< Colours.
} gsys_trace_map;

/// Lays a picture of the ground over those before it, from this tick on: the whole map, a chunk that has
/// streamed in, or one cell that has changed. O(cells). Fails with GSYS_ERR_ARGUMENT for a cell that is not
/// in the palette, and with GSYS_ERR_LIMIT past GSYS_TRACE_MAX_MAP_EDGE or GSYS_TRACE_MAX_DISTANCE.
GSYS_API gsys_result gsys_trace_record_map(gsys_trace *trace, const gsys_trace_map *map);

// ---- Units ----

enum {
    GSYS_TRACE_UNIT_AWAKE = 0,
    GSYS_TRACE_UNIT_ASLEEP = 1, ///< Drawn faintly.
    GSYS_TRACE_UNIT_FALLEN = 2, ///< Drawn as a cross.
    GSYS_TRACE_UNIT_GONE = 3    ///< Not drawn.
};

enum {
    GSYS_TRACE_BOX = 1, ///< It has corners. Default: it is round.
    GSYS_TRACE_AREA = 2 ///< A region, drawn as a named outline beneath the units.
};

/// Anything with a place on the map.
typedef struct gsys_trace_unit {
    uint32_t size;
    uint32_t flags;       ///< GSYS_TRACE_BOX, GSYS_TRACE_AREA.
    uint64_t id;          ///< The host's own.
    double x, y;          ///< Its centre.
    double width, height; ///< Default: 1, and the width.
    uint32_t state;       ///< GSYS_TRACE_UNIT_*.
    uint32_t colour;      ///< Default: white.
    uint32_t health;
    uint32_t max_health; ///< Default: it has no health.
    const char *name;    ///< Default: its id.
    const char *symbol;  ///< A character or two to draw on it.
} gsys_trace_unit;

/// Records a unit as it is now; it stays so until it is recorded again. O(1). Fails with GSYS_ERR_ARGUMENT
/// for a number that is not finite or a negative size, and with GSYS_ERR_LIMIT past GSYS_TRACE_MAX_DISTANCE.
GSYS_API gsys_result gsys_trace_record_unit(gsys_trace *trace, const gsys_trace_unit *unit);
GSYS_API gsys_result gsys_trace_record_unit_many(gsys_trace *trace, const gsys_trace_unit *units,
                                                 uint32_t stride, uint32_t count, gsys_error *error);

/// Sets what the page shows under a heading when the unit is clicked, such as the text of
/// gsys_fsm_explain_text or gsys_utility_explain_text. An empty text takes the note away. Each different line
/// is stored once.
GSYS_API gsys_result gsys_trace_record_note(gsys_trace *trace, uint64_t unit, const char *heading,
                                            const char *text);

// ---- Objectives, messages and triggers ----

/// The numbers are those of GSYS_ENCOUNTER_INACTIVE and so on.
enum {
    GSYS_TRACE_OBJECTIVE_INACTIVE = 0,
    GSYS_TRACE_OBJECTIVE_ACTIVE = 1,
    GSYS_TRACE_OBJECTIVE_SUCCEEDED = 2,
    GSYS_TRACE_OBJECTIVE_FAILED = 3
};

typedef struct gsys_trace_objective {
    uint32_t size;
    uint32_t status; ///< GSYS_TRACE_OBJECTIVE_*.
    uint64_t id;     ///< The host's own. Units may use the same ids.
    int64_t progress;
    int64_t goal; ///< Default: it shows no progress.
    const char *title;
    const char *remark; ///< A few words beside the title, such as "optional".
} gsys_trace_objective;

GSYS_API gsys_result gsys_trace_record_objective(gsys_trace *trace, const gsys_trace_objective *objective);

/// Adds a line to the log, even if it repeats the last. One with no `topic` is a line of the story, and
/// stands out. `unit` is optional: the id of the unit that a click on the line selects.
GSYS_API gsys_result gsys_trace_record_message(gsys_trace *trace, const char *topic, const char *text,
                                               const uint64_t *unit);

enum {
    GSYS_TRACE_TRIGGER_WAITING = 0, ///< Nothing has happened to it now. This is not logged.
    GSYS_TRACE_TRIGGER_FIRED = 1,
    GSYS_TRACE_TRIGGER_REFUSED = 2 ///< Its message came, and it did not fire.
};

/// Records a trigger's verdict, how often it has fired in all, and why, such as the text of
/// gsys_trigger_explain_text. Record each as waiting first, so that those that never hear a message show too.
GSYS_API gsys_result gsys_trace_record_trigger(gsys_trace *trace, const char *name, uint32_t verdict,
                                               uint64_t firings, const char *why);

/// Copies a profiler's call tree, in place of any earlier one. It does not count towards `max_bytes`.
GSYS_API gsys_result gsys_trace_record_profile(gsys_trace *trace, const gsys_profiler *profiler);

// ---- Exporting ----

/// Writes all that has been recorded as JSON. The same calls give the same text on every platform.
GSYS_API gsys_result gsys_trace_export_json(const gsys_trace *trace, char *out, uint64_t capacity,
                                            uint64_t *size);

/// Writes one HTML page that holds the JSON and a viewer, and loads nothing else.
GSYS_API gsys_result gsys_trace_export_html(const gsys_trace *trace, char *out, uint64_t capacity,
                                            uint64_t *size);

#ifdef __cplusplus
}
#endif

#endif
