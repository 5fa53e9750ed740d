print(open("shout.in").read().upper())
