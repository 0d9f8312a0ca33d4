// Triangle meshes from Wavefront OBJ files.
#ifndef EXAMPLES_MESH_H
#define EXAMPLES_MESH_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct triangle_mesh {
    float *positions;  // x, y and z of each vertex
    uint32_t *indices; // three for each triangle
    uint32_t vertex_count, triangle_count;
} triangle_mesh;

// Reads vertices and faces, and triangulates polygons. Ignores normals, materials and all other statements.
// Fails if the file has no face.
bool mesh_read(const char *path, triangle_mesh *mesh);
void mesh_free(triangle_mesh *mesh);

#ifdef __cplusplus
}
#endif

#endif
