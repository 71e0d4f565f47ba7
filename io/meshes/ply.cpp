#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "io/meshes/polygons.h"
#include "io/meshes/words.h"
#include "io/text/number.h"

namespace physim {
namespace {

struct PlyType {
  enum class Kind { natural, integer, real };
  Kind kind = Kind::natural;
  std::size_t bytes = 0;
};

struct PlyProperty {
  enum class Use { x, y, z, corners, none };
  PlyType type;
  std::optional<PlyType> count;  // of a list
  Use use = Use::none;
};

struct PlyElement {
  std::string_view name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties;

  bool has(PlyProperty::Use use) const { return std::ranges::count(properties, use, &PlyProperty::use) == 1; }
  bool has_faces() const { return name == "face" || name == "tristrips"; }
};

class PlyReader {
 public:
  explicit PlyReader(std::string_view bytes) : words_(bytes) {}

  Polygons read() {
    read_header();
    for (const PlyElement& element : elements_) {
      check_properties(element);
      element_ = &element;
      for (record_ = 0; record_ < element.count; ++record_) read_record(element);
    }
    if (is_text() && !words_.next().empty()) words_.fail("it has more rows than its header states");
    return std::move(polygons_);
  }

 private:
  using Use = PlyProperty::Use;

  bool is_text() const { return format_ == "ascii"; }

  void read_header() {
    if (words_.next() != "ply") throw MeshError("it is not a PLY file, which begins with 'ply'");
    for (std::string_view keyword = words_.next(); keyword != "end_header"; keyword = words_.next()) {
      if (keyword.empty()) throw MeshError("it is truncated: 'end_header' is missing");
      if (keyword == "format") {
        format_ = words_.next_on_line();
      } else if (keyword == "element") {
        declare_element();
      } else if (keyword == "property" && !elements_.empty()) {
        declare_property(elements_.back());
      } else if (keyword != "comment" && keyword != "obj_info") {
        words_.fail("its header is damaged");
      }
      words_.skip_line();
    }
    if (!is_text() && format_ != "binary_little_endian" && format_ != "binary_big_endian")
      throw MeshError("its format is unknown");
    // Exactly one line end follows, and the data may begin with a byte that looks like another.
    words_.skip_line();
    data_ = words_.rest();
    data_.remove_prefix(std::min<std::size_t>(data_.starts_with("\r\n") ? 2 : 1, data_.size()));
  }

  void declare_element() {
    PlyElement& element = elements_.emplace_back(PlyElement{words_.next_on_line()});
    const auto count = number_from<decltype(element.count)>(words_.next_on_line());
    if (!count) words_.fail("its header is damaged");
    element.count = *count;
  }

  void declare_property(PlyElement& element) {
    PlyProperty& property = element.properties.emplace_back();
    std::string_view type = words_.next_on_line();
    if (type == "list") {
      property.count = type_named(words_.next_on_line());
      type = words_.next_on_line();
    }
    property.type = type_named(type);
    const std::string_view name = words_.next_on_line();
    if (element.name == "vertex" && !property.count && (name == "x" || name == "y" || name == "z"))
      property.use = static_cast<Use>(name[0] - 'x');
    if (element.has_faces() && property.count && (name == "vertex_indices" || name == "vertex_index"))
      property.use = Use::corners;
  }

  PlyType type_named(std::string_view name) const {
    if (name == "float" || name == "float32") return {PlyType::Kind::real, 4};
    if (name == "double" || name == "float64") return {PlyType::Kind::real, 8};
    const PlyType::Kind kind = name.starts_with('u') ? PlyType::Kind::natural : PlyType::Kind::integer;
    if (name.starts_with('u')) name.remove_prefix(1);
    if (name == "char" || name == "int8") return {kind, 1};
    if (name == "short" || name == "int16") return {kind, 2};
    if (name == "int" || name == "int32") return {kind, 4};
    words_.fail("its header has a property of an unknown type");
  }

