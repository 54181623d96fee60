package skill_test

import (
	"fmt"
	"log"

	"github.com/skillbus/skillbus/pkg/skill"
)

func ExampleParse() {
	_, err := skill.Parse([]byte(`---
name: standup-digest
description: Condense the posts in #standup. Use when: the day starts.
classification_ceiling: INTERAL
---`))
	fmt.Println(err)
	// Output: SKILL.md:4: classification_ceiling "INTERAL" is not a level; did you mean INTERNAL?
}

func ExampleDiscover() {
	catalog := skill.Discover(skill.Sources{Workspace: []string{"../../examples/skills"}})
	for _, s := range catalog.Skills {
		fmt.Println(s.Name, s.Ceiling, s.Triggers)
	}
	// Output:
	// github-triage CONFIDENTIAL [0 * * * *]
	// helpful-cleanup PUBLIC []
	// minute-check PUBLIC [* * * * *]
	// notion-tasks INTERNAL [0 7 * * *]
}

func ExampleRead() {
	b, err := skill.Read("../../examples/skills/github-triage")
	if err != nil {
		log.Fatal(err)
	}
	received, err := skill.Unpack(b.Pack())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(received.Files), received.Digest() == b.Digest())
	// Output: 2 true
}

func ExampleDraft_Bundle() {
	b, err := skill.Draft{
		Name:        "Notion tasks",
		Description: "Summarise new tasks by priority.",
		Content:     "# Notion tasks",
		Ceiling:     skill.Internal,
		Tools:       []string{"browser"},
		Domains:     []string{"api.notion.com"},
		Triggers:    []skill.Trigger{{Cron: "0 7 * * *"}},
	}.Bundle()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", b.Files[0].Data)
	// Output:
	// ---
	// name: "notion-tasks"
	// description: "Summarise new tasks by priority."
	// classification_ceiling: INTERNAL
	// requires_tools: ["browser"]
	// network_domains: ["api.notion.com"]
	// triggers:
	//   - cron: "0 7 * * *"
	// ---
	//
	// # Notion tasks
}
