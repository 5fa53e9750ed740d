public class Starter {
    /** Returns the mean of the numbers, of which there must be at least one. */
    public static double mean(int[] numbers) {
        if (numbers.length == 0) {
            throw new IllegalArgumentException("there are no numbers");
        }
        long sum = 0;
        for (int number : numbers) {
            sum += number;
        }
        return (double) sum / numbers.length;
    }
}
