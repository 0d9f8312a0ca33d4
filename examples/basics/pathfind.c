// Answers the queries of a Moving AI scenario file: a line for each, with the path's length or "none".
#include <gsys/grid_path.h>

#include "common/common.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: pathfind FILE.map FILE.scen [--image FILE.png]\n"
    "Prints each query's shortest length, or \"none\". The image shows where the paths run.\n";

typedef struct trip {
    gsys_grid_cell from, to;
} trip;

typedef struct scenario {
    trip *trips;
    size_t count, capacity;
} scenario;

static bool succeeded(gsys_result result) {
    if (result != GSYS_OK) fprintf(stderr, "pathfind: %s\n", gsys_result_text(result));
    return result == GSYS_OK;
}

// ---- Reading the scenario ----

static bool read_number(const line_reader *lines, const char *name, const char *word, int32_t *number) {
    char *end;
    errno = 0;
    long value = strtol(word, &end, 10);
    if (*end || errno || value < INT32_MIN || value > INT32_MAX) {
        return lines_fail(lines, "the %s is \"%.40s\", which is not a whole number of 32 bits", name, word);
    }
    *number = (int32_t)value;
    return true;
}

static bool check_cell(const line_reader *lines, const char *name, gsys_grid_cell cell, const tile_map *map) {
    if (cell.x >= 0 && cell.y >= 0 && cell.x < map->width && cell.y < map->height) return true;
    return lines_fail(lines, "the %s (%d, %d) is outside the %d by %d map", name, cell.x, cell.y, map->width,
                      map->height);
}

// Reads what follows the bucket. The map's name may have spaces in it, so fields are counted from the end.
static bool read_trip(const line_reader *lines, char *line, const tile_map *map, trip *read) {
    static const char *const names[] = {"map's width", "map's height", "start's x",
                                        "start's y",   "goal's x",     "goal's y"};
    char *last[7] = {0};
    unsigned count = 1;
    for (char *word; (word = next_word(&line)) != NULL; count++) last[count % 7] = word;
    if (count < 9) {
        return lines_fail(lines,
                          "expected 9 fields between tabs or spaces (bucket, map, width, height, start x and "
                          "y, goal x and y, length), but found %u",
                          count);
    }
    int32_t numbers[6] = {0};
    for (unsigned i = 0; i < 6; i++) {
        if (!read_number(lines, names[i], last[(count + i) % 7], &numbers[i])) return false;
    }
    if (numbers[0] != map->width || numbers[1] != map->height) {
        return lines_fail(lines, "the query is for a map of %d by %d, but this one is %d by %d", numbers[0],
                          numbers[1], map->width, map->height);
    }
    *read = (trip){{numbers[2], numbers[3]}, {numbers[4], numbers[5]}};
    return check_cell(lines, "start", read->from, map) && check_cell(lines, "goal", read->to, map);
}

static bool add_trip(scenario *all, trip added) {
    if (!all->trips || all->count == all->capacity) {
        all->capacity = all->capacity * 2 + 256;
        trip *grown = realloc(all->trips, all->capacity * sizeof *grown);
        if (!grown) return succeeded(GSYS_ERR_MEMORY);
        all->trips = grown;
    }
    all->trips[all->count++] = added;
    return true;
}

// Files that were cut from others have no version line, and those that were joined have several.
static bool read_line(const line_reader *lines, char *line, const tile_map *map, scenario *all) {
    const char *first = next_word(&line);
    if (word_is(first, "version")) {
        const char *version = next_word(&line);
        return word_is(version, "1") || word_is(version, "1.0") ||
               lines_fail(lines, "only version 1 can be read");
    }
    if (word_is(first, "type")) return lines_fail(lines, "this is a map, and not a scenario");
    trip read = {0};
    return read_trip(lines, line, map, &read) && add_trip(all, read);
}

static bool read_scenario(const char *path, const tile_map *map, scenario *all) {
    line_reader lines;
    if (!lines_open(&lines, path, 256 << 20)) return false;
    char *line = lines_next(&lines);
    bool sound = line || lines_fail(&lines, "the file is empty");
    for (; sound && line; line = lines_next(&lines)) sound = read_line(&lines, line, map, all);
    lines_close(&lines);
    return sound;
}

// ---- Finding the paths ----

