// What each operation adds to a count of work, such as Evaluator::work.
//
// Work is counted from the operations done and never read from a clock, so that a budget ends a run
// at the same step on every machine. One unit is meant to be about a nanosecond of one core. The
// costs are estimates: those of the evaluators were calibrated against measured running time, and
// the default budget of 5e10 units takes about 50 seconds.
//
// Counts of work decide the mixture of moves, the length of a round and when a run stops, so
// changing a cost changes what a seed gives. A primitive's own cost is declared with the primitive.
#pragma once

#include <cstdint>

namespace gramarye::cost {

/// The cost of an operation on some items: `fixed`, and `each` for every `per` of them.
struct Linear {
  std::uint64_t fixed = 0;
  std::uint64_t each = 1;
  std::uint64_t per = 1;

  constexpr std::uint64_t operator()(std::uint64_t items) const {
    return fixed + each * items / per;
  }
};

// Moves.
inline constexpr std::uint64_t kChooseMove = 10;
inline constexpr Linear kStep{.fixed = 130, .each = 15};  // changes to the production counts
inline constexpr Linear kCopyTree{.each = 1};             // nodes
inline constexpr Linear kMarkStale{.each = 4};            // stale nodes
inline constexpr Linear kGrowByWeights{.each = 8};        // new nodes
inline constexpr Linear kGuessSite{.each = 4};            // guesses
inline constexpr Linear kScanForSite{.per = 2};           // nodes passed
inline constexpr Linear kBulkCopy{.each = 3};             // nodes
inline constexpr Linear kBulkChange{.each = 60};          // nodes inserted or deleted
inline constexpr Linear kGibbsCandidates{.fixed = 200, .each = 35};  // candidates
inline constexpr Linear kReorder{.fixed = 100, .each = 20};          // nodes

// Engines.
inline constexpr std::uint64_t kRecordVisit = 200;
inline constexpr Linear kSwapRound{.each = 20};                   // rungs of the ladder
inline constexpr Linear kDrawFromPrior{.fixed = 15, .each = 15};  // nodes
inline constexpr Linear kMoveParticle{.fixed = 150, .each = 5};   // nodes
inline constexpr std::uint64_t kForestEdge = 200;
inline constexpr std::uint64_t kForestSplit = 20;
inline constexpr Linear kForestMeaning{.each = 16};  // nodes of the tree that is kept for it

// The search for programs.
inline constexpr Linear kListTree{.fixed = 20, .each = 4};  // nodes
inline constexpr std::uint64_t kKeepMeaning = 40;
inline constexpr Linear kMutate{.fixed = 120, .each = 8};  // nodes

// Sums over meanings.
inline constexpr Linear kGraphEdge{.fixed = 50, .per = 2};        // nodes of its tree
inline constexpr Linear kGraphMeaning{.fixed = 150, .each = 16};  // nodes of the tree that is kept
inline constexpr Linear kSweepFactor{.each = 2, .per = 3};        // factors, in all lanes
inline constexpr Linear kSweepMeaning{.each = 20};                // meanings, in all lanes
inline constexpr Linear kWeighRoots{.each = 5};                   // roots, in all lanes
inline constexpr Linear kProposeSplit{.fixed = 25, .each = 7};    // components of the proposal
inline constexpr Linear kDrawByMass{.fixed = 50, .each = 12};     // nodes
inline constexpr Linear kReadFactor{.per = 2};                    // factors passed over
inline constexpr Linear kRecordDraw{.each = 12};                  // nodes
inline constexpr Linear kWeighClass{.each = 40};                  // classes of a summed prior
/// Drawing and recording a tree of a usual size.
inline constexpr double kTypicalTree = 3000;

// The evaluator for at most 64 objects.
inline constexpr Linear kWordRenew{.fixed = 6, .each = 3};      // stale nodes
inline constexpr Linear kWordOption{.fixed = 1, .per = 2};      // bytes of a value
inline constexpr Linear kWordStatistics{.fixed = 5, .per = 2};  // objects
inline constexpr std::uint64_t kWordNoise = 5;

// The walk over a tree, on bit planes or on columns.
inline constexpr std::uint64_t kWalkCall = 10;
inline constexpr std::uint64_t kWalkJob = 60;
inline constexpr Linear kWalkHash{.each = 4};                            // stale nodes
inline constexpr Linear kPlaneGate{.fixed = 4, .per = 5};                // words
inline constexpr Linear kPlaneFingerprint{.fixed = 10, .per = 2};        // words
inline constexpr Linear kPlaneDifference{.per = 2};                      // words
inline constexpr Linear kPlaneOption{.fixed = 10, .each = 3, .per = 2};  // work of one score
inline constexpr Linear kColumnFingerprint{.fixed = 10, .each = 1};      // words
inline constexpr Linear kTextFingerprint{.fixed = 10, .each = 15};       // words

// Instructions on columns. Each costs kInstruction as well.
inline constexpr std::uint64_t kInstruction = 10;
inline constexpr Linear kLiftPlanes{.each = 3};          // planes
inline constexpr Linear kLiftWords{.per = 4};            // words
inline constexpr Linear kLogic{.per = 3};                // words
inline constexpr Linear kArithmetic{.per = 2};           // cells
inline constexpr Linear kModulo{.each = 5};              // cells
inline constexpr Linear kComparePlanes{.each = 8};       // planes
inline constexpr Linear kCompareCells{.per = 2};         // cells
inline constexpr Linear kCall{.each = 1};                // cells, besides the primitive's own cost
inline constexpr Linear kFold{.each = 1};                // cells or words, times slots
inline constexpr Linear kChooseBits{.per = 2};           // words
inline constexpr Linear kFilter{.each = 10};             // cells times slots
inline constexpr Linear kRelated{.each = 25};            // cells
inline constexpr Linear kOtherInstruction{.each = 2};    // cells
inline constexpr Linear kIntern{.fixed = 30, .per = 4};  // bytes
inline constexpr Linear kReadList{.each = 1};            // items
inline constexpr Linear kTextToPlugin{.each = 4};        // bytes
inline constexpr std::uint64_t kPluginPrimitive = 20;    // for each cell

// Rules that give leaves.
inline constexpr Linear kSplit{.fixed = 40, .per = 3};                   // words
inline constexpr Linear kCopyCondition{.fixed = 10, .each = 4};          // nodes
inline constexpr std::uint64_t kLeafClass = 10;                          // besides its tally
inline constexpr Linear kLeafNumbers{.fixed = 40, .each = 3, .per = 2};  // objects

// The interpreter.
inline constexpr Linear kProgramRun{.fixed = 12, .each = 3};  // instructions
inline constexpr std::uint64_t kProgramPrimitive = 20;
inline constexpr std::uint64_t kImage = 20;
inline constexpr std::uint64_t kFindCall = 15;
inline constexpr std::uint64_t kCacheCall = 150;
inline constexpr std::uint64_t kOpenCall = 120;
inline constexpr std::uint64_t kTakeChoice = 50;
inline constexpr Linear kMergeRuns{.each = 35};              // runs
inline constexpr Linear kReuseWord{.fixed = 30, .each = 2};  // nodes and objects
inline constexpr Linear kHashList{.each = 2};                // items

// A job's forecast for one node of a rule on a table, besides one for each word or cell.
inline constexpr double kNodeOnObjects = 20;

/// Besides its score, for each value that a shown threshold could have.
inline constexpr Linear kWeighThreshold{.fixed = 200, .each = 60};  // nodes

// Likelihoods, for one score.
inline constexpr std::uint64_t kTally = 5;
inline constexpr Linear kTallyPiece{.fixed = 2, .per = 4};  // words
inline constexpr std::uint64_t kIntegratedNoise = 80;
inline constexpr std::uint64_t kTwoSidedNoise = 40;
inline constexpr Linear kCategorical{.fixed = 40, .each = 1};         // labels
inline constexpr Linear kGaussian{.fixed = 20, .each = 3, .per = 2};  // targets
inline constexpr std::uint64_t kMatchValue = 8;
inline constexpr Linear kEditDistance{.fixed = 40, .each = 3, .per = 2};  // cells of its table
inline constexpr Linear kPrefixOutcomes{.each = 70};                      // outcomes
inline constexpr Linear kPrefixTree{.fixed = 30, .each = 3};              // its nodes
inline constexpr Linear kLabelChances{.fixed = 30, .each = 18};           // labels
inline constexpr Linear kReferents{.fixed = 50, .each = 10};              // objects
inline constexpr Linear kPluginScore{.fixed = 50, .each = 5};  // objects and observations

// Adding up one tree's predictions.
inline constexpr Linear kPredictNumbers{.each = 3};                 // objects
inline constexpr Linear kPredictClasses{.each = 8};                 // objects
inline constexpr Linear kPredictValues{.fixed = 100, .each = 200};  // rows
inline constexpr Linear kPredictLeaves{.fixed = 100, .each = 2};    // statistics
inline constexpr Linear kPredictWords{.each = 5};                   // words
inline constexpr Linear kAddToSums{.each = 1};                      // objects

}  // namespace gramarye::cost
