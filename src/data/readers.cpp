#include "domsweep/data/readers.hpp"

#include <algorithm>

#include "byte_stream.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/data/folding.hpp"
#include "formats.hpp"

namespace domsweep::data {
namespace {

struct Format {
  std::string name;
  std::vector<std::string> endings;
  void (*read)(const fs::path&, const config::Domain&, const RowSink&);
};

const std::vector<Format>& formats() {
  static const std::vector<Format> table{{"jsonl", {".jsonl", ".json", ".ndjson"}, read_json},
                                         {"csv", {".csv"}, read_delimited},
                                         {"tsv", {".tsv"}, read_delimited},
                                         {"txt", {}, read_delimited},
                                         {"parquet", {".parquet"}, read_parquet},
                                         {"conll", {".conll", ".bio", ".iob"}, read_conll},
                                         {"aclimdb", {".tar", ".tgz"}, read_aclimdb}};
  return table;
}

std::string ending_of(const fs::path& path) {
  return fold(uncompressed_name(path).extension().string());
}

const Format* format_ending_in(const std::string& ending) {
  const auto found = std::ranges::find_if(formats(), [&](const Format& format) {
    return std::ranges::count(format.endings, ending) > 0;
  });
  return found == formats().end() ? nullptr : &*found;
}

std::string format_by_ending(const fs::path& path) {
  if (fs::is_directory(path)) return "aclimdb";
  const std::string ending = ending_of(path);
  if (ending == ".xlsx" || ending == ".xls" || ending == ".ods" || ending == ".zip") {
    throw InputError("{}: {} files are not read; save or unpack it as CSV", path.string(), ending);
  }
  const Format* format = format_ending_in(ending);
  return format != nullptr ? format->name : "txt";
}

}  // namespace

void refuse_long_record(std::string_view file, std::size_t line, std::string_view what) {
  throw InputError("{}:{}: {} is over {} MiB, the limit for one record", file, line, what,
                   max_record_bytes >> 20);
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format& format : formats()) names.push_back(format.name);
  return names;
}

bool has_known_ending(const fs::path& path) { return format_ending_in(ending_of(path)) != nullptr; }

void require_file(const fs::path& path, const config::Domain& domain) {
  if (!fs::exists(path) && !domain.origin.urls.empty())
    throw InputError("{}: no such file; `domsweep fetch` downloads it", path.string());
  if (!fs::exists(path)) {
    throw InputError("{}: no such file ({}.path; paths are relative to the config file)",
                     path.string(), domain.key());
  }
}

std::string format_of(const fs::path& path, const config::Domain& domain) {
  require_file(path, domain);
  if (!domain.format.empty()) return domain.format;
  std::string format = format_by_ending(path);
  if (!domain.of_tags() || (format != "txt" && format != "tsv")) return format;
  const bool must_be_conll = format == "txt" && domain.labels == config::Labels::required;
  return must_be_conll || looks_like_conll(path, domain) ? "conll" : format;
}

void read_rows(const fs::path& path, const config::Domain& domain, const RowSink& sink) {
  std::ranges::find(formats(), format_of(path, domain), &Format::name)->read(path, domain, sink);
}

void verify_compression(const fs::path& file) {
  for (ByteStream bytes(file); !bytes.next_chunk().empty();) {
  }
}

}  // namespace domsweep::data
