#include "normalizers.hpp"

#include <openssl/evp.h>
#include <unicode/brkiter.h>
#include <unicode/edits.h>
#include <unicode/errorcode.h>
#include <unicode/normalizer2.h>
#include <unicode/utext.h>

#include <cstring>

#include "characters.hpp"

namespace domsweep::text {
namespace {

class IcuStatus : public icu::ErrorCode {
  void handleFailure() const override { throw Error("ICU cannot normalize: {}", errorName()); }
};

void append_from(ByteRange origin, std::string_view bytes, NormalizedText& normalized) {
  normalized.text += bytes;
  normalized.origins.resize(normalized.text.size(), origin);
}

NormalizedText to_nfc(std::string_view utf8) {
  IcuStatus status;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  status.assertSuccess();
  NormalizedText normalized;
  icu::StringByteSink sink(&normalized.text);
  icu::Edits edits;
  nfc->normalizeUTF8(0, utf8, sink, &edits, status);
  normalized.origins.reserve(normalized.text.size());
  for (auto edit = edits.getFineIterator(); edit.next(status) != 0;) {
    const auto begin = static_cast<std::uint32_t>(edit.sourceIndex());
    for (std::uint32_t i = 0; std::cmp_less(i, edit.newLength()); ++i) {
      normalized.origins.push_back(edit.hasChange() != 0
                                       ? ByteRange{begin, begin + edit.oldLength()}
                                       : ByteRange{begin + i, begin + i + 1});
    }
  }
  status.assertSuccess();
  return normalized;
}

/// SentencePiece's replacements: a double-array trie, and the texts that its leaves point to.
/// Hugging Face applies them a grapheme at a time, and so gives other ids than SentencePiece does.
class ReplacementTable {
 public:
  explicit ReplacementTable(const std::string& base64) {
    std::string bytes(base64.size() + sizeof(std::uint32_t), '\0');
    const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                     reinterpret_cast<const unsigned char*>(base64.data()),
                                     static_cast<int>(base64.size()));
    std::uint32_t trie_bytes = 0;
    std::memcpy(&trie_bytes, bytes.data(), sizeof trie_bytes);
    if (trie_bytes < sizeof(std::uint32_t) || std::cmp_less(size, sizeof trie_bytes + trie_bytes))
      throw std::range_error("precompiled_charsmap is damaged");
    trie_.resize(trie_bytes / sizeof(std::uint32_t));
    std::memcpy(trie_.data(), bytes.data() + sizeof trie_bytes,
                trie_.size() * sizeof(std::uint32_t));
    replacements_ = bytes.substr(sizeof trie_bytes + trie_bytes);
  }

  NormalizedText operator()(std::string_view utf8) const {
    constexpr std::size_t longest_replaced_whole = 5;
    IcuStatus status;
    thread_local const std::unique_ptr<icu::BreakIterator> graphemes(
        icu::BreakIterator::createCharacterInstance(icu::Locale::getRoot(), status));
    const auto size = static_cast<std::int64_t>(utf8.size());
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size.
    const icu::LocalUTextPointer text(utext_openUTF8(nullptr, utf8.data(), size, status));
    status.assertSuccess();
    graphemes->setText(text.getAlias(), status);

    NormalizedText normalized;
    normalized.origins.reserve(utf8.size());
    for (ByteRange whole; whole.end < utf8.size();) {
      whole = {whole.end, static_cast<std::uint32_t>(graphemes->next())};
      if (const char* found =
              whole.of(utf8).size() <= longest_replaced_whole ? find(whole.of(utf8)) : nullptr) {
        append_from(whole, found, normalized);
        continue;
      }
      for (ByteRange one{.end = whole.begin}; one.end < whole.end;) {
        one = {one.end, character_at(utf8, one.end).origin.end};
        const char* found = find(one.of(utf8));
        append_from(one, found != nullptr ? found : one.of(utf8), normalized);
      }
    }
    return normalized;
  }

 private:
  /// The replacement of the shortest prefix that has one.
  const char* find(std::string_view key) const {
    constexpr std::uint32_t is_value = 1U << 31;
    const auto offset = [](std::uint32_t unit) {
      return (unit >> 10) << ((unit & (1U << 9)) >> 6);
    };
    std::size_t node = offset(trie_[0]);
    for (const unsigned char byte : key) {
      node ^= byte;
      if (byte == 0 || node >= trie_.size() || (trie_[node] & (is_value | 0xFF)) != byte)
        return nullptr;
      const bool has_leaf = (trie_[node] >> 8 & 1) != 0;
      node ^= offset(trie_[node]);
      if (has_leaf && node < trie_.size())
        return replacements_.c_str() +
               std::min<std::size_t>(trie_[node] & ~is_value, replacements_.size());
    }
    return nullptr;
  }

  std::vector<std::uint32_t> trie_;
  std::string replacements_;
};

}  // namespace

std::optional<Normalization> normalization_in(const Json& normalizer) {
  if (normalizer.is_null() || normalizer.at("type") != "BertNormalizer") return std::nullopt;
  const bool lowercase = normalizer.at("lowercase");
  const Json& strip_accents = normalizer.at("strip_accents");
  return Normalization{
      .clean = normalizer.at("clean_text"),
      .split_cjk = normalizer.at("handle_chinese_chars"),
      .strip_accents = strip_accents.is_null() ? lowercase : strip_accents.get<bool>(),
      .lowercase = lowercase};
}

Normalizer make_normalizer(const Json& normalizer) {
  if (normalizer.is_null()) return {};
  if (const auto options = normalization_in(normalizer))
    return [options](std::string_view utf8) { return WordSplitter::normalize(utf8, *options); };
  if (normalizer.at("type") == "NFC") return to_nfc;
  if (normalizer.at("type") == "Precompiled")
    return ReplacementTable(normalizer.at("precompiled_charsmap").get<std::string>());
  return {};
}

}  // namespace domsweep::text
