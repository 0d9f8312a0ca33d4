// An engine's own allocator and thread pool, and the adapters through which gsys uses them.
#pragma once

#include <gsys/gsys.hpp>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

struct counting_allocator {
    uint64_t bytes = 0;
    gsys_allocator adapter = gsys::sized<gsys_allocator>();
};

// Runs a task once on each of its threads, and waits for them.
class thread_pool {
public:
    explicit thread_pool(uint32_t count) {
        for (uint32_t worker = 0; worker < count; worker++)
            threads.emplace_back([this, worker] { serve(worker); });
    }

    ~thread_pool() {
        run(nullptr);
        for (std::thread &thread : threads) thread.join();
    }

    // An empty task ends the threads.
    void run(std::function<void(uint32_t worker)> next) {
        std::unique_lock lock(mutex);
        task = std::move(next);
        round++;
        unfinished = size();
        changed.notify_all();
        changed.wait(lock, [this] { return unfinished == 0; });
    }

    uint32_t size() const { return static_cast<uint32_t>(threads.size()); }
    uint64_t run_count() const { return round; }

    gsys_jobs adapter = gsys::sized<gsys_jobs>();

private:
    void serve(uint32_t worker) {
        for (uint64_t done = 0;; done++) {
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return round > done; });
            bool is_ending = !task;
            lock.unlock();
            if (!is_ending) task(worker);
            lock.lock();
            if (--unfinished == 0) changed.notify_all();
            if (is_ending) return;
        }
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::function<void(uint32_t)> task;
    uint64_t round = 0;
    uint32_t unfinished = 0;
    std::vector<std::thread> threads;
};

inline gsys_host make_host(counting_allocator &memory, thread_pool &pool) {
    memory.adapter.user = &memory.bytes;
    memory.adapter.allocate = [](void *total, uint64_t bytes, uint32_t alignment) {
        void *block = operator new (bytes, std::align_val_t{alignment}, std::nothrow);
        if (block) *static_cast<uint64_t *>(total) += bytes;
        return block;
    };
    memory.adapter.release = [](void *total, void *block, uint64_t bytes, uint32_t alignment) {
        *static_cast<uint64_t *>(total) -= bytes;
        operator delete (block, std::align_val_t{alignment});
    };

    pool.adapter.user = &pool;
    pool.adapter.worker_count = pool.size();
    pool.adapter.parallel_for = [](void *user, uint32_t count, uint32_t, gsys_job_fn *job, void *context) {
        auto &threads = *static_cast<thread_pool *>(user);
        // Each worker gets an equal range of the items.
        auto range_start = [&](uint64_t worker) {
            return static_cast<uint32_t>(count * worker / threads.size());
        };
        threads.run(
            [&](uint32_t worker) { job(context, range_start(worker), range_start(worker + 1), worker); });
    };

    auto host = gsys::sized<gsys_host>();
    host.allocator = &memory.adapter;
    host.jobs = &pool.adapter;
    return host;
}
