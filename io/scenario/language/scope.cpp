#include "io/scenario/language/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "core/expressions/lexer.h"
#include "io/scenario/limits.h"

namespace physim::language {
namespace {

using yaml::Node;

// Finds the keys that lead to a node, which is known by its address. Nothing is kept for this until an error needs it.
class PathSearch {
 public:
  explicit PathSearch(const Node& target) : target_(target) {}

  // As ".shape.radius". A key's path is that of its map.
  std::optional<std::string> from(const Node& node, std::size_t depth = 0) {
    if (&node == &target_) return "";
    const std::span<const Node> children = node.children();
    if (children.empty() || depth > limits::nesting) return std::nullopt;
    const bool has_collections =
        std::any_of(children.begin(), children.end(), [](const Node& child) { return !child.children().empty(); });
    if (has_collections && !visited_.insert(node.contents).second) return std::nullopt;
    for (std::size_t i = 0; i < children.size(); ++i) {
      const std::optional<std::string> rest = from(children[i], depth + 1);
      if (!rest) continue;
      if (node.is_list()) return fmt::format(".{}{}", i, *rest);
      return i % 2 == 0 ? "" : fmt::format(".{:.60}{}", children[i - 1].text(), *rest);
    }
    return std::nullopt;
  }

 private:
  const Node& target_;
  std::unordered_set<const void*> visited_;
};

// The scenario's own keys, with the long lists last.
std::string path_from_root(const Node& root, const Node& node) {
  PathSearch search(node);
  for (const bool lists : {false, true}) {
    for (std::size_t i = 0; root.is_map() && i < root.size; ++i) {
      if (&root.key(i) == &node) return {};
      if (root.value(i).is_list() != lists) continue;
      if (const auto rest = search.from(root.value(i))) return std::string(root.key(i).text()) + *rest;
    }
  }
  return {};
}

}  // namespace

Scope::Scope(const ScenarioInput& input, const Type& root_type)
    : input_(input), root_(&input.root, root_type, *this, 0) {
  const Value params = root_["params"];
  for (std::size_t i = 0; i < params.size(); ++i) {
    check_identifier(*this, params.node().key(i));
    params_.push_back({params.key(i)});
    param_index_.emplace(params.key(i), i);
  }
  for (std::size_t i = 0; i < params_.size(); ++i) param(params, i);
  seed(root_);
}

std::vector<std::pair<std::string, double>> Scope::params() const {
  std::vector<std::pair<std::string, double>> values;
  values.reserve(params_.size());
  for (const Param& param : params_) values.emplace_back(param.name, *param.value);
  return values;
}

double Scope::param(const Value& user, std::size_t index) {
  Param& param = params_[index];
  if (param.value) return *param.value;
  if (param.in_progress) user.fail(fmt::format("the param '{}' is defined in terms of itself", param.name));
  if (++params_in_progress_ > limits::param_depth) {
    user.fail(fmt::format("params use later ones past the limit of {} levels", limits::param_depth));
  }
  param.in_progress = true;
  param.value = root_["params"].at(index).number();
  --params_in_progress_;
  return *param.value;
}

std::uint64_t Scope::seed(const Value& user) {
  if (!seed_) {
    if (std::exchange(seed_in_progress_, true)) user.fail("the seed cannot depend on a random number");
    seed_ = root_["seed"].integer();
  }
  return *seed_;
}

std::shared_ptr<const expressions::Expression> Scope::compile(const Value& value, std::string_view text) const {
  try {
    return compile_formula(text);
  } catch (const expressions::ExpressionError& error) {
    value.fail(fmt::format("cannot read '{:.60}' as a number: {}", text, error.what()));
  }
}

std::optional<double> Scope::look_up(const Value& user, std::string_view name) {
  for (const Index& index : indices) {
    if (index.name != name) continue;
    outermost_use = std::min<std::size_t>(outermost_use, &index - indices.data() + 1);
    return index.value;
  }
  const auto found = param_index_.find(name);
  return found == param_index_.end() ? std::nullopt : std::optional(param(user, found->second));
}

double Scope::value_of(const Value& user, const expressions::Expression& formula, std::size_t name,
                       std::uint64_t draws) {
  const std::string_view word = formula.names[name];
  if (word == expressions::draw_name) {
    outermost_use = 0;
    return static_cast<double>(mixed(mixed(draws, name), seed(user)) >> 11) * 0x1p-53;
  }
  if (const std::optional<double> value = look_up(user, word)) return *value;
  if (word == "t") user.fail("this value cannot vary with the time 't'");
  std::vector<std::string_view> known{"pi", "deg"};
  for (const Index& index : indices) known.push_back(index.name);
  for (const Param& param : params_) known.push_back(param.name);
  if (user.type().timed) known.emplace_back("t");
  const std::vector<std::string_view> words = user.other_words();
  known.insert(known.end(), words.begin(), words.end());
  user.fail(fmt::format("'{:.60}' is not a number, a param or a repeat index{}", word, suggestion(word, known)));
}

double Scope::evaluate(const Value& value, std::string_view text, std::uint64_t draws) {
  if (const std::optional<double> number = plain_number(text)) return *number;
  spend(value.node(), text.size() / 8);
  const std::shared_ptr<const expressions::Expression> formula = compile(value, text);
  std::array<double, expressions::most_names> values;
  values[0] = 0;
  for (std::size_t i = 0; i < formula->names.size(); ++i) values[i] = value_of(value, *formula, i, draws);
  return formula->evaluate(values.data());
}

std::optional<BoundFormula> Scope::bind_over_time(const Value& value, std::uint64_t draws) {
  const std::string_view text = value.node().text();
  if (text.find('t') == std::string_view::npos) return std::nullopt;
  BoundFormula bound{compile(value, text)};
  const std::vector<std::string>& names = bound.formula->names;
  bound.time = std::find(names.begin(), names.end(), "t") - names.begin();
  if (bound.time == names.size()) return std::nullopt;
  if (look_up(value, "t")) value.fail("'t' is the time here, and also a param or a repeat index; rename that one");
  for (std::size_t i = 0; i < names.size(); ++i) {
    bound.values.push_back(i == bound.time ? 0 : value_of(value, *bound.formula, i, draws));
  }
  return bound;
}

std::string Scope::place(const Node& node, std::string_view inside) const {
  std::string path;
  if (const auto rest = item.node ? PathSearch(node).from(*item.node) : std::nullopt) {
    path = fmt::format("{}.{}{}", item.list, item.name.empty() ? std::to_string(item.written_index) : item.name, *rest);
  } else {
    path = path_from_root(input_.root, node);
  }
  if (!inside.empty()) path += fmt::format("{}{}", path.empty() ? "" : ".", inside);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    path += fmt::format("{}{} = {}{}", i == 0 ? " (" : ", ", indices[i].name, indices[i].value,
                        i + 1 == indices.size() ? ")" : "");
  }
  // A default has no place of its own.
  const Node& written = node.line > 0 || node.origin > 0 ? node : item.node ? *item.node : input_.root;
  return input_.place(written) + (path.empty() ? "" : ": ") + path;
}

void Scope::fail(const Node& node, std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", place(node), cause));
}

void Scope::spend(const Node& node, std::size_t values) {
  spent_ += values;
  if (spent_ > limits::values) {
    fail(node, fmt::format("with its aliases and repeats expanded, the scenario is past the limit of {} values",
                           limits::values));
  }
}

void check_identifier(const Scope& scope, const Node& key) {
  const std::string_view name = key.text();
  if (name == "pi" || name == "deg") scope.fail(key, fmt::format("'{}' is built in, and cannot be redefined", name));
  if (expressions::is_identifier(name)) return;
  scope.fail(key, fmt::format("'{:.60}' cannot be used in expressions: a name has letters, digits and '_', and no "
                              "digit first{}",
                              name, stray_key_advice(name)));
}

}  // namespace physim::language
