// From the host's points and triangles to depths, and from an order to an index buffer.
//
// The host's arrays are read through memcpy, so that no stride has to keep them aligned.
#include "state.h"

#include <math.h>

enum {
    ITEMS_PER_JOB = 32768
};

// ---- Arguments ----

static gsys_result read_indices(const gsys_sort_geometry *theirs, gsys_sort_geometry *geometry,
                                gsys_error *error) {
    if (!theirs || gsys_desc_read(geometry, sizeof *geometry, theirs) != GSYS_OK || geometry->reserved) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the geometry is NULL, or its size is not set");
    }
    if (geometry->count > GSYS_SORT_MAX_COUNT) {
        return gsys_fail(error, GSYS_ERR_LIMIT, "%u items are more than the limit of %u", geometry->count,
                         GSYS_SORT_MAX_COUNT);
    }
    bool is_mesh = geometry->index_size == 2 || geometry->index_size == 4;
    if (is_mesh ? !geometry->indices && geometry->count : geometry->indices || geometry->index_size) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "triangles need indices, and an index size of 2 or 4");
    }
    return GSYS_OK;
}

gsys_result gsys_sort_read_geometry(const gsys_sort_geometry *theirs, gsys_sort_geometry *geometry,
                                    gsys_error *error) {
    GSYS_TRY(read_indices(theirs, geometry, error));
    if (geometry->count && !geometry->positions) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the geometry has no positions");
    }
    if (!geometry->position_stride) geometry->position_stride = 3 * sizeof(float);
    if (!geometry->layer_stride) geometry->layer_stride = sizeof(int32_t);
    if (!geometry->bias_stride) geometry->bias_stride = sizeof(float);
    return GSYS_OK;
}

// In doubles, where no float's square overflows or vanishes. Returns whether the vector has a length.
static GSYS_NOINLINE bool normalise(const float *from, float *to) {
    double x = from[0], y = from[1], z = from[2], length = gsys_sqrt(x * x + y * y + z * z);
    for (int axis = 0; axis < 3; axis++) to[axis] = length > 0 ? (float)(from[axis] / length) : 0;
    return length > 0;
}

gsys_result gsys_sort_read_view(const gsys_sort_view *view, sort_camera *camera, gsys_error *error) {
    gsys_sort_view ours;
    if (!view || gsys_desc_read(&ours, sizeof ours, view) != GSYS_OK ||
        (ours.flags & ~(uint32_t)(GSYS_SORT_BY_DISTANCE | GSYS_SORT_FRONT_TO_BACK))) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the view is NULL, or has a bad size or flags");
    }
    for (int axis = 0; axis < 3; axis++) {
        if (gsys_float_is_finite(ours.eye[axis]) && gsys_float_is_finite(ours.direction[axis])) continue;
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the view has a number that is not finite");
    }
    camera->flags = ours.flags;
    memcpy(camera->eye, ours.eye, sizeof camera->eye);
    gsys_fp_mode mode = gsys_fp_enter();
    bool has_direction = normalise(ours.direction, camera->direction);
    gsys_fp_leave(mode);
    if (has_direction || (ours.flags & GSYS_SORT_BY_DISTANCE)) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_ARGUMENT, "the view has no direction");
}

// ---- Depths ----

typedef struct point {
    float x, y, z;
} point;

typedef struct measuring {
    gsys_sort_geometry geometry;
    sort_camera camera;
    uint32_t first;
    float *depths;
    uint32_t first_bad[GSYS_MAX_WORKERS]; // the first triangle with a bad index that each worker met
} measuring;

static GSYS_ALWAYS_INLINE float float_at(const void *array, size_t offset) {
    float value;
    memcpy(&value, (const uint8_t *)array + offset, sizeof value);
    return value;
}

static GSYS_ALWAYS_INLINE point position_at(const gsys_sort_geometry *geometry, size_t vertex) {
    size_t at = vertex * geometry->position_stride;
    const void *positions = geometry->positions;
    return (point){float_at(positions, at), float_at(positions, at + 4), float_at(positions, at + 8)};
}

