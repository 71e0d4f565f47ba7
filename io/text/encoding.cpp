#include "io/text/encoding.h"

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

namespace physim {

DecodedText decode_text(std::string bytes, const char* encoding) {
  std::string text(2 * bytes.size(), '\0');  // no character of these encodings more than doubles
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw std::system_error(errno, std::generic_category(), std::string("this system cannot read ") + encoding);
  char *from = bytes.data(), *to = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return {std::move(text), unread == 0};
}

}  // namespace physim
