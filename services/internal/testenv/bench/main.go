// Bench times the skillbus binary, and prints the tables of docs/performance.md.
//
//	go run ./services/internal/testenv/bench -skills DIR     the targets, against bare NATS
//	go run ./services/internal/testenv/bench -everything     each command, route, page and tool
//	go run ./services/internal/testenv/bench -srt PROGRAM    a sandboxed run, against the peer
//
// Any answer that is not the expected one ends it with a panic, after it has
// stopped its servers, so that no figure is the time of a failure.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"syscall"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// bench is what one run was asked to do.
type bench struct {
	ctx context.Context
	// dir holds every store, so its disk is the one that is measured.
	dir           string
	skills        string
	rows, columns *regexp.Regexp
}

func main() {
	skills := flag.String("skills", "", "draft the skills under this `DIR`, in place of generated ones")
	rows := flag.String("rows", "", "only the rows that match this `REGEXP`; the targets are drafts, source, triggers, start-up, requests, scanners, fleet, large and idle")
	columns := flag.String("columns", "", "with -everything, only the columns whose title matches this `REGEXP`")
	nodes := flag.Int("nodes", 0, "measure the targets only on 1 node, or only on 3")
	everything := flag.Bool("everything", false, "time each command, route, page and tool, in place of the targets")
	srt := flag.String("srt", "", "time a sandboxed run beside this `PROGRAM` of @anthropic-ai/sandbox-runtime, in place of the targets")
	bare := flag.String("bare", "", "be the fleet row's bare server, on this `ADDRESS`")
	flag.Parse()
	if *bare != "" {
		serveBare(*bare)
	}
	pattern, err := regexp.Compile(*rows)
	titles, badTitles := regexp.Compile(*columns)
	if err != nil || badTitles != nil || flag.NArg() > 0 || *nodes != 0 && *nodes != 1 && *nodes != 3 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b := bench{ctx: ctx, dir: must(os.MkdirTemp("", "skillbus-bench-")), skills: *skills, rows: pattern, columns: titles}
	defer os.RemoveAll(b.dir)
	must(testenv.Build())

	before := loadAverage()
	switch {
	case *srt != "":
		b.sandbox(*srt)
	case *everything:
		b.timeEverything()
	case *nodes == 0:
		b.measureTargets(1, 3)
	default:
		b.measureTargets(*nodes)
	}
	fmt.Printf("\n%s/%s, %d cores (%s), %s. Load average %s before and %s after.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), procField("cpuinfo", "model name"), runtime.Version(), before, loadAverage())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
