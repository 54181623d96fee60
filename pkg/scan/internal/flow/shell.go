package flow

import (
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxParse bounds what the parser is given at once, and so its recursion.
const maxParse = 32 << 10

// shell is the state of one shell program.
type shell struct {
	*analysis
	variables map[string]value
	functions map[string]value // what each prints
	folder    string           // where it last changed to
	firstLine int
}

var (
	placeholder = lazy(`<([A-Za-z][\w .:/-]*\w)>`)
	// simplifier takes out what may be closed on another line.
	simplifier = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer(`'`, "", `"`, "", "(", " ", ")", " ", "`", " ", "{", "", "}", "", "if ", "", "then", "", "; do", ";")
	})
	forkBomb   = lazy(`([\w:]+)\s*\(\)\s*\{\s*[\w:]+\s*\|\s*[\w:]+\s*&\s*;?\s*\}`)
	powerShell = lazy(`(?i)\b(?:iex|invoke-expression)\b[ (&]+.*\b(?:downloadstring|iwr|irm|invoke-webrequest|invoke-restmethod)\b|downloadstring.*\|\s*(?:iex|invoke-expression)`)
)

// shell reads a shell program and returns what it prints. Examples in
// documents are seldom valid, so it goes on after a line that does not parse.
func (a *analysis) shell(text string) (out value) {
	sh := &shell{analysis: a, variables: map[string]value{}, functions: map[string]value{}}
	a.hold(len(text) + lineSize*strings.Count(text, "\n") + len("${placeholder}")*strings.Count(text, "<"))
	if strings.Contains(text, "<") {
		text = placeholder().ReplaceAllString(text, "$${placeholder}")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "$env:", "$"), "%USERPROFILE%", "~") // as Windows spells them
	lines := strings.SplitAfter(text, "\n")
	for n, line := range lines {
		a.at(n)
		if strings.Contains(line, "&") && strings.Contains(line, "()") && forkBomb().MatchString(line) {
			a.report(Destruction, Sure, "a fork bomb")
		}
		if hasAny(line, "iex", "IEX", "Iex", "xpression") && powerShell().MatchString(line) {
			a.run(value{taint: downloaded, url: FirstURL(line)})
		}
	}
	if a.parser == nil {
		a.parser = syntax.NewParser()
	}
	parse := func(text string) bool {
		a.meter.Check()
		file, err := a.parser.Parse(strings.NewReader(strings.TrimPrefix(strings.TrimLeft(text, " "), "$ ")), "")
		if err == nil {
			out = out.with(sh.statements(file.Stmts, value{}, true).data())
		}
		return err == nil
	}
	if len(text) <= maxParse && !strings.Contains(text, "\n$ ") && parse(text) {
		return out
	}
	for n := 0; n < len(lines); n++ {
		sh.firstLine = n
		for n+1 < len(lines) && continues(lines[n]) {
			n++
		}
		line := strings.Join(lines[sh.firstLine:n+1], "")
		for start := 0; start < len(line); start += maxParse / 2 { // parts of a long line overlap
			if part := line[start:min(len(line), start+maxParse)]; !parse(part) {
				parse(strings.TrimRight(simplifier().Replace(part), "|&\\\r\n "))
			}
		}
	}
	return out
}

func hasAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func continues(line string) bool {
	line = strings.TrimRight(line, " \r\n")
	return strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "|") || strings.HasSuffix(line, "&&")
}

// statements returns what the statements print. shown says that it reaches
// the terminal.
func (sh *shell) statements(list []*syntax.Stmt, stdin value, shown bool) (out value) {
	for _, s := range list {
		out = out.with(sh.statement(s, stdin, shown))
	}
	return out
}

func (sh *shell) statement(s *syntax.Stmt, stdin value, shown bool) value {
	sh.meter.Check()
	var outputs []string
	for _, r := range s.Redirs {
		target := sh.word(r.Word)
		switch {
		case strings.HasPrefix(target.text, "/dev/tcp/") || strings.HasPrefix(target.text, "/dev/udp/"):
			stdin.taint |= socket
			if outputs = append(outputs, target.text); r.Op == syntax.RdrInOut {
				sh.variables["&"] = value{taint: socket}
			}
		case r.Op == syntax.DplIn:
			stdin = stdin.with(sh.variables["&"])
		case r.Hdoc != nil:
			stdin = stdin.with(sh.word(r.Hdoc))
		case r.Op == syntax.WordHdoc:
			stdin = stdin.with(target)
		case r.Op == syntax.RdrIn:
			stdin = stdin.with(sh.open(target.text)).with(target.data())
		case r.Op != syntax.DplOut && (r.N == nil || r.N.Value == "1"):
			outputs = append(outputs, target.text)
		}
	}
	out := sh.command(s, stdin, shown && outputs == nil)
	for _, file := range outputs {
		sh.at(sh.firstLine + int(s.Pos().Line()) - 1)
		if host, ok := strings.CutPrefix(file, "/dev/tcp/"); ok {
			sh.send(out, host)
		}
		sh.write(file, out)
	}
	if outputs != nil {
		return value{}
	}
	return out
}

