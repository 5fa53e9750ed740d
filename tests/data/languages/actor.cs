// A sample program that misbehaves on request, within bounds. 示例程序。
using System;
using System.Linq;
using System.Numerics;

class Actor
{
    static int[][] kept = new int[2000][];

    static int Down(int left) => left == 0 ? 0 : Down(left - 1) + 1;

    static void Main()
    {
        string act = Console.ReadLine().Split().First();
        if (act == "deep") Down(1000000);
        if (act == "endless") Down(100000000);
        for (int i = 0; act == "hog" && i < 1000; i++) kept[i] = Enumerable.Repeat(1, 1 << 18).ToArray();
        for (int i = 0; act == "garbage" && i < 100000; i++) kept[i % 2000] = new int[2000];
        if (BigInteger.One > 0) Console.WriteLine("好");
    }
}
