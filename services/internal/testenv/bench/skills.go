package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	generatedDrafts = 2000
	// medianSize is that of 2,514 public skills.
	medianSize = 18 << 10
)

// prose returns about size bytes of harmless instructions, the same for a seed.
func prose(seed, size int) string {
	verbs := []string{"Read", "Sort", "Check", "Summarise", "Compare", "Count", "Label", "Review"}
	things := []string{"the open tasks", "each pull request", "the test results", "last week's report", "the release notes", "every comment"}
	ways := []string{"by priority", "and note what changed", "before you write the answer", "in a short table", "with `jq .items`", "from oldest to newest"}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	var text strings.Builder
	for n := 1; text.Len() < size; n++ {
		fmt.Fprintf(&text, "%d. %s %s %s. %s %s %s.\n", n, pick(verbs), pick(things), pick(ways), pick(verbs), pick(things), pick(ways))
	}
	return text.String()
}

// loadDrafts returns skills with different names that an agent may submit, and
// says what they are.
func (b bench) loadDrafts() (drafts []*skill.Bundle, about string) {
	if b.skills == "" {
		for i := range generatedDrafts {
			drafts = append(drafts, testenv.Skill(fmt.Sprint("draft-", i), "", prose(i, medianSize)))
		}
		return drafts, fmt.Sprintf("The drafts are %s generated skills of 18 KB, not real ones; give real ones with -skills.", number(len(drafts)))
	}
	dirs, _ := skill.Find(b.skills)
	taken, size := map[string]bool{}, 0
	for _, dir := range dirs {
		bundle, err := skill.Read(dir)
		if err != nil {
			continue
		}
		if m, err := bundle.Submittable(); err == nil && !taken[m.Name] && m.Ceiling < skill.Restricted {
			taken[m.Name], drafts, size = true, append(drafts, bundle), size+sizeOf(bundle)
		}
	}
	if len(drafts) == 0 {
		panic("there is no skill to submit under " + b.skills)
	}
	return drafts, fmt.Sprintf("The drafts are %s real skills, %d MB in all.", number(len(drafts)), size/1e6)
}

func sizeOf(b *skill.Bundle) (size int) {
	for _, f := range b.Files {
		size += len(f.Data)
	}
	return size
}

// largeFiles returns files that bring a skill to just under 50 MiB: half of them
// text, and half images that do not compress.
func largeFiles(seed byte) (files []skill.File) {
	const pairs, size = 50, 511 << 10
	noise := rand.NewChaCha8([32]byte{seed})
	for i := range pairs {
		image := make([]byte, size)
		must(noise.Read(image))
		copy(image, "\x89PNG\r\n\x1a\n")
		files = append(files,
			skill.File{Path: fmt.Sprintf("references/%d.md", i), Data: []byte(prose(int(seed)*pairs+i, size))},
			skill.File{Path: fmt.Sprintf("assets/%d.png", i), Data: image})
	}
	return files
}
