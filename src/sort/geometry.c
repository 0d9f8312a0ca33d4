// Computes the depths of the host's points and triangles, and writes sorted index buffers.
//
// The host's arrays are read through memcpy, so their strides need not keep them aligned.
#include "state.h"

#include <math.h>

enum {
    ITEMS_PER_JOB = 32768,
    SHORT_TRIANGLE_BYTES = 3 * sizeof(uint16_t),
    LONG_TRIANGLE_BYTES = 3 * sizeof(uint32_t)
};

// ---- Arguments ----

static gsys_result read_geometry_indices(const gsys_sort_geometry *host_geometry,
                                         gsys_sort_geometry *geometry, gsys_error *error) {
    if (!host_geometry || gsys_desc_read(geometry, sizeof *geometry, host_geometry) != GSYS_OK ||
        geometry->reserved) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the geometry is NULL, or its size is not set");
    }
    if (geometry->count > GSYS_SORT_MAX_COUNT) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "%u items are more than the limit of %u", geometry->count,
                         GSYS_SORT_MAX_COUNT);
    }
    bool is_mesh = geometry->index_size == 2 || geometry->index_size == 4;
    bool is_points = geometry->index_size == 0 && !geometry->indices;
    bool lacks_indices = geometry->count && !geometry->indices;
    if (!is_points && (!is_mesh || lacks_indices)) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "triangles need indices, and an index size of 2 or 4");
    }
    return GSYS_OK;
}

gsys_result gsys_sort_read_geometry(const gsys_sort_geometry *host_geometry, gsys_sort_geometry *geometry,
                                    gsys_error *error) {
    GSYS_TRY(read_geometry_indices(host_geometry, geometry, error));
    if (geometry->count && !geometry->positions) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the geometry has no positions");
    }
    if (!geometry->position_stride) geometry->position_stride = 3 * sizeof(float);
    if (!geometry->layer_stride) geometry->layer_stride = sizeof(int32_t);
    if (!geometry->bias_stride) geometry->bias_stride = sizeof(float);
    return GSYS_OK;
}

// Returns false for a zero vector. It computes in doubles, where no float's square overflows or underflows.
static GSYS_NOINLINE bool normalize(const float *from, float *to) {
    double x = from[0], y = from[1], z = from[2], length = gsys_sqrt(x * x + y * y + z * z);
    for (int axis = 0; axis < 3; axis++) to[axis] = length > 0 ? (float)(from[axis] / length) : 0;
    return length > 0;
}

gsys_result gsys_sort_read_view(const gsys_sort_view *view, sort_camera *camera, gsys_error *error) {
    gsys_sort_view checked;
    const uint32_t known_flags = GSYS_SORT_BY_DISTANCE | GSYS_SORT_FRONT_TO_BACK;
    if (!view || gsys_desc_read(&checked, sizeof checked, view) != GSYS_OK ||
        (checked.flags & ~known_flags)) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the view is NULL, or has a bad size or flags");
    }
    for (int axis = 0; axis < 3; axis++) {
        if (gsys_float_is_finite(checked.eye[axis]) && gsys_float_is_finite(checked.direction[axis]))
            continue;
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the view has a number that is not finite");
    }
    camera->flags = checked.flags;
    memcpy(camera->eye, checked.eye, sizeof camera->eye);
    gsys_fp_mode mode = gsys_fp_enter();
    bool has_direction = normalize(checked.direction, camera->direction);
    gsys_fp_leave(mode);
    if (has_direction || (checked.flags & GSYS_SORT_BY_DISTANCE)) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_ARGUMENT, "the view has no direction");
}

// ---- Depths ----

typedef struct point {
    float x, y, z;
} point;

typedef struct depth_job {
    gsys_sort_geometry geometry;
    sort_camera camera;
    uint32_t first; // the item whose depth goes to `depths[0]`
    float *depths;
    uint32_t first_invalid[GSYS_MAX_WORKERS]; // by worker: its first triangle with an invalid index
} depth_job;

static GSYS_ALWAYS_INLINE float float_at(const void *array, size_t offset) {
    float value;
    memcpy(&value, (const uint8_t *)array + offset, sizeof value);
    return value;
}

static GSYS_ALWAYS_INLINE point position_at(const gsys_sort_geometry *geometry, size_t vertex) {
    size_t offset = vertex * geometry->position_stride;
    const void *positions = geometry->positions;
    return (point){float_at(positions, offset), float_at(positions, offset + 4),
                   float_at(positions, offset + 8)};
}

