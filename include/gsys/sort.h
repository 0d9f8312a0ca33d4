// Depth sorting for alpha blending: the back-to-front order in which to draw transparent triangles, sprites,
// particles and splats.
//
// A sort writes an "order": the items' indices, in the sequence in which to draw them. It never moves the
// host's data. Every sort is exact and stable. Equal keys keep the order of their indices, so ties never
// flicker.
//
//     gsys_sort *sort;
//     gsys_sort_create(NULL, &sort);
//     gsys_sort_floats(sort, keys, count, GSYS_SORT_DESCENDING, order);
//
// A "list" keeps an order from frame to frame. It can sort only when the view changes, spread a sort over
// several frames, or take precomputed orders from a direction table.
//
// An output must not overlap an input. An array may be NULL if its count is 0.
#ifndef GSYS_SORT_H
#define GSYS_SORT_H

#include "snapshot.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Holds the scratch memory and the lists. Threads that sort at the same time each need their own instance.
typedef struct gsys_sort gsys_sort;

/// The most keys, items or triangles in one sort.
#define GSYS_SORT_MAX_COUNT 268435456u

typedef struct gsys_sort_desc {
    uint32_t size;
    uint32_t reserved;
    const gsys_host *host; ///< Large sorts run on the host's jobs, with the same result.
} gsys_sort_desc;

GSYS_API gsys_result gsys_sort_create(const gsys_sort_desc *desc, gsys_sort **sort);
GSYS_API gsys_result gsys_sort_destroy(gsys_sort *sort);

enum {
    GSYS_SORT_RESERVE_ALL = 1 ///< Also reserve for 64-bit keys, geometry and layers.
};

/// Reserves memory for sorting `count` float or 32-bit keys, so that no such sort allocates.
GSYS_API gsys_result gsys_sort_reserve(gsys_sort *sort, uint32_t count, uint32_t flags);

/// The bytes that the instance holds from its allocator.
GSYS_API uint64_t gsys_sort_memory(const gsys_sort *sort);

// ---- Keys ----
//
// Each of these writes `count` indices to `order`, in O(count) whatever the keys are.
// They fail with GSYS_ERR_LIMIT past GSYS_SORT_MAX_COUNT.

enum {
    GSYS_SORT_ASCENDING = 0,
    GSYS_SORT_DESCENDING = 1, ///< For depths, back to front.
    GSYS_SORT_SIGNED = 2      ///< Add this to read integer keys as two's complement.
};

/// -0 equals +0. NaN goes last in both directions.
GSYS_API gsys_result gsys_sort_floats(gsys_sort *sort, const float *keys, uint32_t count, uint32_t flags,
                                      uint32_t *order);

GSYS_API gsys_result gsys_sort_u32(gsys_sort *sort, const uint32_t *keys, uint32_t count, uint32_t flags,
                                   uint32_t *order);

GSYS_API gsys_result gsys_sort_u64(gsys_sort *sort, const uint64_t *keys, uint32_t count, uint32_t flags,
                                   uint32_t *order);

// ---- Geometry ----

/// The items to sort: points, or triangles if `index_size` is set. A triangle is sorted by its centroid. The
/// arrays are read during a call, and never kept. A stride is in bytes, and 0 means packed.
typedef struct gsys_sort_geometry {
    uint32_t size;
    uint32_t count;        ///< The number of items: points, or triangles.
    uint32_t vertex_count; ///< For triangles.
    uint32_t index_size;   ///< 2 or 4 bytes for triangles; 0 for points.
    uint32_t position_stride;
    uint32_t layer_stride;
    uint32_t bias_stride;
    uint32_t reserved;
    const float *positions; ///< x, y and z of each point or vertex.
    const void *indices;    ///< Three for each triangle.
    const int32_t *layers;  ///< Optional, for each item. A lower layer comes first, whatever its depth.
    const float *biases;    ///< Optional, for each item. Added to its depth.
} gsys_sort_geometry;

