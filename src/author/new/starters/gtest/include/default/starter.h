#pragma once

#include <vector>

// Throws std::invalid_argument if there are no numbers.
double mean(const std::vector<int>& numbers);
