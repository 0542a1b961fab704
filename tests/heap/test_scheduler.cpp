#include "tests/heap/test_scheduler.h"

#include <algorithm>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <stdexcept>

#include "tiers/machine.h"
#include "tiers/pricing.h"
#include "tiers/thread_context.h"

namespace farheap {

void TestScheduler::run(std::function<void()> main) {
  const ActorId first = spawn(0, std::move(main));
  while (!actors_[first]->ended && !failure_) {
    Actor* next = nullptr;
    for (ActorId id = 0; id < actors_.size(); ++id) {
      Actor& actor = *actors_[id];
      if (actor.ended || actor.parked || (next != nullptr && actor.wakes_at >= next->wakes_at)) continue;
      next = &actor;
      current_ = id;
    }
    if (next == nullptr) throw std::logic_error("deadlock");
    machine_.now = next->wakes_at;
    next->fiber = std::move(next->fiber).resume();
  }
  actors_.clear();
  if (failure_) std::rethrow_exception(failure_);
}

ActorId TestScheduler::spawn(int /*host*/, std::function<void()> body) {
  namespace context = boost::context;
  Actor& actor = *actors_.emplace_back(std::make_unique<Actor>());
  actor.wakes_at = now();
  actor.fiber = context::fiber(std::allocator_arg, context::protected_fixedsize_stack(kMiB),
                               [this, &actor, body = std::move(body)](context::fiber&& driver) {
                                 actor.driver = std::move(driver);
                                 try {
                                   body();
                                 } catch (const std::exception&) {
                                   failure_ = std::current_exception();
                                 }
                                 end(actor);
                                 return std::move(actor.driver);
                               });
  return static_cast<ActorId>(actors_.size() - 1);
}

void TestScheduler::end(Actor& actor) {
  actor.ended = true;
  for (const ActorId joiner : actor.joiners) unpark(joiner);
}

Seconds TestScheduler::now() const { return machine_.now; }

void TestScheduler::unpark(ActorId id) {
  Actor& actor = *actors_[id];
  if (std::exchange(actor.parked, false)) actor.wakes_at = now();
}

void TestScheduler::advance(ThreadContext& thread) {
  Bill bill;
  price(thread, bill);
  thread.start_quantum();
  thread.busy_time += bill.duration;
  begin_quantum(machine_, bill);
  end_quantum(machine_, bill, thread.cause);
  sleep(bill.duration);
}

void TestScheduler::sleep(Seconds duration) {
  Actor& actor = *actors_[current_];
  actor.wakes_at = now() + duration;
  actor.driver = std::move(actor.driver).resume();
}

void TestScheduler::park() {
  actors_[current_]->parked = true;
  sleep(0);
}

void TestScheduler::join(ActorId id) {
  while (!actors_[id]->ended) {
    actors_[id]->joiners.push_back(current_);
    park();
  }
}

void TestScheduler::kill(const std::vector<ActorId>& victims) {
  for (const ActorId id : victims) {
    actors_[id]->fiber = {};
    end(*actors_[id]);
  }
}

int TestScheduler::working_actors() const {
  return static_cast<int>(
      std::count_if(actors_.begin(), actors_.end(), [](const auto& actor) { return !actor->ended && !actor->parked; }));
}

}  // namespace farheap
