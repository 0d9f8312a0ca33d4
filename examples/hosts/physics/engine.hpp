// Two things that an engine already has, and the few lines that lend them to gsys.
#pragma once

#include <gsys/gsys.hpp>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

struct counting_allocator {
    uint64_t bytes = 0;
    gsys_allocator lent = gsys::sized<gsys_allocator>();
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
    uint64_t loops() const { return round; }

    gsys_jobs lent = gsys::sized<gsys_jobs>();

private:
    void serve(uint32_t worker) {
        for (uint64_t done = 0;; done++) {
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return round > done; });
            bool ending = !task;
            lock.unlock();
            if (!ending) task(worker);
            lock.lock();
            if (--unfinished == 0) changed.notify_all();
            if (ending) return;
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
    memory.lent.user = &memory.bytes;
    memory.lent.allocate = [](void *held, uint64_t bytes, uint32_t alignment) {
        void *block = operator new (bytes, std::align_val_t{alignment}, std::nothrow);
        if (block) *static_cast<uint64_t *>(held) += bytes;
        return block;
    };
    memory.lent.release = [](void *held, void *block, uint64_t bytes, uint32_t alignment) {
        *static_cast<uint64_t *>(held) -= bytes;
        operator delete (block, std::align_val_t{alignment});
    };

    pool.lent.user = &pool;
    pool.lent.worker_count = pool.size();
    pool.lent.parallel_for = [](void *user, uint32_t count, uint32_t, gsys_job_fn *job, void *context) {
        auto &threads = *static_cast<thread_pool *>(user);
        auto edge = [&](uint64_t worker) { return static_cast<uint32_t>(count * worker / threads.size()); };
        threads.run([&](uint32_t worker) { job(context, edge(worker), edge(worker + 1), worker); });
    };

    auto host = gsys::sized<gsys_host>();
    host.allocator = &memory.lent;
    host.jobs = &pool.lent;
    return host;
}
