// Draws a mesh as glass three times, side by side: unsorted, by a direction table, and exactly sorted.
//
//     glass MESH.obj OUT.png
#include "canvas.h"

#include "common/mesh.h"

#include <gsys/sort.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    UNSORTED,
    BY_TABLE,
    EXACT,
    PANELS,
    ROW_BYTES = PANELS * PANEL_WIDTH * 3
};

static const char *const captions[PANELS] = {"UNSORTED", "BY TABLE", "EXACT"};

// The camera's axes. It looks between the table's directions, so that the table has no easy time.
static const float forward[3] = {-0.48f, -0.28f, -0.8314f};
static const float right[3] = {0.866f, 0, -0.5f};
static const float up[3] = {-0.14f, 0.96f, -0.2425f};

// ---- Sorting ----

static bool succeeded(gsys_result result) {
    if (result != GSYS_OK) fprintf(stderr, "glass: %s\n", gsys_result_text(result));
    return result == GSYS_OK;
}

static bool sort_both_ways(const triangle_mesh *mesh, uint32_t *by_table, uint32_t *exact) {
    gsys_sort_geometry geometry = {
        .size = sizeof geometry,
        .count = mesh->triangle_count,
        .vertex_count = mesh->vertex_count,
        .index_size = sizeof *mesh->indices,
        .positions = mesh->positions,
        .indices = mesh->indices,
    };
    gsys_sort_view view = {.size = sizeof view, .direction = {forward[0], forward[1], forward[2]}};
    gsys_sort *sort = NULL;
    gsys_sort_table *table = NULL;
    gsys_sort_list list;
    uint64_t bytes;
    bool ok = succeeded(gsys_sort_create(NULL, &sort)) &&
              succeeded(gsys_sort_mesh(sort, &geometry, &view, exact, NULL)) &&
              succeeded(gsys_sort_table_create(sort, &geometry, NULL, &table, NULL)) &&
              succeeded(gsys_sort_add_list(sort, NULL, &list)) &&
              succeeded(gsys_sort_follow_table(sort, list, table, forward, NULL)) &&
              succeeded(gsys_sort_write_indices(&geometry, gsys_sort_order(sort, list, NULL), by_table)) &&
              succeeded(gsys_sort_table_save(table, NULL, 0, &bytes));
    if (ok) {
        printf(
            "%u triangles; a table of 26 directions takes %llu bytes, %.2f for each triangle and direction\n",
            geometry.count, (unsigned long long)bytes, (double)bytes / 26 / geometry.count);
    }
    gsys_sort_table_destroy(table);
    gsys_sort_destroy(sort);
    return ok;
}

// ---- Shading ----

static double along(const float *axis, const float *position) {
    return (double)axis[0] * position[0] + (double)axis[1] * position[1] + (double)axis[2] * position[2];
}

// Fills `seen` with each vertex in the camera's axes, centred and scaled to fit a panel.
static void frame(const triangle_mesh *mesh, float (*seen)[3]) {
    const float *axes[3] = {right, up, forward};
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < (size_t)mesh->triangle_count * 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double value = along(axes[axis], mesh->positions + (size_t)mesh->indices[i] * 3);
            low[axis] = fmin(low[axis], value);
            high[axis] = fmax(high[axis], value);
        }
    }
    double extent =
        fmax((high[0] - low[0]) / (CANVAS_WIDTH * 0.92), (high[1] - low[1]) / (CANVAS_HEIGHT * 0.8));
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (int axis = 0; axis < 3; axis++) {
            double offset = along(axes[axis], mesh->positions + vertex * 3) - (low[axis] + high[axis]) / 2;
            seen[vertex][axis] = extent > 0 ? (float)fmax(fmin(offset / extent, 1e6), -1e6) : 0;
        }
    }
}

static void sum_normals(const triangle_mesh *mesh, float (*seen)[3], float (*normals)[3]) {
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        const uint32_t *corners = mesh->indices + triangle * 3;
        const float *a = seen[corners[0]], *b = seen[corners[1]], *c = seen[corners[2]];
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3, v = (axis + 2) % 3;
            float normal = (c[u] - a[u]) * (b[v] - a[v]) - (c[v] - a[v]) * (b[u] - a[u]);
            for (int i = 0; i < 3; i++) normals[corners[i]][axis] += normal;
        }
    }
}

