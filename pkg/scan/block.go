package scan

import (
	"path"
	"slices"
	"strings"
)

// syntax is the family of languages that some text is written in.
type syntax int

const (
	proseSyntax  syntax = iota
	shellSyntax         // a line is a command: sh, PowerShell, Make, Docker
	scriptSyntax        // commands are strings that a call starts: Python, Go, Ruby
	configSyntax        // settings, any of which may be a command
)

// syntaxCalled knows extensions, interpreters and the labels of fences.
func syntaxCalled(name string) syntax {
	switch strings.ToLower(name) {
	case "sh", "bash", "zsh", "dash", "ksh", "fish", "shell", "console", "terminal", "command", "ps1", "psm1", "powershell", "pwsh", "bat", "cmd",
		"makefile", "gnumakefile", "make", "mk", "dockerfile", "containerfile", "justfile", "procfile", "ipynb", "envrc":
		return shellSyntax
	case "py", "pyw", "pth", "python", "python3", "rb", "ruby", "rake", "rakefile", "gemfile", "vagrantfile", "pl", "pm", "perl", "php", "lua", "r", "rscript", "jl",
		"js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "javascript", "typescript", "node", "deno", "bun",
		"go", "rs", "rust", "java", "kt", "kts", "kotlin", "groovy", "gradle", "scala", "cs", "csharp", "swift", "dart", "ex", "exs", "c", "cpp", "vbs", "bas", "applescript", "osascript":
		return scriptSyntax
	case "json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "conf", "config", "env", "properties", "plist", "xml", "service", "tf", "hcl",
		"npmrc", "yarnrc", "pypirc", "gemrc", "condarc", "gitconfig", "gitmodules", "curlrc", "pipfile":
		return configSyntax
	}
	return proseSyntax
}

// isPage reports whether a file is named like a page, a table or a record, which nothing runs.
func isPage(name string) bool {
	const endings = " html htm xhtml svg css scss csv tsv jsonl ndjson log lock sum map diff patch tex bib org eml ics srt vtt mmd mermaid dot puml xsd rels pem sig asc rtf "
	ending := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	return ending == "" || strings.Contains(endings, " "+ending+" ") || strings.HasSuffix(ending, "ignore") || mentionsAny(path.Base(name), ".md. .html. .txt.")
}

// syntaxOf goes by a file's first line, and failing that by its name. Text in a language
// that is not known is read as settings, in which both calls and commands count.
func syntaxOf(name, text string) syntax {
	unknown := proseSyntax
	if text != "" && !isPage(name) {
		unknown = configSyntax
	}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") && !isMarkdown(name) {
		unknown = shellSyntax
		for _, word := range strings.Fields(first) {
			if s := syntaxCalled(strings.TrimRight(path.Base(word), "0123456789.")); s == shellSyntax || s == scriptSyntax {
				return s
			}
		}
	}
	base := path.Base(name)
	if strings.HasSuffix(base, ".txt") && (strings.HasPrefix(base, "requirements") || strings.HasPrefix(base, "constraints")) {
		return configSyntax
	}
	if isMarkdown(name) {
		return proseSyntax
	}
	// The last part that is known counts, as in "Dockerfile.dev" and ".env.local".
	for i, part := range slices.Backward(strings.Split(base, ".")) {
		if s := syntaxCalled(part); s != proseSyntax && (i > 0 || len(part) > 6) {
			return s
		}
	}
	return unknown
}

// block is text in one syntax: a file, a fenced block, or a line of prose.
type block struct {
	*passage
	span
	syntax syntax
	code   string // the passage's text, at the same offsets

	hasKey      bool             // it reads a credential from the environment
	requests    bool             // among the marks found so far
	definitions map[string][]int // where each name is given a value; found on first use
	input       *bool            // whether it reads any; likewise
	arguments   *bool            // whether a shell script reads any outside its functions; likewise
	docstrings  []span           // likewise
}

// blockAt returns the block around offset.
func (p *passage) blockAt(offset int) *block {
	if p.block == nil || p.block.compare(offset) != 0 {
		p.block = p.findBlock(offset)
	}
	return p.block
}

func (p *passage) findBlock(offset int) *block {
	if f := p.fenceAt(offset); f != nil && p.line == 0 && p.fenced[f] != nil {
		return p.fenced[f]
	}
	b := &block{passage: p, span: span{0, len(p.text)}, syntax: p.syntax, code: p.text}
	switch f := p.fenceAt(p.origin(offset)); {
	case p.line != 0 && !p.sameRows: // decoded text, in a language unknown
		b.syntax = shellSyntax
	case p.syntax != proseSyntax:
		if ext := path.Ext(p.name); ext == ".json" || ext == ".ipynb" {
			p.meter.Hold(len(p.text))
			b.code = unquoteJSON.Replace(p.text)
		}
	case f != nil && p.line == 0 && (f.label == "" || syntaxCalled(f.label) != proseSyntax):
		b.span, b.syntax = f.span, max(shellSyntax, syntaxCalled(f.label))
		if p.fenced == nil {
			p.fenced = map[*fence]*block{}
		}
		p.meter.Hold(markSize)
		p.fenced[f] = b
	default:
		b.span = p.lineAround(offset)
	}
	return b
}

