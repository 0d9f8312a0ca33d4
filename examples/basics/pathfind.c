// Pathfinding on the Moving AI benchmark maps. This reads a map and a scenario file of start and goal cells,
// and prints the length of each shortest path, or "none". It can also draw a heat map of the paths.
#include <gsys/grid_path.h>

#include "common/common.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: pathfind FILE.map FILE.scen [--image FILE.png]\n"
    "Prints each query's shortest length, or \"none\". The image shows where the paths run.\n";

enum {
    MAX_SCENARIO_BYTES = 256 << 20,
    ASCII_CODES = 128,
    IMAGE_EDGE = 1024 // a smaller map is magnified up to this many pixels
};

typedef struct trip {
    gsys_grid_cell from, to;
} trip;

typedef struct trip_list {
    trip *items;
    size_t count, capacity;
} trip_list;

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "pathfind: %s\n", gsys_result_text(result));
    exit(1);
}

// Exits if an allocation has failed.
static void *check_memory(void *block) {
    if (!block) check(GSYS_ERR_MEMORY);
    return block;
}

// ---- Reading the scenario ----

static bool parse_number(const line_reader *lines, const char *name, const char *word, int32_t *number) {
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

// Parses a query, whose first field (the bucket) has been read. The second field is the map's name, which may
// have spaces in it, so the numbers are taken from the last seven words.
static bool parse_trip(const line_reader *lines, char *line, const tile_map *map, trip *parsed) {
    const char *last[7] = {NULL};
    unsigned field_count = 1;
    for (const char *word = next_word(&line); word; word = next_word(&line)) {
        memmove(last, last + 1, sizeof last - sizeof *last);
        last[6] = word;
        field_count++;
    }
    if (field_count < 9) {
        return lines_fail(lines,
                          "expected 9 fields between tabs or spaces (bucket, map, width, height, start x and "
                          "y, goal x and y, length), but found %u",
                          field_count);
    }
    int32_t width = 0, height = 0;
    bool are_numbers = parse_number(lines, "map's width", last[0], &width) &&
                       parse_number(lines, "map's height", last[1], &height) &&
                       parse_number(lines, "start's x", last[2], &parsed->from.x) &&
                       parse_number(lines, "start's y", last[3], &parsed->from.y) &&
                       parse_number(lines, "goal's x", last[4], &parsed->to.x) &&
                       parse_number(lines, "goal's y", last[5], &parsed->to.y);
    if (!are_numbers) return false;
    if (width != map->width || height != map->height) {
        return lines_fail(lines, "the query is for a map of %d by %d, but this one is %d by %d", width,
                          height, map->width, map->height);
    }
    return check_cell(lines, "start", parsed->from, map) && check_cell(lines, "goal", parsed->to, map);
}

static void add_trip(trip_list *trips, trip added) {
    if (trips->count == trips->capacity) {
        trips->capacity = trips->capacity * 2 + 256;
        trips->items = (trip *)check_memory(realloc(trips->items, trips->capacity * sizeof(trip)));
    }
    trips->items[trips->count++] = added;
}

// A version line may stand anywhere or be absent, so that users can cut scenario files and join them.
static bool parse_line(const line_reader *lines, char *line, const tile_map *map, trip_list *trips) {
    const char *first = next_word(&line);
    if (word_is(first, "version")) {
        const char *version = next_word(&line);
        if (word_is(version, "1") || word_is(version, "1.0")) return true;
        return lines_fail(lines, "only version 1 can be read");
    }
    if (word_is(first, "type")) return lines_fail(lines, "this is a map, and not a scenario");
    trip parsed = {.from = {.x = 0}};
    if (!parse_trip(lines, line, map, &parsed)) return false;
    add_trip(trips, parsed);
    return true;
}

static bool read_scenario(const char *path, const tile_map *map, trip_list *trips) {
    line_reader lines;
    if (!lines_open(&lines, path, MAX_SCENARIO_BYTES)) return false;
    char *line = lines_next(&lines);
    bool ok = line || lines_fail(&lines, "the file is empty");
    for (; ok && line; line = lines_next(&lines)) ok = parse_line(&lines, line, map, trips);
    lines_close(&lines);
    return ok;
}

// ---- Finding the paths ----

// The map's characters are copied into a layer unchanged.
static gsys_grid *create_grid(const tile_map *map) {
    gsys_grid_rect bounds = {.x0 = 0, .y0 = 0, .x1 = map->width - 1, .y1 = map->height - 1};
    gsys_grid_desc desc = {.size = sizeof desc, .bounds = &bounds};
    gsys_grid *grid;
    uint32_t layer;
    check(gsys_grid_create(&desc, &grid));
    check(gsys_grid_define_layer(grid, "tiles", GSYS_GRID_U8, '@', &layer));
    check(gsys_grid_copy_in(grid, layer, &bounds, map->tiles, (uint64_t)map->width));
    return grid;
}

// The profile gives each character a cost: 1 if it is open, and 0 if it is blocked.
static uint32_t define_walker(gsys_paths *paths) {
    uint8_t costs[ASCII_CODES];
    for (int tile = 0; tile < ASCII_CODES; tile++) costs[tile] = tile_is_open((char)tile) ? 1 : 0;
    gsys_paths_profile_desc desc = {
        .size = sizeof desc, .cost_count = ASCII_CODES, .layer = "tiles", .costs = costs};
    uint32_t profile;
    check(gsys_paths_define_profile(paths, "walker", &desc, &profile));
    return profile;
}

// A path's cost is a fixed-point number. The benchmark's lengths use the exact square root of 2.
static double path_length(const gsys_paths_answer *path) {
    uint32_t straight_steps = 0, diagonal_steps = 0;
    for (uint32_t i = 1; i < path->count; i++) {
        gsys_grid_cell from = path->cells[i - 1], to = path->cells[i];
        if (from.x != to.x && from.y != to.y) {
            diagonal_steps++;
        } else {
            straight_steps++;
        }
    }
    return straight_steps + diagonal_steps * sqrt(2.0);
}

// `traffic` counts the paths through each cell, and may be NULL.
static void find_paths(const tile_map *map, const trip_list *trips, uint32_t *traffic) {
    gsys_grid *grid = create_grid(map);
    gsys_paths_desc desc = {.size = sizeof desc, .grid = grid};
    gsys_paths *paths;
    check(gsys_paths_create(&desc, &paths));
    uint32_t walker = define_walker(paths);

    for (size_t i = 0; i < trips->count; i++) {
        gsys_paths_query query = {
            .size = sizeof query, .profile = walker, .from = trips->items[i].from, .to = trips->items[i].to};
        gsys_paths_answer path;
        check(gsys_paths_search(paths, &query, &path));
        if (path.status == GSYS_PATHS_FOUND) {
            printf("%.4f\n", path_length(&path));
        } else {
            puts("none");
        }
        if (!traffic) continue;
        for (uint32_t step = 0; step < path.count; step++) {
            traffic[path.cells[step].y * map->width + path.cells[step].x]++;
        }
    }
    check(gsys_paths_destroy(paths));
    check(gsys_grid_destroy(grid));
}

// ---- Drawing ----

// Walls are dark and open ground is pale. Paths go from orange to deep red as more of them share a cell.
static void colour_cell(char tile, uint32_t traffic, uint32_t max_traffic, uint8_t rgb[3]) {
    static const uint8_t wall[3] = {45, 52, 64}, ground[3] = {240, 238, 230};
    if (traffic == 0) {
        memcpy(rgb, tile_is_open(tile) ? ground : wall, 3);
        return;
    }
    double heat = log(traffic) / log(max_traffic);
    rgb[0] = (uint8_t)(250 - 100 * heat);
    rgb[1] = (uint8_t)(175 - 175 * heat);
    rgb[2] = (uint8_t)(90 - 60 * heat);
}

static bool write_heat_map(const char *path, const tile_map *map, const uint32_t *traffic) {
    uint32_t max_traffic = 2; // so that its logarithm is never 0
    for (int cell = 0; cell < map->width * map->height; cell++) {
        if (traffic[cell] > max_traffic) max_traffic = traffic[cell];
    }
    int longer_edge = map->width > map->height ? map->width : map->height;
    int scale = longer_edge < IMAGE_EDGE ? IMAGE_EDGE / longer_edge : 1;
    int width = map->width * scale, height = map->height * scale;

    uint8_t *pixels = (uint8_t *)check_memory(malloc((size_t)width * (size_t)height * 3));
    uint8_t *pixel = pixels;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, pixel += 3) {
            int cell = (y / scale) * map->width + x / scale;
            colour_cell(map->tiles[cell], traffic[cell], max_traffic, pixel);
        }
    }
    bool is_written = png_write(path, pixels, width, height);
    free(pixels);
    return is_written;
}

