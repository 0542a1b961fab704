#pragma once

#include <boost/context/fiber.hpp>
#include <exception>
#include <memory>
#include <vector>

#include "heap/scheduler.h"

namespace farheap {

class Machine;

/// A scheduler without SimGrid, so that a process can run many heaps. Quanta take their idle price.
class TestScheduler : public Scheduler {
 public:
  TestScheduler(Machine& machine, std::uint64_t quantum) : Scheduler(quantum), machine_(machine) {}

  /// Runs until `main` returns, then unwinds the other actors. Throws what any actor threw.
  void run(std::function<void()> main);

  ActorId spawn(int host, std::function<void()> body) override;
  ActorId current() const override { return current_; }
  Seconds now() const override;
  void unpark(ActorId actor) override;
  void advance(ThreadContext& thread) override;
  void sleep(Seconds duration) override;
  void park() override;
  void join(ActorId actor) override;
  void kill(const std::vector<ActorId>& actors) override;

 private:
  struct Actor {
    boost::context::fiber fiber;  // Empty once it has ended.
    boost::context::fiber driver;
    Seconds wakes_at = 0;
    bool parked = false;
    bool ended = false;
    std::vector<ActorId> joiners;
  };

  int working_actors() const override;
  void end(Actor& actor);

  Machine& machine_;
  std::vector<std::unique_ptr<Actor>> actors_;
  ActorId current_ = 0;
  std::exception_ptr failure_;
};

}  // namespace farheap
