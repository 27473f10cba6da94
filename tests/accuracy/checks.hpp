#pragma once

#include "judge/probes.hpp"
#include "judge/trial.hpp"

// What every fast back end must pass. Each check takes any device, prints its worst scores, and reports
// what fails to the running test.
namespace relume::test {

Device& reference_device();

// One of the cases of tests/data/vectors: 320x320, 61x387 or 640x360. The reference's tensors are kept in the
// build folder for later tests, and used only while they match the vectors' digests.
Trial vector_trial(Size image);

// Every segment from exact inputs.
void expect_segments_pass(Device& device, const Trial& trial);

// The head of a whole run. Its marks hold for the vector trials.
void expect_end_to_end_passes(Device& device, const Trial& trial);

// Two whole runs, and one that goes step by step, give the same bytes.
void expect_repeatable(Device& device, const Trial& trial);

// Segments and repeatability, on synthetic weights for any topology.
void expect_topology_passes(Device& device, const Topology& topology, Size image);

void expect_probe_passes(Device& device, Probe probe);

}  // namespace relume::test
