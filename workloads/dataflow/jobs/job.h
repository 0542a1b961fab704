#pragma once

#include <string>

#include "base/settings.h"
#include "workloads/dataflow/input/input_file.h"
#include "workloads/dataflow/program/builder.h"
#include "workloads/registry.h"

namespace farheap::dataflow {

/// Writes a job's program. It checks the job's settings and reads its inputs.
using JobWriter = void(ProgramBuilder& job, const Settings& settings, std::uint64_t seed);

std::unique_ptr<Workload> make_job(const Environment& environment, Settings& settings, JobWriter* write);

/// The keys that every job has, after its `own`.
Parameters with_engine_parameters(Parameters own);

template <JobWriter* kWrite>
WorkloadChoice job_choice(std::string name, std::string help, Parameters own) {
  return {std::move(name), std::move(help), with_engine_parameters(std::move(own)),
          [](const Environment& environment, Settings& settings) { return make_job(environment, settings, kWrite); }};
}

/// The level in `storage`.
const StorageLevel& chosen_level(const Settings& settings);

// Keys that several jobs share.
Parameter input_parameter(const std::string& help, const std::string& name = "input");
Parameter header_parameter();
Parameter ids_parameter();
Parameter label_parameter();
Parameter iterations_parameter(const char* default_value, const std::string& help);
Parameter size_parameter(const std::string& name, const char* default_value, const std::string& help);
/// From whichever of those keys the job has.
InputOptions input_options(const Settings& settings);

}  // namespace farheap::dataflow
