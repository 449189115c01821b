#pragma once

#include "jobs/job.hpp"
#include "jobs/order/course.hpp"

/// How good each order is, and what it is made of.
namespace domsweep::jobs {

/// With the tables "quality", "curves", "transfer" and "search", and those below.
Reduction analyse_orders(const Workshop& workshop, const Course& course);

/// Adds the tables "orders", "label_shares", "length_shares", "map" and "mapped_batches".
void analyse_order_contents(const Workshop& workshop, const Course& course, Reduction& reduction);

}  // namespace domsweep::jobs
