// No call of gsys.hpp lets padding into state. test_compilers.sh runs this under each compiler.
#include <gsys/gsys.hpp>

#include "support/support.h"

namespace {

struct stance {
    bool is_kneeling;
    float lean;
};

// It has padding between fields, inside an array's items, and at its end.
struct shot {
    uint8_t weapon = 0;
    uint64_t target = 0;
    stance stances[2] = {};
    uint16_t rounds = 0;
};

// The same value each time, with `junk` in its padding.
struct dirty_shot {
    alignas(shot) unsigned char bytes[sizeof(shot)];

    explicit dirty_shot(int junk) {
        std::memset(bytes, junk, sizeof bytes);
        put(offsetof(shot, weapon), uint8_t{3});
        put(offsetof(shot, target), UINT64_MAX);
        put(offsetof(shot, rounds), uint16_t{9});
        for (size_t offset = offsetof(shot, stances); offset < offsetof(shot, rounds);
             offset += sizeof(stance)) {
            put(offset + offsetof(stance, is_kneeling), true);
            put(offset + offsetof(stance, lean), 0.5f);
        }
    }

    template <class T>
    void put(size_t offset, T value) {
        std::memcpy(bytes + offset, &value, sizeof value);
    }

    const shot &value() const { return *reinterpret_cast<const shot *>(bytes); }
};

void assert_is_clean(const void *bytes) {
    assert_memory_equal(bytes, dirty_shot(0).bytes, sizeof(shot));
}

} // namespace

TEST(payloads_arrive_with_their_values_and_zero_padding) {
    gsys::bus bus;
    uint32_t received_count = 0;
    const dirty_shot dirty(0xAB);
    auto fired = *bus.define_topic<shot>("fired");
    auto check = *bus.subscribe(fired, [&](const shot &, const gsys_bus_message &message) {
        assert_is_clean(message.payload);
        received_count++;
    });
    assert_ok(bus.send(fired, dirty.value()));
    assert_ok(bus.post(fired, dirty.value()));
    require(bus.post_after(1, fired, dirty.value()));
    assert_ok(bus.update(1));
    assert_int_equal(received_count, 3);
}

TEST(a_blob_has_zero_padding) {
    gsys::blob blob;
    assert_ok(blob.set(dirty_shot(0xAB).value()));
    assert_is_clean(gsys_blob_get(blob, nullptr, nullptr));
}

static gsys_result migrate(void *user, gsys_fsm_migration *migration) {
    std::memcpy(migration->frame, user, sizeof(shot));
    return GSYS_OK;
}

// The hash after an order, after the script has assigned its whole frame, and after a migration.
static void hash_frames(int junk, uint64_t (&hashes)[3]) {
    gsys::fsm fsm, next;
    dirty_shot dirty(junk);
    auto script = [&](const gsys_fsm_run *run, shot &frame) -> gsys_fsm_step {
        GSYS_FSM_BEGIN(run);
        std::memcpy(static_cast<void *>(&frame), dirty.bytes, sizeof frame);
        GSYS_FSM_WAIT(run, 1, 100);
        GSYS_FSM_END(run);
    };
    auto aim = *fsm.define_state<shot>(1, "aim", script);
    assert_ok(fsm.order(*fsm.add(1), aim, dirty.value()));
    hashes[0] = gsys_fsm_hash(fsm);
    assert_ok(fsm.update(1));
    hashes[1] = gsys_fsm_hash(fsm);

    uint8_t bytes[1024];
    uint64_t size;
    gsys_fsm_state_desc desc{};
    desc.version = 1;
    desc.migrate = migrate;
    desc.user = dirty.bytes;
    require(next.define_state<shot>(1, "aim", script, desc));
    assert_ok(gsys_fsm_save(fsm, bytes, sizeof bytes, &size));
    assert_ok(gsys_fsm_load(next, bytes, size, nullptr));
    hashes[2] = gsys_fsm_hash(next);
}

TEST(frames_hash_alike_whatever_was_in_their_padding) {
    uint64_t clean[3], dirty[3];
    hash_frames(0, clean);
    hash_frames(0xAB, dirty);
    for (uint32_t i = 0; i < COUNT_OF(clean); i++) assert_int_equal(dirty[i], clean[i]);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(payloads_arrive_with_their_values_and_zero_padding),
        cmocka_unit_test(a_blob_has_zero_padding),
        cmocka_unit_test(frames_hash_alike_whatever_was_in_their_padding),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
