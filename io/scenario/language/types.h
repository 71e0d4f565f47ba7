#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/expressions/suggestion.h"
#include "core/math/elementary.h"
#include "io/scenario/yaml/node.h"

// The description of what a scenario may hold. It alone drives checking, defaults, overrides, the resolved text, the
// key reference and the JSON Schema; keys/ holds the tables.
namespace physim::language {

class Value;
struct Type;
using TypeRef = std::shared_ptr<const Type>;

constexpr std::string_view required = "(required)";

struct Key {
  std::string_view name;
  TypeRef type;
  // The default, as YAML: a scalar, a flat list or {}. Or `required`; or "<other>" for the value of another key; or,
  // for a key that may stay absent, "" or a remark in brackets such as "(from the shape)".
  std::string_view fallback;
  std::string_view summary;  // for the reference, with units
  std::string_view
      excludes;  // the keys, joined by spaces, that may not stand beside it, and that it replaces in an override
  std::string_view needs;  // a key without which this one must be 0: a rule of the core's, which the schema repeats

  std::vector<std::string_view> rivals() const;  // the keys in `excludes`
  // `joints:` with nothing under it is an empty list, while `mass:` has lost its value.
  bool may_be_blank() const;
};

struct Range {
  double low = -infinity, high = infinity;
  bool excludes_low = false;
};

constexpr Range positive{.low = 0, .excludes_low = true}, not_negative{.low = 0}, fraction{.low = 0, .high = 1};

// One alternative of a map whose `type` decides its other keys.
struct Variant {
  std::string_view name, summary;
  std::vector<Key> keys;
};

struct Type {
  enum class Kind {
    number,
    integer,
    flag,
    text,
    name,
    word,
    observed,
    anything,
    list,
    dictionary,
    map,
    variant,
    either,
    link
  };

  Kind kind = Kind::anything;
  Range range;            // number, integer
  bool timed = false;     // number: may use t, and held signals
  bool of_state = false;  // and also the state
  // number: a formula that counts the times when the run uses it. Unless that is empty, each gets new random numbers.
  std::string (*count_of_uses)(const Value&) = nullptr;
  std::vector<std::string_view> words;   // word
  bool names_methods = false;            // word
  TypeRef item;                          // list, dictionary
  std::size_t least = 0, most = 0;       // list: how many items
  std::string_view noun;                 // list: an item, as in the default name "body_0"; empty if items have no names
  bool extensible = false;               // dictionary: an override may add an entry
  bool keys_are_names = false;           // dictionary: they may hold {expressions}
  bool items_repeat = false;             // dictionary
  std::vector<TypeRef> options;          // either; variant, as maps with all their keys
  const TypeRef& (*target)() = nullptr;  // link

  // map, and variant for the keys that all its options share
  std::vector<Key> keys;
  std::vector<yaml::Node> defaults;  // of each key; empty where there is none
  std::shared_ptr<yaml::Arena> arena;
  bool word_is_type = false;  // a word is short for {type: word}
  std::string_view title;     // of its section in the reference, or a variant's name
  std::string_view summary;
  std::size_t option_index = 0;

  const Key* find(std::string_view name) const;
  std::vector<std::string_view> key_names() const;
  // What stands behind a link.
  const Type& followed() const { return target ? *target() : *this; }
  // The alternative of an `either` that is meant for this node, or else the type itself.
  const Type& option_for(const yaml::Node& node) const;
};

TypeRef number(Range range = {});
TypeRef number_over_time(Range range = {});
TypeRef number_of_state(std::string (*count_of_uses)(const Value&) = nullptr);
TypeRef integer(Range range);
TypeRef flag();
TypeRef text();
TypeRef name();      // or a reference to one; it may hold {expressions}
TypeRef observed();  // an expression about the running simulation
TypeRef anything();
TypeRef word(std::vector<std::string_view> words);
TypeRef method_name(std::vector<std::string_view> names);
TypeRef vector3(Range range = {});
TypeRef vector3_over_time();
TypeRef list(TypeRef item, std::size_t least = 0);
TypeRef tuple(TypeRef item, std::size_t size);
// Of maps that have item_keys().
TypeRef named_list(std::string_view noun, TypeRef item);
TypeRef dictionary(TypeRef item, bool extensible);
TypeRef dictionary_by_name(TypeRef item);
// Its keys name its items, each of which may have a `repeat`.
TypeRef named_dictionary(std::string_view noun, TypeRef item);
// With a title it has a section of its own in the reference; without, it is listed under the key that holds it.
TypeRef map(std::vector<Key> keys, std::string_view title = {});
TypeRef method(std::vector<Key> keys, std::string_view title);  // a map for which a word is short for {type: word}
TypeRef variant(std::string_view title, std::vector<Key> shared, const std::vector<Variant>& variants);
// Told apart by their form: a word, another scalar, a list, a list of lists, a map.
TypeRef either(std::vector<TypeRef> options);
// For a type that contains itself.
TypeRef link(const TypeRef& (*target)());

Key repeat_key();
// `name` and `repeat`, followed by `others`.
std::vector<Key> item_keys(const std::vector<Key>& others = {});

// "a list of 3 numbers", for messages and the reference.
std::string describe(const Type& type);
// "positive", "from 0 to 1", or nothing.
std::string describe(const Range& range);
using physim::listed;

}  // namespace physim::language
