// Makes a plugin's C functions look like any other primitive or likelihood. Nothing may be thrown
// across the plugin's frames, so faults are recorded and thrown once its call has returned.
#pragma once

#include <gramarye/plugin.h>

#include "semantics/registry.hpp"

namespace gramarye {

/// The first fault in a call to a plugin, whether the plugin reported it or something threw.
struct PluginFault {
  std::optional<std::string> message;

  void report(const char* why) {
    if (!message) message = why != nullptr ? why : "no reason was given";
  }

  template <class Action>
  void guard(const Action& action) {
    try {
      action();
    } catch (const std::exception& error) {
      report(error.what());
    } catch (...) {
      report("it threw an exception");
    }
  }
};

/// These take ownership of the plugin's state at once, and throw InputError if the description is
/// faulty.
Primitive adopt_function(const gramarye_function& function, const Registry& registry);
LikelihoodInfo adopt_likelihood(const gramarye_likelihood& likelihood);

/// Sets up, with no options, a plugin that is part of the calling program.
void add_linked_plugin(Registry& registry, const std::string& name,
                       const std::function<void(gramarye_host*)>& set_up);

/// Throws InputError unless a grammar could write `name`; `what` says whose name it is.
std::string checked_name(const char* name, std::string_view what);

}  // namespace gramarye
