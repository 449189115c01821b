#pragma once

#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace domsweep::text {

/// Turns bytes into UTF-8, with every line end as "\n". A byte-order mark overrules the encoding,
/// and is dropped.
class Decoder {
 public:
  /// `key` is where a config gives the encoding, or empty if it cannot.
  explicit Decoder(std::string encoding = "utf-8", std::string key = {})
      : encoding_(std::move(encoding)), key_(std::move(key)) {}

  /// Appends to `text`. Throws InputError, naming the line of `source`, at an invalid byte.
  void decode(std::string_view bytes, bool last, std::string_view source, std::string& text);

 private:
  void open(std::string_view first_bytes);
  void unify_line_ends(std::u16string& units);

  std::string encoding_;
  std::string key_;
  std::shared_ptr<UConverter> converter_;
  std::size_t line_ = 1;
  bool after_carriage_return_ = false;
  bool at_line_start_ = true;
};

}  // namespace domsweep::text
