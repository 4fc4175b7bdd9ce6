#include "core/exec/venue.hpp"

#include <algorithm>
#include <iterator>

#include "core/exec/archive.hpp"
#include "grammar/error.hpp"

namespace gramarye {

template <class Archive>
void serialize(Archive& archive, PieceFault& fault) {
  archive(fault.index, fault.kind, fault.message);
}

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

void Haul::fail(PieceFault other) {
  if (!fault || other.index < fault->index) fault = std::move(other);
}

Haul Venue::pool(const std::string& key, Haul own) {
  if (!shared()) return own;
  const std::vector<std::string> hauls =
      network->exchange(key, ranks, to_bytes(own.results, own.fault, own.halt));
  Haul all;
  for (std::size_t i = 0; i < hauls.size(); ++i) {
    Haul haul;
    if (i == seat()) {
      std::swap(haul, own);
    } else {
      load_bytes(hauls[i], haul.results, haul.fault, haul.halt);
    }
    std::ranges::move(haul.results, std::back_inserter(all.results));
    if (haul.fault) all.fail(std::move(*haul.fault));
    all.halt = std::max(all.halt, haul.halt);
  }
  if (all.halt == Stop::interrupted) interrupted = true;
  return all;
}

std::shared_ptr<Venue> venue_of(const Monitor& monitor) {
  return monitor.venue ? monitor.venue : std::make_shared<Venue>();
}

Monitor place_monitor(Monitor monitor, std::shared_ptr<Venue> venue) {
  if (venue->shared()) {
    venue->alarm = std::move(monitor.interrupted);
    monitor.interrupted = [venue] { return venue->interrupted.load(); };
  }
  monitor.venue = std::move(venue);
  return monitor;
}

bool alarmed(const Monitor& monitor) {
  if (!monitor.interrupted) return false;
  return monitor.interrupted() || (monitor.venue && monitor.venue->alarm && monitor.venue->alarm());
}

}  // namespace gramarye
