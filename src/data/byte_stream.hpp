#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "domsweep/core/files.hpp"

struct archive;
namespace arrow::io {
class InputStream;
}
namespace arrow::util {
class Codec;
}

namespace domsweep::data {

/// `path` without a final .gz, .bz2, .xz or .zst.
fs::path uncompressed_name(const fs::path& path);

/// A file's bytes, decompressed if its ending says so. A cut or corrupt file throws InputError.
class ByteStream {
 public:
  explicit ByteStream(fs::path path);

  /// Valid until the next call, and empty at the end.
  std::string_view next_chunk();

 private:
  fs::path path_;
  std::shared_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::shared_ptr<archive> xz_;  ///< From libarchive, since Arrow has no xz codec.
  std::string chunk_;
};

}  // namespace domsweep::data
