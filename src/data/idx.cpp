#include "idx.hpp"

#include <regex>

#include "byte_stream.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::data {
namespace {

constexpr std::uint32_t longest_side = 256;

class IdxFile {
 public:
  IdxFile(const fs::path& path, std::uint32_t dimensions) : name_(path.string()), bytes_(path) {
    constexpr std::uint32_t of_bytes = 0x800;
    if (next_number() != of_bytes + dimensions)
      throw InputError("{}: not an IDX file of bytes in {}", name_,
                       count_of(dimensions, "dimension"));
  }

  std::uint32_t next_number() {
    std::uint32_t number = 0;
    for (const unsigned char byte : take(sizeof number)) number = (number << 8) | byte;
    return number;
  }

  /// Valid until the next call.
  std::string_view take(std::size_t count) {
    taken_.clear();
    while (taken_.size() < count) {
      if (is_at_end()) throw InputError("{}: the file is cut off", name_);
      const std::string_view part = unread_.substr(0, count - taken_.size());
      taken_ += part;
      unread_.remove_prefix(part.size());
    }
    return taken_;
  }

  void require_end() {
    if (!is_at_end()) throw InputError("{}: it holds more than its header says", name_);
  }

 private:
  bool is_at_end() { return unread_.empty() && (unread_ = bytes_.next_chunk()).empty(); }

  std::string name_;
  ByteStream bytes_;
  std::string_view unread_;
  std::string taken_;
};

fs::path labels_beside(const fs::path& images) {
  const std::string name = std::regex_replace(images.filename().string(),
                                              std::regex("images([-.])idx3"), "labels$1idx1");
  fs::path labels = images.parent_path() / name;
  if (labels != images && fs::exists(labels)) return labels;
  throw InputError(
      "{}: cannot find its labels; name the two files as MNIST does, such as "
      "train-images-idx3-ubyte and train-labels-idx1-ubyte, and keep them in one folder",
      images.string());
}

}  // namespace

void require_size(const fs::path& file, const ImageSize& found, const ImageSize& expected) {
  if (found == expected) return;
  throw InputError("{}: the images are {} x {}, but others are {} x {}", file.string(),
                   found.height, found.width, expected.height, expected.width);
}

bool is_idx_labels(const fs::path& path) {
  return std::regex_search(path.filename().string(), std::regex("labels[-.]idx1"));
}

void read_idx(const fs::path& images, const std::function<void(const RawImage&)>& sink) {
  IdxFile pixels(images, 3);
  IdxFile labels(labels_beside(images), 1);
  const std::uint32_t count = pixels.next_number();
  const ImageSize size{pixels.next_number(), pixels.next_number()};
  if (const std::uint32_t label_count = labels.next_number(); label_count != count) {
    throw InputError("{}: it has {}, but there are {}", images.string(), count_of(count, "image"),
                     count_of(label_count, "label"));
  }
  if (std::min(size.height, size.width) == 0 || std::max(size.height, size.width) > longest_side) {
    throw InputError("{}: the images are {} x {}, and a side may be from 1 to {}", images.string(),
                     size.height, size.width, longest_side);
  }

  for (std::size_t number = 1; number <= count; ++number) {
    const auto label = static_cast<unsigned char>(labels.take(1).front());
    sink({size, pixels.take(size.height * size.width), label, number});
  }
  pixels.require_end();
  labels.require_end();
}

}  // namespace domsweep::data
