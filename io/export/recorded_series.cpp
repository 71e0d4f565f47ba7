#include "io/export/recorded_series.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "io/export/units.h"
#include "io/scenario/language/formula.h"
#include "io/scenario/language/value.h"

namespace physim {
namespace {

using expressions::ExpressionError;
using Form = RecordedQuantity::Form;
using NamedQuantities = std::map<std::string, RecordedQuantity>;

constexpr std::string_view signals_group = "signals/", work_group = "energy/work/", channels_group = "vehicles/";

void add_components(NamedQuantities& fields, const std::string& prefix, std::string_view axes, const std::string& path,
                    std::size_t item, const std::string& unit = "") {
  for (std::size_t i = 0; i < axes.size(); ++i)
    fields[prefix + axes[i]] = {path, axes.size() * item + i, Form::value, 0, unit};
}

NamedQuantities recorded_body_fields(std::size_t body) {
  NamedQuantities fields{{"speed", {"state/velocity", 3 * body, Form::length}}};
  add_components(fields, "", "xyz", "state/position", body);
  add_components(fields, "v", "xyz", "state/velocity", body);
  add_components(fields, "w", "xyz", "state/angular_velocity", body);
  add_components(fields, "q", "wxyz", "state/orientation", body);
  for (auto& [field, quantity] : fields) quantity.unit = body_field_unit(field);
  return fields;
}

NamedQuantities recorded_joint_fields(std::size_t index, const JointSpec& joint) {
  NamedQuantities fields;
  for (const std::string field : {"position", "velocity", "effort", "error"})
    fields[field] = {"joints/" + field, index};
  for (const std::string field : {"force", "torque"}) fields[field] = {"joints/" + field, 3 * index, Form::length};
  for (auto& [field, quantity] : fields) quantity.unit = joint_field_unit(field, joint);
  return fields;
}

// A user's name, from the part of a path that stands for it.
std::string unescaped(std::string_view part) {
  std::string name;
  for (std::size_t at = 0; at < part.size(); at += part[at] == '%' ? 3 : 1)
    name += part[at] == '%' ? static_cast<char>(std::stoi(std::string(part.substr(at + 1, 2)), nullptr, 16)) : part[at];
  return name;
}

template <class Map>
std::vector<std::string_view> keys_of(const Map& map) {
  std::vector<std::string_view> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

}  // namespace

double RecordedQuantity::value_at(const double* row) const {
  const double* at = row + offset;
  if (form == Form::value) return *at;
  if (form == Form::length) return length(Vec3{at[0], at[1], at[2]});
  const auto fired = std::ranges::upper_bound(firings, *at) - firings.begin();
  if (form == Form::count) return static_cast<double>(fired);
  return fired > 0 ? firings[0] : std::numeric_limits<double>::quiet_NaN();
}

RecordedSeries::RecordedSeries(const ResultReader& result, const Scenario& scenario)
    : result_(result), scenario_(scenario), bodies_(result.texts("state/name")) {
  plain_["t"] = {.path = "time", .unit = "s"};
  plain_["dt"] = {.constant = scenario.scene.dt, .unit = "s"};
  plain_["energy"] = {.path = "energy/total", .unit = "J"};
  for (const std::string name : {"kinetic", "potential", "drift"})
    plain_[name] = {.path = "energy/" + name, .unit = "J"};
  add_components(owned_["momentum"], "", "xyz", "momentum/linear", 0, "kg m/s");
  add_components(owned_["angular_momentum"], "", "xyz", "momentum/angular", 0, "kg m²/s");
  for (const Series& series : result.series()) {
    const std::string_view path = series.path, last = path.substr(path.rfind('/') + 1);
    const RecordedQuantity quantity{.path = series.path, .unit = series.units == "1" ? "" : series.units};
    if (path.starts_with(work_group)) owned_["work"][std::string(last)] = quantity;
    if (path.starts_with(signals_group)) plain_[std::string(last)] = quantity;
    if (series.row_kind == RowKind::firing && last == "time") add_event_names(series.group());
    if (!path.starts_with(channels_group)) continue;
    const std::string name = unescaped(series.group().substr(channels_group.size())) + "." + unescaped(last);
    owned_[name.substr(0, name.rfind('.'))][name.substr(name.rfind('.') + 1)] = quantity;
  }
  // A param hides a built-in name, but not the time, which every table and plot needs.
  for (const auto& [name, value] : scenario.params) {
    if (name != "t") plain_[name] = {.constant = value};
  }
  for (const auto& [name, unit] : scenario.units) {
    if (plain_.contains(name) && name != "t") plain_[name].unit = unit;
  }
}

void RecordedSeries::add_event_names(const std::string& group) {
  NamedQuantities& fields = owned_[unescaped(group.substr(group.find('/') + 1))];
  for (const Series& series : result_.series()) {
    if (series.group() == group && !series.path.ends_with("/firing"))
      fields[series.path.substr(group.size() + 1)] = {series.path};
  }
  const std::string times = group + "/time";
  const std::vector<double> firings = result_.read(times, 0, result_.rows(*result_.find_series(times)));
  fields.try_emplace("count", RecordedQuantity{.path = "time", .form = Form::count, .firings = firings});
  fields["time"] = {.path = "time", .form = Form::first_time, .unit = "s", .firings = firings};
}

// The time belongs to any rows. All else must be of the frames, or of one event.
void RecordedSeries::check_rows() {
  const Series* first = nullptr;
  for (const Column& column : columns_) {
    for (const RecordedQuantity& quantity : column.quantities) {
      if (quantity.path.empty() || quantity.path == "time") continue;
      const Series* series = result_.find_series(quantity.path);
      if (first == nullptr) first = series;
      if (series->row_set() == first->row_set()) continue;
      throw ExpressionError(fmt::format("/{} and /{} were recorded at different times; let the event record both",
                                        first->path, series->path));
    }
  }
  if (first != nullptr && first->row_kind == RowKind::firing) clock_ = first->group() + "/time";
}

// A body, a joint and a vehicle may share a name.
NamedQuantities RecordedSeries::fields_of(const std::string& owner) const {
  NamedQuantities fields;
  if (const auto body = std::ranges::find(bodies_, owner); body != bodies_.end())
    fields.merge(recorded_body_fields(body - bodies_.begin()));
  const std::vector<JointSpec>& joints = scenario_.scene.joints;
  if (const auto joint = std::ranges::find(joints, owner, &JointSpec::name); joint != joints.end())
    fields.merge(recorded_joint_fields(joint - joints.begin(), *joint));
  if (const auto other = owned_.find(owner); other != owned_.end())
    fields.insert(other->second.begin(), other->second.end());
  // An older result lacks some series.
  std::erase_if(fields, [this](const auto& field) { return result_.find_series(field.second.path) == nullptr; });
  return fields;
}

RecordedQuantity RecordedSeries::find(const std::string& name) const {
  if (name == expressions::draw_name) throw ExpressionError("a random function cannot be used here");
  const std::size_t dot = name.rfind('.');
  const std::string owner = name.substr(0, dot), field = name.substr(dot + 1);
  if (dot == std::string::npos && plain_.contains(name)) return plain_.at(name);
  const NamedQuantities fields = fields_of(owner);
  if (dot == std::string::npos) {
    throw ExpressionError(fields.empty()
                              ? fmt::format("unknown name '{}'{}", name, language::choices_for(name, keys_of(plain_)))
                              : fmt::format("'{0}' needs a field, as in {0}.{1}", name,
                                            fields.contains("x") ? "x" : fields.rbegin()->first));
  }
  if (fields.contains(field)) return fields.at(field);
  if (!fields.empty())
    throw ExpressionError(
        fmt::format("'{}' has no recorded '{}'{}", owner, field, language::choices_for(field, keys_of(fields))));
  if (std::ranges::count(scenario_.scene.bodies, owner, &BodySpec::name) > 0)
    throw ExpressionError(
        fmt::format("the body '{}' was not recorded: it is static, or record.bodies left it out", owner));
  std::vector<std::string_view> owners = keys_of(owned_);
  owners.insert(owners.end(), bodies_.begin(), bodies_.end());
  for (const JointSpec& joint : scenario_.scene.joints) owners.emplace_back(joint.name);
  throw ExpressionError(
      fmt::format("there is no body, joint, vehicle or event named '{}'{}", owner, suggestion(owner, owners)));
}

void RecordedSeries::add(const std::string& expression, const std::string& place) {
  std::vector<std::string_view> owners = keys_of(owned_);
  for (const BodySpec& body : scenario_.scene.bodies) owners.emplace_back(body.name);
  for (const JointSpec& joint : scenario_.scene.joints) owners.emplace_back(joint.name);
  try {
    Column column{
        language::compile_formula(expression, expressions::owners_in(expression, owners), scenario_.scene.tables)};
    for (const std::string& name : column.formula->names) column.quantities.push_back(find(name));
    column.is_one_name = column.formula->names == std::vector{expression};
    columns_.push_back(std::move(column));
    check_rows();
  } catch (const ExpressionError& error) {
    throw InputError(fmt::format("{}: {} '{:.100}': {}", result_.file().string(), place, expression, error.what()));
  }
}

void RecordedSeries::add_named(const std::string& name) {
  columns_.push_back({language::compile_formula("itself"), {find(name)}, true});
}

std::string RecordedSeries::unit(std::size_t index) const {
  return columns_[index].is_one_name ? columns_[index].quantities[0].unit : "";
}

void RecordedSeries::for_each_row(std::uint64_t every,
                                  const std::function<void(std::span<const double>)>& visit) const {
  constexpr std::uint64_t values_at_once = 1 << 20;
  std::map<std::string, std::vector<double>> blocks;
  std::size_t widest = 1;
  for (const Column& column : columns_) {
    for (const RecordedQuantity& quantity : column.quantities) {
      if (quantity.path.empty()) continue;
      blocks.try_emplace(quantity.path);
      widest = std::max(widest, result_.find_series(quantity.path)->row_size());
    }
  }
  const std::uint64_t total = rows(), block = values_at_once / widest + 1;
  std::vector<double> inputs(expressions::most_names), values(columns_.size());
  for (std::uint64_t first = 0; first < total; first += block) {
    const std::uint64_t count = std::min(block, total - first);
    for (auto& [path, numbers] : blocks) numbers = result_.read(path == "time" ? clock_ : path, first, count);
    const auto value_of = [&](const RecordedQuantity& quantity, std::uint64_t row) {
      if (quantity.path.empty()) return quantity.constant;
      const std::vector<double>& numbers = blocks.at(quantity.path);
      return quantity.value_at(&numbers[row * (numbers.size() / count)]);
    };
    for (std::uint64_t row = 0; row < count; ++row) {
      if ((first + row) % every != 0 && first + row + 1 != total) continue;
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const std::vector<RecordedQuantity>& quantities = columns_[i].quantities;
        for (std::size_t name = 0; name < quantities.size(); ++name) inputs[name] = value_of(quantities[name], row);
        values[i] = columns_[i].formula->evaluate(inputs.data());
      }
      visit(values);
    }
  }
}

std::vector<std::vector<double>> RecordedSeries::columns(std::uint64_t every) const {
  std::vector<std::vector<double>> lists(columns_.size());
  for_each_row(every, [&](std::span<const double> values) {
    for (std::size_t i = 0; i < values.size(); ++i) lists[i].push_back(values[i]);
  });
  return lists;
}

std::vector<std::string> recorded_signals(const ResultReader& result) {
  std::vector<std::string> names;
  for (const Series& series : result.series()) {
    if (series.path.starts_with(signals_group)) names.push_back(series.path.substr(signals_group.size()));
  }
  return names;
}

}  // namespace physim
