// A gsys index and an EnTT registry behind the same calls, and the tags that fill them.
//
// EnTT's named storages of no type are its fastest form of tag. It is built without signals, its storages
// are looked up once, and it carries no id for an object.
#pragma once

#include "parts.hpp"

#include <gsys/index.h>

#define ENTT_NO_MIXIN
#include <entt/entity/registry.hpp>

#include <memory>
#include <random>

constexpr uint32_t tags_per_object = 4;
constexpr const char *entt_name = "EnTT " ENTT_VERSION;

// ---- The two sides ----

inline size_t entt_bytes = 0;

template <class T>
struct counting_allocator {
    using value_type = T;
    counting_allocator() = default;
    template <class Other>
    counting_allocator(const counting_allocator<Other> &) {}
    bool operator==(const counting_allocator &) const = default;

    // Both sides use one allocator, so that page faults cost them the same.
    T *allocate(size_t count) {
        const gsys_allocator *source = gsys_allocator_default();
        entt_bytes += count * sizeof(T);
        return static_cast<T *>(source->allocate(source->user, count * sizeof(T) + !count, 16));
    }
    void deallocate(T *block, size_t count) {
        const gsys_allocator *source = gsys_allocator_default();
        entt_bytes -= count * sizeof(T);
        if (block) source->release(source->user, block, count * sizeof(T) + !count, 16);
    }
};

using registry_type = entt::basic_registry<entt::entity, counting_allocator<entt::entity>>;
using storage_type = registry_type::storage_for_type<void>;

// Both worlds number their objects from 0, and offer the same calls.
struct entt_world {
    using handle = entt::entity;
    registry_type registry;
    std::vector<storage_type *> tags;

    explicit entt_world(uint32_t count) {
        for (uint32_t i = 0; i < count; i++) tags.push_back(&registry.storage<void>(i));
    }
    void reserve(uint32_t count) { registry.storage<entt::entity>().reserve(count); }
    handle create(uint32_t) { return registry.create(); }
    void destroy(handle object) { registry.destroy(object); }
    void tag(handle object, uint32_t tag) { tags[tag]->emplace(object); }
    void untag(handle object, uint32_t tag) { tags[tag]->erase(object); }
    bool has(handle object, uint32_t tag) const { return tags[tag]->contains(object); }
    void has_many(const std::vector<handle> &objects, uint32_t tag, uint8_t *out) const {
        const storage_type &storage = *tags[tag];
        for (handle object : objects) *out++ = storage.contains(object);
    }
    size_t count(uint32_t tag) const { return tags[tag]->size(); }
};

struct gsys_world {
    using handle = gsys_object;
    std::unique_ptr<gsys_index, decltype(&gsys_index_destroy)> owner{nullptr, gsys_index_destroy};
    gsys_index *index = nullptr;
    std::vector<gsys_tag> tags;

    explicit gsys_world(uint32_t count) : tags(count) {
        bench::ok(gsys_index_create(nullptr, &index));
        owner.reset(index);
        for (uint32_t i = 0; i < count; i++) {
            bench::ok(gsys_index_define_tag(index, ("tag" + std::to_string(i)).c_str(), &tags[i]));
        }
    }
    void reserve(uint32_t count) { bench::ok(gsys_index_reserve(index, count)); }
    handle create(uint32_t id) {
        handle object;
        bench::ok(gsys_index_add(index, id, &object));
        return object;
    }
    void destroy(handle object) { bench::ok(gsys_index_remove(index, object)); }
    void tag(handle object, uint32_t tag) { bench::ok(gsys_index_tag(index, object, tags[tag])); }
    void untag(handle object, uint32_t tag) { bench::ok(gsys_index_untag(index, object, tags[tag])); }
    bool has(handle object, uint32_t tag) const { return gsys_index_has(index, object, tags[tag]); }
    void has_many(const std::vector<handle> &objects, uint32_t tag, uint8_t *out) const {
        bench::ok(gsys_index_has_many(index, objects.data(), 0, uint32_t(objects.size()), tags[tag], out));
    }
    size_t count(uint32_t tag) const { return gsys_index_member_count(index, tags[tag]); }
};

// ---- Workloads ----

struct membership {
    uint32_t object;
    uint32_t tag;
};
using memberships = std::vector<membership>;

template <class Items>
Items shuffled(Items items, uint32_t seed) {
    std::shuffle(items.begin(), items.end(), std::mt19937(seed));
    return items;
}

// Each object gets different tags, drawn evenly.
inline memberships random_memberships(const world_size &size, uint32_t tags, uint32_t seed) {
    std::mt19937 random(seed);
    memberships result;
    for (uint32_t object = 0; object < size.objects; object++) {
        for (uint32_t added = 0; added < tags_per_object;) {
            auto tag = static_cast<uint32_t>(random() % tags);
            auto same = [&](membership other) { return other.tag == tag; };
            if (std::any_of(result.end() - added, result.end(), same)) continue;
            result.push_back({object, tag});
            added++;
        }
    }
    return result;
}

template <class World>
struct populated : World {
    std::vector<typename World::handle> objects;

    populated(const world_size &size, uint32_t tag_total, const memberships &added)
        : World(tag_total), objects(size.objects) {
        for (uint32_t i = 0; i < size.objects; i++) objects[i] = this->create(i);
        for (membership item : added) this->tag(objects[item.object], item.tag);
    }

    uint64_t digest() const {
        uint64_t sum = 0;
        for (uint32_t tag = 0; tag < this->tags.size(); tag++) sum = sum * 31 + this->count(tag);
        return sum;
    }
};

// Each object has each of tags 0, 1 and 2 with the same chance.
inline memberships three_random_tags(const world_size &size, double density) {
    std::mt19937 random(7);
    memberships result;
    for (uint32_t i = 0; i < size.objects * 3; i++) {
        if (std::bernoulli_distribution(density)(random)) result.push_back({i / 3, i % 3});
    }
    return result;
}

// The same, among objects that have other tags too.
inline memberships query_workload(const world_size &size, double density) {
    memberships result = random_memberships(size, tag_count, 1), queried = three_random_tags(size, density);
    std::erase_if(result, [](membership item) { return item.tag < 3; });
    result.insert(result.end(), queried.begin(), queried.end());
    return result;
}

// "Tag 0 and tag 1 and not tag 2".
inline gsys_index_query standard_query(const gsys_world &world) {
    return {sizeof(gsys_index_query), 2, 0, 1, &world.tags[0], nullptr, &world.tags[2]};
}
