#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Quantities as a message gives them.
namespace physim {

std::string readable_seconds(double seconds);                     // "3.2 ms", "41 s", "2 h 05 min"
std::string readable_bytes(double bytes);                         // "1.5 GB"
std::string counted(std::uint64_t count, std::string_view noun);  // "1 frame", "2 frames"

}  // namespace physim