enum {
    GSYS_SORT_BY_DISTANCE = 1,  ///< Measure depth as distance from the eye, not along the direction.
    GSYS_SORT_FRONT_TO_BACK = 2 ///< Nearest first, as for opaque geometry.
};

/// The camera, in the space of the positions. Its numbers must be finite.
typedef struct gsys_sort_view {
    uint32_t size;
    uint32_t flags; ///< GSYS_SORT_BY_DISTANCE, GSYS_SORT_FRONT_TO_BACK.
    float eye[3];
    float direction[3]; ///< Where the eye looks. Any length, but zero only when sorting by distance.
} gsys_sort_view;

/// Sorts the items by layer, and within a layer deepest first. An item whose depth is NaN goes last in its
/// layer. A vertex index past the last vertex fails with GSYS_ERR_INVALID, and the error's `item` is that
/// triangle.
GSYS_API gsys_result gsys_sort_items(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                     const gsys_sort_view *view, uint32_t *order, gsys_error *error);

/// Sorts triangles in the same way, but writes an index buffer that is ready to upload. Each triangle has
/// three indices of the mesh's `index_size`, and keeps its winding.
GSYS_API gsys_result gsys_sort_mesh(gsys_sort *sort, const gsys_sort_geometry *mesh,
                                    const gsys_sort_view *view, void *indices, gsys_error *error);

/// Writes the index buffer for an order of all the mesh's triangles, such as a list's. It reads no positions.
/// `order` holds `mesh->count` entries. An entry that is not a triangle of the mesh fails with
/// GSYS_ERR_ARGUMENT.
GSYS_API gsys_result gsys_sort_write_indices(const gsys_sort_geometry *mesh, const uint32_t *order,
                                             void *indices);

// ---- Direction tables ----

/// The precomputed, compressed orders of a static mesh for a few fixed view directions. A table never
/// changes, so any number of lists and threads can share it.
typedef struct gsys_sort_table gsys_sort_table;

typedef struct gsys_sort_table_desc {
    uint32_t size;
    uint32_t directions; ///< 8 (a cube's corners), or 26 (its faces and edges too). Default: 26.
    /// Items whose depths differ by less than this may be in the wrong order, which makes the table smaller.
    /// Default: 0, so that each order is exactly that of gsys_sort_items with the eye at the origin.
    float tolerance;
    uint32_t reserved;
} gsys_sort_table_desc;

/// Builds a table by sorting the geometry for each direction. Geometry with layers or biases is refused,
/// since those do not reverse with the view. Fails with GSYS_ERR_INVALID for an invalid vertex index, or a
/// depth that is not finite. The table uses the allocator of `sort`, but may outlive that instance.
GSYS_API gsys_result gsys_sort_table_create(gsys_sort *sort, const gsys_sort_geometry *geometry,
                                            const gsys_sort_table_desc *desc, gsys_sort_table **table,
                                            gsys_error *error);

/// Makes a table from the bytes of gsys_sort_table_save. Fails with GSYS_ERR_CORRUPT or GSYS_ERR_VERSION.
GSYS_API gsys_result gsys_sort_table_load(gsys_sort *sort, const void *bytes, uint64_t size,
                                          gsys_sort_table **table, gsys_error *error);

GSYS_API gsys_result gsys_sort_table_destroy(gsys_sort_table *table);

/// Serializes a table to bytes, which are the same on every platform.
GSYS_API gsys_result gsys_sort_table_save(const gsys_sort_table *table, void *out, uint64_t capacity,
                                          uint64_t *size);

/// The number of items in each of the table's orders.
GSYS_API uint32_t gsys_sort_table_count(const gsys_sort_table *table);

/// The bytes that a table holds from its allocator.
GSYS_API uint64_t gsys_sort_table_memory(const gsys_sort_table *table);

// ---- Lists ----

/// An order that is kept from frame to frame. It is always a complete permutation of the items last
/// refreshed.
typedef uint64_t gsys_sort_list;

