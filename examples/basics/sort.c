// Puffs of smoke, drawn back to front while the camera turns. They are sorted again only every ten degrees.
#include <gsys/sort.h>

#include <stdio.h>

typedef struct puff {
    const char *name;
    float position[3];
} puff;

static const puff puffs[] = {
    {"north", {0, 0, 5}}, {"east", {4, 0, 0}}, {"south", {0, 0, -3}}, {"west", {-6, 0, 0}}};

int main(void) {
    const float degree = 3.14159265f / 180;
    gsys_sort *sort;
    gsys_sort_list list;
    gsys_sort_list_desc lazy = {.size = sizeof lazy, .turn_threshold = 9.5f * degree};
    if (gsys_sort_create(NULL, &sort) != GSYS_OK || gsys_sort_add_list(sort, &lazy, &list) != GSYS_OK)
        return 1;

    gsys_sort_geometry smoke = {
        .size = sizeof smoke, .count = 4, .positions = puffs[0].position, .position_stride = sizeof(puff)};
    for (int heading = 0; heading <= 180; heading++) {
        float angle = (float)heading * degree;
        gsys_sort_view view = {.size = sizeof view,
                               .direction = {gsys_math_sin(angle), 0, gsys_math_cos(angle)}};
        uint32_t changed, count;
        if (gsys_sort_refresh(sort, list, &smoke, &view, &changed, NULL) != GSYS_OK) return 1;
        if (!changed) continue;

        const uint32_t *order = gsys_sort_order(sort, list, &count);
        printf("heading %3d, upload:", heading);
        for (uint32_t i = 0; i < count; i++) printf(" %s", puffs[order[i]].name);
        printf("\n");
    }
    gsys_sort_list_status status = {.size = sizeof status};
    gsys_sort_list_info(sort, list, &status);
    printf("%llu sorts in 181 frames\n", (unsigned long long)status.sorts);
    gsys_sort_destroy(sort);
    return 0;
}
