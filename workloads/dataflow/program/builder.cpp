#include "workloads/dataflow/program/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/errors.h"
#include "base/names.h"
#include "workloads/dataflow/input/input_file.h"

namespace farheap::dataflow {
namespace {

constexpr int kMostSteps = 10000;
constexpr int kSitesInStep = 3;
constexpr std::uint64_t kMostGenerated = std::uint64_t{1} << 40;

void check_fields(const Schema& schema) {
  if (schema.size() > kMostFields) throw InputError(fmt::format("a record has at most {} fields", kMostFields));
  for (const Column& column : schema) {
    if (std::ranges::count(schema, column.name, &Column::name) == 1) continue;
    throw InputError(fmt::format("two fields are called '{}'; rename one with a map", column.name));
  }
}

Reducer parse_reducer(const std::string& name, const Column& column) {
  const std::vector<std::string> names{"sum", "min", "max"};
  const auto found = std::ranges::find(names, lower_case(name));
  if (found == names.end()) throw InputError(fmt::format("'{}' is no reducer; {}", name, suggest_name(name, names)));
  const auto reducer = static_cast<Reducer>(found - names.begin());
  if (column.type.is_list || column.type.is(reducer == Reducer::kSum ? Element::kString : Element::kVector)) {
    throw InputError(fmt::format("'{}' is a {}, which has no {}", column.name, type_name(column.type), name));
  }
  return reducer;
}

/// A loop's second pass sees what its first has left.
template <typename Types>
void check_unchanged(const Types& before, const Types& after) {
  for (const auto& [name, type] : before) {
    if (after.at(name) == type) continue;
    throw InputError(fmt::format("'{}' must leave a loop's body with the fields that it had on entry", name));
  }
}

}  // namespace

Flow::Flow(ProgramBuilder& builder, std::string from, Schema schema)
    : builder_(builder),
      statement_{.kind = Statement::Kind::kAssign, .from = std::move(from)},
      schema_(std::move(schema)) {}

Names Flow::names(Step& step, const Schema& fields) const {
  return {fields, builder_.constants_, builder_.tables_, step.tables};
}

Flow& Flow::add(Step step) {
  check_fields(step.schema);
  if (builder_.sites_ >= kMostSteps * kSitesInStep)
    throw InputError(fmt::format("a job has at most {} steps", kMostSteps));
  for (Site* site : {&step.record_site, &step.buffer_site, &step.backbone_site}) site->id = ++builder_.sites_;
  schema_ = step.schema;
  statement_.steps.push_back(std::move(step));
  return *this;
}

void Flow::check_key(std::size_t fields) const {
  for (std::size_t field = 0; field < fields; ++field) {
    if (schema_[field].type.is_ordered()) continue;
    throw InputError(
        fmt::format("'{}' is a {}, which cannot be a key", schema_[field].name, type_name(schema_[field].type)));
  }
}

Flow& Flow::map(const std::string& fields) {
  Step step{Operator::kMap};
  step.fields = parse_fields(fields, names(step, schema_), step.schema);
  return add(std::move(step));
}

Flow& Flow::map_values(const std::string& fields) {
  map(schema_[0].name + ", " + fields);
  statement_.steps.back().kind = Operator::kMapValues;
  return *this;
}

Flow& Flow::flat_map(const std::string& each, const std::string& fields) {
  const std::size_t in = each.find(" in ");
  if (in == std::string::npos) throw InputError(fmt::format("'{}' is not of the form 'item in list'", each));
  Step step{Operator::kFlatMap};
  step.argument = parse_expression(each.substr(in + 4), names(step, schema_));
  if (!step.argument.type.is_list) {
    throw InputError(fmt::format("'{}' is a {}, not a list", each.substr(in + 4), type_name(step.argument.type)));
  }
  Schema visible = schema_;
  visible.push_back({std::string(trimmed(each.substr(0, in))), {step.argument.type.element}});
  check_fields(visible);
  step.fields = parse_fields(fields, names(step, visible), step.schema);
  return add(std::move(step));
}

Flow& Flow::filter(const std::string& condition) {
  Step step{Operator::kFilter, schema_};
  step.argument = parse_expression(condition, names(step, schema_));
  if (!step.argument.type.is(Element::kLong)) throw InputError(fmt::format("'{}' is no condition", condition));
  return add(std::move(step));
}

Flow& Flow::unite(const std::string& other) {
  const Schema& theirs = builder_.schema_of(other);
  if (!std::ranges::equal(schema_, theirs, {}, &Column::type, &Column::type)) {
    throw InputError(fmt::format("a union needs like types, not ({}) and ({})", describe(schema_), describe(theirs)));
  }
  return add({Operator::kUnion, schema_, other});
}

Flow& Flow::distinct() {
  check_key(schema_.size());
  return add({.kind = Operator::kDistinct, .schema = schema_, .key = {schema_.size()}});
}

Flow& Flow::reduce_by_key(const std::string& reducers, double within) {
  return reduce_by_key(reducers, std::vector<double>{within});
}

Flow& Flow::reduce_by_key(const std::string& reducers, const std::vector<double>& within) {
  check_key();
  const bool bounded =
      !within.empty() && std::ranges::all_of(within, [](double bound) { return bound > 1e-200 && bound < 1e200; });
  std::vector<std::string> written;
  std::istringstream list(reducers);
  for (std::string name; std::getline(list, name, ',');) written.emplace_back(trimmed(name));
  if (schema_.size() == 1 || (written.size() != 1 && written.size() != schema_.size() - 1)) {
    throw InputError(
        fmt::format("({}) needs a field after the key, and one reducer or one for each", describe(schema_)));
  }
  std::vector<Reducer> parsed;
  for (std::size_t field = 1; field < schema_.size(); ++field) {
    const Column& column = schema_[field];
    parsed.push_back(parse_reducer(written[(field - 1) % written.size()], column));
    if (parsed.back() != Reducer::kSum || column.type.is(Element::kLong) || bounded) continue;
    throw InputError(fmt::format(
        "summing '{}' needs 'within', a bound between 1e-200 and 1e200 on the sum of its magnitudes: reals are added "
        "in fixed point, so that their order does not matter",
        column.name));
  }
  return add({.kind = Operator::kReduceByKey, .schema = schema_, .reduction = {std::move(parsed), within}});
}

Flow& Flow::reduce(const std::string& reducers, double within) {
  return map(fmt::format("all = 0, {}", fmt::join(names_of(schema_), ", "))).reduce_by_key(reducers, within);
}

Flow& Flow::group_by_key(const std::string& list_name) {
  check_key();
  if (schema_.size() != 2 || schema_[1].type.is_list) {
    throw InputError(fmt::format("grouping takes a key and one value that is no list, not ({})", describe(schema_)));
  }
  return add({Operator::kGroupByKey, {schema_[0], {list_name, {schema_[1].type.element, true}}}});
}

Flow& Flow::join(const std::string& other) {
  check_key();
  const Schema& theirs = builder_.schema_of(other);
  if (theirs[0].type != schema_[0].type) {
    throw InputError(fmt::format("a join needs like keys, not ({}) and ({})", describe(schema_), describe(theirs)));
  }
  Step step{Operator::kJoin, schema_, other};
  step.schema.insert(step.schema.end(), theirs.begin() + 1, theirs.end());
  return add(std::move(step));
}

Flow& Flow::sort_by_key(bool descending) {
  check_key();
  return add({.kind = Operator::kSortByKey, .schema = schema_, .key = {1, descending}});
}

Flow& Flow::rename(const std::vector<std::string>& names) {
  if (names.size() != schema_.size())
    throw InputError(fmt::format("({}) needs a name for each field", describe(schema_)));
  for (std::size_t field = 0; field < names.size(); ++field) schema_[field].name = names[field];
  check_fields(schema_);
  statement_.steps.back().schema = schema_;
  return *this;
}

void Flow::as(const std::string& variable) {
  for (std::size_t number = 1; Step & step : statement_.steps) {
    step.name = number == statement_.steps.size() ? variable : fmt::format("{}/{}", variable, number);
    ++number;
  }
  statement_.variable = variable;
  builder_.add(std::move(statement_));
  builder_.variables_[variable] = schema_;
}

Flow ProgramBuilder::generate(std::uint64_t count, const std::string& fields) {
  if (count > kMostGenerated) throw InputError(fmt::format("a source has at most {} records", kMostGenerated));
  Flow flow(*this, "", {{"i", {Element::kLong}}});
  Step& step = flow.map(fields).statement_.steps.back();
  step.kind = Operator::kGenerate;
  step.count = count;
  return flow;
}

Flow ProgramBuilder::read(const std::shared_ptr<const InputFile>& file, std::uint64_t most) {
  for (const std::string& note : file->notes) {
    if (std::ranges::count(program_.notes, note) == 0) program_.notes.push_back(note);
  }
  Flow flow(*this, "", {});
  flow.add({.kind = Operator::kRead, .schema = file->schema, .count = std::min(most, file->size()), .file = file});
  return flow;
}

Flow ProgramBuilder::from(const std::string& variable) { return {*this, variable, schema_of(variable)}; }

const Schema& ProgramBuilder::schema_of(const std::string& variable) const {
  const auto found = variables_.find(variable);
  if (found != variables_.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& [name, schema] : variables_) known.push_back(name);
  throw InputError(
      fmt::format("nothing is called '{}' yet{}", variable, known.empty() ? "" : "; " + suggest_name(variable, known)));
}

void ProgramBuilder::add(Statement statement) {
  if (answered_) throw InputError("nothing can follow the collect or digest that gives the job's answer");
  answered_ = statement.kind >= Statement::Kind::kCollect;
  if (answered_ && loop_depth_ > 0)
    throw InputError("a job has one answer, so a collect or digest is outside any loop");
  program_.statements.push_back(std::move(statement));
}

void ProgramBuilder::act(Statement::Kind kind, const std::string& variable, std::uint64_t count) {
  schema_of(variable);
  add({.kind = kind, .variable = variable, .count = count});
}

void ProgramBuilder::persist(const std::string& variable, const StorageLevel& level) {
  act(Statement::Kind::kPersist, variable);
  program_.statements.back().level = &level;
}

void ProgramBuilder::unpersist(const std::string& variable) { act(Statement::Kind::kUnpersist, variable); }

void ProgramBuilder::checkpoint(const std::string& variable, std::uint64_t every) {
  if (every == 0) throw InputError("'every' is at least 1");
  if (every > 1 && loop_depth_ == 0) throw InputError("'every' counts the iterations of a loop, and this is in none");
  act(Statement::Kind::kCheckpoint, variable, every);
}

void ProgramBuilder::count(const std::string& variable) { act(Statement::Kind::kCount, variable); }

void ProgramBuilder::broadcast(const std::string& variable) {
  const Schema& schema = schema_of(variable);
  if (schema.size() != 2 || !schema[0].type.is(Element::kLong) || schema[1].type.is_list) {
    throw InputError(
        fmt::format("a broadcast has a long key and one value that is no list, not ({})", describe(schema)));
  }
  act(Statement::Kind::kBroadcast, variable);
  tables_[variable] = schema[1].type;
}

void ProgramBuilder::loop(std::uint64_t times, const std::function<void()>& body, const std::string& until_empty) {
  const auto variables = variables_;
  const auto tables = tables_;
  std::vector<Statement> outer = std::exchange(program_.statements, {});
  ++loop_depth_;
  body();
  --loop_depth_;
  if (!until_empty.empty()) schema_of(until_empty);
  check_unchanged(variables, variables_);
  check_unchanged(tables, tables_);
  if (times == 0) {
    variables_ = variables;
    tables_ = tables;
  }
  std::swap(outer, program_.statements);
  add({.kind = Statement::Kind::kLoop, .variable = until_empty, .count = times, .body = std::move(outer)});
}

void ProgramBuilder::collect(const std::string& variable, std::uint64_t most) {
  act(Statement::Kind::kCollect, variable, most);
}

void ProgramBuilder::digest(const std::string& variable) { act(Statement::Kind::kDigest, variable); }

void ProgramBuilder::check_answered() const {
  if (!answered_) throw InputError("a job ends with a collect or a digest, which gives its answer");
}

Program ProgramBuilder::finish() {
  check_answered();
  return std::move(program_);
}

}  // namespace farheap::dataflow
