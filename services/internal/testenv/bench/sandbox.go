package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// sandbox compares a whole run of true, from its claim to its report, with one
// start of true in the peer. The two take turns, so that both meet the same noise.
func (b bench) sandbox(peer string) {
	const rounds = 50
	r := b.startServer(1)
	defer r.close()
	must(r.agent.Submit(r.ctx, testenv.Skill("job", "", prose(0, medianSize)), api.SubmitOptions{Wait: true}))
	must(r.owner.Decide(r.ctx, "job", must(r.owner.Show(r.ctx, "job", "")).Version.Decide(api.Approve)))
	runner := r.prepare(r.agentToken, "run", "--", "true")
	check(runner.Start())
	defer func() { _ = runner.Process.Kill() }()

	var theirs time.Duration
	for range rounds {
		run := must(r.owner.Trigger(r.ctx, "job"))
		for run.Finished.IsZero() {
			run = must(r.owner.AwaitRun(r.ctx, run))
		}
		if run.Status != api.RunSucceeded || !run.Sandboxed {
			panic(fmt.Sprintf("the run is %+v", run))
		}
		cmd := exec.CommandContext(r.ctx, peer, "true")
		cmd.Dir, cmd.Stderr = r.dir, os.Stderr
		check(cmd.Run())
		theirs += withChildren(cmd)
	}
	check(runner.Process.Signal(syscall.SIGTERM))
	check(runner.Wait())
	printHeader("Work", "Nodes", "skillbus", "Against", "Ratio", "Target", "Result")
	ratioResult("Processor time of a sandboxed `true`", withChildren(runner)/rounds, theirs/rounds, "srt", 0.1).print(1)
}

// withChildren is the processor time of an ended command and all that it waited for.
func withChildren(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
