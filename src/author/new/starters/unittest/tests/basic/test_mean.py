import unittest

from starter import mean


class Mean(unittest.TestCase):
    def test_one_number(self):
        self.assertEqual(mean([4]), 4)

    def test_fraction(self):
        self.assertAlmostEqual(mean([1, 2]), 1.5)
