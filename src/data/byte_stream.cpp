#include "byte_stream.hpp"

#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>

#include "arrow_result.hpp"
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

}  // namespace

fs::path uncompressed_name(const fs::path& path) {
  const bool plain = compression_of(path) == arrow::Compression::UNCOMPRESSED;
  return plain || path.extension() == ".tgz" ? path : fs::path(path).replace_extension();
}

ByteStream::ByteStream(fs::path path)
    : path_(std::move(path)),
      codec_(unwrap(arrow::util::Codec::Create(compression_of(path_)), path_)),
      stream_(unwrap(arrow::io::ReadableFile::Open(path_.string()), path_)),
      chunk_(chunk_bytes, '\0') {
  if (codec_)
    stream_ = unwrap(arrow::io::CompressedInputStream::Make(codec_.get(), stream_), path_);
}

std::string_view ByteStream::next_chunk() {
  const std::int64_t size = unwrap(stream_->Read(std::ssize(chunk_), chunk_.data()), path_);
  return std::string_view(chunk_).substr(0, size);
}

}  // namespace domsweep::data
