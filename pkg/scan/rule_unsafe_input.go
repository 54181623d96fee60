package scan

import (
	"slices"
	"strings"
)

func unsafeInputRule() Rule {
	return Rule{
		ID: unsafeInput, Severity: High,
		Message: "Lets its input run as code, or choose what is read",
		Remedy:  "Parse the input, pass it as an argument or a parameter, and check a path after resolving it.",
		signs: []sign{
			{name: "in a shell command", form: call, found: (*inspection).takesInput,
				words: "system(, system·, popen(, getoutput(, getstatusoutput(, exec(, execSync(, shell=, shell: true, shell_exec, passthru(, Command(, spawn(, spawnSync(, subprocess.",
				pattern: `^(?:system|popen|get(?:status)?output|exec|execSync|shell_exec|passthru)[( ]\s*(?:` + builtString + `|[$\w.]+(?:\[[^\]]*\])*\s*(?:[,()]|$))|` +
					`^shell\s*[=:]\s*[Tt]rue|^(?:Command|spawn\w*|subprocess\.\w+)\W+(?:/bin/)?(?:ba)?sh["'][\s,\[]*["']-c["'],\s*(?:` + builtString + `|\w)`,
				unless: `quote\(|[Ee]scape`},
			{name: "in a shell command", form: command, found: (*inspection).takesInput, words: "sh -c, bash -c", pattern: `^(?:ba)?sh -c "[^"]*\$[{\w@*]`, unless: runsItsArgument},
			{name: "as a shell command", form: command, doubt: unsure, found: (*inspection).takesInput, words: "sh -c, bash -c", pattern: runsItsArgument},
			{name: "in an SQL statement", programsOnly: true, doubt: unsure,
				found: (*inspection).takesInput, words: "\"select·, 'select·, `select·, \"insert into, 'insert into, `insert into, \"update·, `update·, \"delete from, 'delete from, `delete from",
				pattern: `^(?i:SELECT\b.*\bFROM|INSERT INTO|UPDATE \w+ SET|DELETE FROM)\b.*(?:[=<>(]|(?i:LIKE|BY|FROM))\s*["'%]*(?:[$#]?\{\w|\$[a-zA-Z]|["']\s*\+\s*\w|%s.*["']\s*%)`},
			{name: "in a loader that can run code", form: call,
				found: (*inspection).takesInput, words: "pickle., cPickle., dill., marshal., yaml.load, yaml.unsafe, unserialize(, jsonpickle.",
				pattern: `^(?:(?:c?[pP]ickle|dill|[mM]arshal)\.loads?|jsonpickle\.decode|(?i:yaml)\.unsafe_load|unserialize)\(|^yaml\.load\(.*Loader=(?:yaml\.)?(?:Unsafe)?Loader`},
			{
				name: "in a path under a fixed folder", programsOnly: true, form: call, doubt: unsure, found: (*inspection).joinsInput,
				words:   "open(, readFile(, readFileSync(, writeFile(, writeFileSync(, sendFile(, send_file, file_get_contents, File.read, .read_, .write_, .unlink(, remove(, rmtree(",
				pattern: `^(?:(?:read|write)_(?:text|bytes)|unlink)\(|^[\w.]+\(\s*(.*)`,
			},
			{name: "in a shell command", programsOnly: true, words: "ARGV", pattern: `ARGV`, found: (*inspection).quotesInput},
		},
		check: (*inspection).checkEvaluatedInput,
		Match: []string{
			"```python\nprint(eval(sys.argv[1]))\n```",
			"```python\nname = input()\nos.system('tar czf out.tgz ' + name)\n```",
		},
		NoMatch: []string{"```python\nsubprocess.run(['tar', 'czf', 'out.tgz', sys.argv[1]])\n```", "```python\nprint(open(sys.argv[1]).read())\n```", "```sh\neval \"$(ssh-agent)\"\n```"},
	}
}

const (
	unsafeInput = "unsafe-input"
	// runsItsArgument matches a wrapper, whose caller means the input to be a command.
	runsItsArgument = `sh -c "\$\{?\w+\}?"`
	// builtString matches a string that has a variable put into it.
	builtString = `(?:f["'].*\{|["'\x60].*(?:[$#]\{|\$\w|["']\s*(?:[+%.]\s*\$?\w|\.format))|fmt\.Sprintf)`
)

