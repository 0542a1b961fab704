// The `dataflow` workload: a job that the user describes in YAML.

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/names.h"
#include "base/tree.h"
#include "workloads/dataflow/jobs/job.h"

namespace farheap::dataflow {
namespace {

/// An error that has its place already.
class PlacedError : public InputError {
 public:
  using InputError::InputError;
};

template <typename Action>
auto at(const Tree& node, Action action) {
  try {
    return action();
  } catch (const PlacedError&) {
    throw;
  } catch (const Infeasible&) {
    throw;
  } catch (const InputError& error) {
    throw PlacedError(node.where, fmt::format("workload.job: {}", error.what()));
  }
}

/// A statement or a step: a word with its value, and options beside it. A word that needs neither may stand alone.
class Item {
 public:
  explicit Item(const Tree& node) : node_(node) {
    if (node.is_list() || node.is_null() || (node.is_map() && node.children.empty()))
      throw InputError("expected 'word: value'");
  }

  const std::string& written() const { return node_.is_scalar() ? node_.text : node_.children[0].key; }
  std::string word() const { return lower_case(written()); }
  const Tree& main() const { return node_.is_scalar() ? kNothing : node_.children[0]; }
  const std::string& value() const { return text_of(main(), written()); }

  /// Throws for any other option, and for a value where the word `takes_value` not.
  void allow(const std::vector<std::string>& options, bool takes_value = true) const {
    if (!takes_value && !main().is_null()) throw InputError(fmt::format("'{}' takes no value", written()));
    for (std::size_t index = 1; index < node_.children.size(); ++index) {
      const Tree& option = node_.children[index];
      if (std::ranges::count(options, lower_case(option.key)) > 0) continue;
      throw PlacedError(option.where, fmt::format("workload.job: '{}' has no option '{}'; {}", written(), option.key,
                                                  options.empty() ? "each step starts with a dash"
                                                                  : suggest_name(option.key, options)));
    }
  }
  const Tree& member(const std::string& key) const {
    const Tree* found = node_.find(key);
    return found != nullptr ? *found : kNothing;
  }
  bool has(const std::string& key) const { return node_.find(key) != nullptr; }
  const std::string& option(const std::string& key) const { return text_of(member(key), key); }
  std::uint64_t integer(const std::string& key, std::uint64_t otherwise) const {
    return has(key) ? parse_integer(option(key)) : otherwise;
  }

 private:
  static inline const Tree kNothing;

  static const std::string& text_of(const Tree& node, const std::string& name) {
    if (node.is_scalar() && !node.text.empty()) return node.text;
    throw InputError(
        fmt::format("'{}' needs {}", name, node.is_null() ? "a value" : "one line of text, not a list or map"));
  }

  const Tree& node_;
};

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream list(text);
  for (std::string part; std::getline(list, part, ',');) parts.emplace_back(trimmed(part));
  return parts;
}

/// `long user, double amount, string city`.
Schema parse_columns(const std::string& text) {
  Schema schema;
  for (const std::string& column : split_at_commas(text)) {
    const std::size_t before = schema.size();
    for (const Element element : {Element::kLong, Element::kDouble, Element::kString}) {
      const std::string start = type_name({element}) + " ";
      if (column.starts_with(start)) schema.push_back({std::string(trimmed(column.substr(start.size()))), {element}});
    }
    if (schema.size() == before)
      throw InputError(fmt::format("'{}' is not a type (long, double or string) and a name", column));
  }
  return schema;
}

class JobReader {
 public:
  JobReader(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) : job_(job), settings_(settings) {
    job.define("seed", seed);
    job.define("scale", settings.scale());
  }

  void read_statements(const Tree& list) {
    if (!list.is_list()) throw InputError("expected a list of statements, each after a dash");
    for (const Tree& node : list.children) at(node, [&] { read_statement(Item(node)); });
  }

  void check_inputs_used() const {
    for (const std::string key : {"input", "second_input"}) {
      if (settings_.has(key) && std::ranges::count(used_inputs_, key) == 0)
        throw settings_.infeasible(key, "no 'read' in the job uses it");
    }
  }

 private:
  void read_statement(const Item& item) {
    using Plain = void (ProgramBuilder::*)(const std::string&);
    static const std::map<std::string, Plain> plain{{"unpersist", &ProgramBuilder::unpersist},
                                                    {"count", &ProgramBuilder::count},
                                                    {"broadcast", &ProgramBuilder::broadcast},
                                                    {"digest", &ProgramBuilder::digest}};
    const std::string word = item.word();
    if (item.main().is_list()) {
      item.allow({});
      read_assignment(item.written(), item.main());
    } else if (plain.contains(word)) {
      item.allow({});
      (job_.*plain.at(word))(item.value());
    } else if (word == "persist") {
      item.allow({"level"});
      job_.persist(item.value(), item.has("level") ? storage_level(item.option("level")) : chosen_level(settings_));
    } else if (word == "checkpoint") {
      item.allow({"every"});
      job_.checkpoint(item.value(), item.integer("every", 1));
    } else if (word == "collect") {
      item.allow({"take"});
      job_.collect(item.value(), item.integer("take", ProgramBuilder::kAll));
    } else if (word == "repeat") {
      item.allow({"do", "until_empty"});
      job_.loop(
          item.value() == "iterations" ? settings_.integer("iterations") : parse_integer(item.value()),
          [&] { read_statements(item.member("do")); }, item.has("until_empty") ? item.option("until_empty") : "");
    } else {
      throw InputError(fmt::format("'{}' is no statement, and has no list of steps; {}", item.written(),
                                   suggest_name(word, {"persist", "unpersist", "checkpoint", "count", "broadcast",
                                                       "repeat", "collect", "digest"})));
    }
  }

