// A sample program that misbehaves on request, within bounds. 示例程序。
package lab.one;

import java.util.Arrays;
import java.util.Scanner;

public class Actor {
    static int[][] kept = new int[2000][];

    static int down(int left) {
        return left == 0 ? 0 : down(left - 1) + 1;
    }

    public static void main(String[] args) {
        String act = new Scanner(System.in).next();
        if (act.equals("deep")) down(1_000_000);
        if (act.equals("endless")) down(100_000_000);
        if (act.equals("array")) Arrays.fill(new byte[150 << 20], (byte) 1);
        for (int i = 0; act.equals("hog") && i < 1000; i++) kept[i] = new int[1 << 18];
        for (int i = 0; act.equals("garbage") && i < 200_000; i++) kept[i % 2000] = new int[2000];
        System.out.println("好");
    }
}
