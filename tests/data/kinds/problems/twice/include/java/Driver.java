class Driver {
    public static void main(String[] args) {
        int n = new java.util.Scanner(System.in).nextInt();
        System.out.println(Solution.twice(n));
    }
}
