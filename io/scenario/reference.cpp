#include "io/scenario/reference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "io/scenario/keys/keys.h"

namespace physim {
namespace {

using language::Key;
using language::Type;
using Kind = Type::Kind;

std::span<const Key> own_keys(const Type& option, const Type& variant) {
  return std::span(option.keys).subspan(variant.keys.size());
}

std::vector<TypeSummary> summaries(const Type& variant) {
  std::vector<TypeSummary> all;
  for (const language::TypeRef& option : variant.options) {
    all.push_back({option->title, option->summary});
    for (const Key& key : own_keys(*option, variant)) all.back().keys.push_back(key.name);
  }
  return all;
}

std::string default_of(const Key& key) {
  const std::string_view fallback = key.fallback;
  if (fallback == language::required)
    return key.excludes.empty() ? "required" : fmt::format("this or `{}`", fmt::join(key.rivals(), "` or `"));
  if (fallback.empty()) return "none";
  const std::string_view inner = fallback.substr(1, fallback.size() - 2);
  if (fallback[0] == '(') return std::string(inner);
  if (fallback[0] == '<') return fmt::format("as `{}`", inner);
  const Type& type = key.type->followed();
  return fmt::format("`{}`", fallback == "{}" && type.word_is_type ? type.keys[0].fallback : fallback);
}

// A section for each type with a title, in the order in which they are first mentioned.
class Reference {
 public:
  std::string write() {
    sections_.push_back(keys::scenario_type().get());
    for (std::size_t next = 0; next < sections_.size();) write_section(*sections_[next++]);
    return text_;
  }

 private:
  std::string link_to(const Type& type) {
    const auto same = [&](const Type* other) { return other->title == type.title; };
    if (std::none_of(sections_.begin(), sections_.end(), same)) sections_.push_back(&type);
    std::string words(type.title);
    words[0] = static_cast<char>(std::tolower(words[0]));
    std::string anchor = words;
    std::replace(anchor.begin(), anchor.end(), ' ', '-');
    return fmt::format("[{}](#{})", words, anchor);
  }

  std::string form_of(const Type& declared) {
    const Type& type = declared.followed();
    std::string text;
    switch (type.kind) {
      case Kind::number:
      case Kind::integer: {
        const std::string range = describe(type.range);
        return fmt::format("{}{}{}{}", type.kind == Kind::number ? "number" : "whole number",
                           type.of_state ? " (s)"
                           : type.timed  ? " (t)"
                                         : "",
                           range.empty() ? "" : ", ", range);
      }
      case Kind::word:
        for (const std::string_view word : type.words) text += fmt::format("{}`{}`", text.empty() ? "" : ", ", word);
        return text;
      case Kind::either:
        for (const language::TypeRef& option : type.options) text += (text.empty() ? "" : "; or ") + form_of(*option);
        return text;
      case Kind::list:
        return (type.least == type.most ? fmt::format("{} × ", type.least) : "list of ") + form_of(*type.item);
      case Kind::dictionary:
        return "name → " + form_of(*type.item);
      case Kind::map:
      case Kind::variant:
        return type.title.empty() ? "map" : link_to(type);
      case Kind::flag:
        return "`true`, `false`";
      case Kind::name:
        return "name";
      case Kind::observed:
        return "expression";
      default:
        return describe(type);
    }
  }

  // A map without a title is listed under the key that holds it.
  void write_nested(const Type& declared, const std::string& prefix) {
    const Type& type = declared.followed();
    if (type.kind == Kind::map && type.title.empty()) write_rows(type.keys, prefix + ".");
    if (type.item) write_nested(*type.item, prefix + ".*");
    for (std::size_t i = 0; type.kind == Kind::either && i < type.options.size(); ++i)
      write_nested(*type.options[i], prefix);
  }

  void write_rows(std::span<const Key> keys, const std::string& prefix) {
    for (const Key& key : keys) {
      const std::string form = form_of(*key.type);
      const bool states_rival = !key.excludes.empty() && key.fallback != language::required;
      text_ += fmt::format("| `{}{}` | {} | {} | {}{} |\n", prefix, key.name, form, default_of(key), key.summary,
                           states_rival ? fmt::format(". Not beside `{}`", fmt::join(key.rivals(), "` or `")) : "");
      write_nested(*key.type, prefix + std::string(key.name));
    }
  }

  void write_table(std::span<const Key> keys) {
    if (keys.empty()) return;
    text_ += "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
    write_rows(keys, "");
  }

  void write_section(const Type& type) {
    text_ += fmt::format("\n## {}\n", type.title);
    if (type.word_is_type && type.kind == Kind::map) text_ += "\nA word alone is short for `{type: word}`.\n";
    write_table(type.keys);
    for (const language::TypeRef& option : type.options) {
      text_ += fmt::format("\n### {} `{}`\n\n{}.\n", type.title, option->title, option->summary);
      write_table(own_keys(*option, type));
    }
  }

  std::vector<const Type*> sections_;
  std::string text_ =
      "# Scenario keys\n\n"
      "Every key that a scenario may hold. [scenario.md](scenario.md) explains the language. A number may be an\n"
      "expression, and one marked (t) may use the time `t`. One marked (s) may also use the state of the run, as\n"
      "[control.md](control.md) explains. This page is the output of `physim list --keys`.\n";
};

}  // namespace

std::string key_reference() { return Reference().write(); }

std::vector<TypeSummary> shape_summaries() { return summaries(*keys::shape_type()); }
std::vector<TypeSummary> joint_summaries() { return summaries(*keys::joint_type()); }
std::vector<TypeSummary> force_summaries() { return summaries(*keys::force_type()); }

std::vector<std::pair<std::string_view, std::string>> solver_options(const SolverSettings& settings) {
  return keys::solver_options(settings);
}

}  // namespace physim
