#pragma once

#include "jobs/order/order_progress.hpp"
#include "jobs/outputs/reduction.hpp"

/// How good each order is, and what it is made of.
namespace domsweep::jobs {

/// With the tables "quality", "curves", "transfer" and "search", and those below.
Reduction analyse_orders(const OrderTasks& tasks, const OrderProgress& progress);

/// Adds the tables "orders", "label_shares", "length_shares", "map" and "mapped_batches".
void analyse_order_contents(const OrderTasks& tasks, const OrderProgress& progress,
                            Reduction& reduction);

}  // namespace domsweep::jobs
