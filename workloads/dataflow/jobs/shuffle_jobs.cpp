#include <fmt/core.h>

#include "workloads/dataflow/jobs/job.h"

namespace farheap::dataflow {
namespace {

constexpr int kWordsInLine = 10;

Flow generate_pairs(ProgramBuilder& job, std::uint64_t count, std::uint64_t seed, const char* spread,
                    std::uint64_t keys) {
  return job.generate(
      count, fmt::format("key = {1}(draw({0}, 2 * i), {2}), value = draw({0}, 2 * i + 1) >> 32", seed, spread, keys));
}

Flow input_pairs(ProgramBuilder& job, const Settings& settings, const char* key) {
  return job.read(read_pairs(settings.text(key), input_options(settings))).rename({"key", "value"});
}

/// The groups are cached and counted, then read again.
void write_groupby(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  Flow pairs = settings.has("input")
                   ? input_pairs(job, settings, "input")
                   : generate_pairs(job, settings.integer("records"), seed + 1, "skewed", settings.integer("keys"));
  const bool can_sum = pairs.schema()[1].type.is(Element::kLong);
  if (!can_sum) {
    job.note(fmt::format("{}: the answer has no sum, because groupby adds only 64-bit integers and the values are {}s",
                         settings.text("input"), type_name(pairs.schema()[1].type)));
  }
  pairs.group_by_key("values").as("groups");
  job.persist("groups", chosen_level(settings));
  job.count("groups");
  job.from("groups").map_values(can_sum ? "size = size(values), sum = sum(values)" : "size = size(values)").as("sizes");
  job.collect("sizes");
}

void write_join(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  if (settings.has("input")) {
    Flow left = input_pairs(job, settings, "input");
    Flow right = input_pairs(job, settings, settings.has("second_input") ? "second_input" : "input");
    if (left.schema()[0] != right.schema()[0]) {
      throw settings.infeasible("second_input", "one input has numbers and the other names; set workload.ids to names");
    }
    right.rename({"key", "right"}).as("right");
    left.join("right").as("rows");
  } else {
    if (settings.has("second_input")) throw settings.infeasible("second_input", "needs workload.input too");
    const std::uint64_t keys = settings.integer("keys");
    generate_pairs(job, settings.integer("right_records"), seed + 3, "uniform", keys)
        .rename({"key", "right"})
        .as("right");
    generate_pairs(job, settings.integer("records"), seed + 2, "uniform", keys).join("right").as("rows");
  }
  job.digest("rows");
}

void write_wordcount(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  Flow lines = settings.has("input")
                   ? job.read(read_text(settings.text("input")))
                   : job.generate(settings.integer("lines"), fmt::format("line = sentence(draw({}, i), {}, {})", seed,
                                                                         kWordsInLine, settings.integer("vocabulary")));
  lines.flat_map("word in words(line)", "word, count = 1").reduce_by_key("sum").as("counts");
  job.collect("counts");
}

}  // namespace
}  // namespace farheap::dataflow

namespace farheap {

WorkloadChoice groupby_choice() {
  using namespace dataflow;
  return job_choice<write_groupby>(
      "groupby", "Spark's groupByKey over skewed keys; the groups are cached and read again",
      {input_parameter("Pairs of key and value, written as an edge list; without them, they are generated"),
       header_parameter(), ids_parameter(), size_parameter("records", "4000000", "Pairs to generate"),
       size_parameter("keys", "200000", "Keys that they are drawn among")});
}

WorkloadChoice join_choice() {
  using namespace dataflow;
  return job_choice<write_join>(
      "join", "An inner join on Spark; nothing is cached",
      {input_parameter(
           "The left side's pairs of key and value, written as an edge list; without them, both sides are generated"),
       input_parameter("The right side; without it, the input is joined with itself", "second_input"),
       header_parameter(), ids_parameter(), size_parameter("records", "2000000", "Pairs to generate on the left"),
       size_parameter("right_records", "500000", "Pairs to generate on the right"),
       size_parameter("keys", "500000", "Keys that they are drawn among")});
}

WorkloadChoice wordcount_choice() {
  using namespace dataflow;
  return job_choice<write_wordcount>(
      "wordcount", "Counts the words of a text on Spark; nothing is cached",
      {input_parameter("A text; without one, it is generated"),
       size_parameter("lines", "500000", "Lines of ten words to generate"),
       size_parameter("vocabulary", "100000", "Different words that they are drawn among")});
}

}  // namespace farheap
