#include "io/results/stored_summary.h"

#include "core/simulation/version.h"
#include "io/results/hdf5_values.h"

namespace physim {
namespace {

constexpr std::pair<const char*, double RunSummary::*> numbers[] = {{"time", &RunSummary::time},
                                                                    {"max_energy_drift", &RunSummary::max_energy_drift},
                                                                    {"max_penetration", &RunSummary::max_penetration},
                                                                    {"max_joint_error", &RunSummary::max_joint_error}};
constexpr std::pair<const char*, std::uint64_t RunSummary::*> counts[] = {
    {"steps", &RunSummary::steps},
    {"bodies", &RunSummary::bodies},
    {"unconverged_steps", &RunSummary::unconverged_steps},
    {"state_hash", &RunSummary::state_hash}};

// What release 1 did not store. A text cannot be overwritten in its place, so the concerns are also kept as flags,
// which a running or killed result has up to date.
template <class Summary, class Visit>
void for_later_attributes(Summary& summary, const Visit& visit) {
  visit("relative_drift", summary.relative_drift);
  visit("concern_flags", summary.concerns.bits);
  visit("retaken_steps", summary.retaken_steps);
  visit("evaluations", summary.evaluations);
}

// Overwriting the text would free the old one before the attribute had let go of it. A new attribute of the same size
// takes the old one's place, in one write.
void replace_text(const H5::Group& group, const char* name, const std::string& text) {
  group.removeAttr(name);
  hdf5::add_attribute(group, name, text);
}

void create_measures(const H5::H5File& file, const RunSummary& summary, Dimensions& dimensions) {
  file.createGroup("measures");
  std::vector<const char*> names;
  names.reserve(summary.measures.size());
  for (const auto& [name, value] : summary.measures) names.push_back(name.c_str());
  dimensions.add_scale("measures/name", hdf5::write_texts(file, "measures/name", {names.size()}, names));
  const std::vector<double> zeros(names.size());
  dimensions.attach("measures/value", hdf5::write_numbers(file, "measures/value", {names.size()}, zeros, "mixed"),
                    {"measures/name"});
}

void write_frame_count(const H5::DataSet& dataset, std::uint64_t frames) {
  const auto count = static_cast<std::int64_t>(frames);
  dataset.write(&count, H5::PredType::NATIVE_INT64);
}

}  // namespace

void create_summary(const H5::H5File& file, const RunSummary& summary, Dimensions& dimensions) {
  const H5::Group root = file.openGroup("/");
  hdf5::add_attribute(root, "status", std::string(status_name(RunStatus::running)));
  hdf5::add_attribute(root, "format", "physim");
  root.createAttribute("format_version", H5::PredType::NATIVE_INT, H5::DataSpace())
      .write(H5::PredType::NATIVE_INT, &result_format_version);
  hdf5::add_attribute(root, "physim_version", std::string(version()));
  hdf5::add_attribute(root, "name", summary.name);
  hdf5::add_attribute(root, "integrator", summary.integrator);
  hdf5::add_attribute(root, "solver", summary.solver);
  hdf5::add_attribute(root, "coordinates", summary.coordinates);
  hdf5::add_attribute(root, "dt", summary.dt);
  write_frame_count(
      file.createDataSet("frames", H5::PredType::NATIVE_INT64, H5::DataSpace(), hdf5::dataset_properties()), 0);

  const H5::Group group = file.createGroup("summary");
  for (const auto& [name, member] : numbers) hdf5::add_attribute(group, name, summary.*member);
  for (const auto& [name, member] : counts) hdf5::add_attribute(group, name, summary.*member);
  for_later_attributes(summary, [&](const char* name, auto value) { hdf5::add_attribute(group, name, value); });
  hdf5::add_attribute(group, "concerns", std::string());
  create_measures(file, summary, dimensions);
}

void update_summary(const H5::H5File& file, const RunSummary& summary) {
  write_frame_count(file.openDataSet("frames"), summary.frames);
  const H5::Group group = file.openGroup("summary");
  for (const auto& [name, member] : numbers) hdf5::change_attribute(group, name, summary.*member);
  for (const auto& [name, member] : counts) hdf5::change_attribute(group, name, summary.*member);
  for_later_attributes(summary, [&](const char* name, auto value) { hdf5::change_attribute(group, name, value); });
  std::vector<double> values;
  values.reserve(summary.measures.size());
  for (const auto& [name, value] : summary.measures) values.push_back(value);
  if (!values.empty()) file.openDataSet("measures/value").write(values.data(), H5::PredType::NATIVE_DOUBLE);
}

void update_status(const H5::H5File& file, const RunSummary& summary) {
  if (!summary.concerns.empty()) replace_text(file.openGroup("summary"), "concerns", summary.concerns.text());
  replace_text(file.openGroup("/"), "status", std::string(status_name(summary.status)));
}

RunSummary read_summary(const H5::H5File& file) {
  const H5::Group root = file.openGroup("/");
  const std::optional<RunStatus> status = status_named(hdf5::text_attribute(root, "status"));
  const std::vector<double> frames = hdf5::read_numbers(file.openDataSet("frames"));
  if (!status || frames.size() != 1 || !(frames[0] >= 0 && frames[0] < 1e18)) throw H5::FileIException();

  RunSummary summary;
  summary.status = *status;
  summary.frames = static_cast<std::uint64_t>(frames[0]);
  summary.name = hdf5::text_attribute(root, "name");
  summary.integrator = hdf5::text_attribute(root, "integrator");
  summary.solver = hdf5::text_attribute(root, "solver");
  if (root.attrExists("coordinates")) summary.coordinates = hdf5::text_attribute(root, "coordinates");
  summary.dt = hdf5::number_attribute(root, "dt");
  const H5::Group group = file.openGroup("summary");
  for (const auto& [name, member] : numbers) summary.*member = hdf5::number_attribute(group, name);
  for (const auto& [name, member] : counts) summary.*member = hdf5::count_attribute(group, name);
  for_later_attributes(summary, [&]<class Value>(const char* name, Value& value) {
    if (!group.attrExists(name)) return;
    if constexpr (std::is_same_v<Value, double>) {
      value = hdf5::number_attribute(group, name);
    } else {
      value = hdf5::count_attribute(group, name);
    }
  });

  const std::vector<std::string> names = hdf5::read_texts(file.openDataSet("measures/name"));
  const std::vector<double> values = hdf5::read_numbers(file.openDataSet("measures/value"));
  if (names.size() != values.size()) throw H5::FileIException();
  for (std::size_t i = 0; i < names.size(); ++i) summary.measures.emplace_back(names[i], values[i]);
  return summary;
}

}  // namespace physim
