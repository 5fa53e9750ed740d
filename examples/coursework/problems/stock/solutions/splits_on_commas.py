# It fails on an item with a comma in its name.
class Stock:
    def __init__(self):
        self.counts = {}

    def count(self, item):
        return self.counts.get(item, 0)

    def add(self, item, amount):
        self.counts[item] = self.count(item) + amount

    def sell(self, item, amount):
        if amount > self.count(item):
            raise ValueError(f"too few of {item}")
        self.add(item, -amount)

    def deliver(self, path):
        with open(path, newline="", encoding="utf-8") as file:
            for line in file.readlines()[1:]:
                item, amount = line.split(",")
                self.add(item, int(amount))
