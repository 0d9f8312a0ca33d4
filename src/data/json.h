// A JSON document in memory. The items of each array or object are contiguous in one array of values, and all
// strings share one buffer.
#ifndef GSYS_DATA_JSON_H
#define GSYS_DATA_JSON_H

#include "core/containers/array.h"

#include <gsys/json.h>

typedef struct gsys_json_position {
    uint32_t line, column;
} gsys_json_position;

// The file that a value came from. All the values of a document share one origin. Overlays and prefabs build
// trees from several files, and a value that they copy may get an origin of its own.
typedef struct gsys_json_origin {
    const char *source, *key_source;
    const char *scope; // the prefix of the names written there, or NULL
} gsys_json_origin;

struct gsys_json_value {
    uint8_t type;
    bool is_integer;
    bool has_error; // a placeholder for something whose error is already reported; readers reject it silently
    uint32_t size;  // a string's bytes, a container's items, or a boolean's 1 or 0
    gsys_json_position position, key_position;
    uint32_t key_length;
    const char *key; // NULL unless it is a member
    const gsys_json_origin *origin;
    union {
        struct {
            double number;
            int64_t integer;
        };
        const char *string;
        const gsys_json_value *items;
        uint32_t first_item; // an index that replaces `items` while the parser is still growing the array
    };
};

struct gsys_json {
    gsys_env env;
    GSYS_ARRAY(gsys_json_value) values; // the root is last
    GSYS_ARRAY(char) strings;           // begins with the source's name
    gsys_json_origin origin;
};

// Fills an empty document from UTF-8. `desc` has its defaults filled in.
gsys_result gsys_json_parse(gsys_json *json, const gsys_json_desc *desc, const uint8_t *text, uint32_t size,
                            gsys_error *error);

#endif
