package testenv

import "testing"

// Must unwraps a call's result, or ends the test: Must(f())(t). Go allows no
// argument beside f(), so t comes in a second call.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Fixture unwraps a value that a test builds from its own text. Only a mistake in
// the test makes that fail, so it panics, as regexp.MustCompile does.
func Fixture[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
