#include "text_file.hpp"

#include <algorithm>
#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/data/readers.hpp"

namespace domsweep::data {

TextFile::TextFile(const fs::path& path, text::Decoder decoder)
    : name_(path.string()), bytes_(path), decoder_(std::move(decoder)) {}

TextFile::TextFile(const fs::path& path, const config::Domain& domain)
    : TextFile(path, text::Decoder(domain.encoding, domain.key() + ".encoding")) {}

bool TextFile::read_more() {
  buffer_.erase(0, std::exchange(position_, 0));
  const std::string_view chunk = bytes_.next_chunk();
  decoder_.decode(chunk, chunk.empty(), name_, buffer_);
  return !chunk.empty();
}

std::string_view TextFile::peek() {
  if (position_ == buffer_.size()) read_more();
  return std::string_view(buffer_).substr(position_);
}

std::optional<std::string_view> TextFile::next_line() {
  std::size_t length = 0;
  do {
    length = std::min(buffer_.find('\n', position_ + length), buffer_.size()) - position_;
    if (length > max_record_bytes) refuse_long_record(name_, line_number_ + 1, "the line");
  } while (position_ + length == buffer_.size() && read_more());
  if (position_ == buffer_.size()) return std::nullopt;

  const std::string_view line = std::string_view(buffer_).substr(position_, length);
  position_ = std::min(position_ + length + 1, buffer_.size());
  ++line_number_;
  return line;
}

std::string TextFile::take_rest(std::size_t max_bytes) {
  // In parts, since one string that doubles would take several times the limit to reach it.
  std::vector<std::string> parts;
  std::size_t size = 0;
  for (bool has_more = true; has_more;) {
    has_more = read_more();
    size += parts.emplace_back(buffer_).size();
    buffer_.clear();
    if (size > max_bytes) {
      throw InputError("{}: over {} MiB, the limit for one JSON document; save it as JSON lines",
                       name_, max_bytes >> 20);
    }
  }
  std::string rest;
  rest.reserve(size);
  for (const std::string& part : parts) rest += part;
  return rest;
}

}  // namespace domsweep::data
