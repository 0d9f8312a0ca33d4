// Recording: a log of the calls that the host makes from outside handlers, which replay.c can repeat. The
// entries are bus_recorded_call structs with their payloads, end to end. docs/formats.md gives the exported
// layout.
#include "internal.h"

#include "core/serial/envelope.h"

// It always reserves one entry more, so that stopping the recording cannot fail.
gsys_result gsys_bus_reserve_recording(gsys_bus *bus, uint32_t entry_count, uint64_t bytes) {
    if (!bus_should_record(bus)) return GSYS_OK;
    uint64_t extra = ((uint64_t)entry_count + 1) * sizeof(bus_recorded_call) + bytes;
    return gsys_array_reserve_extra(&bus->base.env, &bus->recorder.entries, extra);
}

static void append(gsys_bytes *entries, const bus_recorded_call *entry, const void *payload) {
    GSYS_ASSERT(sizeof *entry + entry->header.size <= entries->capacity - entries->count);
    memcpy(entries->data + entries->count, entry, sizeof *entry);
    if (payload) memcpy(entries->data + entries->count + sizeof *entry, payload, entry->header.size);
    entries->count += (uint32_t)sizeof *entry + entry->header.size;
}

gsys_result gsys_bus_record(gsys_bus *bus, uint32_t action, uint32_t detail, const bus_header *header,
                            const void *payload) {
    if (!bus_should_record(bus)) return GSYS_OK;
    GSYS_TRY(gsys_bus_reserve_recording(bus, 1, header->size));
    append(&bus->recorder.entries, &(bus_recorded_call){action, detail, *header}, payload);
    return GSYS_OK;
}

void gsys_bus_record_removal(gsys_bus *bus, uint32_t action, gsys_bus_topic topic, uint64_t subject) {
    gsys_result result =
        gsys_bus_record(bus, action, 0, &(bus_header){.topic = topic, .sender = subject}, NULL);
    if (result == GSYS_OK) return;
    bus_set_recording(bus, false);
    bus->recorder.result = result;
}

void gsys_bus_record_result(gsys_bus *bus, uint32_t size, gsys_result result) {
    if (!bus_should_record(bus)) return;
    const gsys_bytes *entries = &bus->recorder.entries;
    GSYS_ASSERT(entries->count >= size + sizeof(bus_recorded_call));
    uint8_t *entry = entries->data + entries->count - size - sizeof(bus_recorded_call);
    memcpy(entry + offsetof(bus_recorded_call, detail), &result, sizeof result);
}

gsys_result gsys_bus_start_recording(gsys_bus *bus) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (bus->base.busy) return GSYS_ERR_BUSY;
    GSYS_TRY(gsys_array_reserve(&bus->base.env, &bus->recorder.entries, sizeof(bus_recorded_call)));
    bus_recorder *recorder = &bus->recorder;
    recorder->entries.count = 0;
    recorder->start_hash = gsys_bus_hash(bus);
    recorder->serial++;
    recorder->result = GSYS_OK;
    recorder->is_cut = false;
    bus_set_recording(bus, true);
    return GSYS_OK;
}

gsys_result gsys_bus_stop_recording(gsys_bus *bus) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (bus->base.busy) return GSYS_ERR_BUSY;
    bus->recorder.is_cut = false;
    if (!bus->is_recording) return GSYS_ERR_STATE;
    bus_recorded_call last = {.action = BUS_ACTION_STOP, .header.sender = gsys_bus_hash(bus)};
    append(&bus->recorder.entries, &last, NULL);
    bus_set_recording(bus, false);
    return GSYS_OK;
}

gsys_result gsys_bus_export_recording(const gsys_bus *bus, void *out, uint64_t capacity, uint64_t *size) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (bus->base.busy) return GSYS_ERR_BUSY;
    if (bus->recorder.is_cut) return GSYS_ERR_STATE;
    GSYS_TRY(bus->recorder.result);
    gsys_writer writer = gsys_writer_to(out, capacity);
    gsys_envelope_begin(&writer, 1);
    uint64_t section = gsys_section_begin(&writer, BUS_RECORDING_KIND, "", BUS_RECORDING_VERSION);
    gsys_write_u32(&writer, GSYS_VERSION);
    gsys_write_u32(&writer, bus->desc.payload_version);
    gsys_write_u64(&writer, bus->recorder.start_hash);
    gsys_bus_write_topics(bus, &writer);
    gsys_write_array(&writer, &bus->recorder.entries);
    gsys_section_end(&writer, section);
    return gsys_envelope_end(&writer, size);
}
