#include <fmt/core.h>

#include <memory>

#include "cli/commands/commands.h"
#include "cli/terminal/batch_flags.h"
#include "cli/terminal/messages.h"
#include "io/export/exporters.h"
#include "io/files/draft_file.h"
#include "io/text/json.h"
#include "io/text/readable.h"

namespace physim {
namespace {

struct ExportArguments {
  std::string file, output;
  int every = 1;
  bool force = false, json = false;
};

int export_result(const ExportArguments& arguments) {
  const std::string extension = lower_case_extension(arguments.output);
  const auto exporter = extension == ".csv"   ? export_csv
                        : extension == ".glb" ? export_gltf
                        : extension == ".pvd" ? export_paraview
                                              : nullptr;
  if (exporter == nullptr) throw InputError(arguments.output + ": an export's name must end in .csv, .glb or .pvd");
  const ResultReader result(arguments.file);
  const ExportReport report =
      exporter(result, {arguments.output, static_cast<std::uint64_t>(arguments.every), arguments.force});
  if (!result.summary().finished()) {
    print_warning(
        fmt::format("{} did not finish: its status is {}", arguments.file, status_name(result.summary().status)));
  }
  if (report.unrecorded_bodies > 0) {
    print_warning(
        fmt::format("left out {} of the moving bodies, which record.bodies did not name", report.unrecorded_bodies));
  }
  if (report.dropped_frames > 0) {
    print_warning(fmt::format("left out {}, beyond glTF's single precision", counted(report.dropped_frames, "frame")));
  }
  if (arguments.json) {
    print_document(
        Json::object().set("output", arguments.output).set("frames", report.frames).set("bodies", report.bodies));
  } else {
    fmt::print("Wrote {}: {} of {} {}\n", arguments.output, counted(report.frames, "frame"), report.bodies,
               report.bodies == 1 ? "body" : "bodies");
  }
  return exit_success;
}

}  // namespace

Command export_command() {
  const auto arguments = std::make_shared<ExportArguments>();
  return {.name = "export",
          .summary = "Convert a result to CSV, animated glTF or ParaView",
          .description =
              "The output's extension chooses the format: .csv has a row for each frame and body, .glb plays in "
              "Blender and web viewers, and .pvd opens in ParaView, with its frames in a folder beside it.",
          .flags = {{.names = "FILE", .help = "A result", .target = &arguments->file, .required = true},
                    output_flag(arguments->output, "OUT", "A .csv, .glb or .pvd file"),
                    {.names = "--every",
                     .value = "N",
                     .help = "Keep every Nth frame, and the last",
                     .target = &arguments->every,
                     .minimum = 1},
                    {"--force", "", "Replace a file that is not an earlier export", &arguments->force},
                    json_flag(arguments->json)},
          .examples = {{"An animation", "physim export pile.h5 -o pile.glb"},
                       {"A shorter table", "physim export pile.h5 -o pile.csv --every 10"}},
          .action = [arguments] { return export_result(*arguments); }};
}

}  // namespace physim
