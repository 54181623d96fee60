package main

import (
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	draftsInFlight = 32
	dueAtOnce      = 10_000
	smallStore     = 1_000
	largeStore     = 100_000
	idleTime       = 10 * time.Second
)

// result is a row of the table of targets.
type result struct {
	work, ours, against string
	ratio               float64
	target              string
	met                 bool
}

func (r result) print(nodes int) {
	ratio, verdict := "", "**missed**"
	if r.ratio > 0 {
		ratio = fmt.Sprintf("%.2f", r.ratio)
	}
	if r.met {
		verdict = "met"
	}
	printRow(r.work, number(nodes), r.ours, r.against, ratio, r.target, verdict)
}

// ratioResult is the result of work that may take up to limit times as long as other.
func ratioResult(work string, ours, other time.Duration, what string, limit float64) result {
	ratio := ours.Seconds() / other.Seconds()
	return result{work, duration(ours), duration(other) + " " + what, ratio, fmt.Sprint("at most ", limit), ratio <= limit}
}

func memory(work string, used, limit float64) result {
	if used == 0 {
		return result{work: work, ours: "not known on this system"}
	}
	return result{work: work, ours: fmt.Sprintf("%.0f MB", used), target: fmt.Sprint("under ", limit, " MB"), met: used < limit}
}

func (b bench) measureTargets(sizes ...int) {
	printHeader("Work", "Nodes", "skillbus", "Against", "Ratio", "Target", "Result")
	var note string
	for _, nodes := range sizes {
		if b.rows.MatchString("drafts") {
			note = b.drafts(nodes)
		}
		if b.rows.MatchString("source") {
			b.firstPull(nodes)
		}
		if b.rows.MatchString("triggers") {
			b.triggers(nodes)
		}
		if b.rows.MatchString("start-up") || b.rows.MatchString("requests") || b.rows.MatchString("erase") {
			b.atScale(nodes)
		}
		if b.rows.MatchString("scanners") {
			b.scanners(nodes)
		}
		if b.rows.MatchString("fleet") && nodes == 1 {
			b.fleet(nodes)
		}
		if b.rows.MatchString("large") && nodes == 1 {
			b.largeDrafts()
			b.largeSource()
		}
		if b.rows.MatchString("idle") && nodes == 1 {
			b.idle()
		}
	}
	if note != "" {
		fmt.Println("\n" + note)
	}
}

func (r *testServer) submitAll(drafts []*skill.Bundle, wait bool) {
	inParallel(len(drafts), draftsInFlight, func(i int) error {
		receipt, err := r.agent.Submit(r.ctx, drafts[i], api.SubmitOptions{Wait: wait})
		if err == nil && (!receipt.Changed || wait && !receipt.Scanned) {
			return fmt.Errorf("%s was not stored and scanned", receipt.Name)
		}
		return err
	})
}

func (b bench) drafts(nodes int) (note string) {
	drafts, about := b.loadDrafts()
	r := b.startServer(nodes)
	defer r.close()
	ours := timed(func() { r.submitAll(drafts, true) })

	byName := r.bareMessages(0)
	r.stop()
	archives := make([][]byte, len(drafts))
	for i, draft := range drafts {
		archives[i] = draft.Pack()
	}
	bare := r.bareDrafts(archives, byName["SkillCreated"], byName["SkillScanned"])
	ratio := bare.Seconds() / ours.Seconds()
	result{"Drafts submitted and scanned", rate(len(drafts), ours), rate(len(drafts), bare) + " bare", ratio, "at least 0.5", ratio >= 0.5}.print(nodes)

	scanning := timed(func() {
		inParallel(len(drafts), runtime.NumCPU(), func(i int) error { scan.Bundle(drafts[i]); return nil })
	})
	return fmt.Sprintf("%s The scanner alone, on every core, gets through %s.", about, rate(len(drafts), scanning))
}

// bareMessages returns the events after a position, by name, for the bare
// program to append.
func (r *testServer) bareMessages(after uint64) map[string][]publication {
	byName := map[string][]publication{}
	for e, err := range r.owner.Events(r.ctx, after, false) {
		check(err)
		byName[e.Data.Name()] = append(byName[e.Data.Name()], bareMessage(e))
	}
	return byName
}

// triggers allows longer for filling the store until that has been enough.
func (b bench) triggers(nodes int) {
	for margin := 8 * time.Second; !b.triggersAfter(margin, nodes); margin *= 2 {
		fmt.Fprintln(os.Stderr, "the server was not ready when the triggers came due; trying again")
	}
}

func (b bench) triggersAfter(margin time.Duration, nodes int) (measured bool) {
	r := b.startServer(nodes)
	defer r.close()
	cron, due := dueAfter(margin)
	end := r.fill(seedSkills(dueAtOnce, cron))
	r.start()
	for e, err := range r.owner.Events(r.ctx, end, false) {
		end = must(e, err).Position
	}
	if time.Until(due) < 0 {
		return false
	}
	time.Sleep(time.Until(due))
	b.waitFor("the triggers", func() bool {
		for _, err := range r.owner.Events(r.ctx, end+dueAtOnce-1, false) {
			return must(true, err)
		}
		return false
	})
	ours := time.Since(due)
	fired := r.bareMessages(end)[new(events.TriggerFired).Name()]
	if len(fired) != dueAtOnce {
		panic(fmt.Sprint(len(fired), " triggers fired"))
	}
	r.stop()
	ratioResult(number(dueAtOnce)+" triggers due in one second, all fired", ours, r.bareAppends(fired), "bare", 1.5).print(nodes)
	return true
}

