def top_k(items, k):
    return sorted(items, reverse=True)[:k]
