// gramarye._core: the C++ interface, nearly as it is. A run touches Python only for the user's own
// functions; its progress, warnings and wish to stop pass through a Watch, which Python polls.
#include <atomic>
#include <mutex>
#include <system_error>

#include <pybind11/stl.h>

#include "callbacks.hpp"

namespace gramarye::python {
namespace {

namespace py = pybind11;

struct Watch {
  std::atomic<bool> stop = false;
  std::atomic<double> done = 0;
  std::mutex mutex;
  std::vector<std::string> warnings;
};

Result run_watched(Job& job, Watch& watch) {
  job.stop_when([&] { return watch.stop.load(std::memory_order_relaxed); });
  job.on_progress([&](double done) { watch.done = done; });
  job.on_warning([&](std::string_view warning) {
    const std::scoped_lock lock(watch.mutex);
    watch.warnings.emplace_back(warning);
  });
  return job.run();
}

/// A message may quote a file's bytes, whatever they are.
py::str lenient(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

py::list take_warnings(Watch& watch) {
  const std::scoped_lock lock(watch.mutex);
  py::list taken;
  for (const std::string& warning : std::exchange(watch.warnings, {}))
    taken.append(lenient(warning));
  return taken;
}

void with_table(Job& job, std::string_view name,
                std::vector<std::pair<std::string, std::vector<std::string>>> given) {
  std::vector<Job::Column> columns;
  columns.reserve(given.size());
  for (auto& [heading, cells] : given) columns.push_back({std::move(heading), std::move(cells)});
  job.with_table(name, columns);
}

auto tables_of(const Result& result) {
  std::vector<std::tuple<std::string, std::vector<std::string>, decltype(Result::Table::rows)>> all;
  for (auto& [name, columns, rows] : result.tables()) {
    all.emplace_back(std::move(name), std::move(columns), std::move(rows));
  }
  return all;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const BadInput& error) {
    py::set_error(py::module_::import("gramarye").attr("InputError"), lenient(error.what()));
  } catch (const std::system_error& error) {
    // Ctrl-C ends the wait for a FIFO's reader, and is then the exception to raise.
    if (PyErr_CheckSignals() != 0) return;
    py::set_error(PyExc_OSError, py::make_tuple(error.code().value(), lenient(error.what())));
  }
}

void define(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> unlocked;
  py::register_local_exception_translator(translate);
  module.def("version", version);
  module.def("write_file", write_file, unlocked);
  py::class_<Watch>(module, "Watch")
      .def(py::init())
      .def("stop", [](Watch& watch) { watch.stop = true; })
      .def("done", [](const Watch& watch) { return watch.done.load(); })
      .def("take_warnings", take_warnings);
  py::class_<Result>(module, "Result")
      .def_static("read", Result::read, unlocked)
      .def("text", [](const Result& result) { return lenient(result.text()); })
      .def("json", &Result::json, unlocked)
      .def("html", &Result::html, unlocked)
      .def("saved_run", &Result::saved_run, unlocked)
      .def("tables", tables_of, unlocked);
  py::class_<Job>(module, "Job")
      .def(py::init<std::string_view>())
      .def("with_value", [](Job& job, std::string_view name,
                            std::string value) { job.with(name, std::move(value)); })
      .def("with_text",
           [](Job& job, std::string_view name, std::string text, std::string title) {
             job.with_text(name, std::move(text), std::move(title));
           })
      .def("with_table", with_table, unlocked)
      .def("with_primitive", add_primitive)
      .def("with_likelihood", add_likelihood)
      .def("run", run_watched, unlocked);
}

}  // namespace
}  // namespace gramarye::python

PYBIND11_MODULE(_core, module) { gramarye::python::define(module); }
