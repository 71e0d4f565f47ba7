#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/expressions/expression.h"
#include "io/results/result_reader.h"
#include "io/scenario/scenario.h"

namespace physim {

// What a name in an expression stands for in a result.
struct RecordedQuantity {
  // A series' value at the offset, or the length of the vector that starts there. The last two take the time from the
  // series, and give how often an event has fired by then, and when it first did.
  enum class Form : std::uint8_t { value, length, count, first_time };

  std::string path;  // empty for a constant
  std::size_t offset = 0;
  Form form = Form::value;
  double constant = 0;
  std::string unit;
  std::vector<double> firings;  // their times

  double value_at(const double* row) const;
};

// Expressions over what a result recorded, under the names that a scenario's measures use. They have a row for
// each frame or, once one of them uses a value that an event records, for each firing of that event.
class RecordedSeries {
 public:
  // Both must outlast this.
  RecordedSeries(const ResultReader& result, const Scenario& scenario);

  // Throws InputError, which starts with `place`, for a text that cannot be read or a name that was not recorded.
  void add(const std::string& expression, const std::string& place);

  // One quantity that the result is known to have, whatever letters its name has.
  void add_named(const std::string& name);

  std::uint64_t rows() const { return result_.rows(*result_.find_series(clock_)); }
  bool is_of_firings() const { return clock_ != "time"; }

  // It is known only of an expression that is one name, and is otherwise empty.
  std::string unit(std::size_t index) const;

  // Visits the values of all, in the first row, each `every`th after it, and the last.
  void for_each_row(std::uint64_t every, const std::function<void(std::span<const double>)>& visit) const;
  // The same as one list for each expression.
  std::vector<std::vector<double>> columns(std::uint64_t every) const;

 private:
  struct Column {
    std::shared_ptr<const expressions::Expression> formula;
    std::vector<RecordedQuantity> quantities;  // one for each of its names
    bool is_one_name = false;
  };

  std::map<std::string, RecordedQuantity> fields_of(const std::string& owner) const;
  void add_event_names(const std::string& group);
  void check_rows();
  RecordedQuantity find(const std::string& name) const;

  const ResultReader& result_;
  const Scenario& scenario_;
  std::vector<std::string> bodies_;
  std::map<std::string, RecordedQuantity> plain_;  // by name
  std::map<std::string, std::map<std::string, RecordedQuantity>>
      owned_;  // by owner and field, but for bodies and joints
  std::vector<Column> columns_;
  std::string clock_ = "time";  // the series of the rows' times
};

// The names of a result's signals, in its own order.
std::vector<std::string> recorded_signals(const ResultReader& result);

}  // namespace physim
