#include "cli/plot/plot_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/simulation/catalog.h"
#include "io/export/base64.h"
#include "io/export/recorded_series.h"
#include "io/export/stage/stage.h"
#include "io/files/draft_file.h"
#include "io/scenario/value_list.h"

namespace physim {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t most_curve_points = 200'000;
constexpr std::size_t most_joint_curves = 8;
// Besides those that are shown, so many frames set the camera and give the bodies' paths, within so many bytes.
constexpr std::uint64_t survey_frames = 500, survey_bytes = 20'000'000;
// An animation runs in real time, as far as that makes it last between these two, in s.
constexpr double shortest_animation = 2, longest_animation = 10, pictures_per_second = 25;

double number_in(const std::string& text, const std::string& flag) {
  if (const std::optional<double> value = constant_value(text)) return *value;
  throw InputError(fmt::format("{}: '{}' is not a number", flag, text));
}

Json axis_json(const std::optional<std::string>& limits, bool logarithmic, const std::string& flag) {
  Json axis = Json::object().set("log", logarithmic).set("limits", {});
  if (!limits) return axis;
  std::vector<double> ends;
  for (const std::string& end : split_outside_brackets(*limits, ',')) ends.push_back(number_in(end, flag));
  if (ends.size() != 2 || ends[0] == ends[1]) throw InputError(flag + ": expected two different numbers, as in 0,2.5");
  return axis.set("limits", ends);
}

std::vector<double> animation_times(double end) {
  const auto last = static_cast<int>(pictures_per_second * std::clamp(end, shortest_animation, longest_animation));
  std::vector<double> times;
  for (int picture = 0; picture <= last; ++picture) times.push_back(end * picture / last);
  return times;
}

std::vector<double> still_times(const std::vector<std::string>& at, double end) {
  constexpr double typed_digits = 1e-5;  // an end may be copied from a summary
  if (at.empty()) return {0, end / 2, end};
  std::vector<double> times;
  for (const std::string& text : at) {
    times.push_back(number_in(text, "--at"));
    if (times.back() < 0 || times.back() > end * (1 + typed_digits))
      throw InputError(fmt::format("--at {}: the frames lie from 0 to {:.9g} s", text, end));
  }
  return times;
}

std::uint64_t curve_stride(std::uint64_t rows) {
  return std::max<std::uint64_t>((rows + most_curve_points - 1) / most_curve_points, 1);
}

// A file of doubles with the time in its first column, and a description of the other columns.
class CurveTable {
 public:
  explicit CurveTable(const ShownRun& run) : series_(run.result, run.scenario) { series_.add_named("t"); }

  void add_typed(const std::string& role, const std::string& expression) {
    series_.add(expression, "--" + role);
    describe_last(role, expression);
  }

  void add_named(const std::string& role, const std::string& label, const std::string& name) {
    series_.add_named(name);
    describe_last(role, label);
  }

  Json save(const fs::path& file) const {
    const std::uint64_t every = curve_stride(series_.rows());
    std::vector<double> table;
    series_.for_each_row(every,
                         [&](std::span<const double> row) { table.insert(table.end(), row.begin(), row.end()); });
    write_file(file, bytes_of(table));
    Json json = Json::object().set("file", file.filename().string()).set("columns", columns_);
    return json.set("every", every).set("of_firings", series_.is_of_firings());
  }

 private:
  void describe_last(const std::string& role, const std::string& name) {
    columns_.push_back(
        Json::object().set("role", role).set("name", name).set("unit", series_.unit(columns_.size() + 1)));
  }

