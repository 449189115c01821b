#pragma once

#include <functional>
#include <optional>
#include <span>

#include "domsweep/config/study.hpp"
#include "domsweep/core/files.hpp"
#include "domsweep/core/tokens.hpp"
#include "domsweep/data/layout.hpp"

namespace domsweep::data {

/// Where a file says that an answer stands, in code points.
struct ClaimedAnswer {
  std::string_view text;
  std::int64_t first = 0;
  std::int64_t length = 0;
  bool has_offset = true;
};

struct RawQuestion {
  std::string_view question;
  std::string_view passage;
  std::vector<std::string> answers;      ///< All that count as right.
  std::optional<ClaimedAnswer> claimed;  ///< The first. Empty if the question has no answer.
  std::string_view subset;
  std::size_t line = 0;  ///< From 1. In Parquet the row's number, and in SQuAD the paragraph's.
  std::string_view id;
  Vote vote = Vote::none;
  std::span<const OtherCell> other_cells;
};

using QuestionSink = std::function<void(const RawQuestion&)>;

/// MRQA or SQuAD, as published or as Hugging Face exports them; or a table of questions, passages
/// and answers. Throws InputError.
Layout read_questions(const fs::path& path, const config::Domain& domain, const QuestionSink& sink,
                      OtherColumns others = OtherColumns::skip);

struct PlacedAnswer {
  ByteRange range;
  bool moved = false;
};

/// Where it is claimed to be, if the text there would score as the answer; else at the nearest
/// occurrence, in any letter case if need be. Empty if there is none.
std::optional<PlacedAnswer> place_answer(std::string_view passage, const ClaimedAnswer& claimed);

}  // namespace domsweep::data
