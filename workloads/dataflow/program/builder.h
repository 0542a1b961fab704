#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>

#include "workloads/dataflow/program/program.h"

namespace farheap::dataflow {

class ProgramBuilder;

/// A chain of transformations, which `as` gives a name. Fields and conditions are expressions, as in a job's YAML.
/// Every method checks its types, and throws an InputError that names the cause.
class Flow {
 public:
  Flow& map(const std::string& fields);
  /// Keeps the key, and so the partitioning.
  Flow& map_values(const std::string& fields);
  /// Makes a record for each element of a list; `each` is like `target in targets`.
  Flow& flat_map(const std::string& each, const std::string& fields);
  Flow& filter(const std::string& condition);
  Flow& unite(const std::string& other);
  Flow& distinct();
  /// `reducers` is `sum`, `min` or `max`, once for all fields or once for each. Sums of reals need `within`.
  Flow& reduce_by_key(const std::string& reducers, double within = 0);
  /// The same with a bound for each index of the vectors, so that a small element keeps its digits beside a large one.
  Flow& reduce_by_key(const std::string& reducers, const std::vector<double>& within);
  /// The same for all records together. The result has one record, whose key `all` is 0.
  Flow& reduce(const std::string& reducers, double within = 0);
  Flow& group_by_key(const std::string& list_name);
  /// An inner join: the key, this side's other fields, then the other side's.
  Flow& join(const std::string& other);
  Flow& sort_by_key(bool descending = false);

  /// Gives the last step's fields other names. It adds no step.
  Flow& rename(const std::vector<std::string>& names);

  void as(const std::string& variable);
  const Schema& schema() const { return schema_; }

 private:
  friend class ProgramBuilder;

  Flow(ProgramBuilder& builder, std::string from, Schema schema);
  Flow& add(Step step);
  Names names(Step& step, const Schema& fields) const;
  void check_key(std::size_t fields = 1) const;

  ProgramBuilder& builder_;
  Statement statement_;
  Schema schema_;
};

/// Writes a Program, statement by statement.
class ProgramBuilder {
 public:
  static constexpr std::uint64_t kAll = std::numeric_limits<std::uint64_t>::max();

  /// A long that expressions can name.
  void define(const std::string& name, Word value) { constants_[name] = value; }

  /// Tells the user, with the results.
  void note(const std::string& text) { program_.notes.push_back(text); }

  /// `count` records, whose fields are computed from their number `i`.
  Flow generate(std::uint64_t count, const std::string& fields);
  Flow read(const std::shared_ptr<const InputFile>& file, std::uint64_t most = kAll);
  Flow from(const std::string& variable);

  void persist(const std::string& variable, const StorageLevel& level);
  void unpersist(const std::string& variable);
  /// Writes the RDD to reliable storage and cuts its lineage, in every so-many-th iteration of the loop around it.
  void checkpoint(const std::string& variable, std::uint64_t every = 1);
  void count(const std::string& variable);
  /// Sends (long, value) records to every executor, where expressions read them as `variable[key]`.
  void broadcast(const std::string& variable);
  void loop(std::uint64_t times, const std::function<void()>& body, const std::string& until_empty = "");

  /// The answer is the first so many records: in the RDD's order if it is sorted, and otherwise by their fields.
  void collect(const std::string& variable, std::uint64_t most = kAll);
  /// The answer is the number of records and their checksum.
  void digest(const std::string& variable);

  /// Throws unless the program has its answer.
  void check_answered() const;
  Program finish();

 private:
  friend class Flow;

  const Schema& schema_of(const std::string& variable) const;
  void add(Statement statement);
  void act(Statement::Kind kind, const std::string& variable, std::uint64_t count = 0);

  Program program_;
  std::map<std::string, Schema> variables_;
  std::map<std::string, ValueType> tables_;
  std::map<std::string, Word> constants_;
  std::uint16_t sites_ = 0;
  int loop_depth_ = 0;
  bool answered_ = false;
};

}  // namespace farheap::dataflow
