// Each job's result as a document, and as text for a person at a terminal. A document refers to its
// result, and only its key "timing" differs between two runs of one command. The text has the main
// findings on about one screen, without the warnings, which belong on standard error.
#pragma once

#include "jobs/results/document.hpp"

namespace gramarye {

struct CheckResult;
struct CompareResult;
struct CurveResult;
struct FitResult;
struct InferResult;
struct PredictResult;
struct Problem;
struct ReproduceResult;
struct ScoreResult;
struct SimulateResult;
struct StimuliResult;

ResultDocument document_of(const CheckResult& result);
ResultDocument document_of(const CompareResult& result);
ResultDocument document_of(const CurveResult& result);
ResultDocument document_of(const FitResult& result, bool draws = false);
ResultDocument document_of(const PredictResult& result);
ResultDocument document_of(const ReproduceResult& result);
ResultDocument document_of(const ScoreResult& result);
ResultDocument document_of(const StimuliResult& result);
/// With its `problem` it has the draws, the traces and the trees of the best rules too. They are
/// too long to read, and printing thousands of formulas can outlast a short run.
ResultDocument document_of(const InferResult& result, const Problem* problem = nullptr);
/// These leave a place for the table that is streamed: "responses", and "draws" from the prior.
ResultDocument document_of(const SimulateResult& result);
ResultDocument sample_document(const Problem& problem, std::uint64_t seed);

std::string to_text(const CheckResult& result);
std::string to_text(const CompareResult& result);
std::string to_text(const CurveResult& result);
std::string to_text(const FitResult& result);
std::string to_text(const InferResult& result);
std::string to_text(const PredictResult& result);
std::string to_text(const ReproduceResult& result);
std::string to_text(const ScoreResult& result);
std::string to_text(const StimuliResult& result);

}  // namespace gramarye