static GSYS_ALWAYS_INLINE uint32_t index_at(const void *indices, uint32_t index_size, size_t element) {
    uint32_t index = 0;
    memcpy(&index, (const uint8_t *)indices + element * index_size, index_size);
    return index;
}

static GSYS_ALWAYS_INLINE float depth_of(point position, const sort_camera *camera) {
    float x = position.x - camera->eye[0], y = position.y - camera->eye[1], z = position.z - camera->eye[2];
    if (camera->flags & GSYS_SORT_BY_DISTANCE) return gsys_sqrtf(x * x + y * y + z * z);
    return x * camera->direction[0] + y * camera->direction[1] + z * camera->direction[2];
}

// Returns the first triangle with an invalid index, or GSYS_NONE.
static GSYS_ALWAYS_INLINE uint32_t compute_triangle_depths(const gsys_sort_geometry *mesh,
                                                           uint32_t index_size, const sort_camera *camera,
                                                           size_t first, uint32_t count, float *depths) {
    const float third = 1.0f / 3;
    for (size_t i = 0; i < count; i++) {
        size_t first_corner = (first + i) * 3;
        uint32_t index_a = index_at(mesh->indices, index_size, first_corner);
        uint32_t index_b = index_at(mesh->indices, index_size, first_corner + 1);
        uint32_t index_c = index_at(mesh->indices, index_size, first_corner + 2);
        if (GSYS_UNLIKELY(index_a >= mesh->vertex_count || index_b >= mesh->vertex_count ||
                          index_c >= mesh->vertex_count)) {
            return (uint32_t)(first + i);
        }
        point a = position_at(mesh, index_a), b = position_at(mesh, index_b), c = position_at(mesh, index_c);
        point centroid = {(a.x + b.x + c.x) * third, (a.y + b.y + c.y) * third, (a.z + b.z + c.z) * third};
        depths[i] = depth_of(centroid, camera);
    }
    return GSYS_NONE;
}

static void compute_depth_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    depth_job *job = context;
    const gsys_sort_geometry geometry = job->geometry;
    const sort_camera camera = job->camera;
    size_t first = (size_t)job->first + begin;
    uint32_t count = end - begin, invalid = GSYS_NONE;
    float *depths = job->depths + begin;
    // The constant index sizes let the compiler turn each memcpy into a load.
    if (geometry.index_size == 2) {
        invalid = compute_triangle_depths(&geometry, 2, &camera, first, count, depths);
    } else if (geometry.index_size == 4) {
        invalid = compute_triangle_depths(&geometry, 4, &camera, first, count, depths);
    } else {
        for (size_t i = 0; i < count; i++) depths[i] = depth_of(position_at(&geometry, first + i), &camera);
    }
    job->first_invalid[worker] = GSYS_MIN(job->first_invalid[worker], invalid);
    if (!geometry.biases || invalid != GSYS_NONE) return;
    for (size_t i = 0; i < count; i++)
        depths[i] += float_at(geometry.biases, (first + i) * geometry.bias_stride);
}

static gsys_result report_invalid_triangle(const gsys_sort_geometry *mesh, uint32_t triangle,
                                           gsys_error *error) {
    uint32_t greatest = 0;
    for (size_t corner = 0; corner < 3; corner++) {
        uint32_t index = index_at(mesh->indices, mesh->index_size, (size_t)triangle * 3 + corner);
        greatest = GSYS_MAX(greatest, index);
    }
    return gsys_fail_item(error, GSYS_ERR_INVALID, triangle,
                          "triangle %u has the index %u, but there are %u vertices", triangle, greatest,
                          mesh->vertex_count);
}

gsys_result gsys_sort_compute_depths(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                     const sort_camera *camera, uint32_t begin, uint32_t count,
                                     gsys_error *error) {
    GSYS_ASSERT(count == 0 || begin + count <= geometry->count);
    gsys_env *env = &sort->base.env;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(env, &sort->depths, count)));
    depth_job job;
    job.geometry = *geometry;
    job.camera = *camera;
    job.first = begin;
    job.depths = sort->depths.data;
    memset(job.first_invalid, 0xFF, env->jobs.worker_count * sizeof *job.first_invalid);
    gsys_parallel_for(env, count, ITEMS_PER_JOB, compute_depth_range, &job);

    uint32_t invalid = GSYS_NONE;
    for (uint32_t worker = 0; worker < env->jobs.worker_count; worker++)
        invalid = GSYS_MIN(invalid, job.first_invalid[worker]);
    return invalid == GSYS_NONE ? GSYS_OK : report_invalid_triangle(geometry, invalid, error);
}

