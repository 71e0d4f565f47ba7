#include "io/scenario/language/edit.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>

#include "io/scenario/language/value.h"
#include "io/text/number.h"

namespace physim::language {
namespace {

using Kind = Type::Kind;
using yaml::Node;

std::string_view first_step(std::string_view path) { return path.substr(0, path.find('.')); }
std::string_view later_steps(std::string_view path) { return *after_name(path, first_step(path)); }

const Type* variant_of(const Node& node, const Type& type) {
  const Node* word = node.find("type");
  for (const TypeRef& option : type.options) {
    if (word && option->title == word->text()) return option.get();
  }
  return nullptr;
}

// The first of `count` names that covers most of the path.
template <class NameAt>
std::optional<std::size_t> longest_match(std::string_view path, std::size_t count, const NameAt& name_at) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view name = name_at(i);
    if (!name.empty() && after_name(path, name) && (!best || name.size() > name_at(*best).size())) best = i;
  }
  return best;
}

// Whether the name is one that a key with braces may give: that key with a whole number for each pair of them.
bool is_like_copy(const Node& dictionary, std::string_view name) {
  for (std::size_t i = 0; i < dictionary.size; ++i) {
    std::string_view key = dictionary.key(i).text(), rest = name;
    for (std::size_t open = key.find('{'); open != std::string_view::npos && rest.starts_with(key.substr(0, open));
         open = key.find('{')) {
      const std::size_t end = std::min(rest.find_first_not_of("0123456789", open), rest.size());
      if (end == open) break;
      rest.remove_prefix(end);
      key.remove_prefix(std::min(key.find('}'), key.size() - 1) + 1);
    }
    if (key == rest) return true;
  }
  return false;
}

bool begins_in_other_case(std::string_view path, std::string_view name) {
  return !name.empty() && name.size() <= path.size() && after_name(path, path.substr(0, name.size())) &&
         strncasecmp(path.data(), name.data(), name.size()) == 0 && !path.starts_with(name);
}

std::optional<std::size_t> index_in(std::string_view step, const Type& list) {
  if (list.least == 3 && list.most == 3 && step.size() == 1 && step[0] >= 'x' && step[0] <= 'z') return step[0] - 'x';
  return number_from<std::size_t>(step);
}

}  // namespace

std::optional<std::string_view> after_name(std::string_view path, std::string_view name) {
  if (path == name) return std::string_view();
  if (path.starts_with(name) && path[name.size()] == '.') return path.substr(name.size() + 1);
  return std::nullopt;
}

void fail_path(const std::string& message, std::string_view path, std::span<const std::string_view> names) {
  const auto fits = [path](std::string_view name) { return begins_in_other_case(path, name); };
  if (std::ranges::count_if(names, fits) != 1) throw InputError(message);
  throw MiscasedPath(message, path.size(), *std::ranges::find_if(names, fits));
}

void Editor::fail(std::string_view cause) const { fail(cause, {}, {}); }

void Editor::fail(std::string_view cause, std::string_view path, std::span<const std::string_view> names) const {
  fail_path(fmt::format("{}: {}", input.place(value), cause), path, names);
}

Node Editor::apply(const Node& node, const Type& type, std::string_view path) const {
  if (path.empty()) return value;
  const Type& container = container_for(node, type.followed(), path);
  if (container.kind == Kind::list) return in_list(node, container, path);
  Node map = node.is_map() ? node : yaml::make_collection(Node::Kind::map, {}, value, arena);
  if (node.is_scalar() && container.word_is_type) map = yaml::with_key(map, "type", node, arena);
  return container.kind == Kind::dictionary ? in_dictionary(map, container, path) : in_map(map, container, path);
}

// Of several forms, the path chooses: `orientation.angle` means the map, whatever the file has.
const Type& Editor::container_for(const Node& node, const Type& type, std::string_view path) const {
  const Type& written = type.option_for(node);
  const std::string_view step = first_step(path);
  if (type.kind == Kind::either && written.kind == Kind::name) {
    fail(fmt::format("this is the name '{}' and not a map, so set '{}' where that is defined", node.text(), step));
  }
  const bool keeps_form = written.kind == Kind::map || (written.kind == Kind::list && index_in(step, written));
  if (type.kind == Kind::either && !keeps_form) {
    for (const TypeRef& option : type.options) {
      if (option->followed().kind == Kind::map) return option->followed();
    }
  }
  if (written.kind < Kind::list || written.kind == Kind::either) {
    fail(fmt::format("'{}' goes inside a value that is {}; set that as a whole", step, describe(type)));
  }
  return written;
}

