// How a value's form and keys are checked against its type, and what is said when they do not fit.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/expressions/lexer.h"
#include "io/scenario/language/scope.h"
#include "io/scenario/language/value.h"

namespace physim::language {
namespace {

using Kind = Type::Kind;
using yaml::Node;

constexpr std::size_t none = std::string_view::npos;

bool is_digits(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == none; }

// In `[1,5, 2, 0]`, some commas have a space after them and some stand between digits.
bool has_decimal_comma(const Node& list) {
  const std::span<const Node> items = list.children();
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Node &before = items[i - 1], &after = items[i];
    if (after.line == before.line && after.column == before.column + before.size + 1 &&
        is_digits(after.text().substr(0, 1))) {
      return true;
    }
  }
  return false;
}

std::string form_advice(const Type& type, const Node& node) {
  const bool wants_scalar = type.kind < Kind::anything || type.kind == Kind::either;
  if (node.is_map() && node.size > 0 && node.key(0).text().find('?') != none)
    return "; 'a ? b : c' needs quotes around it";
  if (node.is_map() && wants_scalar && node.size == 1 && node.value(0).is_empty())
    return "; a name that begins with a brace needs quotes around it";
  if (node.is_map() && type.kind == Kind::list && type.least != type.most)
    return "; each item of a list begins with '- '";
  if (node.is_scalar() && type.kind == Kind::list) return "; a list is written [a, b, c]";
  if (node.is_scalar() && node.text().find(':') != none) return "; a key needs a space after its colon";
  if (node.is_scalar() && node.text().find('=') != none) return "; write 'key: value'";
  return {};
}

}  // namespace

void Value::check_form() {
  type_ = &declared_->option_for(*node_);
  switch (type_->kind) {
    case Kind::anything:
      return;
    case Kind::either:
      fail_form();
    case Kind::list:
      if (!node_->is_list()) fail_form();
      return check_size();
    case Kind::dictionary:
      if (!node_->is_map()) fail_form();
      return;
    case Kind::variant:
    case Kind::map:
      if (!node_->is_map() && !(node_->is_scalar() && type_->word_is_type)) fail_form();
      if (type_->kind == Kind::variant) choose_variant();
      return check_keys();
    default:
      if (!node_->is_scalar()) fail_form();
  }
}

void Value::fail_form() const {
  if (node_->is_empty()) fail(fmt::format("has no value; it must be {}", describe(*declared_)));
  const std::string found = node_->is_list() ? "a list" : node_->is_map() ? "a map" : fmt::format("'{:.60}'", text());
  const bool is_root = node_ == &scope_->input().root;
  fail(fmt::format("{}must be {}, not {}{}", is_root ? "a scenario " : "", describe(*declared_), found,
                   form_advice(*declared_, *node_)));
}

void Value::check_size() const {
  const std::size_t least = type_->least, most = type_->most;
  scope_->spend(*node_, size());
  if (size() >= least && size() <= most) return;
  if (least != most && size() > most) fail(fmt::format("has more than the limit of {} items", most));
  if (least != most) fail(fmt::format("must have at least {} item{}, not {}", least, least == 1 ? "" : "s", size()));
  const bool crowded = size() == 1 && node_->children()[0].text().find_first_of(" ;") != none;
  const std::string_view advice = size() > most && has_decimal_comma(*node_) ? "; decimals take a point, not a comma"
                                  : crowded                                  ? "; put commas between the items"
                                                                             : "";
  fail(fmt::format("must be {}, but has {}{}", describe(*type_), size(), advice));
}

void Value::choose_variant() {
  if (node_->is_map() && !has("type")) {
    // A mistyped `type` is a better thing to report than its absence.
    for (std::size_t i = 0; i < size(); ++i) {
      if (!suggestion(key(i), std::array<std::string_view, 1>{"type"}).empty()) fail_unknown_key(node_->key(i));
    }
    fail(fmt::format("needs a 'type': {}", describe(*type_->keys[0].type)));
  }
  type_ = type_->options[(*this)["type"].word()].get();
}

void Value::check_keys() const {
  for (std::size_t i = 0; node_->is_map() && i < size(); ++i) {
    const Key* described = type_->find(key(i));
    if (!described) fail_unknown_key(node_->key(i));
    if (described->excludes.empty()) continue;
    for (const std::string_view name : described->rivals()) {
      if (const Node* rival = node_->find(name); rival && rival < &node_->key(i))
        scope_->fail(node_->key(i), fmt::format("give '{}' or '{}', not both", name, key(i)));
    }
  }
  for (const Key& described : type_->keys) {
    if (described.fallback != required || has(described.name) || (node_->is_scalar() && described.name == "type"))
      continue;
    if (described.excludes.empty()) fail(fmt::format("the key '{}' is missing", described.name));
    if (!has_rival_of(described))
      fail(fmt::format("the key '{}' or '{}' is missing", described.name, fmt::join(described.rivals(), "' or '")));
  }
}

void Value::fail_unknown_key(const Node& key) const {
  const std::string_view word = key.text();
  std::string advice = stray_key_advice(word);
  std::vector<std::string_view> owners;
  for (const TypeRef& option : declared_->options) {
    if (declared_->kind == Kind::variant && option->find(word)) owners.push_back(option->title);
  }
  if (!owners.empty()) {
    advice = fmt::format("; it belongs to {}, not to {}{}", listed(owners, " and "), type_->title,
                         choices_for(word, type_->key_names()));
  } else if (advice.empty() && scope_->item.node == node_ && scope_->root().type().find(word)) {
    advice = "; it belongs at the top level of the scenario, without indentation";
  } else if (advice.empty()) {
    for (const Key& inner : type_->keys) {
      const auto has_it = [&](const TypeRef& type) { return type->find(word) != nullptr; };
      if (has_it(inner.type) || std::ranges::any_of(inner.type->options, has_it)) owners.push_back(inner.name);
    }
    if (owners.size() == 1) advice = fmt::format("; it belongs under '{}'", owners[0]);
  }
  scope_->fail(key, fmt::format("unknown key '{:.60}'{}", word,
                                advice.empty() ? choices_for(word, type_->key_names()) : advice));
}

std::string stray_key_advice(std::string_view key) {
  if (is_digits(key.substr(0, 1))) return "; decimals take a point, not a comma";
  if (key.find(':') != none) return "; a key needs a space after its colon";
  if (key.find('=') != none) return "; write 'key: value'";
  const std::string_view advice = expressions::typography_advice(key);
  return advice.empty() ? std::string() : fmt::format("; {}", advice);
}

std::string nearest_name(std::string_view name, const Names& names) {
  std::vector<std::pair<int, std::string_view>> ordered;
  ordered.reserve(names.size());
  for (const auto& [text, index] : names) ordered.emplace_back(index, text);
  std::sort(ordered.begin(), ordered.end());
  std::vector<std::string_view> words;
  words.reserve(ordered.size());
  for (const auto& entry : ordered) words.push_back(entry.second);
  return choices_for(name, words);
}

}  // namespace physim::language
