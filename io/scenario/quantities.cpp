#include "io/scenario/quantities.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/expressions/lexer.h"
#include "io/scenario/language/value.h"

namespace physim {
namespace {

using Source = Quantity::Source;
using expressions::ExpressionError;

constexpr std::array<std::pair<std::string_view, Source>, 5> built_in{{{"t", Source::time},
                                                                       {"energy", Source::energy},
                                                                       {"drift", Source::drift},
                                                                       {"kinetic", Source::kinetic},
                                                                       {"potential", Source::potential}}};

template <class Items, class Matches>
std::optional<int> index_where(const Items& items, const Matches& matches) {
  const auto found = std::find_if(items.begin(), items.end(), matches);
  return found == items.end() ? std::nullopt : std::optional(static_cast<int>(found - items.begin()));
}

template <class Items>
std::optional<int> index_named(const Items& items, std::string_view name) {
  return index_where(items, [&](const auto& item) { return item.name == name; });
}

std::optional<int> index_of(std::span<const std::string_view> words, std::string_view word) {
  return index_where(words, [&](std::string_view other) { return other == word; });
}

class Binder {
 public:
  Binder(const Scenario& scenario, std::span<const ChannelName> channels) : scenario_(scenario), channels_(channels) {}

  BoundExpression bind(const Observed& observed, bool may_use_measures) const {
    try {
      BoundExpression bound{observed, language::compile_formula(observed.text, unusual_owners(observed.text))};
      for (const std::string& name : bound.formula->names) {
        bound.quantities.push_back(name.find('.') == std::string::npos ? plain(name, may_use_measures) : dotted(name));
      }
      return bound;
    } catch (const ExpressionError& error) {
      throw InputError(fmt::format("{}: in '{:.100}': {}", observed.place, observed.text, error.what()));
    }
  }

 private:
  template <class Visit>
  void for_each_owner(const Visit& visit) const {
    for (const BodySpec& body : scenario_.scene.bodies) visit(body.name);
    for (const JointSpec& joint : scenario_.scene.joints) visit(joint.name);
    for (const ChannelName& channel : channels_) visit(channel.owner);
  }

  // Those in the text whose names have spaces, hyphens or the like.
  std::vector<std::string_view> unusual_owners(std::string_view text) const {
    std::vector<std::string_view> owners;
    for_each_owner([&](std::string_view name) {
      if (text.find(name) != std::string_view::npos && !expressions::is_identifier(name)) owners.push_back(name);
    });
    return owners;
  }

  Quantity plain(std::string_view name, bool may_use_measures) const {
    if (name == expressions::draw_name) throw ExpressionError("random() cannot be used here; give it to a param");
    const auto is_named = [&](const auto& entry) { return entry.first == name; };
    const std::optional<int> param = index_where(scenario_.params, is_named), known = index_where(built_in, is_named);
    const std::optional<int> measure = index_named(scenario_.measures, name);
    if (measure && may_use_measures) {
      if (param) throw ExpressionError(fmt::format("'{}' is both a param and a measure; rename one of them", name));
      return {Source::measure, *measure};
    }
    if (param && known && *known <= 2)
      throw ExpressionError(fmt::format("'{}' is built in here, and also a param; rename the param", name));
    if (param) return {.constant = scenario_.params[*param].second};
    if (known) return {built_in.at(*known).second};
    if (name == "dt") return {.constant = scenario_.scene.dt};
    if (measure) throw ExpressionError(fmt::format("the measure '{}' can be used only in 'expect'", name));
    if (index_named(scenario_.scene.bodies, name))
      throw ExpressionError(fmt::format("'{0}' is a body; write {0}.x, {0}.speed or the like", name));
    std::vector<std::string_view> names{"dt"};
    for (const auto& entry : built_in) names.push_back(entry.first);
    for (const auto& entry : scenario_.params) names.push_back(entry.first);
    for (const Measure& entry : scenario_.measures) names.push_back(entry.name);
    throw ExpressionError(fmt::format("unknown name '{}'{}", name, language::choices_for(name, names)));
  }

  Quantity dotted(std::string_view name) const {
    const std::string_view owner = name.substr(0, name.rfind('.')), field = name.substr(name.rfind('.') + 1);
    std::vector<std::string_view> fields;
    const auto offer = [&](std::span<const std::string_view> more) {
      fields.insert(fields.end(), more.begin(), more.end());
      return index_of(more, field);
    };
    if (const auto body = index_named(scenario_.scene.bodies, owner)) {
      if (const auto found = offer(body_fields)) return {Source::body, *body, *found};
    }
    if (const auto joint = index_named(scenario_.scene.joints, owner)) {
      if (const auto found = offer(joint_fields)) return {Source::joint, *joint, *found};
    }
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      const ChannelName& channel = channels_[i];
      if (name == channel.owner + "." + channel.name) return {Source::channel, static_cast<int>(i)};
      if (channel.owner == owner) fields.push_back(channel.name);
    }
    if (const auto source = owner == "work" ? offer(work_source_names) : std::nullopt) return {Source::work, *source};
    if (!fields.empty())
      throw ExpressionError(fmt::format("'{}' has no '{}'{}", owner, field, language::choices_for(field, fields)));
    std::vector<std::string_view> owners{"work"};
    for_each_owner([&](std::string_view other) { owners.push_back(other); });
    throw ExpressionError(
        fmt::format("there is no body, joint or vehicle named '{}'{}", owner, suggestion(owner, owners)));
  }

  const Scenario& scenario_;
  std::span<const ChannelName> channels_;
};

}  // namespace

bool Quantity::is_load() const {
  constexpr std::array<std::string_view, 3> loads{"force", "torque", "effort"};
  return source == Source::joint && index_of(loads, joint_fields.at(field));
}

BoundObservations bind_observations(const Scenario& scenario, std::span<const ChannelName> channels) {
  const Binder binder(scenario, channels);
  BoundObservations bound;
  if (scenario.stop_when) bound.stop_when = binder.bind(*scenario.stop_when, false);
  for (const Measure& measure : scenario.measures) bound.measures.push_back(binder.bind(measure.expression, false));
  for (const Observed& expectation : scenario.expect) bound.expect.push_back(binder.bind(expectation, true));
  return bound;
}

}  // namespace physim
