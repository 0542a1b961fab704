#include "base/settings.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "base/names.h"
#include "base/random.h"
#include "tests/support/refusal.h"

namespace farheap {
namespace {

using testing::HasSubstr;

TEST(Units, SizesAreBinaryHoweverSpelled) {
  for (const char* text : {"512m", "512M", "512MB", "512 MiB", "512mib", "0.5g", "524288k", "536870912", " 512Mi "}) {
    EXPECT_EQ(parse_bytes(text), 536870912U) << text;
  }
}

TEST(Units, RatesAreDecimalUnlessBinary) {
  for (const char* text : {"12.5GB/s", "12500 MB/s", "100Gbit/s", "100Gbps", "100gbps", "100Gb/s", "12.5GBps"}) {
    EXPECT_EQ(parse_bandwidth(text), 12.5e9) << text;
  }
  EXPECT_EQ(parse_bandwidth("2GiB/s"), 2147483648.0);
}

TEST(Units, OtherKinds) {
  for (const char* text : {"2500ns", "2.5us", "2.5 µs", "0.0025ms", "2.5e-6s"}) EXPECT_EQ(parse_seconds(text), 2.5e-6);
  EXPECT_EQ(parse_frequency("2.6GHz"), 2.6e9);
  EXPECT_EQ(parse_share("13 %"), 0.13);
  EXPECT_EQ(parse_integer("010"), 10U);
  EXPECT_EQ(parse_integer("0x10"), 16U);
  EXPECT_EQ(parse_integer("2.5e6"), 2500000U);
  EXPECT_EQ(parse_integer("1_000"), 1000U);
  EXPECT_EQ(parse_integer("18446744073709551615"), ~std::uint64_t{0});
  EXPECT_TRUE(parse_boolean("Yes"));
}

TEST(Units, RefusalsNameTheCause) {
  const std::vector<std::tuple<Kind, std::string, std::string>> cases = {
      {Kind::kSeconds, "300", "has no unit"},
      {Kind::kSeconds, "3GB", "is not a time"},
      {Kind::kSeconds, "-1ns", "is negative"},
      {Kind::kBandwidth, "39", "has no unit"},
      {Kind::kBandwidth, "39GB", "is not a rate"},
      {Kind::kBandwidth, "39gb/s", "bits or bytes"},
      {Kind::kFrequency, "2.6", "has no unit"},
      {Kind::kShare, "25", "has no unit"},
      {Kind::kBytes, "1,5GiB", "is not a size"},
      {Kind::kBytesOrShare, "0.25", "is not a size"},
      {Kind::kBytes, "1e30GiB", "too large"},
      {Kind::kInteger, "1.5", "is not a whole number"},
      {Kind::kInteger, "18446744073709551616", "too large"},
      {Kind::kReal, "nan", "is not a number"},
      {Kind::kReal, "1e999", "too large"},
      {Kind::kBoolean, "2", "neither true nor false"},
  };
  for (const auto& item : cases) {
    EXPECT_THAT(refusal_of([&] { parse_value(std::get<0>(item), std::get<1>(item)); }), HasSubstr(std::get<2>(item)));
  }
}

TEST(Units, ReadableText) {
  EXPECT_EQ(readable_bytes(3 * kGiB / 2), "1.5 GiB");
  EXPECT_EQ(readable_bytes(1023 * kKiB), "1023 KiB");
  EXPECT_EQ(readable_seconds(0.01234), "12.3 ms");
  EXPECT_EQ(readable_seconds(0.99999), "1 s");
  EXPECT_EQ(readable_seconds(4000), "4000 s");
}

TEST(UnitsProperty, EverySpellingOfAQuantityIsTheSameNumber) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const Bytes bytes = random.below(1 << 20) << random.below(32);
    ASSERT_EQ(parse_bytes(exact_bytes(bytes)), bytes);
    const std::uint64_t n = random.below(100000000);
    const std::string thousands = fmt::format("{}.{:03}", n / 1000, n % 1000);
    ASSERT_EQ(parse_seconds(thousands + "us"), static_cast<double>(n) / 1e9);
    ASSERT_EQ(parse_seconds(fmt::format("{}ns", n)), static_cast<double>(n) / 1e9);
    ASSERT_EQ(parse_bandwidth(thousands + "GB/s"), parse_bandwidth(fmt::format("{}Mbit/s", 8 * n)));
  }
}

