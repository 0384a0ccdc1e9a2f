#include "metrics/assignment.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "core/binary_heap.hpp"

namespace fastseg {
namespace {

// Columns have prices, such that each row so far holds the column that is cheapest for it with its
// price, and a free column has none.
class Assignment {
 public:
  Assignment(Context& context, const OfferTable& table, Index columns, std::int64_t unmatched_cost)
      : table_(table),
        unmatched_cost_(unmatched_cost),
        columns_(columns),
        rows_(table.ends.size() - 1),
        pacer_(context) {}

  // Dijkstra's algorithm finds the cheapest chain of rows that make way for the new one. It ends at
  // a free column, or with a row that goes without.
  void add(std::int32_t row) {
    End end{unmatched_cost_, row, -1};
    heap_.clear();
    for (std::int64_t so_far = 0; row >= 0; row = next_row(end.cost, so_far)) {
      if (so_far + unmatched_cost_ < end.cost) end = {so_far + unmatched_cost_, row, -1};
      for (const auto [number, cost] : offers_of(row)) {
        Column& column = columns_[number];
        const std::int64_t distance = so_far + cost + column.price;
        if (distance >= std::min(column.distance, end.cost)) continue;
        if (column.distance == kUnseen) seen_.push_back(number);
        column.distance = distance, column.seen_from = row, column.seen_cost = cost;
        if (column.row < 0)
          end = {distance, row, number};
        else
          heap_.push({std::uint64_t(distance), std::uint64_t(number)});
      }
    }
    for (std::int32_t number = end.column < 0 ? std::exchange(rows_[end.row], {}).column
                                              : end.column;
         number >= 0;) {
      Column& column = columns_[number];
      column.row = column.seen_from;
      number = std::exchange(rows_[column.row], {number, column.seen_cost}).column;
    }
    for (const std::int32_t number : seen_)
      columns_[number].price +=
          std::max<std::int64_t>(end.cost - std::exchange(columns_[number].distance, kUnseen), 0);
    pacer_.advance(4 * std::ssize(seen_) + 1);
    seen_.clear();
  }

  std::vector<std::int32_t> rows_of_columns() const {
    std::vector<std::int32_t> rows(columns_.size());
    std::ranges::transform(columns_, rows.begin(), &Column::row);
    return rows;
  }

 private:
  static constexpr std::int64_t kUnseen = std::numeric_limits<std::int64_t>::max();
  struct Column {
    std::int64_t price = 0, distance = kUnseen;
    std::int32_t row = -1, seen_from = -1, seen_cost = 0;
  };
  struct Held {
    std::int32_t column = -1, cost = 0;
  };
  struct End {
    std::int64_t cost;
    std::int32_t row, column;
  };

  std::span<const Offer> offers_of(Index row) const {
    return {table_.offers.data() + table_.ends[row], table_.offers.data() + table_.ends[row + 1]};
  }

  // The holder of the nearest column below `bound`, or -1. `so_far` becomes the chain's cost once
  // that row has given its column up.
  std::int32_t next_row(std::int64_t bound, std::int64_t& so_far) {
    while (!heap_.empty() && std::int64_t(heap_.top().key) < bound) {
      const auto [distance, number] = heap_.pop();
      const Column& column = columns_[number];
      if (std::int64_t(distance) != column.distance) continue;
      so_far = column.distance - column.price - rows_[column.row].cost;
      return column.row;
    }
    return -1;
  }

  const OfferTable& table_;
  const std::int64_t unmatched_cost_;
  std::vector<Column> columns_;
  std::vector<Held> rows_;
  std::vector<std::int32_t> seen_;
  BinaryHeap heap_;
  Pacer pacer_;
};

}  // namespace

std::vector<std::int32_t> assign(Context& context, const OfferTable& table, Index columns,
                                 std::int64_t unmatched_cost) {
  Assignment assignment(context, table, columns, unmatched_cost);
  // In scattered order, few rows have to push a long chain of others aside.
  const Index rows = std::ssize(table.ends) - 1;
  Index stride = Index(0.618 * rows) + 1;
  while (std::gcd(stride, rows) > 1 && rows > 0) ++stride;
  for (Index i = 0; i < rows; ++i) assignment.add(std::int32_t(i * stride % rows));
  return assignment.rows_of_columns();
}

}  // namespace fastseg
