// The instance's lifetime, and its scratch memory.
#include "state.h"

gsys_result gsys_sort_create(const gsys_sort_desc *desc, gsys_sort **sort) {
    if (!sort) return GSYS_ERR_ARGUMENT;
    *sort = NULL;
    gsys_sort_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (settings.reserved) return GSYS_ERR_ARGUMENT;
    gsys_result result = GSYS_OK;
    *sort = gsys_instance_create(&gsys_sort_module, settings.host, &result);
    return result;
}

gsys_result gsys_sort_destroy(gsys_sort *sort) {
    if (!sort) return GSYS_OK;
    gsys_env *env = &sort->base.env;
    gsys_array_free(env, &sort->bucket_scratch);
    gsys_array_free(env, &sort->depths);
    gsys_array_free(env, &sort->stage_keys);
    gsys_array_free(env, &sort->run_order);
    gsys_array_free(env, &sort->order);
    gsys_instance_destroy(&sort->base);
    return GSYS_OK;
}

gsys_result gsys_sort_reserve(gsys_sort *sort, uint32_t count, uint32_t flags) {
    if (!sort || (flags & ~(uint32_t)GSYS_SORT_RESERVE_ALL)) return GSYS_ERR_ARGUMENT;
    GSYS_TRY(gsys_sort_reserve_scratch(sort, count, flags != 0));
    if (!flags) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve(&sort->base.env, &sort->depths, count));
    return gsys_array_reserve(&sort->base.env, &sort->order, count);
}

uint64_t gsys_sort_memory(const gsys_sort *sort) {
    return sort ? gsys_instance_memory(&sort->base) : 0;
}
