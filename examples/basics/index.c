// The object index: tag some units, query them by tag, and receive events when a query's result changes.
#include <gsys/index.h>

#include <stdio.h>
#include <stdlib.h>

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "index: %s\n", gsys_result_text(result));
    exit(1);
}

static const char *const unit_names[] = {"tank", "drone", "bomber", "medic"};

static void print_changes(gsys_index *index, uint64_t now) {
    gsys_span events;
    check(gsys_index_update(index, now));
    check(gsys_index_events(index, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_index_event *event = GSYS_SPAN_AT(gsys_index_event, events, i);
        printf("  the %s is %s a target\n", unit_names[event->id],
               event->kind == GSYS_INDEX_EVENT_ENTERED ? "now" : "no longer");
    }
}

int main(void) {
    gsys_index *index;
    check(gsys_index_create(NULL, &index));

    // The game chooses each object's id. Here the id is an index into `unit_names`.
    static const char *const kinds[] = {"enemy.ground", "enemy.air", "enemy.air", "friend"};
    gsys_object objects[4];
    for (uint32_t i = 0; i < 4; i++) {
        gsys_tag kind;
        check(gsys_index_define_tag(index, kinds[i], &kind));
        check(gsys_index_add(index, i, &objects[i]));
        check(gsys_index_tag(index, objects[i], kind));
    }

    // The tag "enemy.*" is a family: it matches every tag that starts with "enemy.".
    gsys_tag enemies, cloaked;
    check(gsys_index_define_tag(index, "enemy.*", &enemies));
    check(gsys_index_define_tag(index, "cloaked", &cloaked));
    check(gsys_index_tag(index, objects[1], cloaked));

    gsys_index_query targets = {
        .size = sizeof targets, .all_count = 1, .none_count = 1, .all = &enemies, .none = &cloaked};
    uint32_t count;
    check(gsys_index_count(index, &targets, &count));
    printf("%u of %u enemies can be seen:\n", count, gsys_index_member_count(index, enemies));

    // A watch is a standing query. Each update reports the objects that entered or left its result.
    gsys_index_watch watch;
    check(gsys_index_add_watch(index, &targets, &watch));
    print_changes(index, 1);

    printf("The tank is destroyed, and the drone's cloak fails:\n");
    check(gsys_index_remove(index, objects[0]));
    check(gsys_index_untag(index, objects[1], cloaked));
    print_changes(index, 2);

    check(gsys_index_destroy(index));
    return 0;
}
