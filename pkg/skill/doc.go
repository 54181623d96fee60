// Package skill reads, checks and packs skills. A skill is a folder with a
// SKILL.md (YAML frontmatter, then Markdown instructions) and any helper files.
//
// [Find] and [Discover] locate skills on disk. [Read], [Unpack] and
// [Draft.Bundle] each give a [Bundle]: one version's files, within the limits
// and safe to write anywhere. [Parse] reads what a skill declares, and [Lint]
// runs the author's checklist.
//
// Every fault in a skill's content is an [*Error]. Any other error is a failure
// to read or write.
package skill