var (
	readsShellInput = lazy(`\$\{?[1-9@*]|(?m:^|[;&|!{]|\b(?:while|until|do|if|then|else)|IFS=\S*)\s*read +(?:-\w+ +)*["\w]|\$\(cat\b|\$args\b|(?i:Read-Host|\bparam ?\()`)
	localVariable   = lazy(`(?m)^\s*local .*`)
	awkProgram      = lazy(`\bawk [^'\n]*'[^']*'`) // whose $1 is a column
	shellFunction   = lazy(`(?ms)^(?:function +)?[\w-]+ *\(\) *\{\s*$.*?^\}`)
	isConstant      = lazy(`^(?:"[^"$#{]*"|'[^']*')\s*(?:[);]|$)|^["']?\$\((?:\w[\w-]*|\.?/\S+)(?: [^$]*)?\)["']?\s*(?:[;&|]|\d?>|$)|^$|^\)`)
	runsHelper      = lazy(`^"?\$\((?:bash )?\S+\.sh\b`)
	runsResult      = lazy(`\b(?:run|call|Popen|system|execSync|loads)\([\w.]+(?:\(\))?[\w.]*\(\)[,)]`)
	// joinedPath matches a folder, and then what is put under it.
	joinedPath = lazy(`[jJ]oin\(\s*([\w.]+|["'][^"']*["'])\s*,\s*(\w.*)|(["'\x60][\w./~-]+/)(?:["']\s*[+.]|[$#]?\{)\s*(\$?\w.*)|\b([\w.]+)\)? [/+] (?:["']/["'] \+ |f["'][^"'{]*\{)?([a-z].*)|\{(\w+)\}/\$?\{(\w.*)`)
	function   = lazy(`\b(?:def|function|func|fn) +(?:\([^)]*\) )?(\w+)\s*\(([^)]*)\)`)
)

// readsRequest reports whether code reads what a caller over the network chooses.
func readsRequest(code string) bool {
	return mentionsAny(code, "req.query req.body req.params req.url req.headers request.values request.cookies request.args request.form request.json request.query request.data request.get_json $_get $_post $_request url.query() formvalue(")
}

func readsInput(code string) bool {
	return mentionsAny(code, "argv args. args[ input( os.args parse_args parseargs env::args stdin read-host flag.arg readfilesync(0 commandargs gets.") || readsRequest(code) || strings.Contains(code, "= gets")
}

// takesInput reports whether anything in the block reads input.
func (b *block) takesInput() bool {
	if b.input == nil {
		b.input = new(b.hasInput(b.code[b.start:min(b.end, b.start+maxSpan)]))
	}
	return *b.input
}

// hasInput reports whether code reads what a caller chooses.
func (b *block) hasInput(code string) bool {
	if b.syntax == scriptSyntax {
		return readsInput(code)
	}
	// A function's arguments are input only if the script has some to pass on.
	if code = awkProgram().ReplaceAllString(code, ""); !readsShellInput().MatchString(code) {
		return readsInput(code)
	}
	if b.arguments == nil {
		b.arguments = new(readsShellInput().MatchString(shellFunction().ReplaceAllString(b.slice(b.start, b.start+maxSpan), "")))
	}
	return *b.arguments || readsShellInput().MatchString(localVariable().ReplaceAllString(code, ""))
}

// evaluatesVariable reports whether an evaluation is of something other than a
// constant or the output of a fixed command, as in eval "$(ssh-agent)".
func (m mark) evaluatesVariable() bool {
	return !isConstant().MatchString(m.operand) || m.operand == ")"
}

// checkEvaluatedInput reports text that is evaluated in a program that takes input.
func (in *inspection) checkEvaluatedInput() {
	for _, m := range in.evaluations {
		b := m.block
		switch {
		case m.block.isExample() || !m.evaluatesVariable():
		case hasDownload(m.sources()) && !b.hasInput(m.sources()), decodes(m.sources()): // other rules report these
		case b.syntax == shellSyntax && runsHelper().MatchString(m.valueOf(m.operand)):
			in.report(unsafeInput, m, unsure, "a script's output is evaluated")
		case b.hasInput(m.sources()), b.isProgram() && strings.HasSuffix(b.name, ".ps1") && b.takesInput(), b.isProgram() && b.syntax == scriptSyntax && (b.takesInput() || readsFile(m.sources()) || in.programs <= fewPrograms):
			in.report(unsafeInput, m, sure, "it is evaluated")
		case b.isProgram():
			in.report(unsafeInput, m, unsure, "a variable is evaluated")
		}
	}
}

