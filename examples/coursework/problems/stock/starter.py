class Stock:
    def count(self, item):
        raise NotImplementedError

    def add(self, item, amount):
        raise NotImplementedError

    def sell(self, item, amount):
        raise NotImplementedError

    def deliver(self, path):
        raise NotImplementedError
