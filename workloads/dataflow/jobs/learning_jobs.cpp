#include <fmt/format.h>

#include <algorithm>

#include "workloads/dataflow/jobs/job.h"

namespace farheap::dataflow {
namespace {

/// Generated clusters have their centres this far from 0 at most, and their points within 1 of those.
constexpr double kClusterSpread = 4;
/// Spark's SVMWithSGD has the same defaults.
constexpr const char* kStepSize = "1.0";
constexpr const char* kRegularization = "0.01";

/// Bounds on sums over all points, from the largest magnitude of each feature or of all.
std::vector<double> sum_bounds(std::uint64_t points, std::vector<double> largest) {
  for (double& bound : largest) bound = static_cast<double>(points) * std::max(bound, 1e-199) * 1.01;
  return largest;
}

/// Lloyd's algorithm, from the first points as centres. A centre that no point is nearest to is dropped.
void write_kmeans(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  const std::uint64_t clusters = settings.integer("clusters");
  std::vector<double> within;
  if (settings.has("input")) {
    InputOptions options = input_options(settings);
    options.ignores_label = true;
    const auto file = read_points(settings.text("input"), options);
    job.read(file).map("features").as("points");
    job.read(file, clusters).map("cluster = id, centre = features").as("centres");
    within = sum_bounds(file->size(), file->largest);
  } else {
    const std::uint64_t points = settings.integer("points");
    const std::string point =
        fmt::format("noise(draw({0} + 1, uniform(draw({0} + 2, i), {1})), {2}) * {3} + noise(draw({0}, i), {2})", seed,
                    clusters, settings.integer("dimensions"), kClusterSpread);
    job.generate(points, "features = " + point).as("points");
    job.generate(std::min(points, clusters), "cluster = i, centre = " + point).as("centres");
    within = sum_bounds(points, {kClusterSpread + 1});
  }
  job.persist("points", chosen_level(settings));
  job.loop(settings.integer("iterations"), [&] {
    job.broadcast("centres");
    job.from("points")
        .map("cluster = nearest(centres, features), total = features, members = 1")
        .reduce_by_key("sum", within)
        .map_values("centre = total / members")
        .as("centres");
  });
  job.collect("centres");
}

/// A linear SVM without intercept, by subgradient descent over all points, with steps that shrink as 1 / sqrt(t).
void write_svm(ProgramBuilder& job, const Settings& settings, std::uint64_t seed) {
  std::uint64_t points = 0;
  std::uint64_t dimensions = 0;
  std::vector<double> largest{1.0};
  if (settings.has("input")) {
    InputOptions options = input_options(settings);
    options.needs_label = true;
    const auto file = read_points(settings.text("input"), options);
    if (file->labels.size() != 2) {
      throw InputError({settings.text("input")},
                       fmt::format("svm needs two different labels, but found {}{}; see workload.label_column",
                                   fmt::join(file->labels, ", "), file->labels.size() > 2 ? " and perhaps more" : ""));
    }
    job.read(file)
        .map(fmt::format("sign = if(label == {:.17e}, 1.0, -1.0), features", std::ranges::max(file->labels)))
        .as("points");
    points = file->size();
    dimensions = file->dimensions;
    largest = file->largest;
  } else {
    points = settings.integer("points");
    dimensions = settings.integer("dimensions");
    job.generate(points, fmt::format("features = noise(draw({}, i), {})", seed, dimensions))
        .map(fmt::format("sign = if(dot(features, noise({} + 1, {})) > 0, 1.0, -1.0), features", seed, dimensions))
        .as("points");
  }
  job.persist("points", chosen_level(settings));
  job.generate(1, fmt::format("model = 0, values = zeros({})", dimensions)).as("zero");
  job.from("zero").as("weights");
  const std::string step = fmt::format("({} / sqrt(iteration))", kStepSize);
  job.loop(settings.integer("iterations"), [&] {
    job.broadcast("weights");
    job.from("points")
        .filter("sign * dot(weights[0], features) < 1")
        .map("model = 0, pull = features * sign")
        .unite("zero")
        .reduce_by_key("sum", sum_bounds(points, largest))
        .map_values(
            fmt::format("values = weights[0] * (1 - {0} * {1}) + pull * ({0} / {2})", step, kRegularization, points))
        .as("weights");
  });
  job.from("weights").flat_map("feature in range(size(values))", "feature, weight = values[feature]").as("model");
  job.collect("model");
}

Parameters point_parameters(Parameters own) {
  own.insert(own.begin(), {input_parameter("Points in CSV or LIBSVM form; without them, they are generated"),
                           header_parameter(),
                           label_parameter(),
                           size_parameter("points", "500000", "Points to generate"),
                           {"dimensions", Kind::kInteger, "20", "1", "1048576", "Features of each generated point"},
                           iterations_parameter("10", "Passes over the points")});
  return own;
}

}  // namespace
}  // namespace farheap::dataflow

namespace farheap {

WorkloadChoice kmeans_choice() {
  using namespace dataflow;
  return job_choice<write_kmeans>(
      "kmeans", "k-means on Spark: cached points are read in each iteration",
      point_parameters({{"clusters", Kind::kInteger, "8", "1", "100000", "Centres to find"}}));
}

WorkloadChoice svm_choice() {
  using namespace dataflow;
  return job_choice<write_svm>("svm", "Trains a linear support vector machine on Spark, over cached points",
                               point_parameters({}));
}

}  // namespace farheap
