package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	fleetSize    = 10_000
	sharedSkills = 100
	revocations  = 5
)

// fleet revokes one of the shared skills while every agent waits on a connection
// and with a token of its own. The time runs from the owner's request until the last
// answer is read whole. The bare server holds as many requests, and then writes
// the same answer, which it was given encoded. They take turns, and the medians count.
// Each agent then reports, at the pace that the server has asked for.
func (b bench) fleet(nodes int) {
	r := b.startServer(nodes)
	defer r.close()
	r.fill(seedSkills(sharedSkills, ""))
	r.start()
	for i := range sharedSkills {
		must(r.owner.Share(r.ctx, seedName(i), true))
	}
	tokens := r.fillTokens()
	agent := client.New(r.server.URL, tokens[0])
	before := must(agent.ProjectDelivery(r.ctx, "", ""))
	spread := r.reportAll(tokens, before, 0)
	r.stop()
	r.start()
	must(r.owner.Fleet(r.ctx, api.FleetQuery{}))

	pid, after := r.server.PID(), before
	var ours, bare, tiny releases
	var answer []byte
	for i := range revocations {
		revocation := must(r.owner.Show(r.ctx, seedName(i), "")).Version.Decide(api.Revoke)
		revocation.Reason = "Unsafe."
		path := "/v1/delivery?reports=true&after=" + after.ETag
		answer = b.release(&ours, r.server.URL, path, pid, tokens, func() { must(r.owner.Decide(r.ctx, seedName(i), revocation)) })
		if check(json.Unmarshal(answer, &after)); len(after.Active) != sharedSkills-i-1 || len(after.Withdrawn) != i+1 {
			panic("the answer lacks the revocation")
		}
		b.bareRelease(&bare, path, tokens, answer)
		b.bareRelease(&tiny, path, tokens, []byte("{}"))
	}
	// The agents wait again while they report.
	waiting := b.hold(r.server.URL, "/v1/delivery?reports=true&after="+after.ETag, pid, tokens)
	ran := cpuTime(pid)
	reporting := timed(func() { r.reportAll(tokens, after, spread) })
	ran = cpuTime(pid) - ran
	closeAll(waiting)
	var counts api.FleetCounts
	listing := timed(func() { counts = must(r.owner.Fleet(r.ctx, api.FleetQuery{})).Counts })
	ofSkill := timed(func() {
		counts.Unconfirmed = must(r.owner.Fleet(r.ctx, api.FleetQuery{Skill: seedName(0)})).Counts.Unconfirmed
	})
	if counts != (api.FleetCounts{All: fleetSize}) {
		panic(fmt.Sprintf("the fleet is %+v", counts))
	}
	peak := megabytes(pid, "VmHWM")
	r.stop()

	work := fmt.Sprintf("A revocation to %s waiting agents, of %d skills and %d kB each", number(fleetSize), sharedSkills, len(answer)/1000)
	ratioResult(work, median(ours.took), median(bare.took), "bare", 3).print(nodes)
	compare := func(work string, ours, bare []time.Duration) {
		ratio := fmt.Sprintf("%.2f", median(ours).Seconds()/median(bare).Seconds())
		printRow(work, number(nodes), duration(median(ours)), duration(median(bare))+" bare", ratio, "", "")
	}
	compare("The same, in the servers' processor time", ours.ran, bare.ran)
	compare("The same, against a bare answer of 2 bytes", ours.took, tiny.took)
	memory("Peak memory, with their reports", peak, 600).print(nodes)
	printRow("Their reports", number(nodes), duration(reporting)+", with "+duration(ran)+" of processor time", "", "", "", "")
	printRow("A page of the fleet, and of one skill", number(nodes), duration(listing)+", "+duration(ofSkill), "", "", "", "")
}

// fillTokens restarts the server with the fleet's tokens in its log.
func (r *testServer) fillTokens() (tokens []string) {
	r.stop()
	js, disconnect := r.connectUnsynced()
	last := must(must(js.Stream(r.ctx, events.Stream)).GetLastMsgForSubject(r.ctx, events.ServerSubjects))
	revision, out := must(events.Decode(last.Data)).Revision, asyncPublisher{js: js}
	for i := range fleetSize {
		created := &events.TokenCreated{Token: fmt.Sprint("laptop-", i), Role: string(api.Agent), Ceiling: "INTERNAL", By: "owner"}
		tokens = append(tokens, uuid.NewString())
		out.publishMsg(&nats.Msg{
			Subject: events.Subject(events.Server, created.Name()), Header: nats.Header{"Skillbus-Secret-Hash": {app.HashSecret(tokens[i])}},
			Data: must(json.Marshal(events.New(uuid.NewString(), events.Server, revision+i+1, time.Now(), created))),
		})
	}
	out.flush(0)
	disconnect()
	r.start()
	return tokens
}