TEST(UnitsProperty, AnyTextGivesAFiniteNumberOrAnInputError) {
  const std::vector<std::string> pieces = {"0", "1", "9", "99999999999", ".", "-",  "+",   "e", "E",  "_",  " ",
                                           "x", "G", "i", "B",           "%", "ns", "B/s", "k", "Hz", "inf"};
  Random random(2);
  int accepted = 0;
  for (int i = 0; i < 30000; ++i) {
    std::string text;
    for (std::uint64_t n = random.below(6); n > 0; --n) text += pieces[random.below(pieces.size())];
    const auto kind = static_cast<Kind>(random.below(static_cast<int>(Kind::kChoice)));
    double value = 0;
    if (refusal_of([&] { value = number_in(parse_value(kind, text)).value_or(0); }) != "accepted") continue;
    ++accepted;
    ASSERT_TRUE(std::isfinite(value) && (value >= 0 || kind == Kind::kReal)) << text;
  }
  EXPECT_GT(accepted, 300);
}

Settings example_settings() {
  return {"heap",
          {{"size", Kind::kBytes, "1GiB", "1MiB", "1TiB", ""},
           {"young", Kind::kBytesOrShare, kAuto, "64KiB", "", ""},
           {"rows", Kind::kChoice, "objects", "", "", "", {"objects", "MEMORY_ONLY"}}}};
}

TEST(Settings, ErrorsNamePlaceKeyAndCause) {
  const auto refusal = [](const char* key, const char* text) {
    return refusal_of([&] { example_settings().set(key, text, {"a.yaml", 7}); });
  };
  EXPECT_EQ(refusal("szie", "1g"), "a.yaml:7: heap.szie: unknown key; did you mean 'size'?");
  EXPECT_EQ(refusal("size", "2TiB"), "a.yaml:7: heap.size: '2TiB' is out of range: the most is 1TiB");
  EXPECT_THAT(refusal("size", "512"), HasSubstr("the least is 1MiB (a size without a unit is in bytes)"));
  EXPECT_THAT(refusal("size", "auto"), HasSubstr("is not a size"));
  EXPECT_THAT(refusal("size", ""), HasSubstr("has no value"));
  EXPECT_THAT(refusal("young", "0%"), HasSubstr("out of range"));
  EXPECT_THAT(refusal("young", "101%"), HasSubstr("out of range"));
  EXPECT_THAT(refusal("rows", "object"), HasSubstr("did you mean 'objects'?"));
  EXPECT_EQ(refusal("size", "1TiB"), "accepted");
}

TEST(Settings, FillReplacesOnlyAuto) {
  Settings settings = example_settings();
  EXPECT_FALSE(settings.has("young"));
  settings.fill("young", "25%");
  settings.fill("young", "50%");
  EXPECT_EQ(settings.bytes_of("young", kGiB), 256 * kMiB);
  settings.set("YOUNG", "Auto");
  EXPECT_FALSE(settings.has("young"));
}

TEST(Settings, ChoicesKeepTheirDeclaredSpelling) {
  Settings settings = example_settings();
  settings.set("rows", "memory_only");
  EXPECT_EQ(settings.text("rows"), "MEMORY_ONLY");
  EXPECT_THROW(settings.text("undeclared"), std::logic_error);
}

TEST(Settings, InfeasibleDefaultTakesTheSectionsPlace) {
  Settings settings = example_settings();
  settings.where = {"a.yaml", 2};
  settings.set("young", "1m", {"b.yaml", 9});
  EXPECT_STREQ(settings.infeasible("size", "no").what(), "a.yaml:2: heap.size: no");
  EXPECT_STREQ(settings.infeasible("young", "no").what(), "b.yaml:9: heap.young: no");
}

TEST(Names, SuggestsTheNearestOrListsAll) {
  EXPECT_EQ(suggest_name("Paralel", {"serial", "parallel"}), "did you mean 'parallel'?");
  EXPECT_EQ(suggest_name("zgc", {"serial", "parallel"}), "choose from serial, parallel");
}

}  // namespace
}  // namespace farheap
