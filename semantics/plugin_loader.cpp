// Finds, opens and sets up plugins. A grammar gives only a name, which is looked for in folders
// that the user controls, so opening a stranger's grammar runs no code of theirs.
#include <algorithm>
#include <deque>
#include <filesystem>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>
#include <fmt/format.h>

#include "grammar/option.hpp"
#include "semantics/plugin_calls.hpp"

namespace gramarye {

struct Plugin {
  std::string name;
  std::filesystem::path path;
  boost::dll::shared_library library;
  const gramarye_plugin* entry = nullptr;
  /// The options that it was set up with, once it has been.
  std::optional<std::vector<Argument>> options;
};

namespace {

namespace fs = std::filesystem;

constexpr const char* kEntryPoint = "gramarye_plugin_entry";

std::shared_ptr<Plugin> open_plugin(const fs::path& path, const Place& place) {
  const auto refusal = [&](std::string_view why, std::string_view hint) {
    return InputError(place, fmt::format("cannot load the plugin {}: {}", path.string(), why),
                      hint);
  };
  auto plugin = std::make_shared<Plugin>();
  std::error_code error;
  plugin->path = fs::canonical(path, error);
  if (error || !fs::is_regular_file(plugin->path, error)) {
    throw refusal("there is no such file", "give the path of a shared library, such as ./mine.so");
  }
  try {
    plugin->library.load(plugin->path, boost::dll::load_mode::rtld_now);
  } catch (const std::system_error& failure) {
    throw refusal(failure.what(), "a plugin is a shared library, built with -shared -fPIC");
  }
  if (plugin->library.has(kEntryPoint)) {
    plugin->entry = plugin->library.get<const gramarye_plugin*()>(kEntryPoint)();
  }
  if (plugin->entry == nullptr) {
    throw refusal(fmt::format("it has no `{}`", kEntryPoint),
                  "define it with GRAMARYE_PLUGIN, from <gramarye/plugin.hpp>");
  }
  if (plugin->entry->version < 1 || plugin->entry->version > GRAMARYE_PLUGIN_VERSION) {
    throw refusal(fmt::format("it was built for version {} of the plugin interface, and this "
                              "program has version {}",
                              plugin->entry->version, GRAMARYE_PLUGIN_VERSION),
                  "build it again with this program's headers");
  }
  if (plugin->entry->set_up == nullptr) throw refusal("it has no `set_up` function", "");
  plugin->name = checked_name(plugin->entry->name, "plugin");
  return plugin;
}

std::shared_ptr<Plugin> find_plugin(const Directive& directive,
                                    std::span<const std::string> folders) {
  const std::string name = checked_name(directive.name.c_str(), "plugin");
  std::vector<std::string> others;
  for (const std::string& folder : folders) {
    std::error_code error;
    const fs::path path = fs::path(folder) / (name + ".so");
    if (folder.empty()) continue;
    if (fs::exists(path, error)) {
      std::shared_ptr<Plugin> plugin = open_plugin(path, directive.place);
      if (plugin->name == name) return plugin;
      throw InputError(directive.place,
                       fmt::format("{} calls itself `{}`", path.string(), plugin->name),
                       "a plugin's file must have the plugin's name");
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      if (entry.path().extension() == ".so") others.push_back(entry.path().stem().string());
    }
  }
  std::ranges::sort(others);
  const std::string near = did_you_mean(name, others);
  throw InputError(
      directive.place, fmt::format("there is no plugin `{}`", name),
      near.empty()
          ? fmt::format("load it with {} FILE, or put {}.so in a folder of GRAMARYE_PLUGIN_PATH",
                        option::kPlugin, name)
          : near);
}

/// The host's side of one plugin's set-up.
class SetUp : public gramarye_host {
 public:
  SetUp(Registry& registry, const Directive& directive, Registry::Locate locate)
      : gramarye_host{GRAMARYE_PLUGIN_VERSION,
                      on_type,
                      on_function,
                      on_likelihood,
                      on_number,
                      on_text,
                      on_file,
                      on_fail},
        registry_(registry),
        directive_(directive),
        locate_(std::move(locate)) {}

  void run(const std::function<void(gramarye_host*)>& set_up) {
    guarded(this, [&](SetUp&) { set_up(this); });
    for (const Argument& option : directive_.arguments) {
      if (std::ranges::count(asked_, option.name) > 0) continue;
      // After a fault the plugin may not have asked for all of its options, so an unknown one is
      // reported only if it looks like a misspelling, which is probably the fault's cause.
      if (fault_.message && did_you_mean(option.name, asked_).empty()) continue;
      throw InputError(
          option.place,
          fmt::format("the plugin `{}` has no option `{}`", directive_.name, option.name),
          suggest(option.name, asked_));
    }
    if (fault_.message) {
      throw InputError(directive_.place, fmt::format("the plugin `{}` could not start: {}",
                                                     directive_.name, *fault_.message));
    }
  }