// The map's characters become a layer as they are, and the profile says which of them are open.
static bool make_world(const tile_map *map, gsys_grid **grid, gsys_paths **paths, uint32_t *profile) {
    gsys_grid_rect bounds = {0, 0, map->width - 1, map->height - 1};
    uint8_t costs[128];
    for (int tile = 0; tile < 128; tile++) costs[tile] = tile_is_open((char)tile);
    gsys_paths_profile_desc walker = {sizeof walker, .layer = "tiles", .costs = costs, .cost_count = 128};
    uint32_t layer;
    return succeeded(gsys_grid_create(&(gsys_grid_desc){sizeof(gsys_grid_desc), .bounds = &bounds}, grid)) &&
           succeeded(gsys_grid_define_layer(*grid, "tiles", GSYS_GRID_U8, '@', &layer)) &&
           succeeded(gsys_grid_copy_in(*grid, layer, &bounds, map->tiles, (uint64_t)map->width)) &&
           succeeded(gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .grid = *grid}, paths)) &&
           succeeded(gsys_paths_define_profile(*paths, "walker", &walker, profile));
}

static double length_of(const gsys_paths_answer *path) {
    uint32_t diagonals = 0;
    for (uint32_t i = 1; i < path->count; i++) {
        diagonals += path->cells[i].x != path->cells[i - 1].x && path->cells[i].y != path->cells[i - 1].y;
    }
    return (path->count - 1 - diagonals) + diagonals * sqrt(2.0);
}

// `traffic`, if there is one, counts the paths through each cell.
static bool answer_all(const tile_map *map, const scenario *all, uint32_t *traffic) {
    gsys_grid *grid = NULL;
    gsys_paths *paths = NULL;
    gsys_paths_query query = {.size = sizeof query};
    bool sound = make_world(map, &grid, &paths, &query.profile);
    for (size_t i = 0; sound && i < all->count; i++) {
        gsys_paths_answer path;
        query.from = all->trips[i].from;
        query.to = all->trips[i].to;
        sound = succeeded(gsys_paths_search(paths, &query, &path));
        if (!sound) break;
        if (path.status == GSYS_PATHS_FOUND) {
            printf("%.4f\n", length_of(&path));
        } else {
            puts("none");
        }
        for (uint32_t step = 0; traffic && step < path.count; step++)
            traffic[path.cells[step].y * map->width + path.cells[step].x]++;
    }
    gsys_paths_destroy(paths);
    gsys_grid_destroy(grid);
    return sound;
}

// ---- Drawing ----

// Walls are dark and open ground is pale; paths run from orange to deep red as more of them share a cell.
static bool draw(const char *path, const tile_map *map, const uint32_t *traffic) {
    size_t cells = (size_t)map->width * (size_t)map->height;
    uint32_t most = 2;
    for (size_t i = 0; i < cells; i++) most = traffic[i] > most ? traffic[i] : most;
    int longer = map->width > map->height ? map->width : map->height,
        scale = longer < 1024 ? 1024 / longer : 1;
    int width = map->width * scale, height = map->height * scale;
    uint8_t *pixels = malloc((size_t)width * (size_t)height * 3), *pixel = pixels;
    if (!pixels) return succeeded(GSYS_ERR_MEMORY);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, pixel += 3) {
            int cell = y / scale * map->width + x / scale;
            double heat = traffic[cell] ? log(traffic[cell]) / log(most) : 0;
            uint8_t trodden[3] = {(uint8_t)(250 - 100 * heat), (uint8_t)(175 - 175 * heat),
                                  (uint8_t)(90 - 60 * heat)};
            static const uint8_t ground[2][3] = {{45, 52, 64}, {240, 238, 230}};
            memcpy(pixel, traffic[cell] ? trodden : ground[tile_is_open(map->tiles[cell])], 3);
        }
    }
    bool written = png_write(path, pixels, width, height);
    free(pixels);
    return written;
}

static bool run(const char *map_path, const char *scenario_path, const char *image_path) {
    tile_map map;
    if (!tile_map_read(map_path, &map)) return false;
    scenario all = {0};
    uint32_t *traffic = image_path ? calloc((size_t)map.width * (size_t)map.height, sizeof *traffic) : NULL;
    bool sound = (traffic || !image_path || succeeded(GSYS_ERR_MEMORY)) &&
                 read_scenario(scenario_path, &map, &all) && answer_all(&map, &all, traffic) &&
                 (!traffic || draw(image_path, &map, traffic));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("pathfind: standard output");
        sound = false;
    }
    free(traffic);
    free(all.trips);
    tile_map_free(&map);
    return sound;
}

int main(int argc, char **argv) {
    const char *files[2], *image = NULL;
    int file_count = 0;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) return fputs(usage, stdout) < 0;
        if (strcmp(argv[i], "--image") == 0 && i + 1 < argc) {
            image = argv[++i];
        } else if (argv[i][0] != '-' && file_count < 2) {
            files[file_count++] = argv[i];
        } else {
            fprintf(stderr, "pathfind: %s \"%s\"\n%s",
                    strcmp(argv[i], "--image") ? "cannot use" : "no file after", argv[i], usage);
            return 2;
        }
    }
    if (file_count < 2) {
        fputs(usage, stderr);
        return 2;
    }
    return run(files[0], files[1], image) ? 0 : 1;
}
