#include "io/diff/field_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/math/elementary.h"

namespace physim {

bool lies_in(std::string_view dataset, std::string_view path) {
  if (path.starts_with('/')) path.remove_prefix(1);
  return dataset.starts_with(path) && (dataset.size() == path.size() || dataset[path.size()] == '/');
}

std::string Finding::text() const {
  return fmt::format("step {} (t = {:.9g} s), {}{}{}: {} in the golden, {} in the run", difference.place.step, time,
                     item.empty() ? "" : item + ", ", field, component.empty() ? "" : " " + component,
                     difference.golden, difference.run);
}

bool FieldSet::ignores(std::string_view path) const {
  return std::any_of(options_.ignore.begin(), options_.ignore.end(),
                     [&](const std::string& ignored) { return lies_in(path, ignored); });
}

FieldComparison& FieldSet::add(const Series& series, ItemNamer namer, double size_of_terms) {
  constexpr double round_off = 1e-12;  // of a sum over many steps
  // The solver's effort is no part of the motion. Short of an exact match, it need only be finite.
  const bool informative = lies_in(series.path, "diagnostics") && !options_.tolerance.is_exact();
  Tolerance tolerance = informative ? Tolerance{infinity, 0} : options_.tolerance;
  if (std::isfinite(size_of_terms)) tolerance.absolute += std::min(tolerance.relative, round_off) * size_of_terms;
  return fields_.emplace_back(Field{series, std::move(namer), FieldComparison(tolerance)}).comparison;
}

void FieldSet::report_to(DiffReport& report) const {
  for (const Field& field : fields_) {
    const FieldComparison& comparison = field.comparison;
    if (ignores(field.series.path) || comparison.values() == 0) continue;
    const auto in_words = [&](const std::optional<Difference>& difference) -> std::optional<Finding> {
      if (!difference) return std::nullopt;
      const std::size_t components = field.series.components;
      const std::string axes = components == 4 ? "wxyz" : "xyz";
      const double time = std::min(static_cast<double>(difference->place.step) * golden_.dt, golden_.time);
      return Finding{field.series.path,
                     field.series.units,
                     field.namer ? field.namer(difference->place.item) : "",
                     components == 1 ? "" : axes.substr(difference->component, 1),
                     *difference,
                     time};
    };
    report.fields.push_back(
        {field.series.path, comparison.values(), comparison.failures(), in_words(comparison.largest())});
    const std::optional<Difference>& first = comparison.first_failure();
    if (first && (!report.first || first->place.step < report.first->difference.place.step))
      report.first = in_words(first);
  }
}

}  // namespace physim
