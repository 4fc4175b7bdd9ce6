// The options that messages from below jobs/ can name. Those layers spell no option themselves, and
// the command line declares each of these by its constant, so the two cannot drift apart.
#pragma once

namespace gramarye::option {

inline constexpr const char* kBudget = "--budget";
inline constexpr const char* kCategorical = "--categorical";
inline constexpr const char* kColumns = "--columns";
inline constexpr const char* kContext = "--context";
inline constexpr const char* kEncoding = "--encoding";
inline constexpr const char* kEngine = "--engine";
inline constexpr const char* kFeatures = "--features";
inline constexpr const char* kId = "--id";
inline constexpr const char* kIgnore = "--ignore";
inline constexpr const char* kJoin = "--join";
inline constexpr const char* kLabel = "--label";
inline constexpr const char* kMaxNodes = "--max-nodes";
inline constexpr const char* kMissing = "--missing";
inline constexpr const char* kNoFeedback = "--no-feedback";
inline constexpr const char* kNumeric = "--numeric";
inline constexpr const char* kOneVsRest = "--one-vs-rest";
inline constexpr const char* kPlugin = "--plugin";
inline constexpr const char* kPositive = "--positive";
inline constexpr const char* kRelabel = "--relabel";
inline constexpr const char* kRepeats = "--repeats";
inline constexpr const char* kSceneLabels = "--scene-labels";
inline constexpr const char* kSkipLines = "--skip-lines";
inline constexpr const char* kSplit = "--split";
inline constexpr const char* kStart = "--start";
inline constexpr const char* kTrial = "--trial";
inline constexpr const char* kWhere = "--where";

}  // namespace gramarye::option
