import calendar
print("It is a leap year" if calendar.isleap(int(input())) else "It is not a leap year")
