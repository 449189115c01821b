#include <numeric>

#include "domsweep/core/hash.hpp"
#include "domsweep/core/json.hpp"
#include "domsweep/core/random.hpp"
#include "domsweep/core/wording.hpp"
#include "support.hpp"

namespace domsweep {
namespace {

using testing::HasSubstr;

TEST(Hash, MatchesPublishedXxh3OfNothing) {
  EXPECT_EQ(digest_bytes("").hex(), "99aa06d3014798d86001c324468d497f");
}

TEST(Hash, KnowsWhereEachPartEnds) { EXPECT_NE(digest_of("ab", "c"), digest_of("a", "bc")); }

TEST(Hash, IgnoresTheTypeOfAnInteger) { EXPECT_EQ(digest_of(7), digest_of(std::size_t{7})); }

TEST(Random, StreamsDifferByPurposeAndBySeed) {
  EXPECT_EQ(Random("a", 1).next(), Random("a", 1).next());
  EXPECT_NE(Random("a", 1).next(), Random("a", 2).next());
  EXPECT_NE(Random("a", 1).next(), Random("b", 1).next());
}

TEST(Random, EveryPermutationIsAboutEquallyLikely) {
  std::map<std::vector<std::size_t>, int> counts;
  for (int seed = 0; seed < 6000; ++seed) ++counts[Random("test", seed).permutation(3)];
  EXPECT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 120);
}

TEST(AtomicFile, LeavesTheOldFileAndNothingElseUnlessCommitted) {
  const TestFolder folder;
  const fs::path path = folder.write("file", "old");
  AtomicFile(path).append("new");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(AtomicFile, TidyingSparesUsersFilesAndLiveWriters) {
  const TestFolder folder;
  const AtomicFile live(folder.path() / "live");
  const AtomicFile abandoned(folder.path() / "abandoned");
  const fs::path users = folder.write("notes.tmp", "mine");
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(2);
  fs::last_write_time(abandoned.temporary_path(), long_ago);
  fs::last_write_time(users, long_ago);

  remove_abandoned_files(folder.path());
  EXPECT_FALSE(fs::exists(abandoned.temporary_path()));
  EXPECT_TRUE(fs::exists(live.temporary_path()));
  EXPECT_TRUE(fs::exists(users));
}

TEST(Json, DeepNestingIsRefused) {
  const std::string nested(100'000, '[');
  EXPECT_THAT(refusal([&] { interpret_json(nested, "deep.json", [](const Json&) {}); }),
              HasSubstr("deep.json: JSON is nested over 64 levels"));
}

template <class T>
T read_json(std::string_view text) {
  return interpret_json(text, "a.json", [](const Json& json) { return json.get<T>(); });
}

TEST(Json, IntegersAreReadExactlyUpToTheirLimits) {
  EXPECT_EQ(read_json<std::int32_t>("-2147483648"), INT32_MIN);
  EXPECT_EQ(read_json<std::int32_t>("512.0"), 512);
  EXPECT_EQ(read_json<std::int64_t>("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(read_json<std::uint64_t>("18446744073709551615"), UINT64_MAX);
}

TEST(Json, WhatAnIntegerCannotHoldIsRefused) {
  const auto refused = HasSubstr("expected a whole number from");
  for (const char* text : {"1e101", "2147483648", "4294967297", "1.5", "true", "null", "\"1\""})
    EXPECT_THAT(refusal([&] { read_json<std::int32_t>(text); }), refused) << text;
  for (const char* text : {"[0, -1]", "[18446744073709551616]"})
    EXPECT_THAT(refusal([&] { read_json<std::vector<std::size_t>>(text); }), refused) << text;
}

TEST(Wording, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string> known{"epochs", "batch_size"};
  EXPECT_THAT(suggest("epoch", known), HasSubstr("did you mean \"epochs\""));
  EXPECT_EQ(suggest("zzz", known), "use one of: epochs, batch_size");
}

TEST(Wording, QuotedTextCannotDriveTheTerminal) { EXPECT_EQ(quote("a\x1b[2J"), R"("a\x1b[2J")"); }

TEST(Wording, ALongQuoteIsCutBetweenCharacters) {
  const std::string start(59, 'a');
  EXPECT_EQ(quote(start + "é!"), '"' + start + "\"...");
}

TEST(Wording, DurationsUseTwoUnits) {
  EXPECT_EQ(format_duration(59.4), "59s");
  EXPECT_EQ(format_duration(185), "3m05s");
  EXPECT_EQ(format_duration(7800), "2h10m");
}

}  // namespace
}  // namespace domsweep