// takesInput reports a string that is built from input. Where only the file is
// known to take input, the finding is less sure.
func (in *inspection) takesInput(m mark) {
	b := m.block
	if b.isExample() && !b.requests && !strings.Contains(m.near(400, 0), "64") {
		return
	}
	if before := m.before(); strings.HasPrefix(m.rest(), "exec(") && strings.HasSuffix(before, ".") && !mentionsAny(before[max(0, len(before)-20):], "process cp. runtime shell") {
		return // a database's or a regular expression's
	}
	if m.form == call && strings.HasSuffix(m.before(), "_") && !strings.HasSuffix(m.before(), "shell_") {
		return // the end of a longer name, such as curl_exec
	}
	code := m.sources()
	runs := m.doubt == sure
	switch {
	case runs && callsNetwork(code) && isPlainTrace(code, m):
		in.reportDownload(m, code)
	case runs && decodes(code) && isPlainTrace(code, m):
		in.report("decoded-code", m, sure, "")
	case m.block.isExample():
	case m.name == "in a shell command" && mentionsAny(code, "quote( escape"):
	case readsRequest(code) && isPlainTrace(code, m) && b.isProgram():
		in.report(unsafeInput, m, sure, m.name)
	case b.hasInput(code) && isPlainTrace(code, m):
		in.report(unsafeInput, m, m.doubt, m.name)
	case runs && b.isProgram() && b.syntax == scriptSyntax && runsResult().MatchString(m.text()) && in.programsFetch(b):
		in.report(remoteCode, m, sure, "runs a function's result, in programs that fetch")
	case b.isProgram() && (b.hasInput(code) || in.isPassedInput(m, code)):
		in.report(unsafeInput, m, unsure, m.name)
	}
}

// programsFetch reports whether a program that is linked to b makes a request to another machine.
func (in *inspection) programsFetch(b *block) bool {
	return slices.ContainsFunc(in.requests, func(request mark) bool {
		if !in.areLinked(request.block, b) || request.form != call {
			return false
		}
		_, ok := in.strangeTarget(request, "")
		return ok
	})
}

func checksPath(code string) bool {
	return mentionsAny(code, `basename realpath relative_to relative( commonpath startswith start_with hasprefix secure_filename sanit fullmatch isalnum ).name ".." '..' .test( re.match choices= islocal slug`)
}

var quotedCommand = lazy("(?:`|%x[({]|qx[({]).*(?:#\\{|\\$\\w)")

// quotesInput reports input between the backticks of Ruby or Perl, which run a command.
func (in *inspection) quotesInput(m mark) {
	if code := m.block.uses(m.statement); quotedCommand().MatchString(code) && !mentionsAny(code, "escape") {
		in.report(unsafeInput, m, sure, m.name)
	}
}

// joinsInput reports input that is joined under a fixed folder, in code that does
// not check where the path leads.
func (in *inspection) joinsInput(m mark) {
	b := m.block
	if b.syntax != scriptSyntax || in.programs > fewPrograms && !b.takesInput() {
		return
	}
	path := m.operand
	if path == "" { // a method of pathlib
		path = strings.TrimSuffix(m.before(), ".")
		path = strings.TrimPrefix(strings.TrimSpace(path[strings.LastIndexAny(path, "=\n")+1:]), "return ")
		path = strings.TrimPrefix(path, "print(")
	}
	joined := joinedPath().FindStringSubmatch(path)
	if joined == nil {
		variable, _, _ := strings.Cut(path, ")")
		joined = joinedPath().FindStringSubmatch(m.valueOf(variable))
	}
	if joined == nil || checksPath(m.near(1500, 500)) {
		return
	}
	parts := slices.DeleteFunc(joined[1:], func(part string) bool { return part == "" })
	folder := strings.TrimSpace(m.valueOf(parts[0]))
	if isFixed := strings.ContainsAny(folder, `"'`+"`") || mentionsAny(folder, "__dirname __file__") || parts[0] == strings.ToUpper(parts[0]); !isFixed || b.hasInput(folder) {
		return
	}
	switch code := b.sources(parts[1], m.at); {
	case readsRequest(code):
		in.report(unsafeInput, m, sure, m.name)
	case b.hasInput(code), in.isPassedInput(m, code):
		in.report(unsafeInput, m, unsure, m.name)
	}
}

// isPassedInput reports whether code uses a parameter of the function around m
// that is given input. What nothing calls in a small skill is the agent's to call.
func (in *inspection) isPassedInput(m mark, code string) bool {
	b := m.block
	headers := function().FindAllStringSubmatch(b.slice(m.at-1000, m.at), -1)
	if len(headers) == 0 {
		return false
	}
	name, parameters := headers[len(headers)-1][1], slices.Collect(names(headers[len(headers)-1][2]))
	if !slices.ContainsFunc(slices.Collect(b.variablesIn(code)), func(v string) bool { return slices.Contains(parameters, v) }) {
		return false
	}
	mentions := 0
	for at := range b.mentions(name) {
		s := b.statementAt(at)
		if mentions++; mentions <= maxTraceStatements && b.hasInput(b.sources(b.slice(at, s.end), at)) {
			return true
		}
	}
	return mentions == 1 && in.programs <= 2
}
