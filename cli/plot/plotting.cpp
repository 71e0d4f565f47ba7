#include "cli/plot/plotting.h"

#include <array>
#include <cstdlib>

#include "cli/terminal/command.h"
#include "cli/terminal/interrupt.h"
#include "io/files/draft_file.h"
#include "io/files/scratch_folder.h"
#include "io/results/result_reader.h"
#include "io/scenario/input_error.h"
#include "run/processes/subprocess.h"

namespace physim {
namespace {

namespace fs = std::filesystem;

constexpr int missing_library = 69;  // the script's exit code without matplotlib or h5py

struct Script {
  std::string_view name, text;
};

constexpr std::array scripts{
#include <plot_scripts.inc>
};

std::vector<std::string> script_arguments(const PlotRequest& request, const fs::path& picture) {
  std::vector<std::string> words{"--output=" + picture.string()};
  const auto add = [&](const std::string& option, const std::vector<std::string>& values) {
    for (const std::string& value : values) words.push_back(option + value);
  };
  add("--panel=", request.panels);
  add("--body=", request.bodies);
  add("--measure=", request.measures);
  add("--over=", request.over);
  words.emplace_back("--");
  add("", request.sources);
  return words;
}

// The first Python on the PATH may be that of an environment without the libraries, where the system's has them.
int run_python(const fs::path& package, const std::vector<std::string>& arguments) {
  const char* chosen = std::getenv("PHYSIM_PYTHON");
  const auto pythons = chosen != nullptr ? std::vector{chosen} : std::vector{"python3", "/usr/bin/python3"};
  for (const char* python : pythons) {
    std::vector<std::string> words{python, package.string()};
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::string unused;
    const std::optional<int> code = run_subprocess(words, unused);
    if (code && code != missing_library) return *code;
  }
  throw InputError(std::string("physim plot: ") + (chosen != nullptr ? chosen : "python3") +
                   " is missing, or lacks matplotlib or h5py. Install python3-matplotlib and python3-h5py, or set "
                   "PHYSIM_PYTHON to a Python that has them");
}

}  // namespace

int draw_plot(const PlotRequest& request) {
  const std::string extension = lower_case_extension(request.output);
  if (extension != ".png" && extension != ".svg" && extension != ".pdf") {
    throw InputError(request.output + ": a figure's name must end in .png, .svg or .pdf");
  }
  for (const std::string& source : request.sources) {
    if (!fs::is_directory(source) && ResultReader(source).summary().frames == 0)
      throw FileError(source, "it has no frames");
  }
  if (!request.force) refuse_foreign_file(request.output, "physim plot");

  catch_interrupts();  // so that the scratch folder is removed
  const ScratchFolder scratch;
  DraftFile output(request.output);
  for (const Script& script : scripts) write_file(scratch.path() / script.name, script.text);
  const fs::path picture = scratch.path() / ("figure" + extension);
  const int code = run_python(scratch.path(), script_arguments(request, picture));
  if (interrupt_signal() != 0) return exit_interrupted(interrupt_signal());
  if (code != 0) return exit_bad_input;
  output.write_contents_of(picture);
  output.commit();
  return exit_success;
}

}  // namespace physim
