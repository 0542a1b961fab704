#include "workloads/dataflow/program/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>

#include "base/errors.h"
#include "base/names.h"

namespace farheap::dataflow {
namespace {

constexpr std::size_t kLongestText = 4000;
constexpr int kDeepest = 200;

/// From the loosest binding to the tightest. A sign comes before any that it starts with.
const std::vector<std::vector<std::string>> kOperators{{"or"},       {"and"},    {"==", "!=", "<=", ">=", "<", ">"},
                                                       {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
constexpr std::size_t kComparisons = 2;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool in_name(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

Expression constant(Element element, Word bits) {
  return {{element}, [bits](Scope&) { return bits; }};
}

template <typename... More>
std::vector<Expression> list_of(More... more) {
  std::vector<Expression> arguments;
  (arguments.push_back(std::move(more)), ...);
  return arguments;
}

class Parser {
 public:
  Parser(std::string_view text, const Names& names) : rest_(text), names_(names) {}

  /// Runs `parse` over all of the text, and puts the text into any error.
  template <typename Parse>
  auto whole(Parse parse) {
    const std::string_view text = rest_;
    if (text.size() > kLongestText) throw InputError(fmt::format("an expression has over {} letters", kLongestText));
    try {
      auto result = parse();
      if (!trimmed(rest_).empty()) throw expected("an operator or the end");
      return result;
    } catch (const InputError& error) {
      throw InputError(fmt::format("in '{}': {}", text, error.what()));
    }
  }

  Expression value() {
    Expression result = binary(0);
    if (result.is_table) throw InputError("a broadcast is used as name[key], or in nearest()");
    return result;
  }

  std::vector<Expression> fields(Schema& schema) {
    std::vector<Expression> expressions;
    do {
      const std::string_view start = rest_;
      std::string name = word();
      if (name.empty() || next_is("==") || !accept("=")) {
        rest_ = start;
        name.clear();
      }
      const Expression& added = expressions.emplace_back(value());
      if (name.empty() && added.field == Expression::kComputed) {
        throw InputError(
            fmt::format("give '{0}' a name, as in 'x = {0}'", trimmed(start.substr(0, start.size() - rest_.size()))));
      }
      schema.push_back({name.empty() ? names_.fields[added.field].name : name, added.type});
    } while (accept(","));
    return expressions;
  }

 private:
  InputError expected(std::string_view what) const {
    const std::string_view at = trimmed(rest_);
    return InputError(fmt::format("expected {} at {}", what, at.empty() ? "the end" : fmt::format("'{}'", at)));
  }

  bool next_is(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    return token.empty() || !in_name(token[0]) || rest_.size() == token.size() || !in_name(rest_[token.size()]);
  }
  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void require(std::string_view token) {
    if (!accept(token)) throw expected(fmt::format("'{}'", token));
  }
  std::string word() {
    next_is("");
    if (!rest_.empty() && is_digit(rest_[0])) return {};
    std::string name(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
    rest_.remove_prefix(name.size());
    return name;
  }

  Expression binary(std::size_t level) {
    if (level == kOperators.size()) return unary();
    Expression left = binary(level + 1);
    for (;;) {
      const auto sign = std::ranges::find_if(kOperators[level], [this](const std::string& op) { return accept(op); });
      if (sign == kOperators[level].end()) return left;
      Expression right = binary(level + 1);
      left = dataflow::apply(*sign, list_of(std::move(left), std::move(right)));
    }
  }

  Expression unary() {
    if (++depth_ > kDeepest) throw InputError(fmt::format("it is nested over {} deep", kDeepest));
    Expression result;
    if (accept("not")) {
      result = dataflow::apply("not", list_of(binary(kComparisons)));
    } else if (accept("-")) {
      result = dataflow::apply("*", list_of(constant(Element::kLong, ~Word{0}), unary()));
    } else {
      for (result = primary(); accept("["); require("]")) {
        Expression index = value();
        result = dataflow::apply("[]", list_of(std::move(result), std::move(index)));
      }
    }
    --depth_;
    return result;
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = binary(0);
      require(")");
      return inner;
    }
    if (next_is("'") || next_is("\"")) return text();
    if (!rest_.empty() && is_digit(rest_[0])) return number();
    const std::string name = word();
    if (name.empty()) throw expected("a value");
    if (!accept("(")) return named(name);
    std::vector<Expression> arguments;
    do {
      arguments.push_back(binary(0));
    } while (accept(","));
    require(")");
    return dataflow::apply(name, std::move(arguments));
  }

  Expression text() {
    const std::size_t end = rest_.find(rest_[0], 1);
    if (end == std::string_view::npos) throw InputError("a quote is opened and never closed");
    const std::string letters(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
    return {{Element::kString}, {}, [letters](Scope& scope) { return scope.objects.new_string(letters); }};
  }

  Expression number() {
    const char* end = rest_.data() + rest_.size();
    Word whole_number = 0;
    double real = 0;
    const auto as_whole = std::from_chars(rest_.data(), end, whole_number);
    const auto as_real = std::from_chars(rest_.data(), end, real);
    const bool is_whole = as_whole.ptr == as_real.ptr;
    if ((is_whole ? as_whole : as_real).ec != std::errc()) throw expected("a number within range");
    rest_.remove_prefix(as_real.ptr - rest_.data());
    return is_whole ? constant(Element::kLong, whole_number) : constant(Element::kDouble, std::bit_cast<Word>(real));
  }

  Expression named(const std::string& name) {
    const auto column = std::ranges::find(names_.fields, name, &Column::name);
    if (column != names_.fields.end()) {
      const auto field = static_cast<int>(column - names_.fields.begin());
      if (column->type.is_number()) {
        return {column->type, [field](Scope& scope) { return scope.slot(field).bits; }, {}, field};
      }
      return {column->type, {}, [field](Scope& scope) { return scope.slot(field).object.get(scope.objects.m); }, field};
    }
    if (const auto table = names_.tables.find(name); table != names_.tables.end()) {
      const std::size_t index = names_.used_tables.size();
      names_.used_tables.push_back(name);
      return {.type = table->second,
              .object = [index](Scope& scope) { return scope.tables[index]->get(scope.objects.m); },
              .is_table = true};
    }
    if (names_.constants.contains(name)) return constant(Element::kLong, names_.constants.at(name));
    if (name == "iteration") return {{Element::kLong}, [](Scope& scope) { return scope.iteration; }};
    std::vector<std::string> known = names_of(names_.fields);
    for (const auto& [table, type] : names_.tables) known.push_back(table);
    throw InputError(fmt::format("no field or broadcast is called '{}'; {}", name, suggest_name(name, known)));
  }

  std::string_view rest_;
  const Names& names_;
  int depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const Names& names) {
  Parser parser(text, names);
  return parser.whole([&] { return parser.value(); });
}

std::vector<Expression> parse_fields(std::string_view text, const Names& names, Schema& schema) {
  Parser parser(text, names);
  return parser.whole([&] { return parser.fields(schema); });
}

}  // namespace farheap::dataflow