  RecordedSeries series_;
  std::vector<Json> columns_;
};

// The user's expressions have a table of their own, since their rows may be an event's firings.
void set_curves(Json& json, const ShownRun& run, const PlotRequest& request, const std::string& stem) {
  CurveTable usual(run), typed(run);
  std::size_t joints = 0;
  for (const JointSpec& joint : run.scenario.scene.joints) {
    if ((joint.type == JointType::hinge || joint.type == JointType::slider) && ++joints <= most_joint_curves)
      usual.add_named("joints", joint.name, joint.name + ".position");
  }
  for (const std::string& signal : recorded_signals(run.result)) usual.add_named("signals", signal, signal);
  typed.add_typed("x", request.x.value_or("t"));
  for (const std::string& expression : request.y) typed.add_typed("y", expression);
  json.set("every", curve_stride(run.result.rows(RowKind::frame))).set("joint_count", joints);
  json.set("tables", std::vector{usual.save(stem + ".usual"), typed.save(stem + ".typed")});
}

Json plotted_run_json(const ShownRun& run, const PlotRequest& request, const std::vector<double>& times,
                      const fs::path& stem) {
  Json json = Json::object();
  json.set("name", run.result.summary().name);
  json.set("title", run.title()).set("label", run.label).set("colour", run.colour).set("fate", run.fate());
  json.set("sound_until", sound_until(run.result)).set("up", vector_json(up_of(run.scenario.scene)));
  set_curves(json, run, request, stem.string());
  if (times.empty()) return json;
  const Stage stage = make_stage(run, stride_within(run.result, survey_frames, survey_bytes), times);
  return json.set("stage", stage_json(stage).set("unrecorded", stage.unrecorded));
}

void set_runs(Json& json, const PlotRequest& request, bool is_animation, const fs::path& folder) {
  const std::vector<ShownRun> runs = open_shown_runs(request.sources);
  double end = 0;
  for (const ShownRun& run : runs)
    end = std::max(end, run.result.read("time", run.result.rows(RowKind::frame) - 1, 1).at(0));
  const bool has_stills = !request.at.empty() || std::ranges::count(request.panels, "scene") > 0;
  const std::vector<double> times = is_animation ? animation_times(end)
                                    : has_stills ? still_times(request.at, end)
                                                 : std::vector<double>{};
  Json list = Json::array();
  for (std::size_t i = 0; i < runs.size(); ++i)
    list.push(plotted_run_json(runs[i], request, times, folder / fmt::format("run-{}", i)));
  json.set("runs", list).set("times", times);
}

// Each flag that was given, so that the scripts can refuse those that do not apply.
std::vector<std::string> given_flags(const PlotRequest& request) {
  const std::pair<const char*, bool> flags[] = {{"panels", !request.panels.empty()},
                                                {"bodies", !request.bodies.empty()},
                                                {"measure", !request.measures.empty()},
                                                {"over", !request.over.empty()},
                                                {"at", !request.at.empty()},
                                                {"x", request.x.has_value()},
                                                {"y", !request.y.empty()},
                                                {"logx", request.log_x},
                                                {"logy", request.log_y},
                                                {"xlim", request.x_limits.has_value()},
                                                {"ylim", request.y_limits.has_value()}};
  std::vector<std::string> given;
  for (const auto& [name, is_given] : flags) {
    if (is_given) given.emplace_back(name);
  }
  return given;
}

}  // namespace

fs::path prepare_plot(const PlotRequest& request, const fs::path& folder) {
  const std::string extension = lower_case_extension(request.output);
  const bool is_animation = extension == ".gif" || extension == ".mp4";
  if (!is_animation && extension != ".png" && extension != ".svg" && extension != ".pdf")
    throw InputError(request.output +
                     ": a figure's name must end in .png, .svg or .pdf, and an animation's in .gif or .mp4");
  if (request.x && request.y.empty()) throw InputError("--x needs a --y to draw against it");
  const bool has_folder =
      std::ranges::any_of(request.sources, [](const std::string& source) { return fs::is_directory(source); });
  if (has_folder && request.sources.size() > 1) throw InputError("physim plot: a folder must be plotted alone");
  if (has_folder && is_animation)
    throw InputError(request.output + ": an animation is of result files, and not of a folder");

  fs::path picture = folder / ("figure" + extension);
  Json json = Json::object(), colours = Json::object();
  for (const IntegratorEntry& integrator : integrator_catalog())
    colours.set(integrator.name, integrator_colour(integrator.name));
  json.set("picture", picture.string()).set("flags", given_flags(request)).set("integrator_colours", colours);
  json.set("panels", request.panels)
      .set("bodies", request.bodies)
      .set("measures", request.measures)
      .set("over", request.over);
  json.set("x_axis", axis_json(request.x_limits, request.log_x, "--xlim"));
  json.set("y_axis", axis_json(request.y_limits, request.log_y, "--ylim"));
  json.set("pictures_per_second", pictures_per_second);
  if (!has_folder) set_runs(json, request, is_animation, folder);
  write_file(folder / "request.json", json.one_line());
  return picture;
}

}  // namespace physim
