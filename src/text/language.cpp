#include "domsweep/text/language.hpp"

#include <set>
#include <string>

#include "characters.hpp"
#include "domsweep/text/word_splitter.hpp"

namespace domsweep::text {
namespace {

/// Without those that are common in other languages too, such as "a", "in", "is" and "to".
constexpr std::string_view english_words =
    "about after all and any are at be been but by can could did does for from get good great had "
    "has have his how if "
    "into it just like make more much my need new not now of off one our out please she should "
    "some than that the "
    "their them there they this time today up us very want were what when where which who why with "
    "would you your";

/// Of other languages in the Latin script.
constexpr std::string_view other_words =
    "al ale att auch auf aur avec bhi bir che cho como con cua da dan dans das de dei del della "
    "dem den der des det di du ei ein "
    "eine een el elle en es est et ett hai har het ich ik il ini itu ja jag je jest ka ke ki ko "
    "kwa kya la las le les los mais mas mein mit muy na nahi nao ne ng "
    "nicht nie niet non och og os para pas pero por pour que qui sa se sie sur tidak um uma un una "
    "und une untuk van ve von wa ya yang ze zu";

std::set<std::string, std::less<>> set_of_words(std::string_view list) {
  std::set<std::string, std::less<>> set;
  WordSplitter words(list, {});
  for (auto word = words.next(); !word.empty(); word = words.next()) set.emplace(word);
  return set;
}

bool has_letter_beyond_ascii(std::string_view word) {
  for (std::size_t byte = 0; byte < word.size(); ++byte) {
    const UChar32 code = character_at(word, byte).code;
    if (code > 0x7F && u_isalpha(code) != 0) return true;
  }
  return false;
}

}  // namespace

Language guess_language(std::string_view utf8) {
  static const auto english = set_of_words(english_words);
  static const auto others = set_of_words(other_words);
  constexpr int most_words = 100;
  constexpr int words_that_would_show_english = 12;
  int count = 0;
  int for_english = 0;
  int against = 0;
  WordSplitter words(utf8, {.strip_accents = false});
  for (auto word = words.next(); !word.empty() && count < most_words; word = words.next()) {
    count += u_isalpha(character_at(word, 0).code) != 0 ? 1 : 0;
    for_english += english.contains(word) ? 1 : 0;
    against += others.contains(word) || has_letter_beyond_ascii(word) ? 1 : 0;
  }
  if (for_english > against) return Language::english;
  const bool lacks_english = for_english == 0 && count >= words_that_would_show_english;
  return against > for_english || lacks_english ? Language::other : Language::unclear;
}

}  // namespace domsweep::text
