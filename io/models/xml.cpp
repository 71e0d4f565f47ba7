#include "io/models/xml.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/scenario/input_error.h"
#include "io/scenario/yaml/parse.h"
#include "io/text/encoding.h"
#include "io/text/number.h"

namespace physim::models {
namespace {

// pugixml counts its offsets in the text as UTF-8, and does not give that text out.
std::string as_utf8(std::string bytes, pugi::xml_encoding encoding) {
  if (encoding == pugi::encoding_utf8) return bytes;
  const char* name = encoding == pugi::encoding_utf16_le   ? "UTF-16LE"
                     : encoding == pugi::encoding_utf16_be ? "UTF-16BE"
                     : encoding == pugi::encoding_utf32_le ? "UTF-32LE"
                     : encoding == pugi::encoding_utf32_be ? "UTF-32BE"
                                                           : "ISO-8859-1";
  return decode_text(std::move(bytes), name).utf8;
}

yaml::Node place_at(const XmlFile& file, std::size_t offset) {
  const auto next = std::ranges::upper_bound(file.line_starts, offset);
  return {.line = static_cast<std::uint32_t>(next - file.line_starts.begin()),
          .column = static_cast<std::uint32_t>(offset - next[-1] + 1),
          .file = file.index};
}

std::string text_of(const XmlFile& file, const yaml::Node& place) {
  return fmt::format("{}:{}:{}", file.path.string(), place.line, place.column);
}

}  // namespace

XmlFile::XmlFile(std::filesystem::path file, std::uint32_t file_index, const std::string& bytes)
    : path(std::move(file)), index(file_index), line_starts{0} {
  const pugi::xml_parse_result result = document.load_buffer(bytes.data(), bytes.size());
  const std::string text = as_utf8(bytes, result.encoding);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) line_starts.push_back(i + 1);
  }
  if (!result) {
    throw InputError(fmt::format("{}: the XML is damaged or truncated: {}",
                                 text_of(*this, place_at(*this, result.offset)), result.description()));
  }
  for (pugi::xml_node later = document.document_element().next_sibling(); later; later = later.next_sibling()) {
    if (later.type() != pugi::node_element) continue;
    throw InputError(fmt::format("{}: <{:.60}> stands after the end of <{:.60}>",
                                 text_of(*this, place_at(*this, later.offset_debug() - 1)), later.name(),
                                 document.document_element().name()));
  }
}

XmlElement XmlElement::required_child(const char* tag) const {
  if (!child(tag)) fail(fmt::format("it needs a <{}>", tag));
  return child(tag);
}

std::vector<XmlElement> XmlElement::children() const {
  std::vector<XmlElement> elements;
  for (const pugi::xml_node& node : node_.children()) {
    if (node.type() == pugi::node_element) elements.push_back({*file_, node});
  }
  return elements;
}

std::vector<std::string_view> XmlElement::attribute_names() const {
  std::vector<std::string_view> names;
  for (const pugi::xml_attribute& attribute : node_.attributes()) names.emplace_back(attribute.name());
  return names;
}

std::string XmlElement::text(const char* attribute) const {
  std::string value = node_.attribute(attribute).value();
  if (!yaml::is_utf8(value))
    fail(fmt::format("its '{}' is not UTF-8 or UTF-16 text; save the file as UTF-8", attribute));
  const bool has_macro = value.find("${") != std::string::npos || value.find("$(") != std::string::npos;
  if (has_macro && XmlElement(*file_).tag() == "robot") fail_as_xacro();
  return value;
}

std::string XmlElement::required_text(const char* attribute) const {
  std::string value = text(attribute);
  if (value.empty()) fail(fmt::format("the attribute '{}' is missing", attribute));
  return value;
}

// A comma after a number is let pass, since it can be no decimal mark.
std::vector<double> XmlElement::any_numbers(const char* attribute, std::size_t least, std::size_t most) const {
  std::vector<double> values;
  if (!has(attribute)) return values;
  const std::string whole = text(attribute);
  constexpr std::string_view spaces = " \t\r\n";
  for (std::size_t start = whole.find_first_not_of(spaces); start != std::string::npos;) {
    const std::size_t end = whole.find_first_of(spaces, start);
    std::string_view word = std::string_view(whole).substr(start, end - start);
    if (word.ends_with(',')) word.remove_suffix(1);
    if (std::isnan(values.emplace_back(number_from<double>(word).value_or(NAN)))) {
      fail(fmt::format("in '{}', '{:.60}' is not a number{}", attribute, word,
                       word.find(',') == std::string_view::npos
                           ? ""
                           : "; decimals take a point, not a comma, and spaces stand between numbers"));
    }
    start = whole.find_first_not_of(spaces, end);
  }
  if (values.size() >= least && values.size() <= most) return values;
  const std::size_t wanted = values.size() < least ? least : most;
  fail(fmt::format("'{}' needs {}{} number{}, but has {}", attribute,
                   least == most     ? ""
                   : wanted == least ? "at least "
                                     : "at most ",
                   wanted, wanted == 1 ? "" : "s", values.size()));
}

std::vector<double> XmlElement::numbers(const char* attribute, std::size_t least, std::size_t most) const {
  std::vector<double> values = any_numbers(attribute, least, most);
  if (std::ranges::any_of(values, [](double value) { return std::isinf(value); }))
    fail(fmt::format("'{}' must be finite", attribute));
  return values;
}

std::optional<double> XmlElement::number(const char* attribute) const {
  return has(attribute) ? std::optional(numbers(attribute, 1, 1)[0]) : std::nullopt;
}

double XmlElement::required_number(const char* attribute) const {
  required_text(attribute);
  return numbers(attribute, 1, 1)[0];
}

std::optional<double> XmlElement::bound(const char* attribute) const {
  return has(attribute) ? std::optional(any_numbers(attribute, 1, 1)[0]) : std::nullopt;
}

yaml::Node XmlElement::place() const { return place_at(*file_, node_.offset_debug() - 1); }

std::string XmlElement::where() const { return text_of(*file_, place()); }

void XmlElement::fail(std::string_view cause) const {
  const std::string_view name = node_.attribute("name").value();
  const bool shows_name = !name.empty() && yaml::is_utf8(name);
  throw InputError(fmt::format("{}: <{:.60}{}>: {}", where(), tag(),
                               shows_name ? fmt::format(" name=\"{:.100}\"", name) : "", cause));
}

void XmlElement::fail_as_xacro() const {
  fail(fmt::format("this is a xacro file, whose macros must be expanded first: xacro '{}' -o expanded.urdf",
                   file_->path.string()));
}

Quat unit_quaternion(std::span<const double> values, const XmlElement& source) {
  const Quat q{values[0], values[1], values[2], values[3]};
  if (!std::isnormal(dot(q, q))) source.fail("a quaternion must not be zero");
  return normalized(q);
}

}  // namespace physim::models
