#include "byte_stream.hpp"

#include <archive.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>

#include "arrow_result.hpp"
#include "domsweep/core/ascii.hpp"
#include "domsweep/data/folding.hpp"

namespace domsweep::data {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 16;

arrow::Compression::type compression_of(const fs::path& path) {
  const std::string ending = fold(path.extension().string());
  if (ending == ".gz" || ending == ".tgz") return arrow::Compression::GZIP;
  if (ending == ".bz2") return arrow::Compression::BZ2;
  if (ending == ".zst") return arrow::Compression::ZSTD;
  return arrow::Compression::UNCOMPRESSED;
}

bool is_xz(const fs::path& path) { return fold(path.extension().string()) == ".xz"; }

la_ssize_t check_xz(la_ssize_t status, archive* xz, const fs::path& path) {
  if (status >= 0) return status;
  const char* reason = archive_error_string(xz);
  throw InputError("{}: cut, corrupt or not xz ({})", path.string(),
                   reason != nullptr ? reason : "");
}

std::shared_ptr<archive> open_xz(const fs::path& path) {
  std::shared_ptr<archive> xz(archive_read_new(), archive_read_free);
  archive_entry* entry = nullptr;
  check_xz(archive_read_support_filter_xz(xz.get()), xz.get(), path);
  check_xz(archive_read_support_format_raw(xz.get()), xz.get(), path);
  check_xz(archive_read_open_filename(xz.get(), path.c_str(), chunk_bytes), xz.get(), path);
  check_xz(archive_read_next_header(xz.get(), &entry), xz.get(), path);
  return xz;
}

}  // namespace

fs::path uncompressed_name(const fs::path& path) {
  const bool plain = compression_of(path) == arrow::Compression::UNCOMPRESSED && !is_xz(path);
  return plain || ascii_lower(path.extension().native()) == ".tgz"
             ? path
             : fs::path(path).replace_extension();
}

ByteStream::ByteStream(fs::path path)
    : path_(std::move(path)),
      codec_(unwrap(arrow::util::Codec::Create(compression_of(path_)), path_)),
      stream_(unwrap(arrow::io::ReadableFile::Open(path_.string()), path_)),
      chunk_(chunk_bytes, '\0') {
  if (is_xz(path_)) xz_ = open_xz(path_);
  if (codec_)
    stream_ = unwrap(arrow::io::CompressedInputStream::Make(codec_.get(), stream_), path_);
}

std::string_view ByteStream::next_chunk() {
  const std::int64_t size =
      xz_ ? check_xz(archive_read_data(xz_.get(), chunk_.data(), chunk_.size()), xz_.get(), path_)
          : unwrap(stream_->Read(std::ssize(chunk_), chunk_.data()), path_);
  return std::string_view(chunk_).substr(0, size);
}

}  // namespace domsweep::data
