#pragma once

#include "frame/compose.hpp"
#include "frame/features.hpp"
#include "frame/gain.hpp"
#include "frame/meter.hpp"
#include "frame/motion.hpp"
#include "frame/neighbours.hpp"
#include "frame/resample.hpp"
#include "frame/surroundings.hpp"
#include "frame/survey.hpp"

// Every stage with the name of its kernel. The GPU back end makes one kernel from each.
#define RELUME_FRAME_STAGES(X)                                     \
  X(relume::frame::BeginStage, frame_begin)                        \
  X(relume::frame::MeterStage, frame_meter)                        \
  X(relume::frame::SumLevelsStage, frame_sum_levels)               \
  X(relume::frame::ChooseExposureStage, frame_choose_exposure)     \
  X(relume::frame::CountDepthStage, frame_count_depth)             \
  X(relume::frame::SumRowsStage, frame_sum_rows)                   \
  X(relume::frame::JudgeDepthStage, frame_judge_depth)             \
  X(relume::frame::ShrinkStage, frame_shrink)                      \
  X(relume::frame::BrightnessStage, frame_brightness)              \
  X(relume::frame::HalveStage, frame_halve)                        \
  X(relume::frame::GuessStage, frame_guess)                        \
  X(relume::frame::MatchStage, frame_match)                        \
  X(relume::frame::CountMatchesStage, frame_count_matches)         \
  X(relume::frame::JudgeCutStage, frame_judge_cut)                 \
  X(relume::frame::MotionStage, frame_motion)                      \
  X(relume::frame::FeatureStage, frame_features)                   \
  X(relume::frame::ComposeStage, frame_compose)                    \
  X(relume::frame::RecallStage, frame_recall)                      \
  X(relume::frame::NeighbourLanesStage, frame_neighbour_lanes)     \
  X(relume::frame::FilterStage, frame_filter)                      \
  X(relume::frame::PlaceStage, frame_places)                       \
  X(relume::frame::HorizonStage, frame_horizons)                   \
  X(relume::frame::SumSurroundingsStage, frame_sum_surroundings)   \
  X(relume::frame::SurroundingLanesStage, frame_surrounding_lanes) \
  X(relume::frame::TakeGainStage, frame_take_gain)                 \
  X(relume::frame::SmoothGainStage, frame_smooth_gain)             \
  X(relume::frame::SteadyGainStage, frame_steady_gain)             \
  X(relume::frame::RelightStage, frame_relight)                    \
  X(relume::frame::ExportStage, frame_export)
