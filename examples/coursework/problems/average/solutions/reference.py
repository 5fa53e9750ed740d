count = int(input("How many marks? "))
marks = [float(input(f"Mark {number}: ")) for number in range(1, count + 1)]
print("The average is", sum(marks) / count)
