// The C++ library's locks: four threads that hammer a std::mutex, a reader that waits for a
// std::shared_mutex, and a std::condition_variable, whose wait is not contention.
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "asleep.h"

namespace bank {

std::mutex ledger;
std::shared_mutex rates;
long balance;
enum { TELLERS = 4, DEPOSITS = 200000 };

__attribute__((noinline)) void deposit(int turn) {
    std::lock_guard<std::mutex> guard(ledger);
    balance++;
    if (turn % 1000 == 0)
        std::this_thread::sleep_for(std::chrono::microseconds(200));
}

pid_t reader_tid;

__attribute__((noinline)) void read_rates() {
    announce_waiter(&reader_tid);
    std::shared_lock<std::shared_mutex> guard(rates);
}

__attribute__((noinline)) void change_rates() {
    std::unique_lock<std::shared_mutex> guard(rates);
    std::thread reader(read_rates);
    std::mutex idle;
    std::unique_lock<std::mutex> idling(idle);
    std::condition_variable never;
    await_waiter(&reader_tid);
    never.wait_for(idling, std::chrono::milliseconds(20), [] { return false; });
    guard.unlock();
    reader.join();
}

} // namespace bank

int main() {
    std::vector<std::thread> tellers;
    for (int i = 0; i < bank::TELLERS; i++)
        tellers.emplace_back([] {
            for (int turn = 0; turn < bank::DEPOSITS; turn++)
                bank::deposit(turn);
        });
    for (std::thread &teller : tellers)
        teller.join();
    bank::change_rates();
    std::printf("lock_library: ok %ld\n", bank::balance);
}