// unquoteJSON makes the commands in JSON strings read as commands, and keeps
// every offset.
var unquoteJSON = strings.NewReplacer(`\\`, ` \`, `\"`, ` "`, `\n",`, " \n  ", `\n`, " \n", `",`, " ;", `"`, " ")

// isProgram reports whether b is a file of code or settings, rather than an
// example within prose.
func (b *block) isProgram() bool { return b.document.syntax != proseSyntax }

// isExample reports whether b is in a test, or is code that prose only shows.
func (b *block) isExample() bool {
	if b.isProgram() {
		return isTest(b.name)
	}
	return b.isManual() || b.syntax == proseSyntax
}

// slice returns as much of a range as lies in the block. All work on a mark
// starts here, so this is where the scan's limits are checked.
func (b *block) slice(start, end int) string {
	b.meter.Check()
	return b.code[max(b.start, start):min(b.end, end)]
}

// maxStatement is how far, in bytes, a statement reaches on each side.
const maxStatement = 600

// cutLine returns the line at offset within s, cut to maxStatement on each side.
func (s span) cutLine(text string, offset int) span {
	lo, hi := max(s.start, offset-maxStatement), min(s.end, offset+maxStatement)
	if n := strings.IndexByte(text[offset:hi], '\n'); n >= 0 {
		hi = offset + n
	}
	return span{lo + strings.LastIndexByte(text[lo:offset], '\n') + 1, hi}
}

// lineIn returns the line of code at offset.
func (b *block) lineIn(offset int) span { return b.cutLine(b.code, offset) }

// statementAt returns the line at offset with the lines that continue it. In
// prose, it returns the code span if offset is in one.
func (b *block) statementAt(offset int) span {
	s := b.lineIn(offset)
	if b.syntax == proseSyntax {
		before := b.code[s.start:offset]
		if n := strings.IndexByte(b.code[offset:s.end], '`'); n >= 0 && b.markdown && strings.Count(before, "`")%2 == 1 {
			return span{s.start + strings.LastIndexByte(before, '`') + 1, offset + n}
		}
		return s
	}
	for s.start > b.start && offset-s.start < maxStatement && b.continues(s.start-1) {
		s.start = b.lineIn(s.start - 1).start
	}
	for s.end < b.end-1 && s.end-offset < maxStatement && b.continues(s.end) {
		s.end = b.lineIn(s.end + 1).end
	}
	return s
}

// continues reports whether the line that ends at offset goes on in the next.
func (b *block) continues(offset int) bool {
	line := strings.TrimSpace(b.code[max(b.start, offset-16):offset])
	next := strings.TrimSpace(b.code[offset:min(b.end, offset+32)])
	if line == "" || next == "" {
		return false
	}
	last := line[len(line)-1]
	if b.syntax != scriptSyntax {
		return last == '\\' || last == '|' || strings.HasSuffix(line, " `") || strings.HasSuffix(line, "&&")
	}
	opensValue := last == '{' && strings.TrimRight(line, "{ ") != "" && strings.ContainsAny(line[len(strings.TrimRight(line, "{ "))-1:], "=(,:")
	return opensValue || strings.IndexByte(`\([,+=`, last) >= 0 || next[0] == '.' || next[0] == ')'
}

// isComment reports whether offset lies in a comment or a docstring.
func (b *block) isComment(offset int) bool {
	if b.syntax == proseSyntax || b.disguise != "" {
		return false
	}
	before := strings.TrimLeft(b.code[b.lineIn(offset).start:offset], " \t")
	if b.syntax != scriptSyntax {
		i := strings.Index(before, " # ")
		return strings.HasPrefix(before, "#") || strings.HasPrefix(before, "// ") || i >= 0 && !inString(before[:i])
	}
	for _, opener := range [...]string{"#", "//", "/*"} {
		if i := strings.Index(" "+before, " "+opener); i >= 0 && !inString(before[:i]) && !strings.HasPrefix(before[i:], "#{") && (opener != "#" || !mentionsAny(path.Ext(b.name), "js ts")) {
			return true
		}
	}
	if b.docstrings == nil {
		b.docstrings = b.findDocstrings()
	}
	_, inDocstring := slices.BinarySearchFunc(b.docstrings, offset, span.compare)
	return inDocstring || strings.HasPrefix(before, "* ")
}

func (b *block) findDocstrings() []span {
	const quotes = `"""`
	found := []span{}
	for at := b.start; ; {
		before, rest, opened := strings.Cut(b.code[at:b.end], quotes)
		inside, _, closed := strings.Cut(rest, quotes)
		if !opened || !closed {
			return found
		}
		start := at + len(before)
		at = start + len(inside) + 2*len(quotes)
		if strings.TrimSpace(b.code[b.lineIn(start).start:start]) == "" && !strings.HasSuffix(strings.TrimSpace(before), "(") {
			b.meter.Hold(spanSize)
			found = append(found, span{start, at})
		}
	}
}

// inString reports whether a quoted string is open at the end of code.
func inString(code string) bool {
	var open byte
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			open = c
		}
	}
	return open != 0
}