// The outside of the glass is blue and the inside amber, so that a wrong order shows.
static canvas_vertex shade(const float *seen, const float *normal) {
    static const float outside[3] = {0.25f, 0.7f, 1}, inside[3] = {1, 0.55f, 0.15f};
    static const float light[3] = {-0.3f, 0.5f, -0.8124f};
    float length = fmaxf(hypotf(hypotf(normal[0], normal[1]), normal[2]), 1e-20f);
    float facing = -normal[2] / length, lit = fabsf((float)along(light, normal)) / length;
    float outward = fmaxf(fminf(facing * 6 + 0.5f, 1), 0), gleam = powf(lit, 60) * outward * 0.7f;
    canvas_vertex vertex = {.x = CANVAS_WIDTH * 0.5f + seen[0], .y = CANVAS_HEIGHT * 0.46f - seen[1]};
    for (int i = 0; i < 3; i++) {
        vertex.rgba[i] = (inside[i] + (outside[i] - inside[i]) * outward) * (0.45f + 0.55f * lit) + gleam;
    }
    vertex.rgba[3] = 0.55f + 0.35f * powf(1 - fabsf(facing), 2);
    return vertex;
}

// ---- The picture ----

typedef struct picture {
    canvas canvas;
    uint8_t rgb[PANEL_HEIGHT][PANELS][PANEL_WIDTH][3];
} picture;

static unsigned pixels_off(const picture *p, int panel) {
    unsigned count = 0;
    for (int y = 0; y < PANEL_HEIGHT - CAPTION_HEIGHT; y++) {
        for (int x = 0; x < PANEL_WIDTH; x++) {
            const uint8_t *a = p->rgb[y][panel][x], *b = p->rgb[y][EXACT][x];
            count += abs(a[0] - b[0]) + abs(a[1] - b[1]) + abs(a[2] - b[2]) > 12;
        }
    }
    return count;
}

static void draw(picture *p, const canvas_vertex *vertices, uint32_t *const orders[PANELS],
                 uint32_t triangles) {
    for (int panel = 0; panel < PANELS; panel++) {
        canvas_clear(&p->canvas);
        canvas_blend(&p->canvas, vertices, orders[panel], triangles);
        canvas_caption(&p->canvas, captions[panel]);
        canvas_resolve(&p->canvas, (uint8_t *)p->rgb + panel * PANEL_WIDTH * 3, ROW_BYTES);
    }
}

static bool render(const triangle_mesh *mesh, const char *path) {
    size_t index_count = (size_t)mesh->triangle_count * 3;
    uint32_t *sorted = calloc(2 * index_count, sizeof *sorted);
    float(*seen)[3] = calloc(2 * (size_t)mesh->vertex_count, sizeof *seen);
    canvas_vertex *vertices = calloc(mesh->vertex_count, sizeof *vertices);
    picture *p = malloc(sizeof *p);
    bool ok = sorted && seen && vertices && p;
    if (!ok) fprintf(stderr, "glass: out of memory\n");
    ok = ok && sort_both_ways(mesh, sorted, sorted + index_count);
    if (ok) {
        float(*normals)[3] = seen + mesh->vertex_count;
        frame(mesh, seen);
        sum_normals(mesh, seen, normals);
        for (uint32_t i = 0; i < mesh->vertex_count; i++) vertices[i] = shade(seen[i], normals[i]);
        draw(p, vertices, (uint32_t *[]){mesh->indices, sorted, sorted + index_count}, mesh->triangle_count);
        printf("pixels unlike the exact picture: %u unsorted, %u by table\n", pixels_off(p, UNSORTED),
               pixels_off(p, BY_TABLE));
        ok = png_write(path, (const uint8_t *)p->rgb, PANELS * PANEL_WIDTH, PANEL_HEIGHT);
    }
    free(sorted);
    free(seen);
    free(vertices);
    free(p);
    return ok;
}

int main(int argc, char **argv) {
    bool help = argc == 2 && strcmp(argv[1], "--help") == 0;
    if (argc != 3) {
        fputs("usage: glass MESH.obj OUT.png\n"
              "Draws the mesh as glass: unsorted, by a direction table, and exactly sorted.\n",
              help ? stdout : stderr);
        return help ? 0 : 2;
    }
    triangle_mesh mesh;
    if (!mesh_read(argv[1], &mesh)) return 1;
    bool ok = render(&mesh, argv[2]);
    mesh_free(&mesh);
    return ok ? 0 : 1;
}
