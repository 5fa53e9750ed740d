def top_k(items, k):
    print([items.pop(items.index(max(items))) for _ in range(k)])
