// A hierarchical profiler. The call tree is an array of nodes under a nameless root, node 0. A map finds a
// node by the hash of its name and its parent. The trace is a ring buffer of the zones that ended most
// recently.
#include "clock.h"
#include "core/containers/map.h"
#include "text.h"

enum {
    MAX_NODES = 65536,
    MAX_TRACE = 1 << 26
};

typedef struct tree_node {
    gsys_profiler_zone zone; // its `parent` is an index in `nodes`
    uint32_t first_child, last_child, next_sibling;
} tree_node;

typedef struct open_zone {
    uint64_t start;
    uint64_t child_time; // spent in nested zones
    uint32_t node;       // 0 if it could not be recorded
} open_zone;

typedef struct traced_zone {
    uint64_t start, duration;
    uint32_t node;
} traced_zone;

struct gsys_profiler {
    gsys_env env;
    gsys_profiler_desc desc;
    bool is_enabled;
    bool is_active; // the value of is_enabled when the outermost open zone began
    uint32_t depth;
    uint32_t current; // the innermost open node
    open_zone open[GSYS_PROFILER_MAX_DEPTH];
    GSYS_ARRAY(tree_node) nodes;
    gsys_map nodes_by_key;
    GSYS_ARRAY(traced_zone) trace;
    uint64_t traced_count; // zones since the last reset
};

gsys_result gsys_profiler_create(const gsys_profiler_desc *desc, gsys_profiler **profiler) {
    if (!profiler) return GSYS_ERR_ARGUMENT;
    *profiler = NULL;
    gsys_profiler_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    bool has_unknown_flags = settings.flags & ~(uint32_t)GSYS_PROFILER_HOOKS_ONLY;
    bool has_only_one_hook = !settings.begin != !settings.end;
    if (has_unknown_flags || settings.reserved || has_only_one_hook) return GSYS_ERR_ARGUMENT;
    if (settings.trace_capacity > MAX_TRACE) return GSYS_ERR_LIMIT;
    if (!settings.clock) settings.clock = gsys_clock_now;

    gsys_result result;
    gsys_profiler *created = gsys_env_create(settings.host, sizeof *created, &result);
    if (!created) return result;
    created->desc = settings;
    created->is_enabled = true;
    if (gsys_array_resize(&created->env, &created->nodes, 1) != GSYS_OK ||
        gsys_array_reserve(&created->env, &created->trace, settings.trace_capacity) != GSYS_OK) {
        gsys_profiler_destroy(created);
        return GSYS_ERR_MEMORY;
    }
    *profiler = created;
    return GSYS_OK;
}

gsys_result gsys_profiler_destroy(gsys_profiler *profiler) {
    if (!profiler) return GSYS_OK;
    gsys_array_free(&profiler->env, &profiler->nodes);
    gsys_array_free(&profiler->env, &profiler->trace);
    gsys_visit_free(&profiler->env, gsys_map_visit, &profiler->nodes_by_key);
    gsys_env_destroy(&profiler->env, sizeof *profiler);
    return GSYS_OK;
}

gsys_result gsys_profiler_enable(gsys_profiler *profiler, uint32_t enabled) {
    if (!profiler) return GSYS_ERR_ARGUMENT;
    profiler->is_enabled = enabled != 0;
    return GSYS_OK;
}

gsys_result gsys_profiler_reset(gsys_profiler *profiler) {
    if (!profiler) return GSYS_ERR_ARGUMENT;
    if (profiler->depth) return GSYS_ERR_BUSY;
    profiler->nodes.count = 1;
    profiler->nodes.data[0] = (tree_node){0};
    gsys_map_clear(&profiler->nodes_by_key);
    profiler->traced_count = 0;
    return GSYS_OK;
}

// ---- Recording ----

// Returns the current node's child of this name, which is added if it is new. Returns 0 if it cannot be
// added.
static uint32_t find_or_add_child(gsys_profiler *profiler, const char *name) {
    uint64_t key = gsys_hash_bytes(name, strlen(name), profiler->current);
    uint32_t node = gsys_map_get(&profiler->nodes_by_key, key);
    if (node != GSYS_NONE) return node;
    if (profiler->nodes.count > MAX_NODES ||
        gsys_array_reserve_extra(&profiler->env, &profiler->nodes, 1) != GSYS_OK ||
        gsys_map_reserve_extra(&profiler->env, &profiler->nodes_by_key, 1) != GSYS_OK) {
        return 0;
    }
    node = profiler->nodes.count++;
    gsys_map_put(&profiler->nodes_by_key, key, node);
    tree_node *nodes = profiler->nodes.data, *parent = &nodes[profiler->current];
    nodes[node] = (tree_node){.zone = {.parent = profiler->current}};
    nodes[node].zone.depth = profiler->current ? parent->zone.depth + 1 : 0;
    gsys_text text = gsys_text_to(nodes[node].zone.name, sizeof nodes[node].zone.name);
    gsys_text_add(&text, name);
    gsys_text_finish(&text, NULL);
    if (parent->last_child) {
        nodes[parent->last_child].next_sibling = node;
    } else {
        parent->first_child = node;
    }
    parent->last_child = node;
    return node;
}

static bool is_recorded_depth(const gsys_profiler *profiler, uint32_t depth) {
    return depth < GSYS_PROFILER_MAX_DEPTH && !(profiler->desc.flags & GSYS_PROFILER_HOOKS_ONLY);
}

GSYS_NOINLINE static void begin_zone(gsys_profiler *profiler, uint32_t depth, const char *name) {
    if (profiler->desc.begin) profiler->desc.begin(profiler->desc.user, name);
    if (!is_recorded_depth(profiler, depth)) return;
    open_zone *zone = &profiler->open[depth];
    *zone = (open_zone){.node = find_or_add_child(profiler, name)};
    if (zone->node) profiler->current = zone->node;
    zone->start = profiler->desc.clock(profiler->desc.user);
}

