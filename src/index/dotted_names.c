// The tags whose names contain a dot, sorted by name, so that a family finds the tags under its prefix
// without looking at any other.
//
// They form a linked list, and a treap over the same tags (Seidel and Aragon, "Randomized Search Trees",
// 1996) in which a tag's priority is the hash of its name. All links are references to tags: a slot plus 1,
// or 0.
#include "state.h"

enum {
    LEFT,
    RIGHT
};

static uint64_t priority(const index_state *state, uint32_t reference) {
    return state->tag_names.entries.data[reference - 1].hash;
}

static uint32_t *child(const index_state *state, uint32_t reference, uint32_t side) {
    return &index_referenced_tag(state, reference)->dotted_children[side];
}

// The side of a node on which a name belongs. The node's own name counts as on its left.
static uint32_t side_of_name(const index_state *state, uint32_t reference, const char *name) {
    return strcmp(name, index_name_of(state, index_referenced_tag(state, reference))) > 0 ? RIGHT : LEFT;
}

uint32_t *gsys_index_dotted_lower_bound(index_state *state, const char *name) {
    uint32_t *list_link = &state->first_dotted;
    for (uint32_t node = state->dotted_root; node;) {
        uint32_t side = side_of_name(state, node, name);
        if (side == RIGHT) list_link = &index_referenced_tag(state, node)->next_dotted;
        node = *child(state, node, side);
    }
    return list_link;
}

// The link of the treap that leads to a tag, or that will once the tag is inserted.
static uint32_t *find_tree_link(index_state *state, const index_tag *tag) {
    const char *name = index_name_of(state, tag);
    uint32_t *link = &state->dotted_root;
    while (*link && priority(state, *link) > priority(state, index_tag_reference(tag))) {
        link = child(state, *link, side_of_name(state, *link, name));
    }
    return link;
}

void gsys_index_insert_dotted(index_state *state, index_tag *tag) {
    const char *name = index_name_of(state, tag);
    if (!strchr(name, '.')) return;
    uint32_t *list_link = gsys_index_dotted_lower_bound(state, name);
    tag->next_dotted = *list_link;
    *list_link = index_tag_reference(tag);

    // The subtree that the tag replaces is split by name, into the tag's two children. A node that has the
    // name on its right goes to the tag's left subtree, and the reverse.
    uint32_t *tree_link = find_tree_link(state, tag);
    uint32_t *open_links[2] = {[LEFT] = &tag->dotted_children[RIGHT], [RIGHT] = &tag->dotted_children[LEFT]};
    for (uint32_t node = *tree_link; node;) {
        uint32_t side = side_of_name(state, node, name);
        *open_links[side] = node;
        open_links[side] = child(state, node, side);
        node = *open_links[side];
    }
    *open_links[LEFT] = *open_links[RIGHT] = 0;
    *tree_link = index_tag_reference(tag);
}

void gsys_index_remove_dotted(index_state *state, const index_tag *tag) {
    const char *name = index_name_of(state, tag);
    if (!strchr(name, '.')) return;
    uint32_t *list_link = gsys_index_dotted_lower_bound(state, name), *tree_link = find_tree_link(state, tag);
    GSYS_ASSERT(*list_link == index_tag_reference(tag) && *tree_link == index_tag_reference(tag));
    *list_link = tag->next_dotted;

    // The tag's two subtrees are merged by priority, and replace it.
    uint32_t subtrees[2] = {tag->dotted_children[LEFT], tag->dotted_children[RIGHT]};
    while (subtrees[LEFT] && subtrees[RIGHT]) {
        uint32_t higher = priority(state, subtrees[RIGHT]) > priority(state, subtrees[LEFT]) ? RIGHT : LEFT;
        *tree_link = subtrees[higher];
        tree_link = child(state, subtrees[higher], higher == RIGHT ? LEFT : RIGHT);
        subtrees[higher] = *tree_link;
    }
    *tree_link = subtrees[LEFT] ? subtrees[LEFT] : subtrees[RIGHT];
}
