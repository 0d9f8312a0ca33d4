// Checks a host's query and fills in its defaults. Every search, batch, request and load goes through here.
#include "state.h"

#include <gsys/grid_sight.h>

enum {
    DEFAULT_RADIUS = 4096
};

static bool kind_has_goals(const gsys_paths_query *query) {
    return query->kind == GSYS_PATHS_PATH || query->kind == GSYS_PATHS_FLOW;
}

// Refusing the flags and fields that a kind would ignore catches a mistyped query.
static bool fields_suit_kind(const gsys_paths_query *query) {
    static const uint32_t allowed_flags[] = {
        [GSYS_PATHS_PATH] =
            GSYS_PATHS_NEED_SIGHT | GSYS_PATHS_PARTIAL | GSYS_PATHS_SMOOTH | GSYS_PATHS_ANY_GOAL,
        [GSYS_PATHS_REACH] = 0,
        [GSYS_PATHS_FLOW] = GSYS_PATHS_NEED_SIGHT | GSYS_PATHS_ANY_GOAL,
        [GSYS_PATHS_NEAREST] = GSYS_PATHS_MATCH_VALUE | GSYS_PATHS_CONNECTED,
    };
    if (query->kind >= GSYS_COUNT_OF(allowed_flags) || (query->flags & ~allowed_flags[query->kind]))
        return false;
    if ((query->goal_count || query->range) && !kind_has_goals(query)) return false;
    if (query->group_count && query->kind != GSYS_PATHS_FLOW) return false;
    if (query->overlay_count && query->kind == GSYS_PATHS_NEAREST) return false;
    if (query->filter && query->kind != GSYS_PATHS_NEAREST) return false;
    return !query->reserved;
}

// The message for a malformed query, or NULL.
static const char *find_argument_error(const gsys_paths_query *query) {
    if (!fields_suit_kind(query))
        return "the query's kind is unknown, or does not take all of its flags and fields";
    bool needs_profile = query->kind != GSYS_PATHS_NEAREST || (query->flags & GSYS_PATHS_CONNECTED);
    if (query->profile == GSYS_NONE || (needs_profile && !query->profile))
        return "the query names no defined profile";
    if (query->filter == GSYS_NONE) return "the query names no defined filter";
    if (paths_has_goal_list(query) && (query->range || (query->flags & GSYS_PATHS_NEED_SIGHT)))
        return "a set of goals takes no range or sight";
    bool has_null_list = (query->goal_count && !query->goals) || (query->overlay_count && !query->overlay) ||
                         (query->group_count && !query->group);
    return has_null_list ? "a list of the query has a count, but is NULL" : NULL;
}

static bool is_valid_height(int32_t height) {
    return height >= -GSYS_GRID_MAX_POINT_HEIGHT && height <= GSYS_GRID_MAX_POINT_HEIGHT;
}

// The name of a part of the query that is past its limit, or NULL.
static const char *find_exceeded_limit(const gsys_paths_query *query) {
    if (query->radius > GSYS_PATHS_MAX_RADIUS) return "radius";
    if (query->range > GSYS_PATHS_MAX_RANGE) return "range";
    if (!is_valid_height(query->eye_height) || !is_valid_height(query->target_height))
        return "eye or target height";
    uint32_t longest = GSYS_MAX(query->goal_count, GSYS_MAX(query->overlay_count, query->group_count));
    return longest > GSYS_PATHS_MAX_LISTED ? "longest list" : NULL;
}

gsys_result gsys_paths_check_query(const gsys_paths *paths, gsys_paths_query *query, gsys_error *error) {
    query->profile = paths_ordinal_of(&paths->profile_registry, query->profile);
    query->filter = paths_ordinal_of(&paths->filter_registry, query->filter);
    const char *message = find_argument_error(query);
    if (message) return gsys_fail(error, GSYS_ERR_ARGUMENT, "%s", message);
    const char *exceeded = find_exceeded_limit(query);
    if (exceeded) return gsys_fail(error, GSYS_ERR_LIMIT, "the query's %s is past its limit", exceeded);
    for (uint32_t i = 0; i < query->overlay_count; i++) {
        if (query->overlay[i].cost > UINT8_MAX)
            return gsys_fail(error, GSYS_ERR_ARGUMENT, "cell %u of the overlay costs more than 255", i);
    }
    if (query->radius == 0) query->radius = DEFAULT_RADIUS;
    if (query->max_cost == 0 && query->kind != GSYS_PATHS_REACH) query->max_cost = GSYS_PATHS_MAX_COST;
    query->max_cost = GSYS_MIN(query->max_cost, GSYS_PATHS_MAX_COST);
    if (query->goal_count) query->to = query->goals[0];
    return GSYS_OK;
}

gsys_result gsys_paths_read_query(const gsys_paths *paths, const void *host_query, gsys_paths_query *query,
                                  gsys_error *error) {
    if (!host_query) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    GSYS_TRY(gsys_fail_plain(error, gsys_desc_read(query, sizeof *query, host_query)));
    if ((query->flags & GSYS_PATHS_MATCH_VALUE) && !gsys_grid_is_integer_layer(paths->grid, query->layer))
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the query names no layer of whole numbers");
    // A request does not keep the pointer, so the flag is what distinguishes an empty list from no list.
    if (query->goals && query->goal_count == 0 && kind_has_goals(query)) query->flags |= GSYS_PATHS_ANY_GOAL;
    return gsys_paths_check_query(paths, query, error);
}