typedef struct gsys_sort_list_desc {
    uint32_t size;
    /// The most units of work in one refresh. A whole sort takes up to 4 units for each item, or 7 with
    /// layers. Default: no limit.
    uint32_t budget;
    /// How many radians the view may turn without a new sort. Default: 0. Use INFINITY when sorting by
    /// distance.
    float turn_threshold;
    /// How far the eye may move without a new sort. Default: 0. Use INFINITY when sorting along the
    /// direction.
    float move_threshold;
    /// For tables: the list switches to another direction only when that is this many radians nearer to the
    /// view than the current one. Default: 0.05. Any negative number means no hysteresis.
    float hysteresis;
    uint32_t reserved;
} gsys_sort_list_desc;

GSYS_API gsys_result gsys_sort_add_list(gsys_sort *sort, const gsys_sort_list_desc *desc,
                                        gsys_sort_list *list);
GSYS_API gsys_result gsys_sort_remove_list(gsys_sort *sort, gsys_sort_list list);

/// Replaces a list's settings, and keeps its order and any sort that is under way.
GSYS_API gsys_result gsys_sort_configure_list(gsys_sort *sort, gsys_sort_list list,
                                              const gsys_sort_list_desc *desc);

/// Tells the list that its items have moved or changed, so that the next refresh sorts.
/// A sort under way finishes first.
GSYS_API gsys_result gsys_sort_mark_changed(gsys_sort *sort, gsys_sort_list list);

/// Call this each frame. It is O(1), unless one of these holds:
///   - the view has turned or moved past a threshold since the last sort began, or has other flags;
///   - gsys_sort_mark_changed has been called;
///   - the count of items has changed;
///   - a sort is under way.
///
/// `changed` is optional. It receives whether the order has changed since the last refresh, and so must be
/// uploaded again. That includes a change by a load or a restore.
///
/// With a budget, the old order stays in use until the new one is complete. A change of count takes effect at
/// once, outside the budget: items past the new count drop out, and new items go last.
GSYS_API gsys_result gsys_sort_refresh(gsys_sort *sort, gsys_sort_list list,
                                       const gsys_sort_geometry *geometry, const gsys_sort_view *view,
                                       uint32_t *changed, gsys_error *error);

/// Call this each frame instead of gsys_sort_refresh, to take the list's order from a table. `direction` is
/// where the eye looks, in the mesh's space. O(1), unless the list switches to another of the table's
/// directions.
GSYS_API gsys_result gsys_sort_follow_table(gsys_sort *sort, gsys_sort_list list,
                                            const gsys_sort_table *table, const float direction[3],
                                            uint32_t *changed);

/// Returns a list's current order. It is valid until the list is refreshed or removed, or the instance is
/// loaded or restored. `count` is optional.
GSYS_API const uint32_t *gsys_sort_order(const gsys_sort *sort, gsys_sort_list list, uint32_t *count);

typedef struct gsys_sort_list_status {
    uint32_t size;
    uint32_t under_way; ///< Whether a sort has begun and not finished.
    uint64_t work;      ///< The units of work that the sort under way has done.
    uint64_t sorts;     ///< How many orders have been finished, by sorting or from a table.
    float direction[3]; ///< The view direction of the latest sort to begin, at unit length.
    float eye[3];       ///< The eye of that sort.
} gsys_sort_list_status;

GSYS_API gsys_result gsys_sort_list_info(const gsys_sort *sort, gsys_sort_list list,
                                         gsys_sort_list_status *status);

// ---- Saving ----

/// Saves the lists, including any sort under way. It does not save geometry or tables.
GSYS_API gsys_result gsys_sort_save(const gsys_sort *sort, void *out, uint64_t capacity, uint64_t *size);

GSYS_API gsys_result gsys_sort_load(gsys_sort *sort, const void *bytes, uint64_t size, gsys_error *error);
GSYS_API uint64_t gsys_sort_hash(const gsys_sort *sort);
GSYS_API gsys_instance *gsys_sort_instance(gsys_sort *sort);

#ifdef __cplusplus
}
#endif

#endif
