// Depth sorting for transparency. Puffs of smoke are drawn back to front while the camera turns, and are
// sorted again only after every ten degrees.
#include <gsys/sort.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct puff {
    const char *name;
    float position[3];
} puff;

static const puff puffs[] = {
    {.name = "north", .position = {0, 0, 5}},
    {.name = "east", .position = {4, 0, 0}},
    {.name = "south", .position = {0, 0, -3}},
    {.name = "west", .position = {-6, 0, 0}},
};

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "sort: %s\n", gsys_result_text(result));
    exit(1);
}

int main(void) {
    const float degree = 3.14159265f / 180;
    gsys_sort *sort;
    check(gsys_sort_create(NULL, &sort));

    // A list keeps its order between frames, until the view has turned by more than the threshold.
    gsys_sort_list list;
    gsys_sort_list_desc desc = {.size = sizeof desc, .turn_threshold = 9.5f * degree};
    check(gsys_sort_add_list(sort, &desc, &list));

    gsys_sort_geometry smoke = {
        .size = sizeof smoke, .count = 4, .position_stride = sizeof(puff), .positions = puffs[0].position};
    for (int heading = 0; heading <= 180; heading++) {
        float angle = (float)heading * degree;
        gsys_sort_view view = {.size = sizeof view,
                               .direction = {gsys_math_sin(angle), 0, gsys_math_cos(angle)}};
        uint32_t has_changed;
        check(gsys_sort_refresh(sort, list, &smoke, &view, &has_changed, NULL));
        if (!has_changed) continue;

        uint32_t count;
        const uint32_t *order = gsys_sort_order(sort, list, &count);
        printf("heading %3d, upload:", heading);
        for (uint32_t i = 0; i < count; i++) printf(" %s", puffs[order[i]].name);
        printf("\n");
    }
    gsys_sort_list_status status = {.size = sizeof status};
    check(gsys_sort_list_info(sort, list, &status));
    printf("%llu sorts in 181 frames\n", (unsigned long long)status.sorts);
    check(gsys_sort_destroy(sort));
    return 0;
}
