#include "io/scenario/scenario.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/files/read_file.h"
#include "io/models/import.h"
#include "io/scenario/equality_warnings.h"
#include "io/scenario/force_warnings.h"
#include "io/scenario/keys/keys.h"
#include "io/scenario/language/scope.h"
#include "io/scenario/limits.h"
#include "io/scenario/overrides.h"
#include "io/scenario/yaml/parse.h"

namespace physim {
namespace {

InputError out_of_memory(const std::string& label) {
  return InputError{label + ": the scenario needs more memory than this process may use"};
}

std::shared_ptr<const ScenarioSource::Parsed> parse(std::string text, const std::filesystem::path& file) {
  auto parsed = std::make_shared<ScenarioSource::Parsed>();
  parsed->label = file.string();
  parsed->default_name = file.stem().string();
  if (!yaml::is_utf8(parsed->default_name)) parsed->default_name = "scenario";
  parsed->folder = file.parent_path();
  parsed->text = std::move(text);
  try {
    models::ModelFiles& files = parsed->model_files;
    parsed->root =
        models::is_xml(parsed->text)
            ? models::scenario_of_model(files.xml(parsed->folder / file.filename(), parsed->text), files, parsed->arena)
            : yaml::parse(parsed->text, 0, parsed->arena);
  } catch (const yaml::SyntaxError& error) {
    throw InputError(fmt::format("{}:{}:{}: {}", parsed->label, error.place.line, error.place.column, error.what()));
  } catch (const std::bad_alloc&) {
    throw out_of_memory(parsed->label);
  }
  if (parsed->root.is_empty()) {
    throw InputError(parsed->label + ":1:1: the scenario is empty; it needs at least 'dt', 'duration' and 'bodies'");
  }
  return parsed;
}

}  // namespace

ScenarioSource ScenarioSource::from_file(const std::filesystem::path& file) {
  const bool is_piped = file == "-";
  const std::filesystem::path shown = is_piped ? "stdin" : file;
  try {
    return ScenarioSource(
        parse(is_piped ? read_standard_input(limits::file_bytes) : read_file(file, limits::file_bytes), shown));
  } catch (const ReadError& error) {
    throw InputError(fmt::format("{}: cannot read the scenario: {}", shown.string(), error.what()));
  }
}

ScenarioSource ScenarioSource::from_text(std::string_view text, const std::filesystem::path& file) {
  return ScenarioSource(parse(std::string(text), file));
}

Scenario ScenarioSource::resolve(const Overrides& overrides) const {
  try {
    const auto input = std::make_shared<const ScenarioInput>(apply_overrides(parsed_, overrides));
    const language::Scope scope(*input, *keys::scenario_type());
    Scenario scenario = keys::read_scenario(scope.root(), parsed_->default_name);
    scenario.warnings = input->warnings;
    const Scene& scene = scenario.scene;
    for (const auto& [longest_dt, warning] : input->step_warnings) {
      if (scene.integrator.type == IntegratorType::semi_implicit_euler && scene.dt > longest_dt)
        scenario.warnings.push_back(warning);
    }
    std::ranges::move(equality_warnings(scenario), std::back_inserter(scenario.warnings));
    std::ranges::move(force_warnings(scenario), std::back_inserter(scenario.warnings));
    scenario.input = input;
    return scenario;
  } catch (const std::bad_alloc&) {
    throw out_of_memory(parsed_->label);
  }
}

void ScenarioSource::check_path(std::string_view path, const Overrides& overrides) const {
  check_override_path(parsed_, overrides, path);
}

const std::string& ScenarioSource::text() const { return parsed_->text; }

std::string resolved_again(std::string_view resolved_text, const std::filesystem::path& file) {
  return ScenarioSource::from_text(resolved_text, file).resolve().resolved_text();
}

}  // namespace physim
