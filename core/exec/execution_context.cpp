#include "core/exec/execution_context.hpp"

#include <algorithm>
#include <iterator>

#include "core/exec/archive.hpp"
#include "grammar/error.hpp"

namespace gramarye {

PieceFault PieceFault::caught(std::size_t index) {
  try {
    throw;
  } catch (const InputError& error) {
    return {index, Kind::input, error.what(), std::current_exception()};
  } catch (const std::bad_alloc&) {
    return {index, Kind::memory, {}, std::current_exception()};
  } catch (const std::exception& error) {
    return {index, Kind::other, error.what(), std::current_exception()};
  } catch (...) {
    return {index, Kind::other, "an unknown exception", std::current_exception()};
  }
}

void PieceFault::raise() const {
  if (original) std::rethrow_exception(original);
  if (kind == Kind::input) throw InputError(message);
  if (kind == Kind::memory) throw std::bad_alloc();
  throw std::runtime_error(message);
}

void TaskResults::fail(PieceFault other) {
  if (!fault || other.index < fault->index) fault = std::move(other);
}

TaskResults ExecutionContext::pool(const std::string& key, TaskResults own) {
  if (!shared()) return own;
  const std::vector<std::string> outcomes =
      network->exchange(key, ranks, to_bytes(own.results, own.fault, own.halt));
  TaskResults all;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    TaskResults outcome;
    if (i == position()) {
      std::swap(outcome, own);
    } else {
      load_bytes(outcomes[i], outcome.results, outcome.fault, outcome.halt);
    }
    std::ranges::move(outcome.results, std::back_inserter(all.results));
    if (outcome.fault) all.fail(std::move(*outcome.fault));
    all.halt = std::max(all.halt, outcome.halt);
  }
  if (all.halt == Stop::interrupted) interrupted = true;
  return all;
}

std::shared_ptr<ExecutionContext> context_of(const Monitor& monitor) {
  return monitor.context ? monitor.context : std::make_shared<ExecutionContext>();
}

Monitor place_monitor(Monitor monitor, std::shared_ptr<ExecutionContext> context) {
  if (context->shared()) {
    context->alarm = std::move(monitor.interrupted);
    monitor.interrupted = [context] { return context->interrupted.load(); };
  }
  monitor.context = std::move(context);
  return monitor;
}

bool alarmed(const Monitor& monitor) {
  if (!monitor.interrupted) return false;
  return monitor.interrupted() ||
         (monitor.context && monitor.context->alarm && monitor.context->alarm());
}

}  // namespace gramarye
