#include <memory>

#include "cli/commands/commands.h"
#include "cli/terminal/batch_flags.h"
#include "cli/terminal/diff_text.h"
#include "cli/terminal/messages.h"

namespace physim {
namespace {

struct DiffArguments {
  std::string golden, run;
  DiffFlags flags;
  bool json = false;
};

int diff(const DiffArguments& arguments) {
  const DiffOptions options = arguments.flags.options();
  const ResultReader golden(arguments.golden), run(arguments.run);
  const DiffReport report = diff_results(golden, run, options);
  arguments.json ? print_document(diff_json(report)) : print_diff(report, options.tolerance);
  return report.passed() ? exit_success : exit_failed_check;
}

}  // namespace

Command diff_command() {
  const auto arguments = std::make_shared<DiffArguments>();
  Command command{
      .name = "diff",
      .summary = "Compare two results",
      .description =
          "Reports the first step, body and field that differ, the largest difference in each field, and how "
          "the scenarios differ. Bodies and joints match by name, and q and -q are one orientation. Another "
          "length, a missing body, a NaN or an unfinished run always fails. Exits with 1 if they differ.",
      .flags =
          {{.names = "GOLDEN", .help = "The result taken as right", .target = &arguments->golden, .required = true},
           {.names = "RUN", .help = "The result to check", .target = &arguments->run, .required = true},
           json_flag(arguments->json)},
      .examples = {{"Check that nothing changed", "physim diff before.h5 after.h5 --exact"},
                   {"Allow a micrometre", "physim diff before.h5 after.h5 --atol 1e-6 --ignore contacts"}},
      .action = [arguments] { return diff(*arguments); }};
  arguments->flags.add_to(command);
  return command;
}

}  // namespace physim
