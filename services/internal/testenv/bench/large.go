package main

import (
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	// largeSkillsMemory is the target, in MB, for a server whose skills have 50 MiB.
	largeSkillsMemory = 500
	largeDraftCount   = 12
	// largeSourceSkills come near the limit of a download.
	largeSourceSkills = 8
)

func largeSkill(i int, files []skill.File) *skill.Bundle {
	return testenv.Skill(fmt.Sprint("large-", i), "", prose(i, medianSize), slices.Clip(files)...)
}

// largeDrafts sends many of the largest skills at once.
func (b bench) largeDrafts() {
	r, files := b.startServer(1), largeFiles(0)
	defer r.close()
	drafts := make([]*skill.Bundle, largeDraftCount)
	for i := range drafts {
		drafts[i] = largeSkill(i, files)
	}
	r.printPeak(fmt.Sprint(len(drafts), " drafts of 50 MiB at once"), func() { r.submitAll(drafts, true) })
}

// largeSource pulls a repository of the largest skills, which share no file.
func (b bench) largeSource() {
	repository := b.newRepository()
	defer repository.close()
	for i := range largeSourceSkills {
		repository.put(largeSkill(i, largeFiles(byte(i))))
	}
	repository.commit()
	r := b.startServer(1)
	defer r.close()
	r.printPeak(fmt.Sprint("a source of ", largeSourceSkills, " such skills"), func() {
		r.skillbus(testenv.OwnerToken, "", "source", "add", "team", repository.url)
		r.checkScanned(largeSourceSkills)
	})
}

func (r *testServer) printPeak(what string, work func()) {
	took := timed(work)
	peak := memory("Peak memory for "+what, megabytes(r.server.PID(), "VmHWM"), largeSkillsMemory)
	peak.ours += ", in " + duration(took)
	peak.print(1)
}
