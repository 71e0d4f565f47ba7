#pragma once

#include <string>

namespace physim {

struct DecodedText {
  std::string utf8;
  bool is_whole = true;  // or else it ends where the bytes stopped making sense
};

// `encoding` is one of iconv's names for UTF-16, UTF-32 or Latin-1. A byte order mark is kept.
DecodedText decode_text(std::string bytes, const char* encoding);

}  // namespace physim
