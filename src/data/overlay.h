// Overlays: files that add to, change and remove the named things of a base file.
//
// A file is a thing. A thing is an object of keys, some of which hold collections: objects of things by name.
// An overlay has the base's shape, and lists only what differs:
//
//     a name that the collection lacks   adds that thing, after the others
//     a name that it has                 changes that thing, key by key
//     any key but a collection's         replaces the whole value
//     null                               removes the thing or the key
//
// Keys match in any letter case, and names exactly. Removing what is not there is a fault. So is a conflict,
// whose message names both files: two overlays that give one key different values, or one that removes what
// another changes. An overlay with a top-level "override": true wins its conflicts with earlier ones.
//
// A thing with the key "prefab" holds an overlay of its own, so nulls in its collections are passed on.
//
// Every merged value keeps its file (gsys_json_value_source), line and column.
#ifndef GSYS_DATA_OVERLAY_H
#define GSYS_DATA_OVERLAY_H

#include "diagnostics.h"
#include "json.h"

// Reads `base` and lays the overlays over it in order. `collections` lists the keys that hold collections,
// at any depth, and ends with NULL. Returns an object that lives as long as the reading, even if the overlays
// had faults; or NULL, after a fault. O(size of the files).
const gsys_json_value *gsys_overlay_read(gsys_diagnostics *diagnostics, const gsys_json_file *base,
                                         const gsys_json_file *overlays, uint32_t overlay_count,
                                         const char *const *collections);

// Lays one object over another in the same way, and wins every conflict. Adds to `visited` the members that
// it went through, for a caller that must bound its work.
gsys_json_value gsys_overlay_apply(gsys_diagnostics *diagnostics, const gsys_json_value *base,
                                   const gsys_json_value *overlay, const char *const *collections,
                                   uint64_t *visited);

// For a name that is not there: "; file:line:column removes it" if an overlay did, or else NULL.
const char *gsys_overlay_removal_hint(gsys_diagnostics *diagnostics, const char *name);

#endif