 private:
  template <class Action>
  static void guarded(gramarye_host* host, const Action& action) {
    auto& self = static_cast<SetUp&>(*host);
    self.fault_.guard([&] { action(self); });
  }

  /// The option's value, if it was given.
  const Value* ask(const char* name, bool text) {
    const std::string& key = asked_.emplace_back(checked_name(name, "plugin option"));
    const auto found = std::ranges::find(directive_.arguments, key, &Argument::name);
    if (found == directive_.arguments.end()) return nullptr;
    const Value& value = found->value;
    if (value.type.depth == 0 && (value.type.kind == Kind::text) == text) return &value;
    throw InputError(fmt::format("its option `{}` must be {}, not {}", key,
                                 text ? "text" : "a number", to_string(value)));
  }

  static void on_type(gramarye_host* host, const char* name) {
    guarded(host, [&](SetUp& self) { self.registry_.add_type(checked_name(name, "type")); });
  }
  static void on_function(gramarye_host* host, const gramarye_function* function) {
    guarded(host, [&](SetUp& self) {
      self.registry_.add_primitive(adopt_function(*function, self.registry_));
    });
  }
  static void on_likelihood(gramarye_host* host, const gramarye_likelihood* likelihood) {
    guarded(host,
            [&](SetUp& self) { self.registry_.add_likelihood(adopt_likelihood(*likelihood)); });
  }
  static double on_number(gramarye_host* host, const char* name, double number) {
    guarded(host, [&](SetUp& self) {
      if (const Value* value = self.ask(name, false)) number = value->number;
    });
    return number;
  }
  static const char* on_text(gramarye_host* host, const char* name) {
    const char* text = nullptr;
    guarded(host, [&](SetUp& self) {
      if (const Value* value = self.ask(name, true)) text = value->text.c_str();
    });
    return text;
  }
  static const char* on_file(gramarye_host* host, const char* name) {
    const char* path = on_text(host, name);
    if (path == nullptr) return nullptr;
    guarded(host, [&](SetUp& self) {
      path = self.paths_.emplace_back(self.locate_ ? self.locate_(path) : path).c_str();
    });
    return path;
  }
  static void on_fail(gramarye_host* host, const char* message) {
    static_cast<SetUp&>(*host).fault_.report(message);
  }

  Registry& registry_;
  const Directive& directive_;
  Registry::Locate locate_;
  std::vector<std::string> asked_;
  std::deque<std::string> paths_;
  PluginFault fault_;
};

Plugin* named(const std::vector<std::shared_ptr<Plugin>>& plugins, const std::string& name) {
  const auto found = std::ranges::find(plugins, name, &Plugin::name);
  return found == plugins.end() ? nullptr : found->get();
}

}  // namespace

void add_linked_plugin(Registry& registry, const std::string& name,
                       const std::function<void(gramarye_host*)>& set_up) {
  SetUp(registry, {name}, {}).run(set_up);
}

void Registry::load_plugin_file(const std::string& path) {
  std::shared_ptr<Plugin> plugin = open_plugin(path, {});
  const Plugin* earlier = named(plugins_, plugin->name);
  if (earlier == nullptr) {
    plugins_.push_back(std::move(plugin));
  } else if (earlier->path != plugin->path) {
    throw InputError(fmt::format("two plugins are called `{}`: {} and {}", plugin->name,
                                 earlier->path.string(), path),
                     "load only one of them");
  }
}

void Registry::use(const Directive& directive, std::span<const std::string> folders,
                   const Locate& locate) {
  Plugin* plugin = named(plugins_, directive.name);
  if (plugin == nullptr) plugin = plugins_.emplace_back(find_plugin(directive, folders)).get();
  if (!plugin->options) {
    plugin->options = directive.arguments;
    return SetUp(*this, directive, locate).run(plugin->entry->set_up);
  }
  if (!std::ranges::is_permutation(*plugin->options, directive.arguments)) {
    throw InputError(
        directive.place,
        fmt::format("the plugin `{}` is already in use with other options", plugin->name),
        "give it the same options everywhere");
  }
}

void Registry::finish_plugins() {
  for (const std::shared_ptr<Plugin>& plugin : plugins_) {
    if (!plugin->options) use({plugin->name}, {}, {});
  }
}

}  // namespace gramarye
