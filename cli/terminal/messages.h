#pragma once

#include <string_view>

#include "io/text/json.h"

namespace physim {

// Each prints whole lines to stderr, over any progress bar, and may be called from any thread.
void print_error(std::string_view message);  // as it is: an error names its own file or command
void print_warning(std::string_view message);
void print_note(std::string_view message);  // advice, where nothing is wrong

// The one document that --json puts on stdout.
void print_document(const Json& json);

// Draws a line on stderr that the next message or status replaces. An empty one erases it.
void show_status(std::string_view line);

}  // namespace physim