Node Editor::in_map(const Node& node, const Type& type, std::string_view path) const {
  const std::string_view step = first_step(path), rest = later_steps(path);
  const Type* chosen = type.kind == Kind::variant ? variant_of(node, type) : nullptr;
  const Type* owner = chosen ? chosen : &type;
  const std::vector<std::string_view> names = owner->key_names();
  for (const TypeRef& option : type.options) {
    if (!owner->find(step) && !(checks_path && chosen)) owner = option.get();
  }
  const Key* key = owner->find(step);
  if (!key) fail(fmt::format("unknown key '{}'{}", step, choices_for(step, names)), path, names);

  const Node* given = node.find(step);
  const Node& old = given && !given->is_empty() ? *given : owner->defaults[key - owner->keys.data()];
  Node start = old;
  if (&old != given) start.origin = value.origin;
  Node edited = yaml::with_key(node, step, apply(start, *key->type, rest), arena);
  for (const std::string_view rival : key->rivals()) {
    if (!value.is_empty()) edited = yaml::with_key(edited, rival, {}, arena);
  }
  return type.kind == Kind::variant && step == "type" ? without_foreign_keys(edited, type) : edited;
}

// A sphere that an override makes a box loses its radius.
Node Editor::without_foreign_keys(Node node, const Type& variant) const {
  const Type* chosen = variant_of(node, variant);
  for (const TypeRef& option : variant.options) {
    for (const Key& key : option->keys) {
      const Node* given = node.find(key.name);
      if (chosen && given && given->origin == 0 && !chosen->find(key.name))
        node = yaml::with_key(node, key.name, {}, arena);
    }
  }
  return node;
}

Node Editor::in_dictionary(const Node& node, const Type& type, std::string_view path) const {
  const auto name_at = [&](std::size_t i) { return node.key(i).text(); };
  if (const std::optional<std::size_t> index = longest_match(path, node.size, name_at)) {
    const std::string_view name = name_at(*index);
    return yaml::with_key(node, name, apply(node.value(*index), *type.item, *after_name(path, name)), arena);
  }
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < node.size; ++i) names.push_back(name_at(i));
  // A sweep that adds an entry beside one of the same letters would vary nothing.
  const bool is_slip = checks_path && std::ranges::any_of(names, [path](std::string_view name) {
                         return begins_in_other_case(path, name);
                       });
  const auto is_repeated = [](const Node& item) { return item.find("repeat") != nullptr; };
  if (!is_slip && type.items_repeat && deferred != nullptr && std::ranges::any_of(node.children(), is_repeated) &&
      (!later_steps(path).empty() || is_like_copy(node, path))) {
    deferred->push_back({std::string(type.noun), std::string(path), value, checks_path});
    return node;
  }
  if (!is_slip && type.extensible && later_steps(path).empty() && !value.is_empty())
    return yaml::with_key(node, path, value, arena);
  fail(fmt::format("the scenario does not define '{}'{}", first_step(path), choices_for(first_step(path), names)), path,
       names);
}

Node Editor::in_list(const Node& node, const Type& type, std::string_view path) const {
  const std::span<const Node> items = node.is_list() ? node.children() : std::span<const Node>();
  const auto name_at = [&](std::size_t i) {
    const Node* name = items[i].find("name");
    return name ? name->text() : std::string_view();
  };
  if (const std::optional<std::size_t> named = longest_match(path, items.size(), name_at)) {
    return yaml::with_item(node, *named, apply(items[*named], *type.item, *after_name(path, name_at(*named))), arena);
  }
  const std::optional<std::size_t> index = index_in(first_step(path), type);
  if (index && *index < items.size()) {
    return yaml::with_item(node, *index, apply(items[*index], *type.item, later_steps(path)), arena);
  }
  if (items.empty())
    fail(fmt::format("the scenario has no such list, so no item '{}'; set it as a whole", first_step(path)));
  if (index || type.noun.empty() || !deferred) {
    fail(fmt::format("there is no item '{}'; as written, the list has items 0 to {}", first_step(path),
                     items.size() - 1),
         path, std::array<std::string_view, 3>{"x", "y", "z"});
  }
  deferred->push_back({std::string(type.noun), std::string(path), value, checks_path});
  return node;
}

}  // namespace physim::language
