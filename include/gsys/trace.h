// A replay viewer for debugging: record what a game did and why, and step through it afterwards in a browser.
//
// On each tick, set the trace's clock and record what you want to see: units, objectives, messages, and
// whether triggers fired. A record that repeats the previous one about the same unit, objective or trigger is
// dropped, so you can record everything on every tick. Then export one self-contained HTML page, or just its
// JSON, which docs/formats.md describes.
//
// A trace is not game state. It is never saved, hashed or rolled back, and it cannot re-run the game.
//
// Strings are copied, and NULL is taken as "". The page shows them literally, never as markup, and a byte
// that is not valid UTF-8 becomes U+FFFD. Positions and sizes are in the host's world units, with y pointing
// down, and are rounded to three decimals. Colours are 0xRRGGBB. A call that records fails with
// GSYS_ERR_LIMIT when the trace is full.
#ifndef GSYS_TRACE_H
#define GSYS_TRACE_H

#include "profiler.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsys_trace gsys_trace;

#define GSYS_TRACE_MAX_BYTES 268435456u       ///< Of the JSON. A browser cannot parse much more.
#define GSYS_TRACE_MAX_TICK 9007199254740991u ///< 2^53 - 1, which every JSON reader holds exactly.
#define GSYS_TRACE_MAX_DISTANCE 1e12          ///< Of a coordinate from 0, and of a width or a height.
#define GSYS_TRACE_MAX_MAP_EDGE 4096          ///< Columns or rows in one map.

// ---- The instance ----

typedef struct gsys_trace_desc {
    uint32_t size;
    uint32_t ticks_per_second; ///< The page's playback rate. Default: 60.
    uint64_t max_bytes;        ///< The trace is full at this much JSON. Default: 64 MiB.
    const gsys_host *host;
    const char *title;
} gsys_trace_desc;

/// Fails with GSYS_ERR_LIMIT if `max_bytes` is above GSYS_TRACE_MAX_BYTES.
GSYS_API gsys_result gsys_trace_create(const gsys_trace_desc *desc, gsys_trace **trace);
GSYS_API gsys_result gsys_trace_destroy(gsys_trace *trace);

/// Reserves memory for `bytes` of JSON, and for `things` distinct units, notes, objectives, triggers and
/// lines of text in all. A recording call still allocates if it is larger than every call before it.
GSYS_API gsys_result gsys_trace_reserve(gsys_trace *trace, uint32_t things, uint64_t bytes);

/// The bytes that the trace holds from its allocator.
GSYS_API uint64_t gsys_trace_memory(const gsys_trace *trace);

/// Sets the tick of the records that follow. The clock starts at 0. Fails with GSYS_ERR_TIME if the clock
/// would go back, and with GSYS_ERR_LIMIT if `now` is above GSYS_TRACE_MAX_TICK.
GSYS_API gsys_result gsys_trace_update(gsys_trace *trace, uint64_t now);

// ---- The map ----

typedef struct gsys_trace_map {
    uint32_t size;
    uint32_t columns, rows;
    uint32_t palette_count;  ///< At most 256.
    double x, y;             ///< The map's top left corner.
    double width, height;    ///< Default: a world unit for each cell.
    const uint8_t *cells;    ///< An index into the palette for each cell, row by row.
    const uint32_t *palette; ///< Colours.
} gsys_trace_map;

/// Records an image of the terrain, which is drawn over earlier ones from this tick on. It may be the whole
/// map, a chunk that has streamed in, or one cell that has changed. O(cells). Fails with GSYS_ERR_ARGUMENT
/// for a cell that is not in the palette, and with GSYS_ERR_LIMIT past GSYS_TRACE_MAX_MAP_EDGE or
/// GSYS_TRACE_MAX_DISTANCE.
GSYS_API gsys_result gsys_trace_record_map(gsys_trace *trace, const gsys_trace_map *map);

// ---- Units ----

enum {
    GSYS_TRACE_UNIT_AWAKE = 0,
    GSYS_TRACE_UNIT_ASLEEP = 1, ///< Drawn faintly.
    GSYS_TRACE_UNIT_FALLEN = 2, ///< Dead or destroyed. Drawn as a cross.
    GSYS_TRACE_UNIT_GONE = 3    ///< Not drawn.
};

enum {
    GSYS_TRACE_BOX = 1, ///< Drawn as a rectangle. Default: an ellipse.
    GSYS_TRACE_AREA = 2 ///< A region, drawn as a named outline beneath the units.
};

