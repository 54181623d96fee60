package testenv

import (
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unsafe"
)

// Must returns value, or ends the calling goroutine and fails its test. Outside
// a test it panics.
func Must[T any](value T, err error) T {
	if err == nil {
		return value
	}
	t, isTestGoroutine := currentTest()
	if t == nil {
		panic(err)
	}
	t.Helper()
	if isTestGoroutine {
		t.Fatal(err)
	}
	t.Error(err)
	runtime.Goexit()
	return value
}

var (
	runnerFrame  = regexp.MustCompile(`(?m)^testing\.tRunner\(0x([0-9a-f]+), `)
	creatorFrame = regexp.MustCompile(`(?m)^created by .* in (goroutine \d+)$`)
)

// currentTest finds the test that runs this goroutine, or that started it. Go
// allows Must no argument beside f(), and only a stack trace says which test is
// running: the *testing.T is the first argument of its testing.tRunner frame.
func currentTest() (t *testing.T, isTestGoroutine bool) {
	buffer := make([]byte, 16<<20)
	stacks := "\n\n" + string(buffer[:runtime.Stack(buffer, true)])
	header := "goroutine" // the caller's stack is the first
	for isTestGoroutine = true; ; isTestGoroutine = false {
		_, stack, _ := strings.Cut(stacks, "\n\n"+header+" ")
		stack, _, _ = strings.Cut(stack, "\n\n")
		if frame := runnerFrame.FindStringSubmatch(stack); frame != nil {
			parsed, _ := strconv.ParseUint(frame[1], 16, 64)
			address := uintptr(parsed)
			return *(**testing.T)(unsafe.Pointer(&address)), isTestGoroutine
		}
		creator := creatorFrame.FindStringSubmatch(stack)
		if creator == nil {
			return nil, false
		}
		header = creator[1]
	}
}