  static void check_properties(const PlyElement& element) {
    if (element.count == 0) return;
    if (element.properties.empty()) throw MeshError("its header is damaged");
    if (element.name == "vertex" && !(element.has(Use::x) && element.has(Use::y) && element.has(Use::z)))
      throw MeshError("its vertices need the properties x, y and z");
    if (element.has_faces() && !element.has(Use::corners)) throw MeshError("its faces need the list 'vertex_indices'");
  }

  void read_record(const PlyElement& element) {
    starts_row_ = true;
    if (element.name == "vertex") polygons_.vertices.emplace_back();
    corners_.clear();
    for (const PlyProperty& property : element.properties) {
      const std::int64_t count = property.count ? take_whole(*property.count) : 1;
      if (count < 0) fail_in_record();
      for (std::int64_t i = 0; i < count; ++i) {
        if (property.use == Use::corners) {
          corners_.push_back(take_whole(property.type));
        } else if (property.use != Use::none) {
          polygons_.vertices.back()[static_cast<int>(property.use)] = take(property.type);
        } else {
          take_raw(property.type);
        }
      }
    }
    if (is_text() && !words_.next_on_line().empty()) fail_in_record();
    if (element.name == "face") add_polygon(corners_);
    if (element.name == "tristrips") add_strips();
  }

  void add_polygon(const std::vector<std::int64_t>& corners) {
    polygons_.corners.insert(polygons_.corners.end(), corners.begin(), corners.end());
    polygons_.sizes.push_back(static_cast<std::uint32_t>(corners.size()));
  }

  // Every second triangle of a strip runs backwards. -1 begins a new strip, and a repeated corner only turns one.
  void add_strips() {
    for (std::size_t i = 0, length = 0; i < corners_.size(); ++i) {
      length = corners_[i] == -1 ? 0 : length + 1;
      if (length < 3) continue;
      const std::int64_t a = corners_[i - 2], b = corners_[i - 1], c = corners_[i];
      if (a != b && b != c && a != c) add_polygon(length % 2 == 1 ? std::vector{a, b, c} : std::vector{b, a, c});
    }
  }

  // A word, or bytes.
  std::string_view take_raw(const PlyType& type) {
    if (is_text()) {
      const std::string_view word = std::exchange(starts_row_, false) ? words_.next() : words_.next_on_line();
      if (word.empty()) fail_in_record();
      return word;
    }
    if (data_.size() < type.bytes) fail_in_record();
    return std::exchange(data_, data_.substr(type.bytes)).substr(0, type.bytes);
  }

  double take(const PlyType& type) {
    const std::string_view raw = take_raw(type);
    if (is_text()) return words_.number(raw, "it holds something that is not a number");
    const bool is_big_endian = format_ == "binary_big_endian";
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < type.bytes; ++i)
      bits = bits << 8 | static_cast<unsigned char>(raw[is_big_endian ? i : type.bytes - 1 - i]);
    if (type.kind == PlyType::Kind::real)
      return type.bytes == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    const auto range = static_cast<double>(std::uint64_t{1} << 8 * type.bytes), value = static_cast<double>(bits);
    return type.kind == PlyType::Kind::integer && value >= range / 2 ? value - range : value;
  }

  std::int64_t take_whole(const PlyType& type) {
    const double value = take(type);
    if (value != std::trunc(value) || std::abs(value) > 0x1p32) fail_in_record();
    return static_cast<std::int64_t>(value);
  }

  [[noreturn]] void fail_in_record() const {
    throw MeshError(
        fmt::format("it is truncated or damaged at {:.60} {} of {}", element_->name, record_ + 1, element_->count));
  }

  MeshWords words_;
  std::string_view format_, data_;  // the latter is what is left of a binary file
  std::vector<PlyElement> elements_;
  const PlyElement* element_ = nullptr;
  std::size_t record_ = 0;
  bool starts_row_ = false;
  std::vector<std::int64_t> corners_;
  Polygons polygons_;
};

}  // namespace

Polygons read_ply(const std::string& bytes) { return PlyReader(bytes).read(); }

}  // namespace physim
