// Reads the Moving AI map format.
// A map has the lines "type octile", "height H", "width W" and "map", and then H rows of W tiles.
#include "common.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_SIZE = 40 << 20 // enough for the largest map in UTF-16
};

static bool read_dimension(line_reader *lines, const char *name, char *rest, int32_t *dimension) {
    char *word = next_word(&rest), *end = NULL;
    long value = word ? strtol(word, &end, 10) : 0;
    if (!word || *end || next_word(&rest) || value < 1 || value > TILE_MAP_MAX_EDGE) {
        return lines_fail(lines, "the %s must be a whole number from 1 to %d", name, TILE_MAP_MAX_EDGE);
    }
    *dimension = (int32_t)value;
    return true;
}

static bool read_header(line_reader *lines, tile_map *map) {
    for (char *rest; (rest = lines_next(lines));) {
        const char *key = next_word(&rest);
        if (word_is(key, "map")) {
            if (map->width && map->height) return true;
            return lines_fail(lines, "the header gives no %s", map->width ? "height" : "width");
        }
        if (word_is(key, "width")) {
            if (!read_dimension(lines, "width", rest, &map->width)) return false;
        } else if (word_is(key, "height")) {
            if (!read_dimension(lines, "height", rest, &map->height)) return false;
        } else if (!word_is(key, "type")) {
            return lines_fail(lines,
                              "not a Moving AI map: expected \"type\", \"height\", \"width\" or \"map\"");
        } else if (!word_is(next_word(&rest), "octile")) {
            return lines_fail(lines, "the map's type must be \"octile\"");
        }
    }
    return lines_fail(lines, "not a Moving AI map: the file ends before the line \"map\"");
}

static bool read_rows(line_reader *lines, tile_map *map) {
    size_t width = (size_t)map->width;
    map->tiles = malloc(width * (size_t)map->height);
    if (!map->tiles) return lines_fail(lines, "out of memory");
    for (int32_t y = 0; y < map->height; y++) {
        const char *row = lines_next(lines);
        if (!row) return lines_fail(lines, "the map ends after %d of its %d rows", y, map->height);
        if (strlen(row) != width) {
            return lines_fail(lines, "this row has %d tiles, but the width is %d", (int)strlen(row),
                              map->width);
        }
        for (size_t x = 0; x < width; x++) {
            int tile = toupper((unsigned char)row[x]);
            if (!strchr(".GS@OTW", tile)) {
                return lines_fail(lines, "unknown tile '%c' in column %d", isprint(tile) ? row[x] : '?',
                                  (int)x + 1);
            }
            map->tiles[(size_t)y * width + x] = (char)tile;
        }
    }
    if (lines_next(lines)) return lines_fail(lines, "there are more rows than the height, %d", map->height);
    return true;
}

bool tile_map_read(const char *path, tile_map *map) {
    line_reader lines;
    *map = (tile_map){0};
    if (!lines_open(&lines, path, MAX_FILE_SIZE)) return false;
    bool ok = read_header(&lines, map) && read_rows(&lines, map);
    lines_close(&lines);
    if (!ok) tile_map_free(map);
    return ok;
}

void tile_map_free(tile_map *map) {
    free(map->tiles);
    *map = (tile_map){0};
}
