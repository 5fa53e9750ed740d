package starter

import "testing"

func TestMeanOfNegatives(t *testing.T) {
	if got, err := Mean([]int{-1, -2}); err != nil || got != -1.5 {
		t.Errorf("got %v and the error %v, want -1.5", got, err)
	}
}

func TestMeanOfEmpty(t *testing.T) {
	if _, err := Mean(nil); err == nil {
		t.Error("got no error")
	}
}
