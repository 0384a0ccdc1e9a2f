#include "cuts/belief_propagation.hpp"

#include <algorithm>
#include <vector>

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

using Link = RandomField::Link;

// An edge holds one message, which is addressed to whichever of its ends is visited next.
class MessagePasser {
 public:
  MessagePasser(const RandomField& field, bool reweighted, double* messages)
      : field_(field),
        count_(field.labels),
        stride_(round_up(count_, kLanesOf<double>)),
        reweighted_(reweighted),
        messages_(messages),
        belief_(stride_, kInfinity),
        offer_(stride_, kInfinity),
        sent_(stride_),
        tables_(2 * count_ * stride_) {
    for (Index row = 0; row < 2 * count_; ++row)
      std::copy_n(field.costs_beside(row >= count_, row % count_), count_, &tables_[row * stride_]);
  }

  // The best label given those of the earlier sites, and the messages from the later ones.
  std::int32_t choose(Index site, const std::int32_t* labels) {
    std::copy_n(field_.unary(site), count_, belief_.data());
    field_.for_each_link(site, [&](Link link) {
      if (link.neighbor > site)
        add_to_belief(1, message(link));
      else
        add_to_belief(link.weight, field_.costs_beside(link.is_tail, labels[link.neighbor]));
    });
    return static_cast<std::int32_t>(std::ranges::min_element(belief_) - belief_.begin());
  }

  // Sends to the sites ahead. The energy is shared among chains that run in the order of the sites;
  // the result is this site's part of the sum of their minima.
  double visit(Index site, bool forward) {
    std::copy_n(field_.unary(site), count_, belief_.data());
    Index ahead = 0, behind = 0;
    field_.for_each_link(site, [&](Link link) {
      add_to_belief(1, message(link));
      ++((link.neighbor > site) == forward ? ahead : behind);
    });
    const Index chains = std::max<Index>({ahead, behind, 1});
    const double share = reweighted_ ? 1. / static_cast<double>(chains) : 1;
    double bound = static_cast<double>(chains - ahead) * share * least(belief_);
    field_.for_each_link(site, [&](Link link) {
      if ((link.neighbor > site) == forward) bound += send(link, share);
    });
    return bound;
  }

 private:
  double* message(Link link) const { return messages_ + link.edge * count_; }

  void add_to_belief(double factor, const double* __restrict terms) {
    double* __restrict belief = belief_.data();
    for (Index l = 0; l < count_; ++l) belief[l] += factor * terms[l];
  }

  double least(const std::vector<double>& values) const {
    Doubles lanes = splat(kInfinity);
    for (Index l = 0; l < stride_; l += kLanesOf<double>) lanes = min(lanes, load(&values[l]));
    double result = lanes[0];
    for (Index i = 1; i < kLanesOf<double>; ++i) result = std::min(result, lanes[i]);
    return result;
  }

  // Returns what was taken off the message to keep it small.
  double send(Link link, double share) {
    double* __restrict out = message(link), * __restrict offer = offer_.data();
    for (Index l = 0; l < count_; ++l) offer[l] = share * belief_[l] - out[l];
    const double floor = least(offer_);
    if (field_.potts >= 0) {
      for (Index l = 0; l < count_; ++l)
        out[l] = std::min(offer[l] - floor, link.weight * field_.potts);
      return floor;
    }
    const double* table = &tables_[!link.is_tail * count_ * stride_];
    for (Index first = 0; first < stride_; first += kLanesOf<double>) {
      Doubles best = splat(kInfinity);
      for (Index l = 0; l < count_; ++l)
        best = min(best, load(table + l * stride_ + first) * link.weight + offer[l]);
      store(&sent_[first], best - floor);
    }
    std::copy_n(sent_.data(), count_, out);
    return floor;
  }

  const RandomField& field_;
  const Index count_, stride_;
  const bool reweighted_;
  double* const messages_;
  std::vector<double> belief_, offer_, sent_, tables_;  // Padded to whole vectors.
};

}  // namespace

double propagate_beliefs(Context& context, const RandomField& field, bool reweighted,
                         double* messages, std::int32_t* labels) {
  MessagePasser passer(field, reweighted, messages);
  Pacer pacer(context);
  for (Index site = field.graph.nodes - 1; site >= 0; --site, pacer.advance(field.labels))
    passer.visit(site, false);
  double bound = 0;
  for (Index site = 0; site < field.graph.nodes; ++site, pacer.advance(field.labels)) {
    labels[site] = passer.choose(site, labels);
    bound += passer.visit(site, true);
  }
  return bound;
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(propagate_beliefs);