  void read_assignment(const std::string& variable, const Tree& steps) {
    if (steps.children.empty()) throw InputError(fmt::format("'{}' has no steps", variable));
    Flow flow = read_source(steps.children[0]);
    for (std::size_t index = 1; index < steps.children.size(); ++index) {
      at(steps.children[index], [&] { read_step(Item(steps.children[index]), flow); });
    }
    flow.as(variable);
  }

  Flow read_source(const Tree& node) {
    return at(node, [&] {
      const Item item(node);
      if (item.word() == "from") {
        item.allow({});
        return job_.from(item.value());
      }
      if (item.word() == "generate") {
        item.allow({"fields"});
        return job_.generate(parse_integer(item.value()) / settings_.scale(), item.option("fields"));
      }
      if (item.word() != "read")
        throw InputError(fmt::format("the first step is 'from', 'generate' or 'read', not '{}'", item.written()));
      item.allow({"fields", "file", "take"});
      Flow flow = job_.read(read_file(item), item.integer("take", ProgramBuilder::kAll));
      if (item.has("fields") && !same_name(item.value(), "table")) flow.rename(split_at_commas(item.option("fields")));
      return flow;
    });
  }

  std::shared_ptr<const InputFile> read_file(const Item& item) {
    const std::string key = item.has("file") ? lower_case(item.option("file")) : "input";
    if (key != "input" && key != "second_input")
      throw InputError("'file' is input or second_input: the key of the workload that names the file");
    if (!settings_.has(key)) throw InputError(fmt::format("'read' needs a file in workload.{}", key));
    used_inputs_.push_back(key);
    const std::string& path = settings_.text(key);
    const std::string format = lower_case(item.value());
    const std::vector<std::string> formats{"edges", "points", "table", "text"};
    if (std::ranges::count(formats, format) == 0)
      throw InputError(fmt::format("'{}' is no kind of file; {}", format, suggest_name(format, formats)));
    const Schema columns = format == "table" ? parse_columns(item.option("fields")) : Schema();
    try {
      if (format == "table") return read_table(path, input_options(settings_), columns);
      if (format == "text") return read_text(path);
      return (format == "edges" ? read_edges : read_points)(path, input_options(settings_));
    } catch (const InputError& in_that_file) {
      throw PlacedError(in_that_file.what());
    }
  }

  static void read_step(const Item& item, Flow& flow) {
    using Plain = Flow& (Flow::*)(const std::string&);
    static const std::map<std::string, Plain> plain{{"map", &Flow::map},       {"map_values", &Flow::map_values},
                                                    {"filter", &Flow::filter}, {"union", &Flow::unite},
                                                    {"join", &Flow::join},     {"group_by_key", &Flow::group_by_key}};
    const std::string word = item.word();
    if (plain.contains(word)) {
      item.allow({});
      (flow.*plain.at(word))(item.value());
    } else if (word == "flat_map") {
      item.allow({"each"});
      flow.flat_map(item.option("each"), item.value());
    } else if (word == "reduce_by_key" || word == "reduce") {
      item.allow({"within"});
      const double within = item.has("within") ? parse_real(item.option("within")) : 0;
      word == "reduce" ? flow.reduce(item.value(), within) : flow.reduce_by_key(item.value(), within);
    } else if (word == "distinct") {
      item.allow({}, false);
      flow.distinct();
    } else if (word == "sort_by_key") {
      item.allow({});
      const std::string order = item.main().is_null() ? "ascending" : lower_case(item.value());
      if (order != "ascending" && order != "descending") throw InputError("the order is ascending or descending");
      flow.sort_by_key(order == "descending");
    } else {
      std::vector<std::string> words{"flat_map", "reduce_by_key", "reduce", "distinct", "sort_by_key"};
      for (const auto& [name, method] : plain) words.push_back(name);
      throw InputError(fmt::format("'{}' is no step; {}", item.written(), suggest_name(word, words)));
    }
  }

  ProgramBuilder& job_;
  const Settings& settings_;
  std::vector<std::string> used_inputs_;
};

void write_user_job(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  if (!settings.has("job"))
    throw InputError(settings.where, "workload.job: the dataflow workload needs a list of statements");
  const Tree& statements = settings.entry("job").tree;
  JobReader reader(job, settings, seed);
  at(statements, [&] {
    reader.read_statements(statements);
    job.check_answered();
  });
  reader.check_inputs_used();
}

}  // namespace
}  // namespace farheap::dataflow

namespace farheap {

WorkloadChoice dataflow_choice() {
  using namespace dataflow;
  return job_choice<write_user_job>("dataflow", "Your own Spark job, described in YAML",
                                    {{"job", Kind::kTree, kUnset, "", "", "The job's statements"},
                                     input_parameter("The file that 'read' reads"),
                                     input_parameter("The file for a 'read' with 'file: second_input'", "second_input"),
                                     header_parameter(),
                                     ids_parameter(),
                                     label_parameter(),
                                     iterations_parameter("10", "The rounds of 'repeat: iterations'")});
}

}  // namespace farheap
