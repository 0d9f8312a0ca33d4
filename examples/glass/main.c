// Sorting triangles for transparency. This draws a mesh as glass three times, side by side: unsorted, in an
// order from a table precomputed for 26 view directions, and exactly sorted.
//
//     glass MESH.obj OUT.png
#include "canvas.h"

#include "common/mesh.h"

#include <gsys/sort.h>

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    UNSORTED,
    BY_TABLE,
    EXACT,
    PANELS,
    ROW_BYTES = PANELS * PANEL_WIDTH * 3
};

static const char *const captions[PANELS] = {"UNSORTED", "BY TABLE", "EXACT"};

// The camera's axes. It looks between the table's directions, which is a hard case for the table.
static const float forward[3] = {-0.48f, -0.28f, -0.8314f};
static const float right[3] = {0.866f, 0, -0.5f};
static const float up[3] = {-0.14f, 0.96f, -0.2425f};

// ---- Sorting ----

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "glass: %s\n", gsys_result_text(result));
    exit(1);
}

// Writes the mesh's indices in back-to-front order twice: from a table, and from an exact sort.
static void sort_both_ways(const triangle_mesh *mesh, uint32_t *by_table, uint32_t *exact) {
    gsys_sort_geometry geometry = {
        .size = sizeof geometry,
        .count = mesh->triangle_count,
        .vertex_count = mesh->vertex_count,
        .index_size = sizeof *mesh->indices,
        .positions = mesh->positions,
        .indices = mesh->indices,
    };
    gsys_sort_view view = {.size = sizeof view, .direction = {forward[0], forward[1], forward[2]}};
    gsys_sort *sort;
    check(gsys_sort_create(NULL, &sort));
    check(gsys_sort_mesh(sort, &geometry, &view, exact, NULL));

    gsys_sort_table *table;
    gsys_sort_list list;
    check(gsys_sort_table_create(sort, &geometry, NULL, &table, NULL));
    check(gsys_sort_add_list(sort, NULL, &list));
    check(gsys_sort_follow_table(sort, list, table, forward, NULL));
    check(gsys_sort_write_indices(&geometry, gsys_sort_order(sort, list, NULL), by_table));

    uint64_t table_size;
    check(gsys_sort_table_save(table, NULL, 0, &table_size));
    printf("%u triangles; a table of 26 directions takes %llu bytes, %.2f for each triangle and direction\n",
           geometry.count, (unsigned long long)table_size, (double)table_size / 26 / geometry.count);
    gsys_sort_table_destroy(table);
    gsys_sort_destroy(sort);
}

// ---- Shading ----

static double dot(const float *a, const float *b) {
    return (double)a[0] * b[0] + (double)a[1] * b[1] + (double)a[2] * b[2];
}

// Transforms each vertex to view space, centred and scaled to fit a panel.
static void project(const triangle_mesh *mesh, float (*projected)[3]) {
    const float *axes[3] = {right, up, forward};
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < (size_t)mesh->triangle_count * 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double value = dot(axes[axis], mesh->positions + (size_t)mesh->indices[i] * 3);
            low[axis] = fmin(low[axis], value);
            high[axis] = fmax(high[axis], value);
        }
    }
    double units_per_sample =
        fmax((high[0] - low[0]) / (CANVAS_WIDTH * 0.92), (high[1] - low[1]) / (CANVAS_HEIGHT * 0.8));
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (int axis = 0; axis < 3; axis++) {
            double offset = dot(axes[axis], mesh->positions + vertex * 3) - (low[axis] + high[axis]) / 2;
            double samples = units_per_sample > 0 ? offset / units_per_sample : 0;
            projected[vertex][axis] = (float)fmax(fmin(samples, 1e6), -1e6);
        }
    }
}

// A vertex's normal is the sum of the cross products of the triangles that meet there.
static void sum_normals(const triangle_mesh *mesh, float (*projected)[3], float (*normals)[3]) {
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        const uint32_t *corners = mesh->indices + triangle * 3;
        const float *a = projected[corners[0]], *b = projected[corners[1]], *c = projected[corners[2]];
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3, v = (axis + 2) % 3;
            float normal = (c[u] - a[u]) * (b[v] - a[v]) - (c[v] - a[v]) * (b[u] - a[u]);
            for (int i = 0; i < 3; i++) normals[corners[i]][axis] += normal;
        }
    }
}

