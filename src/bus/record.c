// Making a recording. It is stored as one section:
//
//     u32 library version, u32 payload version, u64 hash of the bus at the start
//     u32 topic count, and each topic's name
//     u32 size, and that many bytes of entries (see record.h)
#include "record.h"

#include "core/serial/envelope.h"

// There is always room for one entry more, so that stopping cannot fail.
gsys_result gsys_bus_record_room(gsys_bus *bus, uint32_t entries, uint64_t bytes) {
    if (!bus_is_recording(bus)) return GSYS_OK;
    uint64_t more = ((uint64_t)entries + 1) * sizeof(bus_entry) + bytes;
    return gsys_array_reserve_extra(&bus->base.env, &bus->recorder.entries, more);
}

static void append(gsys_bytes *entries, const bus_entry *entry, const void *payload) {
    memcpy(entries->data + entries->count, entry, sizeof *entry);
    if (payload) memcpy(entries->data + entries->count + sizeof *entry, payload, entry->header.size);
    entries->count += (uint32_t)sizeof *entry + entry->header.size;
}

gsys_result gsys_bus_record(gsys_bus *bus, uint32_t action, uint32_t detail, const bus_header *header,
                            const void *payload) {
    if (!bus_is_recording(bus)) return GSYS_OK;
    GSYS_TRY(gsys_bus_record_room(bus, 1, header->size));
    append(&bus->recorder.entries, &(bus_entry){action, detail, *header}, payload);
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
    if (!bus_is_recording(bus)) return;
    uint8_t *entry = bus->recorder.entries.data + bus->recorder.entries.count - size - sizeof(bus_entry);
    memcpy(entry + offsetof(bus_entry, detail), &result, sizeof result);
}

gsys_result gsys_bus_start_recording(gsys_bus *bus) {
    if (!bus) return GSYS_ERR_ARGUMENT;
    if (bus->base.busy) return GSYS_ERR_BUSY;
    GSYS_TRY(gsys_array_reserve(&bus->base.env, &bus->recorder.entries, sizeof(bus_entry)));
    bus_recorder *recorder = &bus->recorder;
    recorder->entries.count = 0;
    recorder->first_hash = gsys_bus_hash(bus);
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
    if (!bus->recording) return GSYS_ERR_STATE;
    bus_entry last = {.action = BUS_DID_STOP, .header.sender = gsys_bus_hash(bus)};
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
    gsys_write_u64(&writer, bus->recorder.first_hash);
    gsys_bus_write_topics(bus, &writer);
    gsys_write_array(&writer, &bus->recorder.entries);
    gsys_section_end(&writer, section);
    return gsys_envelope_end(&writer, size);
}
