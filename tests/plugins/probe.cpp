// A plugin that uses every part of the interface, and misbehaves on request. With PROBE_ENTRY it
// is instead a library whose entry point is wrong.
#ifdef PROBE_ENTRY

#include <gramarye/plugin.h>

extern "C" __attribute__((visibility("default"))) const gramarye_plugin* PROBE_ENTRY() {
  static const gramarye_plugin described{GRAMARYE_PLUGIN_VERSION + 1, "future", nullptr};
  return &described;
}

#else

#include <gramarye/plugin.hpp>

using gramarye::plugin::Data;
using gramarye::plugin::Output;

GRAMARYE_PLUGIN(probe, host) {
  const std::string fault = host.text_option("fault").value_or("");
  if (fault == "throw") throw std::runtime_error("asked to throw");
  if (fault == "function") host.primitive("sqrt", [](int n) { return n; });
  if (fault == "name") host.primitive("two words", [] { return 1; });

  host.primitive("half", [](int n) { return n % 2 == 0 ? std::optional(n / 2) : std::nullopt; });
  host.primitive("twice", [](const std::string& text, bool on) { return on ? text + text : text; });
  host.primitive("fussy", [](double r) { return r < 3 ? r : throw std::domain_error("too big"); });
  host.domain("up_to", [](std::size_t n) { return std::vector<double>(n, 0.5); });
  host.likelihood(fault == "likelihood" ? "outlier" : "weighted", Output::real,
                  {{"scale", 1, 0, 10}}, [](const Data& data) {
                    return [weights = data.numbers("weight"), seen = data.observations(),
                            scale = data.parameter(0)](const double* values) {
                      double sum = 0;
                      for (const auto& one : seen) {
                        sum -= weights[one.object] * std::abs(values[one.object] - one.label);
                      }
                      return scale * sum;
                    };
                  });
  host.likelihood("first_class", Output::classes, {}, [](const Data&) {
    return [](const double* values) { return values[0] < 0 ? -HUGE_VAL : -values[0]; };
  });
}

#endif