// ---- The command line ----

static bool run(const char *map_path, const char *scenario_path, const char *image_path) {
    tile_map map;
    if (!tile_map_read(map_path, &map)) return false;
    size_t cell_count = (size_t)map.width * (size_t)map.height;
    uint32_t *traffic = image_path ? (uint32_t *)check_memory(calloc(cell_count, sizeof *traffic)) : NULL;
    trip_list trips = {.items = NULL};

    bool ok = read_scenario(scenario_path, &map, &trips);
    if (ok) find_paths(&map, &trips, traffic);
    if (ok && traffic) ok = write_heat_map(image_path, &map, traffic);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("pathfind: standard output");
        ok = false;
    }
    free(traffic);
    free(trips.items);
    tile_map_free(&map);
    return ok;
}

static void exit_with_usage(int status) {
    fputs(usage, status ? stderr : stdout);
    exit(status);
}

int main(int argc, char **argv) {
    static const struct option options[] = {
        {.name = "image", .has_arg = required_argument, .val = 'i'},
        {.name = "help", .val = 'h'},
        {.name = NULL},
    };
    const char *image_path = NULL;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option != 'i') exit_with_usage(option == 'h' ? 0 : 2);
        image_path = optarg;
    }
    int file_count = argc - optind;
    if (file_count > 2) fprintf(stderr, "pathfind: unexpected argument \"%s\"\n", argv[optind + 2]);
    if (file_count != 2) exit_with_usage(2);
    return run(argv[optind], argv[optind + 1], image_path) ? 0 : 1;
}
