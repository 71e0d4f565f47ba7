#include <fmt/format.h>

#include <algorithm>

#include "io/meshes/polygons.h"
#include "io/meshes/words.h"
#include "io/text/number.h"

namespace physim {
namespace {

// A corner reads vertex/texture/normal. A negative index counts back from the last vertex so far.
void read_obj_face(MeshWords& words, Polygons& polygons) {
  const std::int64_t so_far = std::ssize(polygons.vertices);
  std::uint32_t size = 0;
  for (std::string_view word = words.next_on_line(); !word.empty(); word = words.next_on_line(), ++size) {
    word = word.substr(0, word.find('/'));
    const std::int64_t index = number_from<std::int64_t>(word).value_or(0);
    if (index == 0) words.fail("an index is 0 or no number; OBJ counts vertices from 1");
    if (index < -so_far) words.fail(fmt::format("the index {} is out of range: there are {} vertices", index, so_far));
    polygons.corners.push_back(index < 0 ? so_far + index : index - 1);
  }
  polygons.sizes.push_back(size);
}

void blank_comments_and_continuations(std::string& text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '#' && text[at] != '\\') continue;
    std::size_t end = at + 1;
    if (text[at] == '#') end = std::min(text.find_first_of("\r\n", at), text.size());
    if (text.compare(at, 2, "\\\n") == 0) end = at + 2;
    if (text.compare(at, 3, "\\\r\n") == 0) end = at + 3;
    text.replace(at, end - at, end - at, ' ');
  }
}

}  // namespace

Polygons read_obj(std::string text) {
  if (text.find('\0') < text.find_last_not_of('\0')) throw MeshError("it is not OBJ text in ASCII or UTF-8");
  blank_comments_and_continuations(text);
  Polygons polygons{.first_index = 1};
  MeshWords words(text);
  for (std::string_view keyword = words.next(); !keyword.empty(); words.skip_line(), keyword = words.next()) {
    if (keyword == "v") polygons.vertices.push_back(words.vertex_on_line());
    if (keyword == "f") read_obj_face(words, polygons);
    if (keyword == "surf") words.fail("it has a free-form surface; export that as polygons");
  }
  return polygons;
}

}  // namespace physim
