package starter

import "testing"

func TestMeanOfOne(t *testing.T) {
	if got, err := Mean([]int{4}); err != nil || got != 4 {
		t.Errorf("got %v and the error %v, want 4", got, err)
	}
}

func TestMeanOfTwo(t *testing.T) {
	if got, err := Mean([]int{1, 2}); err != nil || got != 1.5 {
		t.Errorf("got %v and the error %v, want 1.5", got, err)
	}
}
