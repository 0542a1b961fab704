#include <fmt/core.h>

#include "workloads/dataflow/jobs/job.h"

namespace farheap::dataflow {
namespace {

constexpr std::uint64_t kCheckpointInterval = 4;

/// Assigns `edges`, and returns a bound on the number of vertices with an edge going out.
std::uint64_t define_edges(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  if (settings.has("input")) {
    const auto file = read_edges(settings.text("input"), input_options(settings));
    job.read(file).rename({"vertex", "target"}).as("edges");
    return file->sources;
  }
  const std::uint64_t vertices = settings.integer("vertices");
  job.generate(settings.integer("edges"),
               fmt::format("vertex = uniform(draw({0}, 2 * i), {1}), target = skewed(draw({0}, 2 * i + 1), {1})", seed,
                           vertices))
      .as("edges");
  return vertices;
}

/// Spark's own example. A vertex that receives nothing drops out, and the rank of one without links is lost.
void write_pagerank(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  // No iteration passes on more rank than one for each source.
  const auto all_rank = static_cast<double>(define_edges(job, settings, seed) + 1);
  job.from("edges").group_by_key("targets").as("links");
  job.persist("links", chosen_level(settings));
  job.from("links").map_values("rank = 1.0").as("ranks");
  job.loop(settings.integer("iterations"), [&] {
    job.from("links")
        .join("ranks")
        .map_values("targets, share = rank / size(targets)")
        .flat_map("target in targets", "vertex = target, rank = double(share)")
        .as("contributions");
    if (settings.boolean("persist_contributions")) job.persist("contributions", storage_level("MEMORY_AND_DISK_SER"));
    job.from("contributions").reduce_by_key("sum", all_rank).map_values("rank = 0.15 + 0.85 * rank").as("ranks");
  });
  job.collect("ranks");
}

/// Label propagation, in which only the vertices whose label has just fallen pass it on.
void write_components(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  const StorageLevel& level = chosen_level(settings);
  define_edges(job, settings, seed);
  job.from("edges").map("vertex = target, neighbour = vertex").unite("edges").group_by_key("neighbours").as("links");
  job.persist("links", level);
  job.from("links").map_values("component = vertex").as("labels");
  job.from("labels").as("changed");
  const auto propagate = [&] {
    job.from("labels").as("old_labels");
    job.from("changed").as("old_changed");
    job.from("links")
        .join("changed")
        .flat_map("neighbour in neighbours", "vertex = neighbour, offer = component")
        .reduce_by_key("min")
        .join("labels")
        .filter("offer < component")
        .map_values("component = offer")
        .as("changed");
    job.persist("changed", level);
    job.from("labels").unite("changed").reduce_by_key("min").as("labels");
    job.persist("labels", level);
    job.count("labels");
    // An iteration reads the last one's labels twice, so without a cache a long lineage takes exponential time.
    job.checkpoint("labels", kCheckpointInterval);
    job.checkpoint("changed", kCheckpointInterval);
    job.unpersist("old_labels");
    job.unpersist("old_changed");
  };
  job.loop(settings.integer("iterations"), propagate, "changed");
  job.collect("labels");
}

Parameters graph_parameters(const char* edges, const char* vertices, Parameters own) {
  own.insert(own.begin(), {input_parameter("An edge list; without one, the graph is generated"), header_parameter(),
                           ids_parameter(), size_parameter("edges", edges, "Edges to generate"),
                           size_parameter("vertices", vertices, "Vertices that generated edges are drawn among")});
  return own;
}

}  // namespace
}  // namespace farheap::dataflow

namespace farheap {

WorkloadChoice pagerank_choice() {
  using namespace dataflow;
  return job_choice<write_pagerank>(
      "pagerank", "Spark's PageRank: a cached link table is joined with new ranks in each iteration",
      graph_parameters("2000000", "100000",
                       {iterations_parameter("10", "Rounds of passing rank along the links"),
                        {"persist_contributions", Kind::kBoolean, "false", "", "",
                         "Also persist each iteration's contributions, as MEMORY_AND_DISK_SER"}}));
}

WorkloadChoice components_choice() {
  using namespace dataflow;
  return job_choice<write_components>(
      "components", "Connected components on Spark: each vertex takes the least id that reaches it",
      graph_parameters("500000", "100000",
                       {iterations_parameter("1000", "The most rounds; it stops once no label changes")}));
}

}  // namespace farheap