static GSYS_ALWAYS_INLINE uint32_t index_at(const void *indices, uint32_t index_size, size_t at) {
    uint32_t index = 0;
    memcpy(&index, (const uint8_t *)indices + at * index_size, index_size);
    return index;
}

static GSYS_ALWAYS_INLINE float depth_of(point p, const sort_camera *camera) {
    float x = p.x - camera->eye[0], y = p.y - camera->eye[1], z = p.z - camera->eye[2];
    if (camera->flags & GSYS_SORT_BY_DISTANCE) return gsys_sqrtf(x * x + y * y + z * z);
    return x * camera->direction[0] + y * camera->direction[1] + z * camera->direction[2];
}

// Returns the first triangle with a bad index, or GSYS_NONE.
static GSYS_ALWAYS_INLINE uint32_t measure_triangles(const gsys_sort_geometry *mesh, uint32_t index_size,
                                                     const sort_camera *camera, size_t first, uint32_t count,
                                                     float *depths) {
    const float third = 1.0f / 3;
    for (size_t i = 0; i < count; i++) {
        size_t at = (first + i) * 3;
        uint32_t ia = index_at(mesh->indices, index_size, at);
        uint32_t ib = index_at(mesh->indices, index_size, at + 1);
        uint32_t ic = index_at(mesh->indices, index_size, at + 2);
        if (GSYS_UNLIKELY(ia >= mesh->vertex_count || ib >= mesh->vertex_count || ic >= mesh->vertex_count)) {
            return (uint32_t)(first + i);
        }
        point a = position_at(mesh, ia), b = position_at(mesh, ib), c = position_at(mesh, ic);
        point centroid = {(a.x + b.x + c.x) * third, (a.y + b.y + c.y) * third, (a.z + b.z + c.z) * third};
        depths[i] = depth_of(centroid, camera);
    }
    return GSYS_NONE;
}

static void measure_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    measuring *job = context;
    const gsys_sort_geometry geometry = job->geometry;
    const sort_camera camera = job->camera;
    size_t first = (size_t)job->first + begin;
    uint32_t count = end - begin, bad = GSYS_NONE;
    float *depths = job->depths + begin;
    if (geometry.index_size == 2) {
        bad = measure_triangles(&geometry, 2, &camera, first, count, depths);
    } else if (geometry.index_size == 4) {
        bad = measure_triangles(&geometry, 4, &camera, first, count, depths);
    } else {
        for (size_t i = 0; i < count; i++) depths[i] = depth_of(position_at(&geometry, first + i), &camera);
    }
    job->first_bad[worker] = GSYS_MIN(job->first_bad[worker], bad);
    if (!geometry.biases || bad != GSYS_NONE) return;
    for (size_t i = 0; i < count; i++)
        depths[i] += float_at(geometry.biases, (first + i) * geometry.bias_stride);
}

static gsys_result refuse_triangle(const gsys_sort_geometry *mesh, uint32_t triangle, gsys_error *error) {
    uint32_t greatest = 0;
    for (size_t corner = 0; corner < 3; corner++) {
        uint32_t index = index_at(mesh->indices, mesh->index_size, (size_t)triangle * 3 + corner);
        greatest = GSYS_MAX(greatest, index);
    }
    return gsys_fail_item(error, GSYS_ERR_INVALID, triangle,
                          "triangle %u has the index %u, but there are %u vertices", triangle, greatest,
                          mesh->vertex_count);
}

gsys_result gsys_sort_measure(gsys_sort *sort, const gsys_sort_geometry *geometry, const sort_camera *camera,
                              uint32_t begin, uint32_t count, gsys_error *error) {
    gsys_env *env = &sort->base.env;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(env, &sort->depths, count)));
    measuring job;
    job.geometry = *geometry;
    job.camera = *camera;
    job.first = begin;
    job.depths = sort->depths.data;
    memset(job.first_bad, 0xFF, env->jobs.worker_count * sizeof *job.first_bad);
    gsys_parallel_for(env, count, ITEMS_PER_JOB, measure_range, &job);

    uint32_t bad = GSYS_NONE;
    for (uint32_t worker = 0; worker < env->jobs.worker_count; worker++)
        bad = GSYS_MIN(bad, job.first_bad[worker]);
    return bad == GSYS_NONE ? GSYS_OK : refuse_triangle(geometry, bad, error);
}

