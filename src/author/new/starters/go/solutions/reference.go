package starter

import "errors"

// Mean returns the mean of numbers, or an error if there are none.
func Mean(numbers []int) (float64, error) {
	if len(numbers) == 0 {
		return 0, errors.New("no numbers have no mean")
	}
	sum := 0
	for _, number := range numbers {
		sum += number
	}
	return float64(sum) / float64(len(numbers)), nil
}
