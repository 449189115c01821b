#pragma once

#include <span>
#include <string>
#include <vector>

#include "domsweep/data/corpus.hpp"

/// A tagged row's text is its words, and its label their tags, each with spaces between.
namespace domsweep::data {

/// O, or one like B-PER.
bool looks_like_tag(std::string_view cell);

/// An empty word, or white space within one, becomes a no-break space.
void append_word(std::string& words, std::string_view word);

bool holds_spans(std::string_view label);

/// From Label Studio's list of spans in `text`. A type that is `known` only with no prefix gets
/// none. Throws InputError, naming `where`, unless that makes one tag for each word.
std::vector<std::string> read_spans(std::string_view label, std::string_view text,
                                    std::span<const std::string> known, std::string_view where);

/// From tags between spaces. Throws InputError, naming `where`, unless there is one for each word.
std::vector<std::string> read_tags(std::string_view label, std::string_view text,
                                   std::string_view where);

/// From IOB1, BIOES or BILOU, so that each entity starts with B- and goes on with I-.
void convert_to_bio(std::span<std::string> tags);

/// O first, and both tags of each type. Throws InputError for a tag that seems a typo, or is not
/// among any that are `declared`.
std::vector<std::string> settle_tags(std::span<const Domain> domains,
                                     std::span<const std::string> declared);

}  // namespace domsweep::data
