spell: main.c words.c words.h
	gcc -O2 -o spell main.c words.c
