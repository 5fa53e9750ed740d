import unittest

from starter import mean


class Edges(unittest.TestCase):
    def test_negative(self):
        self.assertAlmostEqual(mean([-1, -2]), -1.5)

    def test_empty(self):
        with self.assertRaises(ValueError):
            mean([])
