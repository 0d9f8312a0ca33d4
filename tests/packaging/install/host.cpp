// A C++ host that calls every module, and checks that loading gsys left its own allocator alone.
// It prints the name of gsys's default allocator.
#include <gsys/gsys.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <vector>

#include <dlfcn.h>

namespace {

int failures = 0;

void expect(bool is_true, const char *description) {
    if (is_true) return;
    std::fprintf(stderr, "failed: %s\n", description);
    failures++;
}

// An instance that is created from a descriptor, and destroyed with its scope.
template <class Instance>
class owned {
public:
    template <class Desc>
    owned(gsys_result (*create)(const Desc *, Instance **), gsys_result (*destroy)(Instance *),
          Desc desc = Desc())
        : destroy_(destroy) {
        desc.size = sizeof desc;
        expect(create(&desc, &instance_) == GSYS_OK, "creating an instance");
    }
    owned(const owned &) = delete;
    owned &operator=(const owned &) = delete;
    ~owned() { destroy_(instance_); }
    operator Instance *() const { return instance_; }

private:
    Instance *instance_ = nullptr;
    gsys_result (*destroy_)(Instance *);
};

void save_and_load_every_module() {
    owned<gsys_index> index(gsys_index_create, gsys_index_destroy);
    owned<gsys_utility> utility(gsys_utility_create, gsys_utility_destroy);
    owned<gsys_fsm> fsm(gsys_fsm_create, gsys_fsm_destroy);
    owned<gsys_grid> grid(gsys_grid_create, gsys_grid_destroy);
    owned<gsys_sort> sort(gsys_sort_create, gsys_sort_destroy);
    owned<gsys_sleep> sleep(gsys_sleep_create, gsys_sleep_destroy);
    owned<gsys_bus> bus(gsys_bus_create, gsys_bus_destroy);
    gsys_encounter_desc desc = {};
    desc.bus = bus;
    desc.index = index;
    owned<gsys_encounter> encounter(gsys_encounter_create, gsys_encounter_destroy, desc);

    const float depths[] = {-1, 2, -3, 4};
    std::vector<uint32_t> order(4);
    expect(gsys_sort_floats(sort, depths, 4, GSYS_SORT_DESCENDING, order.data()) == GSYS_OK, "sorting");
    expect(order == std::vector<uint32_t>({3, 1, 0, 2}), "the sorted order");

    const gsys_part parts[] = {
        {"index", gsys_index_instance(index)}, {"utility", gsys_utility_instance(utility)},
        {"fsm", gsys_fsm_instance(fsm)},       {"grid", gsys_grid_instance(grid)},
        {"sort", gsys_sort_instance(sort)},    {"sleep", gsys_sleep_instance(sleep)},
        {"bus", gsys_bus_instance(bus)},       {"encounter", gsys_encounter_instance(encounter)}};
    uint64_t size = 0, before = gsys_snapshot_hash(parts, 8);
    expect(gsys_snapshot_save(parts, 8, nullptr, 0, &size) == GSYS_OK, "measuring a snapshot");
    std::vector<char> bytes(size);
    expect(gsys_snapshot_save(parts, 8, bytes.data(), size, &size) == GSYS_OK, "saving");
    gsys_object object;
    expect(gsys_index_add(index, 7, &object) == GSYS_OK && gsys_snapshot_hash(parts, 8) != before,
           "a change");
    expect(gsys_snapshot_load(parts, 8, bytes.data(), size, nullptr, nullptr) == GSYS_OK, "loading");
    expect(gsys_snapshot_hash(parts, 8) == before, "the hash after a load");
}

// Uses mimalloc's test of ownership to check which allocator made each block.
void check_allocators_stay_apart() {
    void *library = dlopen("libmimalloc.so.2", RTLD_NOW | RTLD_NOLOAD);
    bool is_in_use = std::strcmp(gsys_allocator_default_name(), "mimalloc") == 0;
    expect(is_in_use == (library != nullptr), "mimalloc is loaded just when it is in use");
    expect(!dlsym(RTLD_DEFAULT, "mi_malloc"), "mimalloc's symbols stay private");
    if (!library) return;
    auto is_mimallocs = reinterpret_cast<bool (*)(const void *)>(dlsym(library, "mi_is_in_heap_region"));
    const gsys_allocator *allocator = gsys_allocator_default();
    void *from_gsys = allocator->allocate(allocator->user, 64, 16);
    void *from_malloc = std::calloc(1, 64);
    int *from_new = new int(0);
    expect(is_mimallocs(from_gsys), "gsys allocates from mimalloc");
    expect(!is_mimallocs(from_malloc), "the host's malloc is its own");
    expect(!is_mimallocs(from_new), "the host's new is its own");
    delete from_new;
    std::free(from_malloc);
    allocator->release(allocator->user, from_gsys, 64, 16);
    dlclose(library);
}

} // namespace

int main() {
    expect(gsys_version() == GSYS_VERSION, "the version");
    save_and_load_every_module();
    check_allocators_stay_apart();
    std::puts(gsys_allocator_default_name());
    return failures;
}
