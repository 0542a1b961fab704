#include <gmock/gmock.h>

#include "sim/config/yaml.h"
#include "sim/validation/hotspot_timing.h"
#include "sim/validation/references.h"

namespace farheap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Group group_with(const std::string& keys, const std::vector<Cell>& simulated) {
  Group group = parse_groups(parse_yaml("groups: {g: {" + keys + "}}", {"f", 1})).at(0);
  for (std::size_t index = 0; index < simulated.size(); ++index)
    group.comparisons.at(index).simulated = simulated[index];
  return group;
}

TEST(Validation, AFigureMustStayInItsBandOrItsSlack) {
  const std::string keys =
      "each: {a: 10%, checksum: 0%}, slack: {a: 1}, series: [{name: s, figures: {a: 4, checksum: 0x1}}]";
  EXPECT_THAT(group_with(keys, {5.0, "0x1"}).failures(), IsEmpty());
  EXPECT_THAT(group_with(keys, {5.5, "0x1"}).failures(), ElementsAre("s: a is out of its band"));
  EXPECT_THAT(group_with(keys, {Cell(), "0x2"}).failures(), testing::SizeIs(2));
}

TEST(Validation, FittedFiguresCannotHideTheOthersError) {
  const std::string keys = "mean: 10%, series: [{fitted: true, figures: {a: 1ns, b: 2GB/s}}, {figures: {c: 1..2}}]";
  EXPECT_THAT(group_with(keys, {1e-9, 2e9, 1.5}).failures(), IsEmpty());
  EXPECT_THAT(group_with(keys, {1e-9, 2e9, 2.4}).failures(), ElementsAre(HasSubstr("unfitted figures is 20.0%")));
}

TEST(Validation, CollectorsAreOrderedOnlyWhereHotSpotsSpreadsAreApart) {
  const auto objections = [](double slowest_serial) {
    Group group{.comparisons = {{.series = "p under serial", .spread = {{1, slowest_serial}}, .simulated = 9.0},
                                {.series = "p under g1", .spread = {{3, 4}}, .simulated = 8.0}}};
    check_order(group);
    return group.objections.size();
  };
  EXPECT_EQ(objections(2), 1);
  EXPECT_EQ(objections(3.5), 0);
}

}  // namespace
}  // namespace farheap
