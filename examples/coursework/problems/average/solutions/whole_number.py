count = int(input("How many? "))
print(sum(int(input("Next: ")) for _ in range(count)) // count)