gsys_result gsys_sort_checked_geometry(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                       const sort_camera *camera, uint32_t *order, gsys_error *error) {
    GSYS_TRY(
        gsys_fail_plain(error, gsys_sort_reserve_scratch(sort, geometry->count, geometry->layers != NULL)));
    gsys_zone_begin(&sort->base.env, "sort.items");
    gsys_result result = gsys_sort_compute_depths(sort, geometry, camera, 0, geometry->count, error);
    if (result == GSYS_OK) {
        gsys_fp_mode mode = gsys_fp_enter();
        gsys_sort_by_layer_and_depth(sort, sort->depths.data, geometry->layers, geometry->layer_stride,
                                     geometry->count, !(camera->flags & GSYS_SORT_FRONT_TO_BACK), order);
        gsys_fp_leave(mode);
    }
    gsys_zone_end(&sort->base.env);
    return result;
}

gsys_result gsys_sort_items(gsys_sort *sort, const gsys_sort_geometry *geometry, const gsys_sort_view *view,
                            uint32_t *order, gsys_error *error) {
    gsys_sort_geometry checked = {0};
    sort_camera camera = {0};
    GSYS_TRY(gsys_sort_read_geometry(geometry, &checked, error));
    GSYS_TRY(gsys_sort_read_view(view, &camera, error));
    if (!sort || (checked.count && !order)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    return gsys_sort_checked_geometry(sort, &checked, &camera, order, error);
}

// ---- Index buffers ----

typedef struct copy_job {
    const uint8_t *from;
    uint8_t *to;
    const uint32_t *order;
    uint32_t index_size;
} copy_job;

static void copy_triangles(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const copy_job job = *(const copy_job *)context;
    if (job.index_size == 2) {
        for (size_t i = begin; i < end; i++)
            memcpy(job.to + i * SHORT_TRIANGLE_BYTES, job.from + (size_t)job.order[i] * SHORT_TRIANGLE_BYTES,
                   SHORT_TRIANGLE_BYTES);
    } else {
        for (size_t i = begin; i < end; i++)
            memcpy(job.to + i * LONG_TRIANGLE_BYTES, job.from + (size_t)job.order[i] * LONG_TRIANGLE_BYTES,
                   LONG_TRIANGLE_BYTES);
    }
}

gsys_result gsys_sort_mesh(gsys_sort *sort, const gsys_sort_geometry *mesh, const gsys_sort_view *view,
                           void *indices, gsys_error *error) {
    gsys_sort_geometry checked = {0};
    GSYS_TRY(gsys_sort_read_geometry(mesh, &checked, error));
    if (!sort || (checked.count && !indices)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (!checked.index_size) return gsys_fail(error, GSYS_ERR_ARGUMENT, "the geometry is points, not a mesh");
    if (checked.count && indices == checked.indices) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "a mesh cannot be sorted into its own index buffer");
    }
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(&sort->base.env, &sort->order, checked.count)));
    GSYS_TRY(gsys_sort_items(sort, &checked, view, sort->order.data, error));
    copy_job job = {checked.indices, indices, sort->order.data, checked.index_size};
    gsys_parallel_for(&sort->base.env, checked.count, ITEMS_PER_JOB, copy_triangles, &job);
    return GSYS_OK;
}

gsys_result gsys_sort_write_indices(const gsys_sort_geometry *mesh, const uint32_t *order, void *indices) {
    gsys_sort_geometry checked = {0};
    GSYS_TRY(read_geometry_indices(mesh, &checked, NULL));
    if (!checked.index_size) return GSYS_ERR_ARGUMENT;
    if (checked.count && (!order || !indices || !checked.indices || indices == checked.indices))
        return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < checked.count; i++) {
        if (order[i] >= checked.count) return GSYS_ERR_ARGUMENT;
    }
    copy_triangles(&(copy_job){checked.indices, indices, order, checked.index_size}, 0, checked.count, 0);
    return GSYS_OK;
}
