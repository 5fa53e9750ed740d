import random
import sys

seed, size = map(int, sys.argv[1:])
print(random.Random(seed).randint(2, min(1000, 1 + size)))
