#include "domsweep/data/readers.hpp"

#include <algorithm>

#include "byte_stream.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/data/folding.hpp"
#include "formats.hpp"
#include "paths.hpp"

namespace domsweep::data {
namespace {

struct Format {
  std::string name;
  std::vector<std::string> endings;
  Reader* read;
};

const std::vector<Format>& formats() {
  static const std::vector<Format> table{
      {"jsonl", {".jsonl", ".json", ".ndjson"}, read_json},
      {"csv", {".csv"}, read_delimited},
      {"tsv", {".tsv"}, read_delimited},
      {"txt", {}, read_delimited},
      {"xlsx", {".xlsx", ".xlsm"}, read_excel},
      {"fasttext", {}, read_fasttext},
      {"folders", {}, read_class_folders},
      {"parquet", {".parquet"}, read_parquet},
      {"conll", {".conll", ".conllu", ".bio", ".iob"}, read_conll},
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
  if (fs::is_directory(path))
    return std::ranges::any_of(files_in(path), is_aclimdb_review) ? "aclimdb" : "folders";
  const std::string ending = ending_of(path);
  if (ending == ".zip") throw InputError("{}: .zip files are not read; unpack it", path.string());
  if (ending == ".xls" || ending == ".xlsb" || ending == ".ods" || ending == ".numbers") {
    throw InputError("{}: {} files are not read; save it as .xlsx or CSV", path.string(), ending);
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
  const bool is_text = format == "txt" || format == "tsv" || format == "csv";
  if (is_text && !domain.of_tags() && !domain.of_questions() && looks_like_fasttext(path, domain))
    return "fasttext";
  if (!domain.of_tags() || (format != "txt" && format != "tsv")) return format;
  const bool must_be_conll = format == "txt" && domain.labels == config::Labels::required;
  return must_be_conll || looks_like_conll(path, domain) ? "conll" : format;
}

Layout read_rows(const fs::path& path, const config::Domain& domain, const RowSink& sink,
                 OtherColumns others) {
  const std::string format = format_of(path, domain);
  if (format == "folders" && !fs::is_directory(path))
    throw InputError("{}: {}.format is \"folders\", so give a folder", path.string(), domain.key());
  return std::ranges::find(formats(), format, &Format::name)->read(path, domain, sink, others);
}

void verify_compression(const fs::path& file) {
  for (ByteStream bytes(file); !bytes.next_chunk().empty();) {
  }
}

}  // namespace domsweep::data