static void record_zone(gsys_profiler *profiler, uint32_t depth) {
    const open_zone *open = &profiler->open[depth];
    uint64_t now = profiler->desc.clock(profiler->desc.user), duration = open->child_time;
    if (open->node) {
        duration =
            GSYS_MAX(now, open->start + open->child_time) - open->start; // a host's clock may step back
        gsys_profiler_zone *zone = &profiler->nodes.data[open->node].zone;
        GSYS_ASSERT(profiler->current == open->node);
        zone->calls++;
        zone->total_ns += duration;
        zone->self_ns += duration - open->child_time;
        profiler->current = zone->parent;
        if (profiler->desc.trace_capacity) {
            uint64_t index = profiler->traced_count++ % profiler->desc.trace_capacity;
            profiler->trace.data[index] = (traced_zone){open->start, duration, open->node};
        }
    }
    if (depth > 0) profiler->open[depth - 1].child_time += duration;
}

GSYS_NOINLINE static void end_zone(gsys_profiler *profiler, uint32_t depth) {
    if (is_recorded_depth(profiler, depth)) record_zone(profiler, depth);
    if (profiler->desc.end) profiler->desc.end(profiler->desc.user);
}

void gsys_profiler_begin(gsys_profiler *profiler, const char *name) {
    if (!profiler) return;
    uint32_t depth = profiler->depth++;
    if (depth == 0) profiler->is_active = profiler->is_enabled;
    if (profiler->is_active) begin_zone(profiler, depth, name ? name : "");
}

void gsys_profiler_end(gsys_profiler *profiler) {
    if (!profiler || profiler->depth == 0) return;
    profiler->depth--;
    if (profiler->is_active) end_zone(profiler, profiler->depth);
}

// ---- Reading ----

// The next node in a pre-order traversal, or 0 at the end.
static uint32_t next_node(const gsys_profiler *profiler, uint32_t node) {
    const tree_node *nodes = profiler->nodes.data;
    if (nodes[node].first_child) return nodes[node].first_child;
    while (node && !nodes[node].next_sibling) node = nodes[node].zone.parent;
    return nodes[node].next_sibling;
}

gsys_result gsys_profiler_list_zones(const gsys_profiler *profiler, gsys_profiler_zone *out,
                                     uint32_t capacity, uint32_t *total) {
    if (!profiler || !total || (!out && capacity)) return GSYS_ERR_ARGUMENT;
    *total = profiler->nodes.count - 1;
    uint32_t latest_at_depth[GSYS_PROFILER_MAX_DEPTH] = {0};
    for (uint32_t i = 0, node = 0; i < GSYS_MIN(capacity, *total); i++) {
        node = next_node(profiler, node);
        out[i] = profiler->nodes.data[node].zone;
        out[i].parent = out[i].depth ? latest_at_depth[out[i].depth - 1] : GSYS_NONE;
        latest_at_depth[out[i].depth] = i;
    }
    return GSYS_OK;
}

// Writes value / 1000 with three decimals, in a field of at least `width` characters before the point.
static void add_thousandths(gsys_text *text, int width, uint64_t value) {
    gsys_text_format(text, "%*llu.%03u", width, (unsigned long long)(value / 1000), (unsigned)(value % 1000));
}

gsys_result gsys_profiler_export_text(const gsys_profiler *profiler, char *out, uint64_t capacity,
                                      uint64_t *size) {
    if (!profiler) return GSYS_ERR_ARGUMENT;
    gsys_text text = gsys_text_to(out, capacity);
    gsys_text_format(&text, "%10s%12s%12s  %s\n", "calls", "total ms", "self ms", "zone");
    for (uint32_t node = next_node(profiler, 0); node; node = next_node(profiler, node)) {
        const gsys_profiler_zone *zone = &profiler->nodes.data[node].zone;
        gsys_text_format(&text, "%10llu", (unsigned long long)zone->calls);
        add_thousandths(&text, 8, zone->total_ns / 1000);
        add_thousandths(&text, 8, zone->self_ns / 1000);
        gsys_text_format(&text, "  %*s%s\n", 2 * (int)zone->depth, "", zone->name);
    }
    return gsys_text_finish(&text, size);
}

// Complete ("X") events of the Trace Event Format, in microseconds from the earliest.
gsys_result gsys_profiler_export_trace(const gsys_profiler *profiler, char *out, uint64_t capacity,
                                       uint64_t *size) {
    if (!profiler) return GSYS_ERR_ARGUMENT;
    uint32_t ring_size = profiler->desc.trace_capacity,
             count = (uint32_t)GSYS_MIN(profiler->traced_count, ring_size);
    uint64_t origin = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++) origin = GSYS_MIN(origin, profiler->trace.data[i].start);

    gsys_text text = gsys_text_to(out, capacity);
    gsys_text_add(&text, "{\"traceEvents\":[");
    for (uint32_t i = 0; i < count; i++) {
        const traced_zone *zone = &profiler->trace.data[(profiler->traced_count - count + i) % ring_size];
        gsys_text_add(&text, i ? ",\n{\"name\":" : "\n{\"name\":");
        gsys_text_json(&text, profiler->nodes.data[zone->node].zone.name);
        gsys_text_add(&text, ",\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":");
        add_thousandths(&text, 1, zone->start - origin);
        gsys_text_add(&text, ",\"dur\":");
        add_thousandths(&text, 1, zone->duration);
        gsys_text_add(&text, "}");
    }
    gsys_text_add(&text, "\n]}\n");
    return gsys_text_finish(&text, size);
}
