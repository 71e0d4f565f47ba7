#include "cli/terminal/command.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>

#include "cli/terminal/messages.h"
#include "core/simulation/version.h"
#include "io/scenario/input_error.h"

namespace physim {
namespace {

std::string check_number(const std::string& text, double minimum) {
  double number = 0;
  if (!CLI::detail::lexical_cast(text, number) || !std::isfinite(number)) return "'" + text + "' is not a number";
  return number < minimum ? fmt::format("must be at least {}", minimum) : "";
}

CLI::Option* bind_target(CLI::App& app, const Flag& flag) {
  return std::visit(
      [&]<class Value>(Value* target) {
        if constexpr (std::is_same_v<Value, bool>) {
          return app.add_flag(flag.names, *target, flag.help);
        } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
          // Given a vector, CLI11 would split a value in brackets, such as a YAML list, at its commas.
          const auto store = [target](const CLI::results_t& values) {
            *target = values;
            return true;
          };
          return app.add_option(flag.names, store, flag.help)
              ->expected(1, flag.positional() ? -1 : 1)
              ->allow_extra_args(flag.positional())
              ->take_all();
        } else if constexpr (std::is_arithmetic_v<Value>) {
          const double minimum = flag.minimum.value_or(-HUGE_VAL);
          return app.add_option(flag.names, *target, flag.help)->take_last()->check([minimum](const std::string& text) {
            return check_number(text, minimum);
          });
        } else {
          const auto store = [target](const CLI::results_t& values) {
            *target = values.back();
            return true;
          };
          return app.add_option(flag.names, store, flag.help)->take_last();
        }
      },
      flag.target);
}

void add_flag(CLI::App& app, const Flag& flag) {
  CLI::Option* option = bind_target(app, flag)->type_name(flag.value)->required(flag.required);
  if (flag.separator != 0) option->delimiter(flag.separator);
  if (flag.choices.empty()) return;
  option->check([&flag](const std::string& text) -> std::string {
    if (std::find(flag.choices.begin(), flag.choices.end(), text) != flag.choices.end()) return "";
    return fmt::format("'{}' is not one of {}", text, CLI::detail::join(flag.choices, ", "));
  });
}

std::string wrapped(const std::string& text, std::size_t width) {
  std::string lines = text;
  for (std::size_t start = 0; lines.size() - start > width;) {
    const std::size_t space = lines.rfind(' ', start + width);
    if (space == std::string::npos || space < start) break;
    lines[space] = '\n';
    start = space + 1;
  }
  return lines;
}

void describe_command(CLI::App& app, const Command& command) {
  constexpr std::size_t width = 100;
  app.description(wrapped(command.description.empty() ? command.summary : command.description, width) + "\n");
  for (const Flag& flag : command.flags) add_flag(app, flag);
  std::string footer = "Examples:";
  for (const Example& example : command.examples)
    footer += fmt::format("\n  # {}\n  {}", example.purpose, example.line);
  if (!command.examples.empty()) app.footer(footer);
}

// The first word that the command does not take, with the nearest flag that it does.
std::string unexpected_word(const CLI::App& app) {
  const std::string word = app.remaining().front();
  if (!word.starts_with('-')) return fmt::format("unexpected argument '{}'", word);
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  const std::vector<std::string_view> choices(names.begin(), names.end());
  return fmt::format("unknown flag '{}'{}", word, suggestion(word.substr(0, word.find('=')), choices));
}

// Newer releases of CLI11 would wrap the descriptions and examples again, and drop their indentation.
template <class Formatter>
void keep_line_breaks(Formatter& formatter) {
  if constexpr (requires { formatter.enable_footer_formatting(false); }) {
    formatter.enable_description_formatting(false);
    formatter.enable_footer_formatting(false);
  }
}

int parse_and_run(const Command& command, int argc, const char* const* argv) {
  CLI::App app("", "physim " + command.name);
  app.get_formatter()->column_width(28);
  keep_line_breaks(*app.get_formatter());
  describe_command(app, command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success&) {
    fmt::print("{}", app.help());
    return exit_success;
  } catch (const CLI::ParseError& error) {
    const std::string cause = app.remaining_size() > 0 ? unexpected_word(app) : error.what();
    throw InputError(fmt::format("physim {}: {}\nSee `physim {} --help`.", command.name, cause, command.name));
  }
  return command.action();
}

std::string overview(std::span<const Command> commands) {
  std::string text = "physim simulates rigid bodies at a fixed time step, and records the motion to HDF5.\n\n";
  text += "Usage: physim COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  text +=
      "\nOptions:\n  -h,--help   Print this help, or a command's own\n  --version   Print the version\n\nExamples:\n";
  for (const Command& command : commands) {
    if (!command.examples.empty()) text += fmt::format("  {}\n", command.examples.front().line);
  }
  return text;
}

const Command& find_command(std::span<const Command> commands, std::string_view name) {
  std::vector<std::string_view> names{"--help", "--version"};
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw InputError(fmt::format("physim: unknown command '{}'{}\nSee `physim --help`.", name, suggestion(name, names)));
}

}  // namespace

int dispatch(std::span<const Command> commands, int argc, const char* const* argv) {
  if (argc < 2) {
    print_error(overview(commands));
    return exit_bad_input;
  }
  const std::string_view first = argv[1];
  if (first == "help" && argc > 2) {
    const std::array<const char*, 2> words{argv[2], "--help"};
    return parse_and_run(find_command(commands, argv[2]), words.size(), words.data());
  }
  if (first == "--help" || first == "-h" || first == "help") {
    fmt::print("{}", overview(commands));
    return exit_success;
  }
  if (first == "--version") {
    fmt::print("physim {}\n", version());
    return exit_success;
  }
  return parse_and_run(find_command(commands, first), argc - 1, argv + 1);
}

}  // namespace physim
