#include "workloads/dataflow/records/reduction.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <limits>

#include "base/errors.h"
#include "workloads/dataflow/records/keys.h"

namespace farheap::dataflow {

Reduction::Reduction(std::vector<Reducer> reducers, const std::vector<double>& within)
    : reducers_(std::move(reducers)) {
  grids_.reserve(within.size());
  for (const double bound : within) grids_.emplace_back(bound);
}

Reduction::Grid::Grid(double within) {
  int exponent = 0;
  std::frexp(within, &exponent);
  limit = std::ldexp(1, exponent);
  step = std::ldexp(limit, -std::numeric_limits<double>::digits);
  per_step = 1 / step;
}

/// A double holds every multiple of the grid below the limit, so sums of such multiples are exact, in any order.
double Reduction::Grid::add(double a, double b) const {
  const double sum = (std::rint(a * per_step) + std::rint(b * per_step)) * step;
  if (std::abs(sum) < limit) [[likely]]
    return sum;
  throw RunError(fmt::format("a sum of reals has reached {}, which is outside the job's 'within'", a + b));
}

Ref Reduction::add_vectors(Objects& objects, Ref a, Ref b) const {
  std::vector<double> sum;
  std::vector<double> other;
  objects.read_vector(a, sum);
  objects.read_vector(b, other);
  check_same_length(sum.size(), other.size());
  const bool one_grid = grids_.size() == 1;
  if (!one_grid) check_same_length(sum.size(), grids_.size());
  for (std::size_t index = 0; index < sum.size(); ++index) {
    sum[index] = grids_[one_grid ? 0 : index].add(sum[index], other[index]);
  }
  objects.m.count(Op::kArithmetic, sum.size());
  return objects.new_vector(sum);
}

void Reduction::merge(Objects& objects, Record& into, const Record& from) const {
  Mutator& m = objects.m;
  m.count(Op::kCall);
  for (std::size_t field = 1; field <= reducers_.size(); ++field) {
    Slot& kept = into.slots[field];
    const Slot& added = from.slots[field];
    const Element element = into.type(field).element;
    if (reducers_[field - 1] != Reducer::kSum) {
      const std::strong_ordering order = compare_field(objects, from, into, field);
      if (reducers_[field - 1] == Reducer::kMin ? std::is_lt(order) : std::is_gt(order)) kept.copy(m, added);
      // A function of two numbers returns a number, which is boxed anew.
      if (element != Element::kString) kept.object.clear();
    } else if (element == Element::kVector) {
      kept.object.set(m, add_vectors(objects, kept.object.get(m), added.object.get(m)));
    } else if (element == Element::kDouble) {
      kept.set_number(
          std::bit_cast<Word>(grids_[0].add(std::bit_cast<double>(kept.bits), std::bit_cast<double>(added.bits))));
    } else {
      kept.set_number(kept.bits + added.bits);
    }
  }
  m.count(Op::kArithmetic, reducers_.size());
}

void check_same_length(std::size_t a, std::size_t b) {
  if (a != b) throw RunError(fmt::format("the job combines vectors of {} and {} elements", a, b));
}

}  // namespace farheap::dataflow
