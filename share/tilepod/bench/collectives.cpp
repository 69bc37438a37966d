// The benchmark of the six collectives.
#include "tilepod/ops/collectives.hpp"

#include "runner.hpp"

namespace tilepod::bench {
namespace {

class Collectives {
 public:
  Collectives(const Request& request, ops::Team& team)
      : request_(request),
        team_(team),
        subject_(request.subject),
        reduction_(static_cast<ops::ReduceOp>(request.reduction)),
        src_arrays_(subject_ == Subject::ReduceScatter || subject_ == Subject::AllToAll ? team.size() : 1),
        dst_arrays_(subject_ == Subject::AllGather || subject_ == Subject::AllToAll ? team.size() : 1) {
    const int64_t room = ops::round_up(largest_size(request) + 1, 512) / sizeof(Element);
    if (!request.is_in_window) plain_ = ops::DeviceArray<Element>(2 * room);
    first_ = request.is_in_window ? team.allocate<Element>(2 * room) : plain_.data();
    second_ = first_ + room;
  }

  Row row_of(int64_t size) const {
    const int arrays = std::max(src_arrays_, dst_arrays_);
    const auto count = static_cast<int64_t>(size / sizeof(Element) / arrays);
    const auto bytes = static_cast<int64_t>(count * arrays * sizeof(Element));
    const int64_t own = team_.rank() * count;
    Element* src_in_place = first_ + (dst_arrays_ > src_arrays_ ? own : 0);
    Element* dst_in_place = first_ + (src_arrays_ > dst_arrays_ ? own : 0);
    return {bytes, count, measure_on(first_, second_, count, bytes),
            measure_on(src_in_place, dst_in_place, count, bytes), 0};
  }

 private:
  Measurement measure_on(Element* src, Element* dst, int64_t count, int64_t bytes) const {
    const auto prepare = [=] {
      spoil(dst, count * dst_arrays_);
      ops::upload(src, repeating<Element>(count * src_arrays_, [&](int64_t at) { return pattern(team_.rank(), at); }));
    };
    const auto check = [=] {
      int64_t wrong = 0;
      const int arrays = subject_ == Subject::Reduce && team_.rank() != request_.root ? 0 : dst_arrays_;
      for (int array = 0; array < arrays; ++array) {
        const int64_t first = src_arrays_ > 1 ? team_.rank() * count : 0;
        wrong += count_wrong(dst + array * count,
                             repeating<Element>(count, [&](int64_t at) { return expected(array, first + at); }));
      }
      return wrong;
    };
    return measure(request_, team_, {bytes, bus_factor(), prepare, [=] { launch(src, dst, count); }, check});
  }

  int expected(int array, int64_t in_source) const {
    if (subject_ == Subject::Broadcast) return pattern(request_.root, in_source);
    if (subject_ == Subject::AllGather || subject_ == Subject::AllToAll) return pattern(array, in_source);
    int result = pattern(0, in_source);
    for (int rank = 1; rank < team_.size(); ++rank) {
      const int term = pattern(rank, in_source);
      if (reduction_ == ops::ReduceOp::Sum) result += term;
      if (reduction_ == ops::ReduceOp::Max) result = std::max(result, term);
      if (reduction_ == ops::ReduceOp::Min) result = std::min(result, term);
    }
    return result;
  }

  double bus_factor() const {
    if (subject_ == Subject::Broadcast || subject_ == Subject::Reduce) return 1;
    return (subject_ == Subject::AllReduce ? 2.0 : 1.0) * (team_.size() - 1) / team_.size();
  }

  void launch(const Element* src, Element* dst, int64_t count) const {
    const ops::CollectiveOptions options{static_cast<ops::Algorithm>(request_.algorithm), request_.blocks,
                                         request_.ranks_per_server};
    switch (subject_) {
      case Subject::AllReduce:
        return ops::all_reduce(team_, src, dst, count, reduction_, options);
      case Subject::ReduceScatter:
        return ops::reduce_scatter(team_, src, dst, count, reduction_, options);
      case Subject::AllGather:
        return ops::all_gather(team_, src, dst, count, options);
      case Subject::AllToAll:
        return ops::all_to_all(team_, src, dst, count, options);
      case Subject::Broadcast:
        return ops::broadcast(team_, src, dst, count, request_.root, options);
      default:
        return ops::reduce(team_, src, dst, count, request_.root, reduction_, options);
    }
  }

  const Request& request_;
  const ops::Team& team_;
  Subject subject_;
  ops::ReduceOp reduction_;
  int src_arrays_;
  int dst_arrays_;
  ops::DeviceArray<Element> plain_;
  Element* first_;
  Element* second_;
};

}  // namespace
}  // namespace tilepod::bench

int main(int argc, char** argv) { return tilepod::bench::run<tilepod::bench::Collectives>(argc, argv); }