gsys_result gsys_sort_geometry_order(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                     const sort_camera *camera, uint32_t *order, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, gsys_sort_key_room(sort, geometry->count, geometry->layers != NULL)));
    gsys_zone_begin(&sort->base.env, "sort.items");
    gsys_result result = gsys_sort_measure(sort, geometry, camera, 0, geometry->count, error);
    if (result == GSYS_OK) {
        gsys_fp_mode mode = gsys_fp_enter();
        gsys_sort_depths(sort, sort->depths.data, geometry->layers, geometry->layer_stride, geometry->count,
                         !(camera->flags & GSYS_SORT_FRONT_TO_BACK), order);
        gsys_fp_leave(mode);
    }
    gsys_zone_end(&sort->base.env);
    return result;
}

gsys_result gsys_sort_items(gsys_sort *sort, const gsys_sort_geometry *geometry, const gsys_sort_view *view,
                            uint32_t *order, gsys_error *error) {
    gsys_sort_geometry ours = {0};
    sort_camera camera = {0};
    GSYS_TRY(gsys_sort_read_geometry(geometry, &ours, error));
    GSYS_TRY(gsys_sort_read_view(view, &camera, error));
    if (!sort || (ours.count && !order)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    return gsys_sort_geometry_order(sort, &ours, &camera, order, error);
}

// ---- Index buffers ----

typedef struct copying {
    const uint8_t *from;
    uint8_t *to;
    const uint32_t *order;
    uint32_t index_size;
} copying;

static void copy_triangles(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const copying job = *(const copying *)context;
    if (job.index_size == 2) {
        for (size_t i = begin; i < end; i++) memcpy(job.to + i * 6, job.from + (size_t)job.order[i] * 6, 6);
    } else {
        for (size_t i = begin; i < end; i++)
            memcpy(job.to + i * 12, job.from + (size_t)job.order[i] * 12, 12);
    }
}

gsys_result gsys_sort_mesh(gsys_sort *sort, const gsys_sort_geometry *mesh, const gsys_sort_view *view,
                           void *indices, gsys_error *error) {
    gsys_sort_geometry ours = {0};
    GSYS_TRY(gsys_sort_read_geometry(mesh, &ours, error));
    if (!sort || (ours.count && !indices)) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (!ours.index_size) return gsys_fail(error, GSYS_ERR_ARGUMENT, "the geometry is points, not a mesh");
    if (ours.count && indices == ours.indices) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "a mesh cannot be sorted into its own index buffer");
    }
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(&sort->base.env, &sort->order, ours.count)));
    GSYS_TRY(gsys_sort_items(sort, &ours, view, sort->order.data, error));
    copying job = {ours.indices, indices, sort->order.data, ours.index_size};
    gsys_parallel_for(&sort->base.env, ours.count, ITEMS_PER_JOB, copy_triangles, &job);
    return GSYS_OK;
}

gsys_result gsys_sort_write_indices(const gsys_sort_geometry *mesh, const uint32_t *order, void *indices) {
    gsys_sort_geometry ours = {0};
    GSYS_TRY(read_indices(mesh, &ours, NULL));
    if (!ours.index_size || (ours.count && (!order || !indices || !ours.indices || indices == ours.indices)))
        return GSYS_ERR_ARGUMENT;
    for (uint32_t i = 0; i < ours.count; i++) {
        if (order[i] >= ours.count) return GSYS_ERR_ARGUMENT;
    }
    copy_triangles(&(copying){ours.indices, indices, order, ours.index_size}, 0, ours.count, 0);
    return GSYS_OK;
}
