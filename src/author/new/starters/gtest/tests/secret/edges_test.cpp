#include <gtest/gtest.h>

#include <stdexcept>

#include "starter.h"

TEST(Mean, OfNegatives) {
    EXPECT_DOUBLE_EQ(mean({-1, -2, -4}), -7.0 / 3);
}

TEST(Mean, OfEmpty) {
    EXPECT_THROW(mean({}), std::invalid_argument);
}
