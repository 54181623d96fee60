package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// inParallel does each of n jobs, so many at once.
func inParallel(n, atOnce int, job func(i int) error) {
	var jobs errgroup.Group
	jobs.SetLimit(atOnce)
	for i := range n {
		jobs.Go(func() error { return job(i) })
	}
	check(jobs.Wait())
}

// waitFor polls for something that gives no signal.
func (b bench) waitFor(what string, happened func() bool) {
	for deadline := time.Now().Add(5 * time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if check(b.ctx.Err()); time.Now().After(deadline) {
			panic("gave up waiting for " + what)
		}
	}
}

// procField reads a "name: value" line under /proc. Without /proc it is "".
func procField(file, name string) string {
	text, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// megabytes is a process's resident memory: VmRSS now, or VmHWM at its peak.
// It is 0 on a system that does not say.
func megabytes(pid int, field string) float64 {
	kib, _ := strconv.ParseFloat(strings.TrimSuffix(procField(fmt.Sprint(pid, "/status"), field), " kB"), 64)
	return kib * 1024 / 1e6
}

// cpuTime is how long a process's threads have run, or 0 as for megabytes.
func cpuTime(pid int) (total time.Duration) {
	for _, thread := range must(filepath.Glob(fmt.Sprint("/proc/", pid, "/task/*/schedstat"))) {
		var ran time.Duration
		text, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	return total
}

func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg")
	minute, _, _ := strings.Cut(string(text), " ")
	return minute
}

func duration(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms >= 1000:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case ms >= 10:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.1f ms", ms)
	}
}

func number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func rate(n int, d time.Duration) string { return number(int(float64(n)/d.Seconds())) + "/s" }

func printHeader(titles ...string) {
	printRow(titles...)
	fmt.Println(strings.Repeat("|---", len(titles)) + "|")
}

func printRow(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }
