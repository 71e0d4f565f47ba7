#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/scenario/keys/keys.h"
#include "io/scenario/reference.h"

namespace physim {
namespace {

using JsonTree = nlohmann::ordered_json;
using language::Key;
using language::Type;
using Kind = Type::Kind;

// JSON Schema draft 7, which editors know best. A type with a title is defined once, so that it may contain itself.
class SchemaWriter {
 public:
  JsonTree write() {
    JsonTree schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "physim scenario"}};
    schema.update(of_map(*keys::scenario_type()));
    for (const char* key : {"bodies", "models"}) {
      schema["anyOf"].push_back({{"required", {key}}, {"properties", {{key, {{"type", "array"}, {"minItems", 1}}}}}});
    }
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  JsonTree of(const Type& declared) {
    const Type& type = declared.followed();
    switch (type.kind) {
      case Kind::number:
      case Kind::integer:
        return of_number(type);
      case Kind::flag:
        return {{"type", "boolean"}};
      case Kind::word:
        return {{"enum", type.words}};
      case Kind::list:
        return of_list(type);
      case Kind::dictionary:
        return {{"type", "object"}, {"additionalProperties", of(*type.item)}};
      case Kind::map:
      case Kind::variant:
        return type.title.empty() ? of_map(type) : reference_to(type);
      case Kind::either: {
        JsonTree options = JsonTree::array();
        for (const language::TypeRef& option : type.options) options.push_back(of(*option));
        return {{"anyOf", options}};
      }
      case Kind::anything:
        return JsonTree::object();
      default:
        return {{"type", {"string", "number"}}};
    }
  }

  // A string is an expression.
  static JsonTree of_number(const Type& type) {
    JsonTree schema{{"type", {type.kind == Kind::integer ? "integer" : "number", "string"}}};
    if (type.range.low > -infinity) schema[type.range.excludes_low ? "exclusiveMinimum" : "minimum"] = type.range.low;
    if (type.range.high < infinity) schema["maximum"] = type.range.high;
    return schema;
  }

  JsonTree of_list(const Type& type) {
    JsonTree schema{{"type", "array"}, {"items", of(*type.item)}};
    if (type.least > 0) schema["minItems"] = type.least;
    if (type.least == type.most) schema["maxItems"] = type.most;
    return schema;
  }

  JsonTree of_key(const Key& key) {
    JsonTree schema = of(*key.type);
    if (key.may_be_blank() && schema.contains("type")) {
      schema["type"] = {schema["type"], "null"};
    } else if (key.may_be_blank()) {
      schema = {{"anyOf", {schema, JsonTree{{"type", "null"}}}}};
    } else if (schema.contains("$ref")) {
      schema = {{"allOf", JsonTree::array({schema})}};  // whatever stands beside $ref is ignored
    }
    schema["description"] = key.summary;
    const JsonTree fallback = JsonTree::parse(key.fallback, nullptr, false);
    if (!fallback.is_discarded()) schema["default"] = fallback;
    if (key.type->kind == Kind::word && key.fallback != language::required && !key.fallback.empty())
      schema["default"] = key.fallback;
    return schema;
  }

  JsonTree of_map(const Type& type) {
    JsonTree schema{{"type", "object"}, {"additionalProperties", false}};
    const auto needs = [](std::initializer_list<std::string_view> names) {
      return JsonTree{{"required", std::vector(names)}};
    };
    for (const Key& key : type.keys) {
      schema["properties"][std::string(key.name)] = of_key(key);
      const bool is_required = key.fallback == language::required;
      if (is_required && key.excludes.empty()) schema["required"].push_back(key.name);
      if (!key.needs.empty()) {
        const JsonTree is_zero{{"properties", {{key.name, {{"maximum", 0}}}}}};
        schema["dependencies"][std::string(key.name)]["anyOf"] = JsonTree::array({needs({key.needs}), is_zero});
      }
      const std::vector<std::string_view> rivals = key.rivals();
      JsonTree choices = JsonTree::array({needs({key.name})});
      for (const std::string_view rival : rivals) {
        choices.push_back(needs({rival}));
        if (!is_required && key.name < rival) schema["allOf"].push_back(JsonTree{{"not", needs({key.name, rival})}});
      }
      // The first of them states the rule.
      if (is_required && !rivals.empty() && key.name < std::ranges::min(rivals))
        schema["allOf"].push_back(JsonTree{{"oneOf", choices}});
    }
    return schema;
  }

  JsonTree of_variant(const Type& type) {
    JsonTree schema{{"type", "object"}, {"required", {"type"}}, {"properties", {{"type", of_key(type.keys[0])}}}};
    for (const language::TypeRef& option : type.options) {
      const JsonTree condition{{"required", {"type"}}, {"properties", {{"type", {{"const", option->title}}}}}};
      schema["allOf"].push_back({{"if", condition}, {"then", of_map(*option)}});
    }
    return schema;
  }

  JsonTree reference_to(const Type& type) {
    std::string name(type.title);
    std::replace(name.begin(), name.end(), ' ', '_');
    if (!definitions_.contains(name)) {
      definitions_[name] = nullptr;
      JsonTree schema = type.kind == Kind::variant ? of_variant(type) : of_map(type);
      if (type.word_is_type)
        schema = {{"if", {{"type", "string"}}}, {"then", of(*type.keys[0].type)}, {"else", schema}};
      definitions_[name] = schema;
    }
    return {{"$ref", "#/definitions/" + name}};
  }

  JsonTree definitions_ = JsonTree::object();
};

}  // namespace

std::string json_schema() { return SchemaWriter().write().dump(1) + '\n'; }

}  // namespace physim
