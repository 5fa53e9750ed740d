#include "starter.h"

#include <numeric>
#include <stdexcept>

double mean(const std::vector<int>& numbers) {
    if (numbers.empty()) throw std::invalid_argument("no numbers have no mean");
    return std::accumulate(numbers.begin(), numbers.end(), 0.0) / numbers.size();
}