/// Anything that has a position on the map: a character, a building or a region.
typedef struct gsys_trace_unit {
    uint32_t size;
    uint32_t flags;       ///< GSYS_TRACE_BOX, GSYS_TRACE_AREA.
    uint64_t id;          ///< The host's id for the unit.
    double x, y;          ///< The unit's centre.
    double width, height; ///< The default width is 1, and the default height is the width.
    uint32_t state;       ///< GSYS_TRACE_UNIT_*.
    uint32_t colour;      ///< Default: white.
    uint32_t health;
    uint32_t max_health; ///< Default: no health is shown.
    const char *name;    ///< Default: the id.
    const char *symbol;  ///< A character or two to draw on the unit.
} gsys_trace_unit;

/// Records a unit's current state, which the page shows until the unit is recorded again. O(1). Fails with
/// GSYS_ERR_ARGUMENT for a number that is not finite or a negative size, and with GSYS_ERR_LIMIT past
/// GSYS_TRACE_MAX_DISTANCE.
GSYS_API gsys_result gsys_trace_record_unit(gsys_trace *trace, const gsys_trace_unit *unit);

/// Records all of the units or none. The error's item is the index of the unit that failed.
GSYS_API gsys_result gsys_trace_record_unit_many(gsys_trace *trace, const gsys_trace_unit *units,
                                                 uint32_t stride, uint32_t count, gsys_error *error);

/// Sets the text that the page shows under `heading` when the unit is clicked, such as the output of
/// gsys_fsm_explain_text or gsys_utility_explain_text. An empty text removes the note. Each distinct line is
/// kept only once.
GSYS_API gsys_result gsys_trace_record_note(gsys_trace *trace, uint64_t unit, const char *heading,
                                            const char *text);

// ---- Objectives, messages and triggers ----

/// These have the same values as GSYS_ENCOUNTER_INACTIVE and the statuses after it.
enum {
    GSYS_TRACE_OBJECTIVE_INACTIVE = 0,
    GSYS_TRACE_OBJECTIVE_ACTIVE = 1,
    GSYS_TRACE_OBJECTIVE_SUCCEEDED = 2,
    GSYS_TRACE_OBJECTIVE_FAILED = 3
};

/// A goal of a mission or a quest.
typedef struct gsys_trace_objective {
    uint32_t size;
    uint32_t status; ///< GSYS_TRACE_OBJECTIVE_*.
    uint64_t id;     ///< The host's id for the objective. A unit may have the same id.
    int64_t progress;
    int64_t goal; ///< Default: no progress is shown.
    const char *title;
    const char *remark; ///< A few words beside the title, such as "optional".
} gsys_trace_objective;

GSYS_API gsys_result gsys_trace_record_objective(gsys_trace *trace, const gsys_trace_objective *objective);

/// Adds a line to the page's log, even if it repeats the previous line. A message with no `topic` is a story
/// message, which is highlighted and also shown as a caption. `unit` is optional: the id of the unit that a
/// click on the line selects.
GSYS_API gsys_result gsys_trace_record_message(gsys_trace *trace, const char *topic, const char *text,
                                               const uint64_t *unit);

/// A trigger's verdict.
enum {
    GSYS_TRACE_TRIGGER_WAITING = 0, ///< It is waiting for its message. This adds no line to the log.
    GSYS_TRACE_TRIGGER_FIRED = 1,
    GSYS_TRACE_TRIGGER_REFUSED = 2 ///< Its message arrived, but it did not fire.
};

/// Records a trigger's verdict, how many times it has fired in all, and the reason, such as the output of
/// gsys_trigger_explain_text. Record each trigger as waiting at the start, so that the page also lists the
/// triggers that never receive a message.
GSYS_API gsys_result gsys_trace_record_trigger(gsys_trace *trace, const char *name, uint32_t verdict,
                                               uint64_t firings, const char *why);

/// Copies a profiler's call tree, replacing any earlier copy. The tree does not count towards `max_bytes`.
GSYS_API gsys_result gsys_trace_record_profile(gsys_trace *trace, const gsys_profiler *profiler);

// ---- Exporting ----

/// Writes all that has been recorded as JSON. The same calls give the same text on every platform.
GSYS_API gsys_result gsys_trace_export_json(const gsys_trace *trace, char *out, uint64_t capacity,
                                            uint64_t *size);

/// Writes one HTML page that holds the JSON and the viewer, and loads no other file.
GSYS_API gsys_result gsys_trace_export_html(const gsys_trace *trace, char *out, uint64_t capacity,
                                            uint64_t *size);

#ifdef __cplusplus
}
#endif

#endif
