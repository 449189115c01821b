// The Large Movie Review Dataset: a file a review, as {train,test}/{neg,pos,unsup}/ID_RATING.txt.
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <regex>

#include "byte_stream.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/text/decoder.hpp"
#include "formats.hpp"

namespace domsweep::data {
namespace {

/// "" for an unlabelled review, and nullopt for a file that is not a review.
std::optional<std::string> rating_in(const std::string& name) {
  static const std::regex review_name(R"((?:neg|pos|unsup)/\d{1,9}_(\d\d?)\.txt$)");
  std::smatch match;
  if (!std::regex_search(name, match, review_name)) return std::nullopt;
  return match[1] == "0" ? "" : match.str(1);
}

class Reviews {
 public:
  Reviews(const fs::path& path, const config::Domain& domain, const RowSink& sink)
      : path_(path), domain_(domain), sink_(sink) {}

  /// Calls `read()` for the member's bytes only if it is a review.
  void offer(const std::string& member, std::size_t size, const auto& read) {
    const std::optional<std::string> rating = rating_in(member);
    if (!rating) return;
    const std::string source = (path_ / member).string();
    if (size > max_record_bytes) refuse_long_record(source, 1, "the review");
    std::string text;
    text::Decoder(domain_.encoding, domain_.key() + ".encoding").decode(read(), true, source, text);

    sink_({.text = text, .label = *rating, .line = 1, .member = member});
    found_ = true;
  }

  void require_any() const {
    if (found_) return;
    throw InputError(
        "{}: found no aclImdb reviews, such as train/pos/12_9.txt; unpack any other tar archive",
        path_.string());
  }

 private:
  const fs::path& path_;
  const config::Domain& domain_;
  const RowSink& sink_;
  bool found_ = false;
};

void read_folder(const fs::path& folder, Reviews& reviews) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    reviews.offer(file.lexically_relative(folder), fs::file_size(file),
                  [&] { return read_file(file); });
  }
}

/// libarchive's own gzip filter ignores the checksum, so it is fed decompressed bytes.
struct TarSource {
  ByteStream bytes;
  std::exception_ptr failure;

  static la_ssize_t read(archive* /*tar*/, void* self, const void** buffer) {
    auto& source = *static_cast<TarSource*>(self);
    try {
      const std::string_view chunk = source.bytes.next_chunk();
      *buffer = chunk.data();
      return std::ssize(chunk);
    } catch (...) {
      source.failure = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }
};

void read_tar(const fs::path& path, Reviews& reviews) {
  TarSource source{.bytes = ByteStream(path)};
  const std::unique_ptr<archive, decltype(&archive_read_free)> tar(archive_read_new(),
                                                                   archive_read_free);
  const auto check = [&](la_ssize_t status) {
    if (source.failure) std::rethrow_exception(source.failure);
    if (status >= ARCHIVE_WARN) return status;
    const char* reason = archive_error_string(tar.get());
    throw InputError("{}: {}", path.string(), reason != nullptr ? reason : "a damaged archive");
  };
  check(archive_read_support_format_tar(tar.get()));
  check(archive_read_open(tar.get(), &source, nullptr, TarSource::read, nullptr));
  archive_entry* entry = nullptr;
  while (check(archive_read_next_header(tar.get(), &entry)) != ARCHIVE_EOF) {
    const char* member = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) != AE_IFREG || member == nullptr) continue;
    reviews.offer(member, archive_entry_size(entry), [&] {
      std::string bytes(archive_entry_size(entry), '\0');
      bytes.resize(check(archive_read_data(tar.get(), bytes.data(), bytes.size())));
      return bytes;
    });
  }
  while (!source.bytes.next_chunk().empty()) {
  }  // The checksum comes last.
}

}  // namespace

bool is_aclimdb_review(const fs::path& path) { return rating_in(path).has_value(); }

Layout read_aclimdb(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                    OtherColumns /*others*/) {
  Reviews reviews(path, domain, sink);
  if (fs::is_directory(path)) {
    read_folder(path, reviews);
  } else {
    read_tar(path, reviews);
  }
  reviews.require_any();
  return {.format = "aclImdb's reviews, each with the rating in its name"};
}

}  // namespace domsweep::data
