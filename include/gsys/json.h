// A JSON parser for hand-edited files. It records the line and column of every key and value, for error
// messages.
//
// It reads files as people save them: with comments, trailing commas, any line ending, a byte order mark, and
// in UTF-8 or UTF-16. It refuses duplicate keys. Numbers are rounded correctly, whatever the locale.
// A document never changes, so any number of threads may read it.
#ifndef GSYS_JSON_H
#define GSYS_JSON_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A document. It owns its values and their strings.
typedef struct gsys_json gsys_json;

/// A value in a document. Every function takes NULL as a missing value, so look-ups can be chained.
typedef struct gsys_json_value gsys_json_value;

enum {
    GSYS_JSON_MISSING = 0,
    GSYS_JSON_NULL = 1,
    GSYS_JSON_BOOLEAN = 2,
    GSYS_JSON_NUMBER = 3,
    GSYS_JSON_STRING = 4,
    GSYS_JSON_ARRAY = 5,
    GSYS_JSON_OBJECT = 6
};

enum {
    GSYS_JSON_STRICT =
        1 ///< Accept only RFC 8259: UTF-8 with no byte order mark, comments or trailing commas.
};

#define GSYS_JSON_MAX_DEPTH 512

typedef struct gsys_json_desc {
    uint32_t size;
    uint32_t flags;      ///< GSYS_JSON_STRICT, or 0.
    uint32_t max_depth;  ///< Of nested arrays and objects. Default 64; at most GSYS_JSON_MAX_DEPTH.
    uint32_t max_bytes;  ///< Of the text. Default 16 MiB; at most 1 GiB.
    uint32_t max_values; ///< In the document. Default 1,048,576.
    uint32_t reserved;
    const gsys_host *host;
    const char *source; ///< The file's name, for errors. Copied.
} gsys_json_desc;

/// Parses `size` bytes, which need no terminator and are not kept. O(size).
/// Fails with GSYS_ERR_SYNTAX or GSYS_ERR_LIMIT, and the error gives the line and column.
GSYS_API gsys_result gsys_json_create(const gsys_json_desc *desc, const void *text, uint64_t size,
                                      gsys_json **json, gsys_error *error);
GSYS_API gsys_result gsys_json_destroy(gsys_json *json);

GSYS_API const gsys_json_value *gsys_json_root(const gsys_json *json);

/// The descriptor's `source`, or "".
GSYS_API const char *gsys_json_source(const gsys_json *json);

/// One of GSYS_JSON_MISSING to GSYS_JSON_OBJECT.
GSYS_API uint32_t gsys_json_type(const gsys_json_value *value);

/// A type as it reads in a message: "a number", "an object".
GSYS_API const char *gsys_json_type_text(uint32_t type);

// ---- Arrays and objects ----

/// The number of items in an array or members in an object; 0 for anything else.
GSYS_API uint32_t gsys_json_count(const gsys_json_value *value);

/// Item or member `i`, in the file's order; NULL past the end. O(1).
GSYS_API const gsys_json_value *gsys_json_at(const gsys_json_value *value, uint32_t i);

/// The member with exactly this key, or NULL. O(members).
GSYS_API const gsys_json_value *gsys_json_get(const gsys_json_value *object, const char *key);

/// The key of an object's member; NULL for any other value. `length` is optional.
GSYS_API const char *gsys_json_key(const gsys_json_value *member, uint32_t *length);

// ---- Scalars ----

/// 1 or 0, or `otherwise` if the value is not a boolean.
GSYS_API uint32_t gsys_json_boolean(const gsys_json_value *value, uint32_t otherwise);

/// The nearest double, which is always finite, or `otherwise` if the value is not a number.
GSYS_API double gsys_json_number(const gsys_json_value *value, double otherwise);

/// The exact value of a whole number, however it is written (1000, 1e3, 1000.0).
/// Fails with GSYS_ERR_INVALID for anything else, and for one that needs more than 64 bits.
GSYS_API gsys_result gsys_json_integer(const gsys_json_value *value, int64_t *integer);

/// Valid UTF-8 with a terminator, or NULL if the value is not a string. The optional `length` counts
/// bytes, including any "\u0000" in the string and all that follows it.
GSYS_API const char *gsys_json_string(const gsys_json_value *value, uint32_t *length);

// ---- Positions in the text ----

/// Where a value starts. Both count from 1, and a column counts characters. 0 for a missing value.
GSYS_API uint32_t gsys_json_line(const gsys_json_value *value);
GSYS_API uint32_t gsys_json_column(const gsys_json_value *value);

/// Where a member's key starts; for any other value, where the value does.
GSYS_API uint32_t gsys_json_key_line(const gsys_json_value *member);
GSYS_API uint32_t gsys_json_key_column(const gsys_json_value *member);

/// The name of the file that a value came from, or "".
GSYS_API const char *gsys_json_value_source(const gsys_json_value *value);

// ---- Designers' files ----

/// The text of a mission (encounter.h), a brain (utility.h), or an overlay, which is a patch on one of those.
/// The library keeps no pointer to it. This struct never grows.
typedef struct gsys_json_file {
    uint64_t size;      ///< The length of `text` in bytes, and not the size of this struct.
    const void *text;   ///< It needs no terminator.
    const char *source; ///< The file's name, for errors. Optional.
} gsys_json_file;

/// Receives each diagnostic for such files, in the order of their text. `level` is GSYS_LOG_ERROR,
/// GSYS_LOG_WARNING, or GSYS_LOG_INFO for something that a reload dropped.
typedef void gsys_report_fn(void *user, uint32_t level, const gsys_error *finding);

#ifdef __cplusplus
}
#endif

#endif
