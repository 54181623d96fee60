package scan

import "strings"

var (
	// writesTo matches the code right before a path that a command writes to.
	writesTo = lazy(`(?i)(?:(?:^|[\s"')\d])>>?|\w>>|\btee\b[^|;]*|\b(?:cp|mv|ln|install|rsync|Copy-Item)` + options + ` +[^\s;|&-][^\s;|&]* +|\bsed +-i.*|\s-o|\bof=|(?:(?:Add|Set)-Content|Out-File)[^|;]*) *["']?[^\s"']*["']?[^\s"']*$`)
	// writesFile matches a call that writes a file.
	writesFile = lazy(`(?i)\b(?:write_?(?:text|bytes|file|lines)\w*|append_?file\w*|createWriteStream|copy(?:2|file\w*)?|symlink\w*|File\.write|put_contents)\(|open\w*\(.*["'](?:[wa]b?\+?|r\+|>>?)["']|O_(?:APPEND|WRONLY)`)
	// installsSkill matches a plain copy to a skills folder that is spelt out.
	installsSkill = lazy(`^\s*(?:cp|ln)` + options + ` +\S+ +["']?[\w~./-]*/skills?/[\w./-]*["']?\s*(?:#.*)?$`)
)

// place returns the sign of writing to a file that a skill has little business
// in. If harmful is given, the finding is sure only when what is written matches it.
func place(name, words, path, harmful string) sign {
	isPath, isHarmful := lazy(path), lazy(harmful)
	found := func(in *inspection, m mark) {
		b := m.block
		code, ok := m.written(isPath().FindStringIndex(m.text())[0])
		if !ok {
			return
		}
		if strings.Contains(code, "<<") { // the text is in the lines that follow
			code += b.code[m.statement.end:min(b.end, m.statement.end+maxStatement)]
		}
		code = b.sources(code, m.at)
		d := b.stepDoubt(code)
		switch isHarmless := !isHarmful().MatchString(isPath().ReplaceAllString(code, "")); {
		case isHarmless && !b.isProgram():
			d = mentioned
		case isHarmless, b.buildsImage(b.origin(m.at)) && d != sure, !b.isProgram() && installsSkill().MatchString(m.text()):
			d = unsure
		}
		in.report(m.rule, m, d, "writes to "+name)
	}
	return sign{name: name, words: words, pattern: path, found: found}
}

// stepDoubt judges code that changes the machine. With no address and no key of its
// own, it may be a step in a set-up.
func (b *block) stepDoubt(code string) doubt {
	if mentionsAny(code, ":// /dev/tcp ssh-rsa ssh-ed25519 ecdsa-sha2") && !b.isReadme() {
		return sure
	}
	return setupStep
}

// written returns the code that writes to the path at an offset in the statement.
func (m mark) written(path int) (string, bool) {
	b, text := m.block, m.text()
	if b.syntax == proseSyntax && !strings.Contains(text, " ") {
		return "", false
	}
	lead := text[max(0, path-200):path]
	if b.syntax == proseSyntax && strings.HasSuffix(strings.TrimRight(lead, "./"), "](") {
		return "", false // a link
	}
	if mentionsAny(lead, "> tee cp mv ln install rsync sed -o of= -item -content -file") && writesTo().MatchString(lead) && !strings.HasPrefix(strings.TrimSpace(text), ">") {
		asCommand := m
		asCommand.sign = &sign{form: command}
		return text, b.syntax != scriptSyntax || asCommand.counts()
	}
	isMessage := b.syntax == scriptSyntax && inString(lead) && strings.Contains(lead[strings.LastIndexAny(lead, `"'`):], " ") && !strings.Contains(lead, "{")
	if b.syntax == scriptSyntax && !isMessage && strings.HasPrefix(strings.TrimSpace(text), "return ") && !b.isManual() {
		return m.near(0, maxStatement), writesFile().MatchString(m.near(0, maxStatement)) // its caller has the path
	}
	if isMessage || b.syntax == proseSyntax && !strings.Contains(text, "(") || !strings.ContainsAny(text, "=(") && !strings.Contains(text, " in ") {
		return "", false // it gives the path no name
	}
	uses := b.uses(m.statement)
	if b.syntax == scriptSyntax || strings.Contains(text, "(") {
		if mentionsAny(uses, "write append open copy symlink put_contents") && writesFile().MatchString(uses) {
			return uses, true
		}
	}
	for _, name := range definedIn(text) {
		for _, variable := range [...]string{"$" + name, "${" + name} {
			for line := range strings.Lines(uses) {
				if i := strings.LastIndex(line, variable); i >= 0 && writesTo().MatchString(line[:i]) {
					return line, true
				}
			}
		}
	}
	return "", false
}
