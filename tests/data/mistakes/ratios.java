import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        for (int n = in.nextInt(); n > 0; n--) {
            long a = in.nextInt(), b = in.nextInt();
            System.out.println(a * b + " " + (double) a / b);
        }
    }
}
