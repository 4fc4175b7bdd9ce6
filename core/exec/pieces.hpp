// Independent pieces of work that give bytes (core/exec/archive.hpp makes them). Behind these two
// calls are threads, the checkpoint and the ranks of a cluster.
//
// Every rank runs the same program, and so does a run that resumes: a piece is known by the number
// of its call among those made with one Monitor and its copies, and by its index. So a piece must
// hand back all that it found in its bytes, since it may run elsewhere or not at all; and code
// between calls may branch on results and on Monitor::interrupted, which ranks agree on, but not on
// the clock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/engine.hpp"

namespace gramarye {

/// What a piece may use, and passes on to run_engine or to a nested call.
struct Resources {
  Monitor monitor;
  std::uint32_t threads = 1;
  /// About how many pieces, this one first, are still to run here one after another. A piece should
  /// take no more than one such part of the time that is left.
  std::size_t turns = 1;
};

using Piece = std::function<std::string(std::size_t index, const Resources& resources)>;

/// The bytes of pieces 0 to count - 1, in order. `compute` is called from several threads at once;
/// a single piece gets all the threads and ranks. Progress is reported on the calling thread.
///
/// The exception of the lowest-numbered piece that throws is rethrown, on every rank. After an
/// interrupt every piece is still called and should soon return, but none is checkpointed.
std::vector<std::string> run_pieces(const Monitor& monitor, std::uint32_t threads,
                                    std::size_t count, const Piece& compute);

/// The same for small work that is repeated many times, such as the terms of a likelihood inside an
/// optimiser. It is never checkpointed and reports no progress.
std::vector<std::string> share_pieces(const Monitor& monitor, std::uint32_t threads,
                                      std::size_t count, const Piece& compute);

}  // namespace gramarye
