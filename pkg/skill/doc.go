// Package skill reads, checks and packs skills. A skill is a folder with a
// SKILL.md (YAML frontmatter, then Markdown instructions) and any helper files.
//
// [Find] and [Discover] locate skills on disk. [Read], [Unpack] and
// [Draft.Bundle] each give a [Bundle]: one version's files, within the limits
// and safe to write anywhere. [Parse] reads what a skill declares, and [Lint]
// runs the author's checklist.
//
// The verdicts differ on purpose from those of skills-ref, the Agent Skills reference
// validator (commit 69ef37e). What agents load anyway is only advice: a name such as
// My_Skill, a folder with another name, or a long description. A name beyond ASCII
// loads but cannot be submitted, since look-alike letters would let one skill pass
// for another. SKILL.md beside skill.md is an error, since they are one file on
// macOS and Windows.
//
// Every fault in a skill's content is an [*Error]. Any other error is a failure
// to read or write.
package skill
