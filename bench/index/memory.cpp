// The bytes that an object and a small tag take.
#include "worlds.hpp"

void report_memory() {
    if (!bench::wanted("index/bytes-per-object index/bytes-per-small-tag")) return;
    const world_size size{million, "index/"};
    memberships added = random_memberships(size, tag_count, 1);
    populated<gsys_world> gsys_side(size, tag_count, added);
    populated<entt_world> entt_side(size, tag_count, added);
    std::string detail = std::string(entt_name) + " " + std::to_string(entt_bytes / size.objects);
    auto bytes = [&] { return double(gsys_index_memory(gsys_side.index)) / size.objects; };
    bench::row("index/bytes-per-object", bytes(), detail, bench::at_most(48));
    for (gsys_tag tag : gsys_side.tags) {
        const gsys_object *objects;
        uint32_t count;
        bench::ok(gsys_index_members(gsys_side.index, tag, &objects, &count));
    }
    bench::row("index/bytes-per-object-with-64-arrays", bytes(), detail);

    constexpr uint32_t small_tags = 100'000;
    memberships few;
    std::mt19937 random(9);
    for (uint32_t i = 0; i < small_tags * 4; i++) few.push_back({uint32_t(random() % size.objects), i / 4});
    populated<gsys_world> bare(size, 0, {}), tagged(size, small_tags, few);
    bench::row("index/bytes-per-small-tag",
               double(gsys_index_memory(tagged.index) - gsys_index_memory(bare.index)) / small_tags,
               "100,000 tags of 4 members, names included");
}
