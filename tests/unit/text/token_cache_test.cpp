#include "domsweep/text/token_cache.hpp"

#include "property.hpp"
#include "support.hpp"

namespace domsweep::text {
namespace {

TEST(TokenCache, GivesItsTokenizersTokensAtAnyLengthEvenWhenFull) {
  const auto plain = make_hashing_tokenizer(1000);
  const auto cached = with_cache(make_hashing_tokenizer(1000), 2000);
  EXPECT_EQ(cached->digest(), plain->digest());
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (std::size_t words = any_between(0, 4); words > 0; --words)
      text += any_between(0, 1) == 0 ? "good " : "bad ";
    const std::size_t max_length = any_between(3, 5);
    RC_ASSERT(cached->encode(text, max_length).tokens == plain->encode(text, max_length).tokens);
    RC_ASSERT(cached->encode(text, max_length).truncated ==
              plain->encode(text, max_length).truncated);
  }));
}

}  // namespace
}  // namespace domsweep::text
