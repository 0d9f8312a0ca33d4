// Exports a trace as JSON, or as an HTML page that holds the viewer and the JSON. Every "<" in the JSON is
// escaped, so no string can end the script element around it.
#include "state.h"

#include "viewer.inc"

// Leaves out the comma after the last item.
static void add_list(gsys_text *text, const char *name, const trace_chars *items) {
    gsys_text_format(text, ",\n\"%s\":[", name);
    GSYS_ASSERT(items->count == 0 || items->data[items->count - 1] == ',');
    if (items->count) gsys_text_bytes(text, items->data, items->count - 1);
    gsys_text_add(text, "]");
}

static void add_json(gsys_text *text, const gsys_trace *trace) {
    gsys_text_add(text, "{\"format\":\"gsys-trace\",\"version\":1,\"title\":");
    gsys_text_bytes(text, trace->title.data, trace->title.count);
    gsys_text_format(text, ",\"ticks_per_second\":%u,\"last_tick\":%llu", trace->ticks_per_second,
                     (unsigned long long)trace->now);
    add_list(text, "texts", &trace->texts);
    add_list(text, "records", &trace->records);
    gsys_text_add(text, ",\n\"profile\":[");
    for (uint32_t i = 0; i < trace->zones.count; i++) {
        const gsys_profiler_zone *zone = &trace->zones.data[i];
        gsys_text_add(text, i ? ",\n[" : "\n[");
        gsys_text_json(text, zone->name);
        gsys_text_format(text, ",%u,%llu,%llu,%llu]", zone->depth, (unsigned long long)zone->calls,
                         (unsigned long long)zone->total_ns, (unsigned long long)zone->self_ns);
    }
    gsys_text_add(text, "]}\n");
}

gsys_result gsys_trace_export_json(const gsys_trace *trace, char *out, uint64_t capacity, uint64_t *size) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    gsys_text text = gsys_text_to(out, capacity);
    add_json(&text, trace);
    return gsys_text_finish(&text, size);
}

gsys_result gsys_trace_export_html(const gsys_trace *trace, char *out, uint64_t capacity, uint64_t *size) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    gsys_text text = gsys_text_to(out, capacity);
    for (uint32_t i = 0; i < GSYS_COUNT_OF(viewer_pieces); i++) gsys_text_add(&text, viewer_pieces[i]);
    gsys_text_add(&text, "<script id=\"trace\" type=\"application/json\">\n");
    add_json(&text, trace);
    gsys_text_add(&text, "</script>\n");
    return gsys_text_finish(&text, size);
}
