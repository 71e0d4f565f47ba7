#pragma once

#include <vector>

#include "core/contacts/pair_contacts.h"
#include "core/parallel/large_pages.h"

namespace physim {

// Records for pairs, which stay where they are while others come and go.
class PairPool {
 public:
  // A record with no contacts and no memory of any search.
  PairContacts* take() {
    if (unused_.empty()) return make();
    PairContacts* record = unused_.back();
    unused_.pop_back();
    record->resize(0);
    record->search = {};
    record->hint = {};
    return record;
  }
  void give_back(PairContacts* record) { unused_.push_back(record); }

 private:
  struct Chunk {
    RawMemory memory;
    std::size_t capacity = 0, used = 0;

    explicit Chunk(std::size_t bytes) : memory(allocate_raw(bytes)), capacity(bytes / sizeof(PairContacts)) {}
    Chunk(Chunk&&) noexcept = default;
    ~Chunk() {
      if (memory) std::destroy_n(reinterpret_cast<PairContacts*>(memory.get()), used);
    }
  };

  PairContacts* make() {
    if (chunks_.empty() || chunks_.back().used == chunks_.back().capacity) {
      chunks_.emplace_back(chunks_.size() < 8 ? large_page / 32 : large_page);  // small scenes stay small
    }
    return new (chunks_.back().memory.get() + sizeof(PairContacts) * chunks_.back().used++) PairContacts();
  }

  std::vector<Chunk> chunks_;
  std::vector<PairContacts*> unused_;
};

}  // namespace physim
