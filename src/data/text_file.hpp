#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "byte_stream.hpp"
#include "domsweep/config/study.hpp"
#include "domsweep/text/decoder.hpp"

namespace domsweep::data {

/// A file's text, decompressed and decoded as it is read.
class TextFile {
 public:
  TextFile(const fs::path& path, text::Decoder decoder);
  TextFile(const fs::path& path, const config::Domain& domain);

  /// The start of what is unread.
  std::string_view peek();

  /// Without its line end, and valid until the next call. Refuses one over max_record_bytes.
  std::optional<std::string_view> next_line();
  const std::string& name() const { return name_; }
  std::size_t line_number() const { return line_number_; }

  /// All that is unread, however long its lines. Refuses more than `max_bytes`.
  std::string take_rest(std::size_t max_bytes);

 private:
  bool read_more();

  std::string name_;
  ByteStream bytes_;
  text::Decoder decoder_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t line_number_ = 0;
};

}  // namespace domsweep::data