// The outside of the glass is blue and the inside amber, so that a wrong order shows.
static canvas_vertex shade(const float *projected, const float *normal) {
    static const float outside[3] = {0.25f, 0.7f, 1}, inside[3] = {1, 0.55f, 0.15f};
    static const float light[3] = {-0.3f, 0.5f, -0.8124f};
    float length = fmaxf(hypotf(hypotf(normal[0], normal[1]), normal[2]), 1e-20f);
    float facing = -normal[2] / length; // 1 towards the camera, -1 away from it
    float diffuse = fabsf((float)dot(light, normal)) / length;
    float outside_share = fmaxf(fminf(facing * 6 + 0.5f, 1), 0);
    float specular = powf(diffuse, 60) * outside_share * 0.7f;
    canvas_vertex vertex = {.x = CANVAS_WIDTH * 0.5f + projected[0],
                            .y = CANVAS_HEIGHT * 0.46f - projected[1]};
    for (int i = 0; i < 3; i++) {
        float base = inside[i] + (outside[i] - inside[i]) * outside_share;
        vertex.rgba[i] = base * (0.45f + 0.55f * diffuse) + specular;
    }
    vertex.rgba[3] = 0.55f + 0.35f * powf(1 - fabsf(facing), 2); // more opaque at the silhouette
    return vertex;
}

// ---- The picture ----

typedef struct comparison {
    sample_buffer canvas;
    uint8_t rgb[PANEL_HEIGHT][PANELS][PANEL_WIDTH][3];
} comparison;

// Counts the pixels of a panel that visibly differ from those of the exactly sorted panel.
static unsigned count_wrong_pixels(const comparison *picture, int panel) {
    unsigned count = 0;
    for (int y = 0; y < PANEL_HEIGHT - CAPTION_HEIGHT; y++) {
        for (int x = 0; x < PANEL_WIDTH; x++) {
            const uint8_t *pixel = picture->rgb[y][panel][x], *exact = picture->rgb[y][EXACT][x];
            int difference = abs(pixel[0] - exact[0]) + abs(pixel[1] - exact[1]) + abs(pixel[2] - exact[2]);
            if (difference > 12) count++;
        }
    }
    return count;
}

static void draw_panel(comparison *picture, int panel, const canvas_vertex *vertices, const uint32_t *indices,
                       uint32_t triangle_count) {
    canvas_clear(&picture->canvas);
    canvas_blend(&picture->canvas, vertices, indices, triangle_count);
    canvas_caption(&picture->canvas, captions[panel]);
    canvas_resolve(&picture->canvas, (uint8_t *)picture->rgb + panel * PANEL_WIDTH * 3, ROW_BYTES);
}

// Returns zeroed memory, or exits.
static void *allocate(size_t count, size_t size) {
    void *block = calloc(count, size);
    if (!block) check(GSYS_ERR_MEMORY);
    return block;
}

// The caller frees the result.
static canvas_vertex *shade_mesh(const triangle_mesh *mesh) {
    float(*projected)[3] = allocate(mesh->vertex_count, sizeof *projected);
    float(*normals)[3] = allocate(mesh->vertex_count, sizeof *normals);
    canvas_vertex *vertices = allocate(mesh->vertex_count, sizeof *vertices);
    project(mesh, projected);
    sum_normals(mesh, projected, normals);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) vertices[i] = shade(projected[i], normals[i]);
    free(projected);
    free(normals);
    return vertices;
}

static bool render(const triangle_mesh *mesh, const char *path) {
    static comparison picture; // too large for the stack
    uint32_t *by_table = allocate(mesh->triangle_count, 3 * sizeof *by_table);
    uint32_t *exact = allocate(mesh->triangle_count, 3 * sizeof *exact);
    sort_both_ways(mesh, by_table, exact);
    canvas_vertex *vertices = shade_mesh(mesh);
    draw_panel(&picture, UNSORTED, vertices, mesh->indices, mesh->triangle_count);
    draw_panel(&picture, BY_TABLE, vertices, by_table, mesh->triangle_count);
    draw_panel(&picture, EXACT, vertices, exact, mesh->triangle_count);
    free(vertices);
    printf("pixels unlike the exact picture: %u unsorted, %u by table\n",
           count_wrong_pixels(&picture, UNSORTED), count_wrong_pixels(&picture, BY_TABLE));
    free(by_table);
    free(exact);
    return png_write(path, (const uint8_t *)picture.rgb, PANELS * PANEL_WIDTH, PANEL_HEIGHT);
}

static void exit_with_usage(int status) {
    fputs("usage: glass MESH.obj OUT.png\n"
          "Draws the mesh as glass: unsorted, by a direction table, and exactly sorted.\n",
          status ? stderr : stdout);
    exit(status);
}

int main(int argc, char **argv) {
    static const struct option options[] = {{.name = "help", .val = 'h'}, {.name = NULL}};
    int option = getopt_long(argc, argv, "h", options, NULL);
    if (option != -1) exit_with_usage(option == 'h' ? 0 : 2);
    if (argc - optind != 2) exit_with_usage(2);

    triangle_mesh mesh;
    if (!mesh_read(argv[optind], &mesh)) return 1;
    bool ok = render(&mesh, argv[optind + 1]);
    mesh_free(&mesh);
    return ok ? 0 : 1;
}
