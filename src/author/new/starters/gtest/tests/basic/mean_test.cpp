#include <gtest/gtest.h>

#include "starter.h"

TEST(Mean, OfOne) {
    EXPECT_EQ(mean({4}), 4.0);
}

TEST(Mean, OfTwo) {
    EXPECT_EQ(mean({1, 2}), 1.5);
}
