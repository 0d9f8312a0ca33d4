// Overlays: patch files, such as mods, that add to, change and remove the named entries of a base JSON file.
//
// An entry is a JSON object, and a file's root is an entry too. Some keys of an entry hold collections. A
// collection is an object that maps names to further entries, as a mission's "objects" does. An overlay has
// the same shape as the base file, and lists only the differences:
//
//     a name that the collection lacks   adds that entry, after the others
//     a name that the collection has     changes that entry, key by key
//     any key that is not a collection   replaces the whole value
//     null                               removes the entry or the key
//
// Keys match in any letter case, and names match exactly. Removing something that does not exist is an error.
// So is a conflict, whose message names both files. Two overlays conflict if they give one key different
// values, or if one removes what the other changes. An overlay with "override": true at its top level wins
// its conflicts with earlier overlays.
//
// An entry with the key "prefab" is itself an overlay on that prefab. So the nulls in its collections are
// kept, and take effect when the prefab is expanded.
//
// Every merged value keeps its file (gsys_json_value_source), line and column.
#ifndef GSYS_DATA_OVERLAY_H
#define GSYS_DATA_OVERLAY_H

#include "diagnostics.h"
#include "json.h"

// Parses `base` and applies the overlays to it in order. `collections` lists the keys that hold collections,
// at any depth, and ends with NULL. Returns the merged object, even if the overlays had errors. It is valid
// until gsys_diagnostics_finish. Returns NULL if the base is not a JSON object or the read has stopped.
// O(size of the files).
const gsys_json_value *gsys_overlay_read(gsys_diagnostics *diagnostics, const gsys_json_file *base,
                                         const gsys_json_file *overlays, uint32_t overlay_count,
                                         const char *const *collections);

// Applies one object to another by the same rules, except that `overlay` wins every conflict. Adds the number
// of members that it processed to `visited`, for a caller that must bound its work.
gsys_json_value gsys_overlay_apply(gsys_diagnostics *diagnostics, const gsys_json_value *base,
                                   const gsys_json_value *overlay, const char *const *collections,
                                   uint64_t *visited);

// A hint for an error about an unknown name: "; file:line:column removes it" if an overlay did, or else NULL.
const char *gsys_overlay_removal_hint(gsys_diagnostics *diagnostics, const char *name);

#endif
