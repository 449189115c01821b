#include "vocabulary_files.hpp"

#include <sstream>

#include "domsweep/text/decoder.hpp"

namespace domsweep::text {
namespace {

std::vector<std::string> lines_in(const fs::path& file) {
  std::string utf8;
  Decoder().decode(MappedFile(file).bytes(), true, file.string(), utf8);
  std::istringstream stream(utf8);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Json bare_tokenizer(Json model, Json decoder) {
  return {{"version", "1.0"},          {"added_tokens", Json::array()},
          {"normalizer", nullptr},     {"pre_tokenizer", nullptr},
          {"post_processor", nullptr}, {"decoder", std::move(decoder)},
          {"model", std::move(model)}};
}

}  // namespace

Json wordpiece_from(const fs::path& vocab_txt) {
  Json ids = Json::object();
  for (std::size_t id = 0; const std::string& piece : lines_in(vocab_txt)) ids[piece] = id++;
  return bare_tokenizer({{"type", "WordPiece"}, {"vocab", std::move(ids)}},
                        {{"type", "WordPiece"}, {"prefix", "##"}, {"cleanup", true}});
}

Json byte_bpe_from(const fs::path& vocab_json, const fs::path& merges_txt) {
  std::vector<std::string> merges = lines_in(merges_txt);
  std::erase_if(
      merges, [](const std::string& line) { return line.empty() || line.starts_with("#version"); });
  return bare_tokenizer(
      {{"type", "BPE"},
       {"vocab", interpret_json_file(vocab_json, [](Json ids) { return ids; })},
       {"merges", merges}},
      {{"type", "ByteLevel"}, {"add_prefix_space", true}, {"trim_offsets", true}});
}

}  // namespace domsweep::text
