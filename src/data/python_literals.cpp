#include "python_literals.hpp"

#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>

#include "domsweep/core/json.hpp"
#include "domsweep/data/folding.hpp"

namespace domsweep::data {
namespace {

class PythonRewriter {
 public:
  explicit PythonRewriter(std::string_view literal) : rest_(literal) {}

  std::optional<std::string> rewrite() && {
    while (!(rest_ = trim(rest_)).empty()) {
      if (!take_token() || open_.size() > max_json_depth) return std::nullopt;
    }
    return std::move(json_);
  }

 private:
  static constexpr std::string_view openers = "[({";
  static constexpr std::string_view closers = "])}";
  static constexpr char call = 'c';  ///< Such as array(...), which stands for its first argument.

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// NumPy prints no commas, so ours are the only ones.
  void begin_value(std::string_view start, bool is_whole) {
    json_.append(after_value_ ? "," : "").append(start);
    after_value_ = is_whole;
  }

  bool take_token() {
    const char next = rest_.front();
    if (next == '\'' || next == '"') return take_string();
    if (closers.find(next) != std::string_view::npos) return take_closer();
    if (openers.find(next) != std::string_view::npos) {
      open_ += closers[openers.find(next)];
      begin_value(next == '{' ? "{" : "[", false);
    } else if (next == ':') {
      json_ += ':';
      after_value_ = false;
    } else if (next != ',') {
      return take_word();
    }
    take(1);
    return true;
  }

  bool take_closer() {
    const char closer = take(1).front();
    if (open_.empty() || closer != (open_.back() == call ? ')' : open_.back())) return false;
    if (open_.back() != call) json_ += closer == '}' ? '}' : ']';
    open_.pop_back();
    after_value_ = true;
    return true;
  }

  bool take_word() {
    const std::string_view word = take(rest_.find_first_of(" \t\n,:'\"[](){}"));
    if (word.starts_with("dtype=")) {
      take(rest_.find(')'));
    } else if (rest_.starts_with('(')) {
      take(1);
      open_ += call;
      return word == "array" || word.starts_with("np.");
    } else if (word == "None" || word == "NaN" || word == "nan" || word.ends_with("Infinity")) {
      begin_value("null", true);
    } else {
      begin_value(word == "True" || word == "False" ? fold(word) : std::string(word), true);
    }
    return true;
  }

  bool take_string() {
    const char mark = take(1).front();
    begin_value("\"", true);
    while (!rest_.empty() && rest_.front() != mark) {
      const char next = take(1).front();
      if (next != '\\') {
        json_.append(next == '"' ? "\\" : "").push_back(next);
      } else if (!take_escape()) {
        return false;
      }
    }
    json_ += '"';
    return !take(1).empty();
  }

  bool take_escape() {
    const std::string_view kind = take(1);
    if (kind == "'") {
      json_ += kind;
    } else if (kind == "x") {
      json_ += "\\u00";
    } else if (kind == "U") {
      const std::string_view digits = take(8);
      UChar32 code = 0;
      if (std::from_chars(digits.begin(), digits.end(), code, 16).ptr != digits.end()) return false;
      icu::UnicodeString(code).toUTF8String(json_);
    } else {
      json_.append("\\").append(kind);
    }
    return true;
  }

  std::string_view rest_;
  std::string json_;
  std::string open_;  ///< The closer of each open bracket or call.
  bool after_value_ = false;
};

}  // namespace

std::optional<std::string> python_to_json(std::string_view literal) {
  return PythonRewriter(literal).rewrite();
}

}  // namespace domsweep::data