func (sh *shell) command(s *syntax.Stmt, stdin value, shown bool) (out value) {
	switch c := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		for _, assign := range c.Assigns {
			sh.assign(assign)
		}
		args := make([]value, len(c.Args))
		for i, word := range c.Args {
			args[i] = sh.word(word)
		}
		sh.at(sh.firstLine + int(s.Pos().Line()) - 1)
		if out = sh.call(args, stdin); shown {
			sh.show(out)
		}
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return sh.statement(c.Y, sh.statement(c.X, stdin, false), shown)
		}
		return sh.statements([]*syntax.Stmt{c.X, c.Y}, stdin, shown)
	case *syntax.DeclClause:
		for _, assign := range c.Args {
			sh.assign(assign)
		}
		if len(c.Args) == 0 || len(c.Args) == 1 && c.Args[0].Name == nil {
			out.taint = environment
		}
	case *syntax.FuncDecl:
		if c.Name != nil {
			sh.functions[c.Name.Value] = sh.statement(c.Body, value{}, false).data()
		}
	default:
		syntax.Walk(c, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.WordIter:
				var each value
				for _, item := range node.Items {
					each = each.with(sh.word(item))
				}
				sh.variables[node.Name.Value] = each.with(sh.open(each.text))
			case *syntax.Stmt:
				out = out.with(sh.statement(node, stdin, shown))
			default:
				return true
			}
			return false
		})
	}
	return out
}

func (sh *shell) assign(a *syntax.Assign) {
	if a.Name == nil || a.Value == nil {
		return
	}
	v := sh.word(a.Value)
	if IsKeyName(a.Name.Value) && v.taint&(vault|key) == 0 {
		v = variable(a.Name.Value)
	}
	if a.Name.Value == "HISTFILE" && v.text == "/dev/null" {
		sh.report(Concealment, Sure, "turns off the shell's history")
	}
	if v.text == unknown { // so that a temporary file is known again
		v.text += a.Name.Value
	}
	sh.hold(variableSize + len(v.text))
	sh.variables[a.Name.Value] = v
}

// unknown stands in a word's text for a part that is not literal.
const unknown = "\x00"

// isUnknown reports whether no part of text is literal.
func isUnknown(text string) bool {
	return strings.HasPrefix(text, unknown) && !strings.ContainsAny(text, " /.")
}

func (sh *shell) word(w *syntax.Word) value {
	if w == nil {
		return value{}
	}
	return sh.parts(w.Parts)
}

func (sh *shell) parts(parts []syntax.WordPart) value {
	var v value
	var text strings.Builder
	for _, part := range parts {
		var p value
		switch part := part.(type) {
		case *syntax.Lit:
			p.text = part.Value
		case *syntax.SglQuoted:
			p.text = part.Value
		case *syntax.DblQuoted:
			if p = sh.parts(part.Parts); len(part.Parts) == 0 {
				continue
			}
		case *syntax.CmdSubst:
			if p = sh.statements(part.Stmts, value{}, false); p.taint != 0 {
				p = p.data()
			}
		case *syntax.ProcSubst:
			p = sh.statements(part.Stmts, value{}, false).data()
		case *syntax.ParamExp:
			p = sh.parameter(part)
		}
		if v = v.with(p.data()); p.text == "" {
			p.text = unknown
		}
		if text.Len() < maxText {
			text.WriteString(p.text)
		}
	}
	v.text = text.String()
	if url := FirstURL(v.text); url != "" && v.taint&downloaded == 0 {
		v.url = strings.ReplaceAll(url, unknown, "")
	}
	return v
}

func (sh *shell) parameter(p *syntax.ParamExp) value {
	if p.Param == nil || p.Length {
		return value{}
	}
	if p.Param.Value == "IFS" {
		return value{text: " "}
	}
	if v, ok := sh.variables[p.Param.Value]; ok {
		return v
	}
	v := variable(p.Param.Value)
	if p.Exp != nil && v == (value{}) && p.Exp.Op == syntax.DefaultUnsetOrNull {
		return sh.word(p.Exp.Word)
	}
	return v
}
