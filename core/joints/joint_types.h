#pragma once

// The list of joints: one line for each value of JointType.
#include "core/joints/types/ball.h"
#include "core/joints/types/distance.h"
#include "core/joints/types/fixed.h"
#include "core/joints/types/hinge.h"
#include "core/joints/types/slider.h"
#include "core/joints/types/target.h"
#include "core/joints/types/universal.h"

namespace physim {

template <int first = 0>
constexpr int count_joint_types() {
  if constexpr (requires { sizeof(JointKind<static_cast<JointType>(first)>); }) {
    return count_joint_types<first + 1>();
  } else {
    return first;
  }
}
constexpr int joint_type_count = count_joint_types();

// Calls visit with a JointKind of the given type.
template <int first = 0, class Visit>
PHYSIM_INLINE constexpr auto with_joint_kind(JointType type, const Visit& visit) {
  if constexpr (first + 1 < joint_type_count) {
    if (static_cast<int>(type) != first) return with_joint_kind<first + 1>(type, visit);
  }
  return visit(JointKind<static_cast<JointType>(first)>{});
}

// A form is a set of rows, and has a solver kernel of its own. Each type has one without a drive, and if it has a
// coordinate, the next with one.
constexpr int first_joint_form(int type) {
  int form = 0;
  for (int earlier = 0; earlier < type; ++earlier) {
    form += with_joint_kind(static_cast<JointType>(earlier), []<class Kind>(Kind) {
      return Kind::coordinate_kind == JointDefaults::Coordinate::none ? 1 : 2;
    });
  }
  return form;
}
constexpr int stated_form_count = first_joint_form(joint_type_count);
// Two more forms, without a drive and with one, serve all soft joints that have modes.
constexpr int joint_form_count = stated_form_count + 2;

template <bool driven>
struct ModalForm {
  static constexpr bool is_modal = true;
  static constexpr RowCounts counts{.length = max_joint_rows, .driven = driven};
};

template <int form>
struct JointForm {
  static constexpr int type = [] {
    int last = 0;
    while (first_joint_form(last + 1) <= form) ++last;
    return last;
  }();
  using Kind = JointKind<static_cast<JointType>(type)>;
  static constexpr bool is_modal = false;
  static constexpr bool driven = form > first_joint_form(type);
  static constexpr RowCounts counts = [] {
    RowCounts rows{.driven = driven, .capped = Kind::follows_path};
    Kind::state_rows(rows, driven);
    return rows;
  }();
  static_assert(counts.all() <= max_joint_rows);

  template <class Writer>
  PHYSIM_INLINE static void write(Writer writer) {
    Kind::state_rows(writer, driven);
  }
};

// Calls visit with the JointForm of the given number, which is below stated_form_count.
template <int first = 0, class Visit>
PHYSIM_INLINE auto with_joint_form(int form, const Visit& visit) {
  if constexpr (first + 1 < stated_form_count) {
    if (form != first) return with_joint_form<first + 1>(form, visit);
  }
  return visit(JointForm<first>{});
}

}  // namespace physim
