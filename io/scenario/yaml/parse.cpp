#include "io/scenario/yaml/parse.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/node/node.h>  // defines the YAML::Node that parser.h only declares
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <locale>
#include <optional>
#include <sstream>
#include <unordered_map>
#include <vector>

#include "io/scenario/limits.h"
#include "io/scenario/yaml/escapes.h"
#include "io/scenario/yaml/syntax_advice.h"
#include "io/text/encoding.h"

namespace physim::yaml {
namespace {

constexpr const char* not_text = "this is not UTF-8 or UTF-16 text; save the file as UTF-8";

// Finds the keys of a growing map: by a scan while it is small, as nearly all are, and by a table after that.
class KeyIndex {
 public:
  // The key that `children` (keys and values in turn) already has among its first `count`, if it has it.
  const Node* find(std::span<const Node> children, std::size_t count, std::string_view key) {
    constexpr std::size_t most_scanned = 24;
    if (count <= most_scanned) {
      for (std::size_t i = 0; i < count; ++i) {
        if (children[2 * i].text() == key) return &children[2 * i];
      }
      return nullptr;
    }
    for (std::size_t i = table_.size(); i < count; ++i) table_.emplace(children[2 * i].text(), i);
    const auto found = table_.find(key);
    return found == table_.end() ? nullptr : &children[2 * found->second];
  }

 private:
  std::unordered_map<std::string_view, std::size_t> table_;
};

// Builds nodes from yaml-cpp's events. Its own tree takes ten times the memory, and cannot be shared by threads.
class TreeBuilder : public YAML::EventHandler {
 public:
  // `added` characters stand before the user's own on the first line.
  TreeBuilder(std::uint32_t origin, int added, Arena& arena) : origin_(origin), added_(added), arena_(arena) {}

  Node root() const { return pending_.empty() ? at({}) : pending_.front(); }

  Node at(const YAML::Mark& mark) const {
    Node node{.line = static_cast<std::uint32_t>(std::max(mark.line, 0) + 1),
              .column = static_cast<std::uint32_t>(std::max(mark.column - (mark.line == 0 ? added_ : 0), 0) + 1)};
    node.origin = origin_;
    return node;
  }

