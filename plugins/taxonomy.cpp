// Word learning over a tree of kinds, after Xu & Tenenbaum (2007): a word means one node, distinct
// nodes are likelier meanings, and examples are drawn from within the node. A likelihood sees only
// a rule's extension, so the height of a rule is that of the lowest node that covers its objects.
#include <algorithm>
#include <fstream>
#include <iomanip>
#include <map>
#include <memory>
#include <sstream>

#include <gramarye/plugin.hpp>

namespace {

using gramarye::plugin::Data;
using gramarye::plugin::Score;

struct Node {
  std::string name;
  std::string parent_name;
  double height = 0;
  bool basic = false;
  std::size_t line = 0;
  /// Nodes are kept in preorder, so a node's descendants are those after it and before `end`.
  std::size_t parent = 0;
  std::size_t end = 0;
};

class Taxonomy {
 public:
  explicit Taxonomy(std::string path) : path_(std::move(path)) { arrange(read()); }

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

  [[nodiscard]] std::size_t find(std::string_view name) const {
    const auto found = places_.find(name);
    if (found != places_.end()) return found->second;
    throw std::runtime_error("there is no node `" + std::string(name) + "` in " + path_);
  }
  [[nodiscard]] bool covers(std::size_t node, std::size_t other) const {
    return node <= other && other < nodes_[node].end;
  }
  /// How far a node lies below its parent; 0 for the root.
  [[nodiscard]] double gap(const Node& node) const {
    return nodes_[node.parent].height - node.height;
  }

 private:
  [[noreturn]] void refuse(const Node& node, const std::string& why) const {
    throw std::runtime_error(path_ + ":" + std::to_string(node.line) + ": " + why);
  }

  [[nodiscard]] std::vector<Node> read() const {
    std::ifstream file(path_);
    if (!file) throw std::runtime_error("cannot read " + path_);
    std::vector<Node> nodes;
    std::string text;
    for (std::size_t line = 1; std::getline(file, text); ++line) {
      constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
      if (line == 1 && text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
      std::istringstream fields(text);
      const auto finished = [&] { return (fields >> std::ws).eof() || fields.peek() == '#'; };
      if (finished()) continue;
      Node node{.line = line};
      std::string mark;
      const bool complete = static_cast<bool>(fields >> std::quoted(node.name) >>
                                              std::quoted(node.parent_name) >> node.height);
      node.basic = complete && !finished() && fields >> mark;
      if (!complete || node.height < 0 || (node.basic && mark != "basic") || !finished()) {
        refuse(node, "expected a node, its parent, a height of 0 or more, and optionally `basic`");
      }
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

  void arrange(const std::vector<Node>& listed) {
    std::map<std::string, std::vector<const Node*>> children = {{"-", {}}};
    for (const Node& node : listed) {
      if (!children.try_emplace(node.name).second) refuse(node, "`" + node.name + "` is taken");
    }
    for (const Node& node : listed) {
      const auto parent = children.find(node.parent_name);
      if (parent == children.end()) refuse(node, "there is no node `" + node.parent_name + "`");
      parent->second.push_back(&node);
    }
    std::vector<const Node*> pending = children["-"];
    if (pending.empty()) throw std::runtime_error(path_ + " has no root, whose parent is `-`");
    if (pending.size() > 1) refuse(*pending[1], "a second root; give both a common parent");
    while (!pending.empty()) {
      Node& node = nodes_.emplace_back(*pending.back());
      pending.pop_back();
      places_[node.name] = nodes_.size() - 1;
      node.end = nodes_.size();
      if (nodes_.size() > 1) node.parent = find(node.parent_name);
      if (gap(node) < 0) refuse(node, "`" + node.name + "` is higher than its parent");
      pending.insert(pending.end(), children[node.name].rbegin(), children[node.name].rend());
    }
    for (const Node& node : listed) {
      if (!places_.contains(node.name)) refuse(node, "the parents of this node form a cycle");
    }
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      nodes_[node->parent].end = std::max(nodes_[node->parent].end, node->end);
    }
  }

  std::string path_;
  std::vector<Node> nodes_;
  std::map<std::string, std::size_t, std::less<>> places_;
};

/// (1 / (height + epsilon))^n for n positive examples, if the rule agrees with every label.
class HeightLikelihood {
 public:
  HeightLikelihood(std::shared_ptr<const Taxonomy> tree, const std::string& column,
                   const Data& data)
      : tree_(std::move(tree)), epsilon_(data.parameter(0)), observations_(data.observations()) {
    const auto kinds = data.texts(column);
    for (std::size_t object = 0; object < kinds.size(); ++object) {
      if (kinds[object]) attached_.emplace_back(object, tree_->find(*kinds[object]));
    }
  }

  Score operator()(const double* holds) const {
    const double log_size = std::log(height(holds) + epsilon_);
    Score score;
    for (const auto& seen : observations_) {
      if (holds[seen.object] != seen.label) ++score.impossible;
      score.log_likelihood -= seen.label * log_size;
    }
    return score;
  }

 private:
  double height(const double* holds) const {
    std::optional<std::size_t> cover;
    for (const auto& [object, node] : attached_) {
      if (holds[object] != 1) continue;
      if (!cover) cover = node;
      while (!tree_->covers(*cover, node)) cover = tree_->nodes()[*cover].parent;
    }
    return tree_->nodes()[cover.value_or(0)].height;
  }

  std::shared_ptr<const Taxonomy> tree_;
  double epsilon_;
  std::vector<gramarye::plugin::Observation> observations_;
  /// Objects, each with its node.
  std::vector<std::pair<std::size_t, std::size_t>> attached_;
};

}  // namespace

GRAMARYE_PLUGIN(taxonomy, host) {
  const std::optional<std::string> path = host.file_option("tree");
  const std::string column = host.text_option("column").value_or("kind");
  const double bonus = host.number_option("basic_bonus", 1);
  if (!path) throw std::runtime_error("it needs a tree: use taxonomy(tree = \"FILE\");");
  if (!(bonus > 0) || std::isinf(bonus)) throw std::runtime_error("`basic_bonus` must be above 0");
  const auto tree = std::make_shared<const Taxonomy>(*path);

  host.domain("taxonomy_nodes", [tree] {
    std::vector<std::string> names;
    for (const Node& node : tree->nodes()) {
      if (tree->gap(node) > 0) names.push_back(node.name);
    }
    return names;
  });
  host.primitive("taxonomy_weight", [tree, bonus](std::string_view name) {
    const Node& node = tree->nodes()[tree->find(name)];
    return tree->gap(node) * (node.basic ? bonus : 1);
  });
  host.primitive("is_a", [tree](std::string_view kind, std::string_view node) {
    return tree->covers(tree->find(node), tree->find(kind));
  });
  host.likelihood(
      "taxonomy_size", gramarye::plugin::Output::boolean, {{"epsilon", 0.05, 1e-12, 1e12}},
      [tree, column](const Data& data) { return HeightLikelihood(tree, column, data); });
}
