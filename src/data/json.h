// A JSON document in memory. The items of each array or object lie side by side in one array of values, and
// all strings lie in one block.
#ifndef GSYS_DATA_JSON_H
#define GSYS_DATA_JSON_H

#include "core/containers/array.h"

#include <gsys/json.h>

typedef struct gsys_json_position {
    uint32_t line, column;
} gsys_json_position;

// Where a value came from. A document's values share one. Copies that are spliced into a tree made of several
// files, by overlays and prefabs, may have their own.
typedef struct gsys_json_origin {
    const char *source, *key_source;
    const char *scope; // the prefix of the names written there, or NULL
} gsys_json_origin;

struct gsys_json_value {
    uint8_t type;
    bool is_integer;
    bool has_error; // it stands for something whose fault was reported, so readers refuse it in silence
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
        uint32_t first_item; // while the array of values can still move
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
