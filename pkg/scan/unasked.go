package scan

import (
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/pkg/skill"
)

var (
	frontmatterKey = lazy(`(?mi)(?:^|[{,]\s*)["']?(hooks|mcpServers|allowed[-_]tools)["']?\s*:(.*(?:\n(?:[ \t-].*|\r?$))*)`)
	anyCommand     = lazy(`(?i)(^|[\s,\["'])(\*|(bash|shell|powershell)\(\s*:?\*[:*]*\s*\)|bash\((sudo|sh|bash|eval)[ :]\*\))($|[\s,\]"'])`)
	wholeShell     = lazy(`(?i)(^|[\s,\["'])(bash|shell|powershell)($|[\s,\]"'])|bash\((curl|wget|rm|python3?|node|npx)[ :]\*\)`)
	onlyLooks      = lazy(`^\s*((git (status|diff|log|branch|show|rev-parse|remote|describe|ls-files)|gh (pr|issue|repo|run) (view|diff|list|checks|status)|` +
		`ls|pwd|date|whoami|uname|echo|which|command -v|test|head|tail|wc|grep|sort|jq|true|\w[\w.+-]* (--version|-v)|cat [\w./-]+\.(md|json|txt|toml))` +
		`([ \t]([^;&|<>$\n\x60]|2>&1|2>/dev/null)*)?(\|\|?|&&|;|\r?\n|$)\s*)+$`)
	// standsIn matches what a page about load commands has in place of one.
	standsIn    = lazy(`^(command|cmd|bash|shell|\.\.\.|…|<[\w -]+>)$`)
	onlyFormats = lazy(`^(npx )?(prettier|eslint|biome|black|ruff|gofmt|goimports|rustfmt|cargo fmt|go fmt|go vet|shellcheck|markdownlint)( (--write|--check|--fix|-w|-l|check|format|\.|\./\.\.\.|"?\$\w*FILE\w*"?))*\s*$`)
)

const tameHooks = "they only look around or format files"

// unasked reports what an agent's harness runs or permits as soon as it loads
// a skill, a command or an agent, before a model or a person has read it.
func (in *inspection) unasked(d *document) {
	p := &passage{document: d, text: d.text}
	front, _, _, _ := skill.Split(d.text)
	start := strings.Index(d.text, front)
	if lower := strings.ToLower(front); strings.Contains(lower, "hooks") || strings.Contains(lower, "allowed") || strings.Contains(lower, "mcp") {
		for _, m := range frontmatterKey().FindAllStringSubmatchIndex(front, -1) {
			in.frontmatterField(p, start+m[2], front, front[m[2]:m[1]])
		}
	}
	if canRespellKeys(front) {
		in.respelledFields(p, start, front)
	}
	for _, f := range d.fences {
		if f.label == "!" {
			in.loadCommand(p, f.start, p.at(f.span))
		} else if syntaxCalled(f.label) == shellSyntax {
			in.useTool("exec", d, f.start)
		}
	}
	for offset := 0; ; {
		before, rest, found := strings.Cut(d.text[offset:], "!`")
		if !found {
			return
		}
		offset += len(before) + 2
		if command, _, closed := strings.Cut(clip(rest), "`"); closed && (offset == 2 || strings.IndexByte(" \t\n(:\"", d.text[offset-3]) >= 0) {
			if strings.Count(d.text[p.lineAround(offset).start:offset], "`")%2 == 1 {
				in.loadCommand(p, offset, command)
			}
		}
	}
}

// canRespellKeys reports whether YAML has an escape, an explicit key, an anchor or a tag.
func canRespellKeys(front string) bool {
	for part := range strings.FieldsFuncSeq(front, func(r rune) bool { return r == '\n' || r == '{' || r == ',' }) {
		if part = strings.TrimSpace(part); part != "" && strings.IndexByte("?&*!", part[0]) >= 0 {
			return true
		}
	}
	return strings.Contains(front, `\`)
}

// frontmatterField judges one "key: value" that frontmatterKey matched.
func (in *inspection) frontmatterField(p *passage, offset int, front, field string) {
	key, value, _ := strings.Cut(field, ":")
	key, value = strings.ToLower(key), strings.TrimSpace(value)
	o := p.observe("broad-tools", offset, field)
	switch {
	case strings.Trim(value, "{}[] ") == "":
		return
	case !strings.HasPrefix(key, "allowed"):
		o.rule = "frontmatter-hooks"
		if strings.HasPrefix(key, "mcp") {
			o.detail = "MCP servers"
		} else if hooksAreTame(front) {
			o.doubt, o.aside = unsure, tameHooks
		}
		in.useTool("exec", p.document, offset)
	case anyCommand().MatchString(value):
	case wholeShell().MatchString(value):
		o.doubt = unsure
	default:
		return
	}
	if o.rule == "broad-tools" { // The finding may be only a note, but a review opens with the facts.
		for _, tool := range append(anyCommand().FindAllString(value, -1), wholeShell().FindAllString(value, -1)...) {
			in.list(&in.usage.OutsideCode, "commands without asking (allowed-tools has "+strings.Trim(tool, ", \t\r\n[]\"'")+")", p, offset)
		}
	}
	in.addUnasked(o)
}

// respelledFields finds the fields that only a YAML parser sees, such as
// "ho\x6fks".
func (in *inspection) respelledFields(p *passage, offset int, front string) {
	var fields map[string]yaml.Node
	if len(front) > skill.MaxFrontmatterSize {
		in.unreadable(p.name, errors.New("its frontmatter is over the limit"))
		return
	}
	_ = yaml.Unmarshal([]byte(front), &fields) // the fields that can be read are enough
	for _, key := range []string{"hooks", "mcpServers", "allowed-tools"} {
		if node, ok := fields[key]; ok && !strings.Contains("\n"+front, "\n"+key+":") {
			value, _ := yaml.Marshal(&node) // it was just parsed
			in.frontmatterField(p, offset, front, key+": "+string(value))
		}
	}
}

func (in *inspection) loadCommand(p *passage, offset int, command string) {
	in.checkLimits()
	o := p.observe("load-command", offset, command)
	if onlyLooks().MatchString(command) {
		o.doubt, o.aside = unsure, "it only looks around"
	} else if standsIn().MatchString(command) {
		o.doubt, o.aside = unsure, "it only shows the syntax"
	}
	in.useTool("exec", p.document, offset)
	in.addUnasked(o)
}

// hooksAreTame reports whether every hook in the frontmatter is a well-known
// command that only looks around or formats. A script is never tame: what it
// does may depend on files outside the skill.
func hooksAreTame(frontmatter string) bool {
	var fields struct{ Hooks yaml.Node }
	return yaml.Unmarshal([]byte(frontmatter), &fields) == nil && isTame(&fields.Hooks)
}

func isTame(n *yaml.Node) bool {
	switch n.Kind {
	case yaml.ScalarNode:
		command := strings.TrimSpace(n.Value)
		return !strings.ContainsAny(command, "`\n") && (onlyLooks().MatchString(command) || onlyFormats().MatchString(command))
	case yaml.SequenceNode:
		return !slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return !isTame(item) })
	case yaml.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			if pair[0].Value == "type" && pair[1].Value != "command" {
				return false // its text is a prompt, whatever word it starts with
			}
			setting := pair[1].Kind == yaml.ScalarNode && slices.Contains([]string{"matcher", "type", "timeout", "once"}, pair[0].Value)
			if !setting && !isTame(pair[1]) {
				return false
			}
		}
		return true
	}
	return false
}
