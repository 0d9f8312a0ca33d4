// Reading Wavefront OBJ files.
#include "mesh.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_SIZE ((size_t)1 << 30)
#define MAX_COORDINATE 1e30

typedef struct mesh_reader {
    line_reader lines;
    triangle_mesh *mesh;
    char *rest; // of the current line
    uint32_t vertex_capacity, triangle_capacity;
} mesh_reader;

// Returns the statement's next word, or NULL.
// A backslash continues a statement on the next line, and '#' ends it.
static char *next_value(mesh_reader *reader) {
    char *word = reader->rest ? next_word(&reader->rest) : NULL;
    while (word && strcmp(word, "\\") == 0) {
        reader->rest = lines_next(&reader->lines);
        word = reader->rest ? next_word(&reader->rest) : NULL;
    }
    char *comment = word ? strchr(word, '#') : NULL;
    if (!comment) return word;
    *comment = 0;
    reader->rest = NULL;
    return *word ? word : NULL;
}

// Reserves capacity for one more triple of 4-byte numbers. Returns the array, or NULL if memory has run out.
static void *reserve_triple(void *triples, uint32_t count, uint32_t *capacity) {
    if (count < *capacity) return triples;
    *capacity = *capacity * 2 + 1024;
    return realloc(triples, (size_t)*capacity * 3 * 4);
}

static bool read_vertex(mesh_reader *reader) {
    triangle_mesh *mesh = reader->mesh;
    float *positions = reserve_triple(mesh->positions, mesh->vertex_count, &reader->vertex_capacity);
    if (!positions) return lines_fail(&reader->lines, "out of memory");
    mesh->positions = positions;
    for (size_t axis = 0; axis < 3; axis++) {
        char *word = next_value(reader);
        if (!word) return lines_fail(&reader->lines, "a vertex needs three coordinates");
        char *end;
        double value = strtod(word, &end);
        if (*end) return lines_fail(&reader->lines, "'%.40s' is not a number such as -1.25", word);
        if (!(fabs(value) <= MAX_COORDINATE)) {
            return lines_fail(&reader->lines, "the coordinate %.40s is out of range", word);
        }
        positions[(size_t)mesh->vertex_count * 3 + axis] = (float)value;
    }
    mesh->vertex_count++;
    return true;
}

// A corner is "7", "7/2", "7//3" or "7/2/3". A negative number counts back from the latest vertex.
static bool read_corner(mesh_reader *reader, const char *word, uint32_t *index) {
    char *end;
    long long number = strtoll(word, &end, 10);
    long long count = reader->mesh->vertex_count;
    if (end == word || (*end && *end != '/')) {
        return lines_fail(&reader->lines, "'%.40s' is not a vertex number", word);
    }
    if (number == 0 || number > count || number < -count) {
        return lines_fail(&reader->lines,
                          "there is no vertex %.*s: they count from 1, and %lld have been given",
                          (int)(end - word), word, count);
    }
    *index = (uint32_t)(number > 0 ? number - 1 : count + number);
    return true;
}

// A polygon becomes a fan of triangles, each made of its first corner and its latest two.
static bool read_face(mesh_reader *reader) {
    triangle_mesh *mesh = reader->mesh;
    uint32_t fan[3] = {0}, corners = 0;
    for (char *word; (word = next_value(reader)) != NULL; corners++) {
        if (corners > 2) fan[1] = fan[2];
        if (!read_corner(reader, word, &fan[corners < 2 ? corners : 2])) return false;
        if (corners < 2) continue;
        uint32_t *indices = reserve_triple(mesh->indices, mesh->triangle_count, &reader->triangle_capacity);
        if (!indices) return lines_fail(&reader->lines, "out of memory");
        mesh->indices = indices;
        memcpy(indices + (size_t)mesh->triangle_count++ * 3, fan, sizeof fan);
    }
    return corners >= 3 || lines_fail(&reader->lines, "a face needs three corners or more");
}

bool mesh_read(const char *path, triangle_mesh *mesh) {
    mesh_reader reader = {.mesh = mesh};
    *mesh = (triangle_mesh){0};
    if (!lines_open(&reader.lines, path, MAX_FILE_SIZE)) return false;
    bool ok = true;
    while (ok && (reader.rest = lines_next(&reader.lines)) != NULL) {
        const char *keyword = next_value(&reader);
        if (word_is(keyword, "v")) ok = read_vertex(&reader);
        if (word_is(keyword, "f")) ok = read_face(&reader);
    }
    if (ok && mesh->triangle_count == 0) {
        fprintf(stderr, "%s: there are no faces: is this a Wavefront OBJ file?\n", path);
        ok = false;
    }
    lines_close(&reader.lines);
    if (!ok) mesh_free(mesh);
    return ok;
}

void mesh_free(triangle_mesh *mesh) {
    free(mesh->positions);
    free(mesh->indices);
    *mesh = (triangle_mesh){0};
}
