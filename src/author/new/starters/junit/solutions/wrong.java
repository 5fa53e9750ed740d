public class Starter {
    /** This is wrong on purpose: the division drops the fraction. */
    public static double mean(int[] numbers) {
        if (numbers.length == 0) {
            throw new IllegalArgumentException("there are no numbers");
        }
        long sum = 0;
        for (int number : numbers) {
            sum += number;
        }
        return sum / numbers.length;
    }
}
