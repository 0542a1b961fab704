#include "workloads/dataflow/program/tagging.h"

#include <algorithm>
#include <map>
#include <set>

namespace farheap::dataflow {
namespace {

using Kind = Statement::Kind;

/// What the pass has found out about one step. Places count the statements in the order of the text.
struct Facts {
  Step* step;
  std::set<std::size_t> inputs{};
  /// The first place that persists it or runs an action on it.
  std::optional<std::size_t> materialized{};
  const StorageLevel* level = nullptr;
  /// The last place of the last loop that reads it through a variable which that loop never assigns.
  std::optional<std::size_t> only_read_until{};
  bool assigned_in_loop = false;
  Tag tag = Tag::kNone;
  std::string reason{};
};

class Tagging {
 public:
  explicit Tagging(Program& program) {
    for_each_statement(program.statements, [this](Statement& statement) {
      places_.emplace(&statement, places_.size());
      has_loops_ = has_loops_ || statement.kind == Kind::kLoop;
      for (Step& step : statement.steps) {
        numbers_.emplace(&step, steps_.size());
        steps_.push_back({&step});
      }
    });
    // A loop's next iteration sees what the last one assigned, so this goes on until nothing more is learnt.
    for (Values earlier; earlier.empty() || earlier != carried_;) {
      carried_[{}];
      earlier = carried_;
      variables_.clear();
      follow(program.statements);
    }
  }

  void run() {
    for (Facts& facts : steps_) {
      if (facts.materialized) choose_tag(facts);
    }
    fill_idle_dram();
    // The fast tag goes first, and so wins.
    for (const Tag tag : {Tag::kFast, Tag::kSlow}) {
      for (const Facts& facts : steps_) {
        if (facts.materialized && facts.tag == tag) tag_shuffles_behind(facts);
      }
    }
    for (const Facts& facts : steps_) {
      facts.step->tag_reason = facts.reason;
      facts.step->backbone_site.space = TaggedSpace{facts.tag, true}.number();
      facts.step->buffer_site.space = TaggedSpace{facts.tag, false}.number();
    }
  }

 private:
  /// The steps that may have made a variable's RDD.
  using Makers = std::set<std::size_t>;
  using Variables = std::map<std::string, Makers>;
  using Values = std::map<const Statement*, Variables>;

  struct Loop {
    std::set<std::string> assigned;
    std::size_t last_place;
  };

  void follow(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      if (statement.kind == Kind::kLoop) {
        follow_loop(statement);
      } else if (statement.kind != Kind::kUnpersist) {
        follow(statement);
      }
    }
  }

  void follow_loop(const Statement& statement) {
    Loop& loop = loops_.emplace_back(Loop{{}, places_.at(&statement)});
    for_each_statement(statement.body, [&](const Statement& inner) {
      if (inner.kind == Kind::kAssign) loop.assigned.insert(inner.variable);
      loop.last_place = places_.at(&inner);
    });
    Variables& carried = carried_[&statement];
    for (const auto& [name, makers] : carried) variables_[name].insert(makers.begin(), makers.end());
    follow(statement.body);
    if (!statement.variable.empty()) follow(statement);  // Its test for an empty RDD is an action.
    for (const auto& [name, makers] : variables_) carried[name].insert(makers.begin(), makers.end());
    loops_.pop_back();
  }

  void follow(const Statement& statement) {
    if (statement.kind != Kind::kPersist) {
      for (const std::string& name : statement.reads()) note_read(name);
    }
    if (statement.kind != Kind::kAssign) {
      for (const std::size_t maker : variables_[statement.variable]) {
        Facts& facts = steps_[maker];
        facts.materialized = std::min(facts.materialized.value_or(places_.size()), places_.at(&statement));
        if (statement.level != nullptr) facts.level = statement.level;
      }
      return;
    }
    Makers makers = variables_[statement.from];
    for (const Step& step : statement.steps) {
      Facts& facts = steps_[numbers_.at(&step)];
      facts.inputs.merge(makers);
      facts.inputs.insert(variables_[step.other].begin(), variables_[step.other].end());
      facts.assigned_in_loop = !loops_.empty();
      makers = {numbers_.at(&step)};
    }
    variables_[statement.variable] = makers;
  }

  void note_read(const std::string& name) {
    for (const Loop& loop : loops_) {
      if (loop.assigned.contains(name)) continue;
      for (const std::size_t maker : variables_[name]) {
        steps_[maker].only_read_until = std::max(steps_[maker].only_read_until.value_or(0), loop.last_place);
      }
    }
  }

  void choose_tag(Facts& facts) const {
    const auto set = [&](Tag tag, const char* reason) {
      facts.tag = tag;
      facts.reason = reason;
    };
    if (facts.level != nullptr && !facts.level->memory) return set(Tag::kNone, "kept on disk only");
    if (facts.level != nullptr && facts.level->off_heap) return set(Tag::kSlow, "kept off the heap");
    if (facts.only_read_until >= facts.materialized) return set(Tag::kFast, "read in a loop that does not redefine it");
    if (!has_loops_) return set(Tag::kSlow, "the job has no loop");
    set(Tag::kSlow, facts.assigned_in_loop ? "made anew in each iteration" : "no later loop keeps reading it");
  }

  void fill_idle_dram() {
    if (std::ranges::count(steps_, Tag::kFast, &Facts::tag) > 0) return;
    for (Facts& facts : steps_) {
      if (facts.tag != Tag::kSlow || (facts.level != nullptr && facts.level->off_heap)) continue;
      facts.tag = Tag::kFast;
      facts.reason += ", but nothing else wants DRAM";
    }
  }

  /// Goes back along the lineage, as far as the RDDs that are materialized themselves.
  void tag_shuffles_behind(const Facts& source) {
    std::vector<std::size_t> pending(source.inputs.begin(), source.inputs.end());
    while (!pending.empty()) {
      Facts& facts = steps_[pending.back()];
      const bool is_new = passed_.insert(pending.back()).second;
      pending.pop_back();
      if (!is_new || facts.materialized) continue;
      pending.insert(pending.end(), facts.inputs.begin(), facts.inputs.end());
      if (!facts.step->is_wide()) continue;
      facts.tag = source.tag;
      facts.reason = "shuffled on the way to " + source.step->name;
    }
  }

  std::vector<Facts> steps_;
  std::map<const Step*, std::size_t> numbers_;
  std::map<const Statement*, std::size_t> places_;
  bool has_loops_ = false;
  Variables variables_;
  Values carried_;  // What each loop's body may leave in the variables.
  std::vector<Loop> loops_;
  std::set<std::size_t> passed_;
};

}  // namespace

void tag_steps(Program& program) { Tagging(program).run(); }

}  // namespace farheap::dataflow