// reportAll spreads the reports evenly, and returns the spread that the server then asks for.
func (r *testServer) reportAll(tokens []string, delivery api.Delivery, spread time.Duration) time.Duration {
	report := api.Report{Host: "laptop", Folder: "/home/user/.claude/skills"}
	for _, d := range delivery.Active {
		report.Skills = append(report.Skills, api.Held{Name: d.Name, Digest: d.Digest})
	}
	began, asked := time.Now(), make([]int, len(tokens))
	inParallel(len(tokens), 64, func(i int) error {
		time.Sleep(time.Until(began.Add(spread * time.Duration(i) / fleetSize)))
		reported, err := client.New(r.server.URL, tokens[i]).Report(r.ctx, report)
		asked[i] = reported.SpreadSeconds
		return err
	})
	return time.Duration(slices.Max(asked)) * time.Second
}

// hold sends one request for each token, and returns once the server has gone idle.
func (b bench) hold(url, path string, pid int, tokens []string) []net.Conn {
	conns := make([]net.Conn, len(tokens))
	inParallel(len(tokens), 64, func(i int) (err error) {
		if conns[i], err = net.Dial("tcp", strings.TrimPrefix(url, "http://")); err == nil {
			_, err = fmt.Fprintf(conns[i], "GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", path, tokens[i])
		}
		return err
	})
	b.waitFor("the requests to be held", func() bool {
		ran := cpuTime(pid)
		time.Sleep(time.Second)
		return cpuTime(pid)-ran < 20*time.Millisecond
	})
	return conns
}

func closeAll(conns []net.Conn) {
	for _, conn := range conns {
		check(conn.Close())
	}
}

// releases are the times of each round: on the clock, and on the server's processors.
type releases struct{ took, ran []time.Duration }

// release times the answers that an action sets off. They must all be the same.
func (b bench) release(times *releases, url, path string, pid int, tokens []string, action func()) (answer []byte) {
	conns := b.hold(url, path, pid, tokens)
	defer closeAll(conns)
	var first bytes.Buffer
	var readers errgroup.Group
	sums := make([]uint32, len(conns))
	for i := range conns {
		readers.Go(func() error {
			res, err := http.ReadResponse(bufio.NewReader(conns[i]), nil)
			if err != nil {
				return err
			}
			defer res.Body.Close()
			sum, body := crc32.NewIEEE(), io.Reader(res.Body)
			if i == 0 {
				body = io.TeeReader(body, &first)
			}
			_, err = io.Copy(io.Discard, io.TeeReader(body, sum))
			sums[i] = sum.Sum32()
			return err
		})
	}
	time.Sleep(time.Second) // for the readers to start
	ran := cpuTime(pid)
	took := timed(func() {
		action()
		check(readers.Wait())
	})
	times.took, times.ran = append(times.took, took), append(times.ran, cpuTime(pid)-ran)
	for _, sum := range sums {
		if sum != sums[0] {
			panic("the agents got different answers")
		}
	}
	return first.Bytes()
}

// bareRelease runs serveBare in a process of its own, as skillbus is.
func (b bench) bareRelease(times *releases, path string, tokens []string, answer []byte) {
	address := testenv.FreeAddress()
	bare := exec.CommandContext(b.ctx, must(os.Executable()), "-bare", address)
	bare.Stdin = bytes.NewReader(answer)
	check(bare.Start())
	defer func() { _, _ = bare.Process.Kill(), bare.Wait() }()
	get := func(path string) bool {
		res, err := http.Get("http://" + address + path)
		return err == nil && res.Body.Close() == nil
	}
	b.waitFor("the bare server", func() bool { return get("/ready") })
	b.release(times, "http://"+address, path, bare.Process.Pid, tokens, func() { get("/release") })
}

// serveBare holds requests until it is released, and answers each with its standard input.
func serveBare(address string) {
	answer, released := must(io.ReadAll(os.Stdin)), make(chan struct{})
	http.HandleFunc("/release", func(http.ResponseWriter, *http.Request) { close(released) })
	http.HandleFunc("/v1/delivery", func(w http.ResponseWriter, _ *http.Request) {
		<-released
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
		_, _ = w.Write(answer)
	})
	check(http.ListenAndServe(address, nil))
}
