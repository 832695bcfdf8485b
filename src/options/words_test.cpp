#include "hopfit/words.hpp"

#include <gmock/gmock.h>

#include "hopfit/error.hpp"

namespace hopfit {
namespace {

std::string marked(std::string_view message) {
  std::string text;
  for (const Phrase& phrase : phrases_of(message)) {
    const std::string value =
        phrase.is_number || phrase.value.empty() ? phrase.value : '"' + phrase.value + '"';
    const std::string forms[] = {phrase.text, "<" + phrase.text + "=" + value + ">",
                                 "<" + phrase.text + " on>", "$" + phrase.text, phrase.text + "()"};
    text += forms[static_cast<int>(phrase.kind)];
  }
  return text;
}

TEST(Phrases, FindOptionsWithTheirValues) {
  EXPECT_EQ(marked("use --method two-hop, or --ridge 0.1."), "use <method=\"two-hop\">, or <ridge=0.1>.");
  EXPECT_EQ(marked("--method and --hops name two"), "<method=> and <hops=> name two");
  EXPECT_EQ(marked("--refine is for"), "<refine on> is for");
  EXPECT_EQ(marked("--refine is 'yes'; give true"), "<refine=> is 'yes'; give true");
  EXPECT_EQ(marked("give --count n, or give it to --drop. If"),
            "give <count=\"n\">, or give it to <drop=>. If");
  EXPECT_EQ(marked("give --drop 'it'\\''s 5' --drop 7 if"), "give <drop=\"it's 5\"> <drop=\"7\"> if");
  EXPECT_EQ(marked("give --count and --weights"), "give <count=> and <weights=>");
}

TEST(Phrases, FindTablesAndCommands) {
  EXPECT_EQ(marked("let `hopfit learn` choose; validation.csv lists them"),
            "let learn() choose; $validation lists them");
  EXPECT_EQ(marked("use hopfit fitted, a later hopfit"), "use fitted(), a later hopfit");
}

TEST(Phrases, LeaveTheUsersTextAlone) {
  for (const char* message :
       {"the model's 'a --ridge 1' and 'don't --seed 2', and 'see edges.csv'", "a--b -- c", "'", "--"})
    EXPECT_EQ(marked(message), message);
}

TEST(SetOption, FollowsTheCommandLine) {
  EstimatorOptions options;
  EXPECT_TRUE(set_option(options, "method", "one-hop") && set_option(options, "main_ridge", "1e-1"));
  EXPECT_TRUE(options.method == Method::kHops && options.hops == 1 && options.main_ridge == 0.1);
  EXPECT_FALSE(set_option(options, "lfdr", "0.1"));
  EXPECT_THROW(set_option(options, "hops", "3"), InputError);
  EXPECT_THROW(set_option(options, "seed", "-1"), InputError);
  options = {};
  set_option(options, "hops", "3");
  EXPECT_THROW(set_option(options, "method", "pseudo"), InputError);
  DataOptions data;
  for (const char* name : {"a", "b"}) set_option(data, "drop", name);
  EXPECT_THAT(data.drop, ::testing::ElementsAre("a", "b"));
}

}  // namespace
}  // namespace hopfit
