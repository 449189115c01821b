#include "domsweep/text/word_splitter.hpp"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>

#include "characters.hpp"
#include "domsweep/core/ascii.hpp"
#include "domsweep/core/error.hpp"

namespace domsweep::text {
namespace {

/// The category that a character had in Unicode 8, where that differs in a way that matters here.
std::uint32_t category_of(UChar32 c) {
  switch (c) {
    case 0x166D:
    case 0x111C9:
      return U_GC_PO_MASK;
    case 0x1734:
    case 0x1171E:
      return U_GC_MN_MASK;
    case 0x1885:
    case 0x1886:
    case 0xA9BD:
      return U_GC_LO_MASK;
    default:
      return U_GET_GC_MASK(c);
  }
}

/// The reference tokenizer classes characters by Unicode 8, so later ones belong to no class.
bool in_category(UChar32 c, std::uint32_t mask) {
  constexpr std::uint8_t reference_version = 8;
  if ((category_of(c) & mask) == 0) return false;
  UVersionInfo age;
  u_charAge(c, age);
  return age[0] <= reference_version;
}

bool is_ascii_punctuation(UChar32 c) {
  return (c >= '!' && c <= '/') || (c >= ':' && c <= '@') || (c >= '[' && c <= '`') ||
         (c >= '{' && c <= '~');
}

bool is_dropped(UChar32 c) {
  if (c == '\t' || c == '\n' || c == '\r') return false;
  return c == 0xFFFD || in_category(c, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK);
}

bool is_cjk(UChar32 c) {
  constexpr std::array<std::array<UChar32, 2>, 7> blocks{{{0x3400, 0x4DBF},
                                                          {0x4E00, 0x9FFF},
                                                          {0xF900, 0xFAFF},
                                                          {0x20000, 0x2A6DF},
                                                          {0x2A700, 0x2B81F},
                                                          {0x2B920, 0x2CEAF},
                                                          {0x2F800, 0x2FA1F}}};
  return std::ranges::any_of(blocks,
                             [c](const auto& block) { return c >= block[0] && c <= block[1]; });
}

/// Appends its NFD form, with combining marks in their canonical order.
void decompose(const Character& character, std::vector<Character>& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfd = icu::Normalizer2::getNFDInstance(status);
  if (U_FAILURE(status) != 0) throw Error("ICU cannot normalize: {}", u_errorName(status));
  icu::UnicodeString parts;
  if (nfd->getDecomposition(character.code, parts) == 0) parts.setTo(character.code);
  for (std::int32_t i = 0; i < parts.length(); i = parts.moveIndex32(i, 1)) {
    const std::uint8_t order = nfd->getCombiningClass(parts.char32At(i));
    auto place = text.end();
    // No real text stacks more marks than this, and a hostile one would take quadratic time.
    for (int moves = 0; moves < 32 && order > 0 && place != text.begin() &&
                        nfd->getCombiningClass(place[-1].code) > order;
         ++moves)
      --place;
    text.insert(place, {parts.char32At(i), character.origin});
  }
}

}  // namespace

NormalizedText WordSplitter::normalize(std::string_view utf8, Normalization options) {
  WordSplitter splitter(utf8, options);
  splitter.isolates_punctuation_ = false;
  NormalizedText whole;
  while (splitter.unread_ < utf8.size()) {
    splitter.normalize_next_stretch();
    if (const std::uint32_t next = splitter.unread_; next <= utf8.size())
      splitter.emit(" ", {next - 1, next});
    whole.text += splitter.words_;
    whole.origins.insert(whole.origins.end(), splitter.origins_.begin(), splitter.origins_.end());
  }
  return whole;
}

std::string_view WordSplitter::next() {
  while (true) {
    while (position_ < words_.size() && words_[position_] == ' ') ++position_;
    if (position_ < words_.size()) break;
    if (unread_ >= text_.size()) return {};
    normalize_next_stretch();
  }
  const std::size_t start = position_;
  while (position_ < words_.size() && words_[position_] != ' ') ++position_;
  return std::string_view(words_).substr(start, position_ - start);
}

void WordSplitter::emit(std::string_view bytes, ByteRange origin, bool alone) {
  alone = alone && isolates_punctuation_;
  if (alone) words_ += ' ';
  words_ += bytes;
  if (alone) words_ += ' ';
  origins_.resize(words_.size(), origin);
}

void WordSplitter::normalize_next_stretch() {
  const ByteRange stretch{
      unread_, static_cast<std::uint32_t>(std::min(text_.find(' ', unread_), text_.size()))};
  unread_ = stretch.end + 1;
  words_.clear();
  origins_.clear();
  position_ = 0;
  if (std::ranges::any_of(stretch.of(text_), [](unsigned char c) { return c < ' ' || c > '~'; })) {
    normalize_unicode(stretch);
    return;
  }
  for (std::uint32_t at = stretch.begin; at < stretch.end; ++at) {
    const char c = text_[at];
    if (is_ascii_punctuation(c)) {
      emit({&c, 1}, {at, at + 1}, true);
    } else {
      words_ += options_.lowercase ? ascii_lower(c) : c;
      origins_.push_back({at, at + 1});
    }
  }
}

void WordSplitter::normalize_unicode(ByteRange stretch) {
  std::vector<Character> cleaned;
  for (std::uint32_t at = stretch.begin; at < stretch.end;) {
    const Character character = character_at(text_, at);
    at = std::max(at + 1, character.origin.end);
    if (options_.clean && is_dropped(character.code)) continue;
    const bool alone = options_.split_cjk && is_cjk(character.code);
    if (alone) cleaned.push_back({' ', character.origin});
    options_.strip_accents ? decompose(character, cleaned) : cleaned.push_back(character);
    if (alone) cleaned.push_back({' ', character.origin});
  }

  for (const auto& [c, origin] : cleaned) {
    if (options_.strip_accents && in_category(c, U_GC_MN_MASK)) continue;
    icu::UnicodeString written(u_isUWhiteSpace(c) != 0 ? UChar32{' '} : c);
    // A character at a time, as the reference does: a final sigma gets no special form.
    if (options_.lowercase) written.toLower(icu::Locale::getRoot());
    std::string bytes;
    emit(written.toUTF8String(bytes), origin,
         is_ascii_punctuation(c) || in_category(c, U_GC_P_MASK));
  }
}

std::string to_lower(std::string_view utf8) {
  std::string lower;
  return icu::UnicodeString::fromUTF8(utf8).toLower(icu::Locale::getRoot()).toUTF8String(lower);
}

}  // namespace domsweep::text
