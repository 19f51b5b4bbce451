// HIP's ordering rules as a plain graph, in which each node holds the set of all its ancestors.
#pragma once

#include <bitset>
#include <cstddef>
#include <vector>

namespace wavetank::test {

constexpr size_t kMaxNodes = 2048;
using Nodes = std::bitset<kMaxNodes>;

class Reachability {
 public:
  static constexpr size_t kNullStream = 0;

  size_t addStream(bool isBlocking) {
    streams_.push_back({isBlocking, {}});
    return streams_.size() - 1;
  }

  // Returns the new node.
  size_t enqueue(size_t stream, const Nodes& alsoAfter = {}) {
    Nodes past = host_ | alsoAfter | workOf(stream);
    if (streams_[stream].isBlocking) past |= streams_[kNullStream].work;
    const size_t node = add(past);
    streams_[stream].work = upTo(node);
    return node;
  }

  size_t onHost() { return add(host_); }

  // What a wait for the stream covers.
  Nodes workOf(size_t stream) const {
    Nodes work = streams_[stream].work;
    for (const Stream& other : streams_)
      if (stream == kNullStream && other.isBlocking) work |= other.work;
    return work;
  }

  void hostWaits(const Nodes& nodes) { host_ |= nodes; }

  void hostWaitsForAll() {
    for (const Stream& stream : streams_) host_ |= stream.work;
  }

  // The node and its ancestors.
  const Nodes& upTo(size_t node) const { return pasts_[node]; }

 private:
  struct Stream {
    bool isBlocking = false;
    Nodes work;
  };

  size_t add(Nodes past) {
    pasts_.push_back(past.set(pasts_.size()));
    return pasts_.size() - 1;
  }

  std::vector<Stream> streams_{1};
  std::vector<Nodes> pasts_;
  Nodes host_;
};

}  // namespace wavetank::test
