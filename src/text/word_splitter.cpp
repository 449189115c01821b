#include "domsweep/text/word_splitter.hpp"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>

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

void for_each_character(const icu::UnicodeString& text, const auto& visit) {
  for (std::int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) visit(text.char32At(i));
}

icu::UnicodeString decompose(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfd = icu::Normalizer2::getNFDInstance(status);
  if (U_FAILURE(status) != 0) throw Error("ICU cannot normalize: {}", u_errorName(status));
  return nfd->normalize(text, status);
}

}  // namespace

std::string_view WordSplitter::next() {
  while (true) {
    while (position_ < words_.size() && words_[position_] == ' ') ++position_;
    if (position_ < words_.size()) break;
    if (rest_.empty()) return {};
    normalize_next_stretch();
  }
  const std::size_t start = position_;
  while (position_ < words_.size() && words_[position_] != ' ') ++position_;
  return std::string_view(words_).substr(start, position_ - start);
}

void WordSplitter::normalize_next_stretch() {
  const std::string_view stretch = rest_.substr(0, rest_.find(' '));
  rest_.remove_prefix(std::min(stretch.size() + 1, rest_.size()));
  words_.clear();
  position_ = 0;
  if (std::ranges::any_of(stretch, [](unsigned char c) { return c < ' ' || c > '~'; })) {
    normalize_unicode(stretch);
    return;
  }
  for (const char c : stretch) {
    if (is_ascii_punctuation(c)) {
      words_ += {' ', c, ' '};
    } else {
      words_ += options_.lowercase && c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
  }
}

void WordSplitter::normalize_unicode(std::string_view stretch) {
  const auto append = [](icu::UnicodeString& text, UChar32 c, bool alone) {
    if (alone) text.append(u' ');
    text.append(c);
    if (alone) text.append(u' ');
  };
  icu::UnicodeString cleaned;
  for_each_character(icu::UnicodeString::fromUTF8(stretch), [&](UChar32 c) {
    if (!options_.clean || !is_dropped(c)) append(cleaned, c, options_.split_cjk && is_cjk(c));
  });

  icu::UnicodeString words;
  for_each_character(options_.strip_accents ? decompose(cleaned) : cleaned, [&](UChar32 c) {
    if (options_.strip_accents && in_category(c, U_GC_MN_MASK)) return;
    if (u_isUWhiteSpace(c) != 0) {
      words.append(u' ');
    } else if (is_ascii_punctuation(c) || in_category(c, U_GC_P_MASK)) {
      append(words, c, true);
    } else if (options_.lowercase) {
      // A character at a time, as the reference does: a final sigma gets no special form.
      words.append(icu::UnicodeString(c).toLower(icu::Locale::getRoot()));
    } else {
      words.append(c);
    }
  });
  words.toUTF8String(words_);
}

std::string to_lower(std::string_view utf8) {
  std::string lower;
  return icu::UnicodeString::fromUTF8(utf8).toLower(icu::Locale::getRoot()).toUTF8String(lower);
}

}  // namespace domsweep::text
