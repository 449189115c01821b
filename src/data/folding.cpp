#include "domsweep/data/folding.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "domsweep/core/ascii.hpp"
#include "domsweep/core/error.hpp"

namespace domsweep::data {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string fold_unicode(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folder = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status) != 0) throw Error("ICU cannot fold case: {}", u_errorName(status));
  icu::UnicodeString folded = folder->normalize(icu::UnicodeString::fromUTF8(text), status);
  for (std::int32_t i = 0; i < folded.length(); ++i) {
    if (u_isUWhiteSpace(folded[i]) != 0) folded.setCharAt(i, u' ');
  }
  std::string utf8;
  return folded.toUTF8String(utf8);
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = trim(text)).empty()) {
    words.emplace_back(text.begin(), std::ranges::find_if(text, is_space));
    text.remove_prefix(words.back().size());
  }
  return words;
}

std::string fold(std::string_view text) {
  const bool ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  std::string folded(trim(ascii ? text : fold_unicode(text)));
  for (char& c : folded) c = is_space(c) ? ' ' : ascii_lower(c);
  const auto repeats =
      std::ranges::unique(folded, [](char a, char b) { return a == ' ' && b == ' '; });
  folded.erase(repeats.begin(), repeats.end());
  return folded;
}

}  // namespace domsweep::data