// dueAfter returns a trigger that is next due soon after margin, and not again
// for an hour.
func dueAfter(margin time.Duration) (cron string, due time.Time) {
	for at := time.Now().Add(margin).Unix(); ; at++ {
		for period := int64(3600); period < 86400; period++ {
			if at%period == 0 {
				return fmt.Sprintf("@every %ds", period), time.Unix(at, 0)
			}
		}
	}
}

func (b bench) atScale(nodes int) {
	large := b.startServer(nodes)
	defer large.close()
	large.fill(seedSkills(largeStore, ""))
	var ours, bare []time.Duration
	var peak float64
	for i := 0; i < 3 && b.rows.MatchString("start-up"); i++ {
		bare = append(bare, large.bareReplay())
		ours = append(ours, timed(large.start))
		peak = max(peak, megabytes(large.server.PID(), "VmHWM"))
		large.stop()
	}
	if len(ours) > 0 {
		ratioResult("Start-up with "+number(largeStore)+" skills", median(ours), median(bare), "bare", 2).print(nodes)
		memory("Peak memory of that start-up", peak, 500).print(nodes)
	}
	if b.rows.MatchString("requests") {
		small := b.startServer(nodes)
		defer small.close()
		small.fill(seedSkills(smallStore, ""))
		small.start()
		large.start()
		compareRequests(small, large, nodes)
		large.stop()
	}
	if b.rows.MatchString("erase") {
		started := timed(large.start)
		draft := must(large.library.Submit(large.ctx, testenv.Skill("leak", "", prose(0, 600)), api.SubmitOptions{Wait: true}))
		erased := timed(func() { must(large.owner.Erase(large.ctx, draft.Name, api.Erasure{Reason: "A leak."})) })
		ratioResult("`erase`, among "+number(largeStore), erased, started, "to start", 2).print(nodes)
	}
}

// compareRequests takes turns between the stores, so that both meet the same
// noise. It uses the Go client, since starting a command would hide a gap.
func compareRequests(small, large *testServer, nodes int) {
	const rounds = 101
	for _, request := range []struct {
		work string
		time func(r *testServer, round int) time.Duration
	}{
		{"A page of `list`, as an owner", func(r *testServer, round int) time.Duration {
			return timed(func() { must(r.owner.Page(r.ctx, api.Query{After: seedName(round)})) })
		}},
		{"A page of `list`, as the agent that holds them", func(r *testServer, round int) time.Duration {
			return timed(func() { must(r.library.Page(r.ctx, api.Query{After: seedName(round)})) })
		}},
		{"`show`", func(r *testServer, round int) time.Duration {
			return timed(func() { must(r.owner.Show(r.ctx, seedName(round*7), "")) })
		}},
		{"`approve`", func(r *testServer, round int) time.Duration {
			name := seedName(agentSkillCount + round)
			must(r.library.Submit(r.ctx, testenv.Skill(name, "", prose(round, 600)), api.SubmitOptions{Wait: true}))
			approval := must(r.owner.Show(r.ctx, name, "")).Version.Decide(api.Approve)
			return timed(func() { must(r.owner.Decide(r.ctx, name, approval)) })
		}},
		{"An idle `sync` of " + number(agentSkillCount) + " skills", func(r *testServer, _ int) time.Duration {
			return timed(func() { r.sync(r.agent, agentName) })
		}},
	} {
		var atSmall, atLarge []time.Duration
		for round := range rounds {
			atSmall, atLarge = append(atSmall, request.time(small, round)), append(atLarge, request.time(large, round))
		}
		ratioResult(request.work+", among "+number(largeStore), median(atLarge), median(atSmall), "among "+number(smallStore), 2).print(nodes)
	}
}

// scanners times a backlog of large drafts, from the start of one scanner and
// of two until none is left.
func (b bench) scanners(nodes int) {
	const backlog, size = 150, 400 << 10
	r := b.startCluster(nodes, "gateway,author", "scanner", "scanner")
	defer r.close()
	scanners := r.cluster.Role("scanner")
	var took [2]time.Duration
	for round := range took {
		for _, scanner := range scanners {
			scanner.Kill()
			scanner.Env = append(scanner.Env, "GOMAXPROCS=1")
		}
		drafts := make([]*skill.Bundle, backlog)
		for i := range drafts {
			drafts[i] = testenv.Skill(fmt.Sprint("heavy-", round, "-", i), "", prose(i, size))
		}
		r.submitAll(drafts, false)
		took[round] = timed(func() {
			for _, scanner := range scanners[:round+1] {
				check(scanner.Start())
			}
			for _, draft := range drafts {
				name := must(draft.Manifest()).Name
				b.waitFor("the scans", func() bool { return must(r.owner.Show(r.ctx, name, "")).Scanned })
			}
		})
		for _, scanner := range scanners[:round+1] {
			scanner.Stop()
		}
	}
	ratio := took[0].Seconds() / took[1].Seconds()
	result{"Two single-core scanners, on drafts of 400 KB", rate(backlog, took[1]), rate(backlog, took[0]) + " for one", ratio, "at least 1.6", ratio >= 1.6}.print(nodes)
}

// idle watches a server that has taken a draft, so that the rules are loaded.
func (b bench) idle() {
	r := b.startServer(1)
	defer r.close()
	r.submitAll([]*skill.Bundle{testenv.Skill("only", "", prose(0, medianSize))}, true)
	pid := r.server.PID()
	before := cpuTime(pid)
	time.Sleep(idleTime)
	share := (cpuTime(pid) - before).Seconds() / idleTime.Seconds()
	memory("Memory of an idle embedded server", megabytes(pid, "VmRSS"), 60).print(1)
	if before > 0 {
		result{work: "Its share of a core", ours: fmt.Sprintf("%.2f%%", 100*share), target: "no busy polling: under 1%", met: share < 0.01}.print(1)
	}
}