  int documents() const { return documents_; }
  void OnDocumentStart(const YAML::Mark&) override { ++documents_; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (open_.empty() && documents_ > 1) return;  // a closing `---`
    Node node = at(mark);
    // The mark of a missing value is that of whatever follows it.
    if (!open_.empty() && open_.back().node.is_map() && (pending_.size() - open_.back().first) % 2 == 1) {
      node.line = pending_.back().line;
      node.column = pending_.back().column;
    }
    add(node, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (anchor >= anchors_.size() || !anchors_[anchor]) {
      throw SyntaxError(at(mark), "this alias stands inside the value that it refers to");
    }
    add(*anchors_[anchor], 0);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const Node place = begin_value(mark, tag);
    if (!is_utf8(text) || text.find('\0') != std::string::npos) throw SyntaxError(place, not_text);
    const bool unquoted_in_brackets = tag == "?" && !open_.empty() && open_.back().in_brackets;
    if (unquoted_in_brackets && std::count(text.begin(), text.end(), '(') > std::count(text.begin(), text.end(), ')')) {
      throw SyntaxError(place, fmt::format("'{:.60}' has an unclosed '('; inside [] or {{}}, an expression with a "
                                           "comma needs quotes around it",
                                           text));
    }
    add(make_scalar(text, place, arena_), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Node::Kind::list, begin_value(mark, tag), anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::Kind::map, begin_value(mark, tag), anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    check_keys();
    merge();
    close();
  }

 private:
  struct Open {
    Node node;
    std::size_t first;  // of its children in pending_
    YAML::anchor_t anchor;
    bool in_brackets;
  };

  Node begin_value(const YAML::Mark& mark, const std::string& tag) const {
    if (documents_ > 1) {
      throw SyntaxError(at(mark),
                        "a second document begins here, after a '---' or on a line indented less than the first; a "
                        "scenario is one document");
    }
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      throw SyntaxError(at(mark), fmt::format("YAML takes '{:.60}' for a tag; put quotes around the value", tag));
    }
    return at(mark);
  }

  void open(Node::Kind kind, Node node, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    if (open_.size() == limits::nesting) {
      throw SyntaxError(node, fmt::format("lists and maps are nested past the limit of {} levels", limits::nesting));
    }
    node.kind = kind;
    open_.push_back({node, pending_.size(), anchor, style == YAML::EmitterStyle::Flow});
  }

  std::span<const Node> open_children() const { return std::span(pending_).subspan(open_.back().first); }

  void close() {
    const Open done = open_.back();
    const Node node = make_collection(done.node.kind, open_children(), done.node, arena_);
    pending_.resize(done.first);
    open_.pop_back();
    add(node, done.anchor);
  }

  void count(const Node& place, std::size_t values) {
    values_ += values;
    if (values_ > limits::values) {
      throw SyntaxError(place, fmt::format("the file holds more than the limit of {} values", limits::values));
    }
  }

  void add(const Node& node, YAML::anchor_t anchor) {
    count(node, 1);
    pending_.push_back(node);
    if (anchor == 0) return;
    if (anchor >= anchors_.size()) anchors_.resize(anchor + 1);
    anchors_[anchor] = node;
  }

  void check_keys() const {
    const std::span<const Node> children = open_children();
    KeyIndex index;
    for (std::size_t i = 0; 2 * i < children.size(); ++i) {
      const Node& key = children[2 * i];
      if (!key.is_scalar()) {
        throw SyntaxError(key, "a key must be a word; a value with braces or with 'a ? b : c' needs quotes around it");
      }
      if (const Node* first = index.find(children, i, key.text())) {
        const bool digits = key.text().find_first_not_of("0123456789") == std::string_view::npos;
        throw SyntaxError(key, fmt::format("the key '{:.60}' is repeated; it first appears on line {}{}", key.text(),
                                           first->line, digits ? "; decimals take a point, not a comma" : ""));
      }
    }
  }

  // `<<: *other` brings in the keys that the map lacks. Of several maps, the earlier wins.
  void merge() {
    auto entry = pending_.begin() + static_cast<std::ptrdiff_t>(open_.back().first);
    while (entry != pending_.end() && entry->text() != "<<") entry += 2;
    if (entry == pending_.end()) return;
    const Node place = entry[0], merged = entry[1];
    pending_.erase(entry, entry + 2);
    KeyIndex index;
    for (const Node& source : merged.is_list() ? merged.children() : std::span(&merged, 1)) {
      if (!source.is_map()) throw SyntaxError(place, "'<<' takes a map or a list of maps, such as '<<: *common'");
      constexpr std::size_t cost_per_key = 8;  // keeps a bomb of merges to a quarter of the memory of a full file
      count(place, cost_per_key * source.size);
      for (std::size_t i = 0; i < source.size; ++i) {
        if (index.find(open_children(), open_children().size() / 2, source.key(i).text())) continue;
        pending_.insert(pending_.end(), {source.key(i), source.value(i)});
      }
    }
  }

  std::uint32_t origin_;
  int added_;
  Arena& arena_;
  std::vector<Node> pending_;  // the finished children of all open lists and maps
  std::vector<Open> open_;
  std::vector<std::optional<Node>> anchors_;
  std::size_t values_ = 0;
  int documents_ = 0;
};

// As section 5.2 of YAML 1.2 tells it: by a byte order mark, or by the zeros of a first character in ASCII. Null for
// UTF-8.
const char* wide_encoding_of(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\0\0\xfe\xff"sv) || bytes.starts_with("\0\0\0"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.substr(1).starts_with("\0\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\xfe\xff") || bytes[0] == '\0') return "UTF-16BE";
  if (bytes.starts_with("\xff\xfe") || bytes[1] == '\0') return "UTF-16LE";
  return nullptr;
}

// yaml-cpp reads these encodings too, but the repairs and the advice here work on UTF-8.
std::string from_wide(std::string_view bytes, const char* encoding, std::uint32_t origin) {
  DecodedText decoded = decode_text(std::string(bytes), encoding);
  if (decoded.is_whole) return std::move(decoded.utf8);
  const std::string& text = decoded.utf8;
  Node place{.line = static_cast<std::uint32_t>(std::ranges::count(text, '\n') + 1),
             .column = static_cast<std::uint32_t>(text.size() - text.rfind('\n'))};
  place.origin = origin;
  throw SyntaxError(place, not_text);
}

// yaml-cpp notices an unclosed quote only if the text does not end in a line break.
std::string_view without_trailing_space(std::string_view text) {
  constexpr std::string_view blank(" \t\r\n\0", 5);
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

// A carriage return alone ends a line in YAML, but not for yaml-cpp, whose comments would run on past it.
void end_lines_at_returns(std::string& text) {
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
}

}  // namespace

bool is_utf8(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char byte) { return (byte & 0x80) == 0; })) return true;
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  const auto& decoder = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  return decoder.length(state, bytes, bytes + text.size(), text.size()) == static_cast<int>(text.size());
}

Node parse(std::string_view text, std::uint32_t origin, Arena& arena) {
  std::string decoded;
  if (const char* encoding = wide_encoding_of(text)) {
    decoded = from_wide(text, encoding, origin);
    text = decoded;
  }
  // A JSON file might turn out to be one long key, so yaml-cpp would hold all its tokens: four times the memory.
  std::string marked = text.starts_with('{') ? "--- " : "";
  TreeBuilder builder(origin, static_cast<int>(marked.size()), arena);
  end_lines_at_returns(marked.append(without_trailing_space(text)));
  respell_escapes(marked);
  std::istringstream stream{std::move(marked)};
  try {
    YAML::Parser parser(stream);
    // After a stray comma, yaml-cpp reports empty documents without end.
    constexpr int most_documents = 3;
    while (parser.HandleNextDocument(builder)) {
      if (builder.documents() == most_documents)
        throw YAML::ParserException({}, "stray ',' or '---' outside any value");
    }
  } catch (const YAML::Exception& error) {
    throw with_advice(text, builder.at(error.mark), error.msg);
  }
  return builder.root();
}

}  // namespace physim::yaml
