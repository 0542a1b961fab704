#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "workloads/dataflow/program/expression.h"
#include "workloads/dataflow/records/keys.h"
#include "workloads/dataflow/records/reduction.h"

namespace farheap::dataflow {

class InputFile;

/// One of Spark's storage levels.
struct StorageLevel {
  std::string name;
  bool memory;
  bool serialized;
  bool disk;
  bool off_heap;
};

const std::vector<StorageLevel>& storage_levels();
/// Throws an InputError with the nearest name if there is none.
const StorageLevel& storage_level(const std::string& name);

enum class Operator {
  kGenerate,
  kRead,
  kMap,
  kMapValues,
  kFlatMap,
  kFilter,
  kUnion,
  kDistinct,
  kReduceByKey,
  kGroupByKey,
  kJoin,
  kSortByKey,
};

/// One transformation or source in the program's text. Each time that the driver passes it, it makes a new RDD.
struct Step {
  /// Whether it needs all records of a key in one partition, and so may shuffle.
  bool is_wide() const { return kind >= Operator::kDistinct; }

  Operator kind;
  /// Of its output.
  Schema schema;
  /// The variable that is the second input of a join or union.
  std::string other;
  /// The broadcasts that its expressions read.
  std::vector<std::string> tables;

  /// The new fields: for `kMapValues`, the key too.
  std::vector<Expression> fields;
  /// A filter's condition, or the list that a `kFlatMap` goes through.
  Expression argument;
  Key key;
  Reduction reduction;
  /// A source's number of records.
  std::uint64_t count = 0;
  std::shared_ptr<const InputFile> file;

  /// Where it allocates records; hash tables and sort buffers; and the backbone of a cached partition.
  Site record_site;
  Site buffer_site;
  Site backbone_site;
  /// Its variable; for an earlier step of the same statement, the variable and the step's number: `ranks/1`.
  std::string name;
  /// Why a pass has tagged its sites as it has.
  std::string tag_reason;
};

/// One line of a job. A pass may read these before the job runs, and set the `space` of their steps' sites.
struct Statement {
  enum class Kind {
    kAssign,
    kPersist,
    kUnpersist,
    kLoop,
    // The rest are actions, which run tasks.
    kCheckpoint,
    kCount,
    kBroadcast,
    kCollect,
    kDigest,
  };

  bool is_action() const { return kind >= Kind::kCheckpoint; }
  /// The variables whose RDDs it uses, without those of a loop's body.
  std::vector<std::string> reads() const;

  Kind kind;
  /// What is assigned or acted on. A loop ends early once this one is empty, if it names one.
  std::string variable;
  /// `kAssign` puts this variable through the steps. It is empty if the first step is a source.
  std::string from;
  std::vector<Step> steps;
  const StorageLevel* level = nullptr;
  /// A loop's most iterations; the most rows that `kCollect` keeps; `kCheckpoint` acts in every so-many-th iteration.
  std::uint64_t count = 0;
  std::vector<Statement> body;
};

/// A job. Its last statement, a `kCollect` or `kDigest`, gives the answer.
struct Program {
  std::vector<Statement> statements;
  /// What the user should know about how its input was read.
  std::vector<std::string> notes;
};

/// Visits every statement in the order of the text, a loop before its body.
template <typename Statements, typename Visit>
void for_each_statement(Statements& statements, const Visit& visit) {
  for (auto& statement : statements) {
    visit(statement);
    for_each_statement(statement.body, visit);
  }
}

}  // namespace farheap::dataflow
