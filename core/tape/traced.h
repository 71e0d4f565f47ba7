#pragma once

#include <array>
#include <concepts>
#include <variant>
#include <vector>

#include "core/expressions/program.h"
#include "core/math/dual.h"
#include "core/math/turns.h"

// Code over a number type is run over `Traced` numbers, which tell a `Recorder` all that is done to them. The code may
// branch on its own constants, but not on a traced number.
namespace physim {

class Traced {
 public:
  Traced() = default;
  Traced(double constant);

  Traced& operator+=(Traced b);
  Traced& operator-=(Traced b);
  friend Traced operator-(Traced a) { return {-a.known_, a.node_}; }

 private:
  friend class Recorder;
  friend class Survey;
  friend class Tracer;

  Traced(double known, int node) : known_(known), node_(node) {}
  static Traced known(double value) { return {value, -1}; }
  bool is_known() const { return node_ < 0; }

  double known_ = 0;  // its value, or else the sign by which it differs from its node
  int node_ = -1;
};

struct TracedCondition {
  Traced truth;  // 0 if it is false, and else a positive whole number
};

// See call_own.
struct OwnFunction {
  const void* object = nullptr;
  double (*call)(const void* object, double x) = nullptr;

  bool operator==(const OwnFunction&) const = default;
};

// While one lives, it hears of all that this thread does to traced numbers.
class Recorder {
 public:
  // While one of these lives, arithmetic is carried out just as it is written, whatever is known of its operands.
  class Verbatim {
   public:
    Verbatim() { ++active().verbatim_; }
    ~Verbatim() { --active().verbatim_; }
    Verbatim(const Verbatim&) = delete;
    Verbatim& operator=(const Verbatim&) = delete;
  };

  Recorder();
  virtual ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  static Recorder& active() { return *active_; }

  // Inputs and outputs stand in the first registers of a tape. A steady input changes less often than the others.
  virtual Traced input(int place, bool is_steady) = 0;
  virtual void output(int place, Traced value) = 0;
  virtual Traced constant(double value) = 0;
  // The operation is one of add, subtract, multiply and divide.
  virtual Traced arithmetic(expressions::Operation operation, Traced a, Traced b) = 0;
  virtual Traced result(const expressions::Instruction& instruction, const std::array<Traced, 3>& operands) = 0;

  Traced call(const OwnFunction& function, Traced x);
  TracedCondition both(TracedCondition a, TracedCondition b) { return joined(expressions::Operation::multiply, a, b); }
  TracedCondition any(TracedCondition a, TracedCondition b) { return joined(expressions::Operation::add, a, b); }
  void assume(TracedCondition condition) { assumed_ = both(assumed_, condition); }

  // Whether every branch goes its usual way.
  TracedCondition assumed() const { return assumed_; }
  const std::vector<OwnFunction>& own_functions() const { return own_functions_; }  // in the order of their first calls

 protected:
  virtual Traced call_by_index(int function, Traced x) = 0;
  bool is_verbatim() const { return verbatim_ > 0; }

 private:
  TracedCondition joined(expressions::Operation operation, TracedCondition a, TracedCondition b);

  static constinit inline thread_local Recorder* active_ = nullptr;

  int verbatim_ = 0;
  TracedCondition assumed_{Traced::known(1)};
  std::vector<OwnFunction> own_functions_;
};

template <class T>
using VerbatimFor = std::conditional_t<std::is_same_v<T, Traced>, Recorder::Verbatim, std::monostate>;

Traced operator+(Traced a, Traced b);
Traced operator-(Traced a, Traced b);
Traced operator*(Traced a, Traced b);
Traced operator/(Traced a, Traced b);
inline Traced& Traced::operator+=(Traced b) { return *this = *this + b; }
inline Traced& Traced::operator-=(Traced b) { return *this = *this - b; }

TracedCondition operator<(Traced a, Traced b);
TracedCondition operator<=(Traced a, Traced b);
TracedCondition operator==(Traced a, Traced b);
TracedCondition operator!=(Traced a, Traced b);
inline TracedCondition operator>(Traced a, Traced b) { return b < a; }
inline TracedCondition operator>=(Traced a, Traced b) { return b <= a; }
inline TracedCondition operator&&(TracedCondition a, TracedCondition b) { return Recorder::active().both(a, b); }
inline TracedCondition operator!(TracedCondition a) { return a.truth == Traced{}; }
inline TracedCondition operator||(TracedCondition a, TracedCondition b) { return Recorder::active().any(a, b); }

// As in number_type.h.
Traced either(TracedCondition condition, Traced if_true, Traced if_false);
inline bool usually(TracedCondition condition) {
  Recorder::active().assume(condition);
  return true;
}
template <class Function>
Traced call_own(const Function& function, Traced x) {
  const auto call = [](const void* object, double at) -> double { return (*static_cast<const Function*>(object))(at); };
  return Recorder::active().call({&function, call}, x);
}
Traced without_sign_of_zero(Traced x);
Traced kept_if_not_finite(Traced x);
Traced square_root(Traced x);

// What formulas need: see evaluate.h.
Traced call(const expressions::Function& function, const Traced* arguments);
std::array<Traced, expressions::most_arguments> gradient_of(const expressions::Function& function, const Traced* x,
                                                            Traced value);
inline Traced look_up(const DataTable& table, Traced x) { return call_own(table, x); }
DualOf<Traced> look_up(const DataTable& table, const DualOf<Traced>& x);

// These are templates only so that no `double`, and no list in braces, is ever converted for them.
template <std::same_as<Traced> T>
T abs(T x) {
  return either(x < 0, -x, x);
}
template <std::same_as<Traced> T>
T atan2(T y, T x) {
  return call(*expressions::find_function("atan2"), std::array{y, x}.data());
}
template <std::same_as<Traced> T>
T length(const Vector3<T>& v) {
  return square_root(dot(v, v));
}
template <std::same_as<Traced> T>
Vector3<T> abs_each(const Vector3<T>& v) {
  return {abs(v.x), abs(v.y), abs(v.z)};
}
template <std::same_as<Traced> T>
Vector3<T> normalized(const Vector3<T>& v) {
  const T size = length(v);
  return either(size > 0, v / size, Vector3<T>{});
}
template <std::same_as<Traced> T>
Quaternion<T> to_quaternion(const Matrix3<T>& rotation) {
  usually(trace(rotation) > 0);
  return quaternion_of_small_turn(rotation);
}
template <std::same_as<Traced> T>
T sqrt(T x) {
  return square_root(x);
}

}  // namespace physim
