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
				pattern: `^(?:system|popen|get(?:status)?output|exec|execSync|shell_exec|passthru)[( ]\s*(?:` + builtString + `|[$\w.\[\]]+\s*(?:[,)]|$))|` +
					`^shell\s*[=:]\s*[Tt]rue|^(?:Command|spawn\w*|subprocess\.\w+)\W+(?:/bin/)?(?:ba)?sh["'][\s,\[]*["']-c["'],\s*(?:` + builtString + `|\w)`,
				unless: `quote\(|[Ee]scape|(?:/\w*|(?i:re|regexp?|pattern|db))\.exec\(`},
			{name: "in a shell command", form: command, found: (*inspection).takesInput, words: "sh -c, bash -c", pattern: `^(?:ba)?sh -c "[^"]*\$[{\w@*]`},
			{name: "in an SQL statement", programsOnly: true, doubt: unsure, found: (*inspection).takesInput, words: "\"select·, 'select·, `select·, \"insert into, 'insert into, `insert into, \"update·, `update·, \"delete from, 'delete from, `delete from",
				pattern: `^(?i:SELECT\b.*\bFROM|INSERT INTO|UPDATE \w+ SET|DELETE FROM)\b.*(?:[=<>(]|(?i:LIKE|BY|FROM))\s*["'%]*(?:[$#]?\{\w|\$[a-zA-Z]|["']\s*\+\s*\w|%s.*["']\s*%)`},
			{name: "in a loader that can run code", form: call, found: (*inspection).takesInput, words: "pickle., cPickle., dill., marshal., yaml.load, yaml.unsafe, unserialize(, jsonpickle.",
				pattern: `^(?:(?:c?[pP]ickle|dill|[mM]arshal)\.loads?|jsonpickle\.decode|yaml\.unsafe_load|unserialize)\(|^yaml\.load\(.*Loader=(?:yaml\.)?(?:Unsafe)?Loader`},
			{name: "in a path under a fixed folder", programsOnly: true, form: call, doubt: unsure, words: ".join(, open(, readFile(, readFileSync(, writeFileSync(, sendFile(, .read_, .read(, .write_, .unlink(, rmtree(", found: (*inspection).joinsInput,
				pattern: `^[jJ]oin\(\s*(?:[A-Z_]{3,}|__dirname|(?i:base|root)\w*|["'][^"']*["'])\s*,\s*(\w.*)|^\w+\(\s*f?["'\x60][\w./~-]+/(?:["']\s*\+|\$?\{)\s*(\w.*)|^\w+\(\s*[A-Z_]{3,} [/+] (\w.*)|^(read|write|unlink)_?\w*\(`},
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
	// requestField matches what a caller over the network chooses.
	requestField = `\breq(?:uest)?\.(?:args|form|json|query|body|params|data)|\$_(?:GET|POST|REQUEST)`
	// builtString matches a string that has a variable put into it.
	builtString = `(?:f["'].*\{|["'\x60].*(?:[$#]\{|\$\w|["']\s*(?:[+%.]\s*\$?\w|\.format))|fmt\.Sprintf)`
)

var (
	readsInput = lazy(`\b(?:argv|ARGV|os\.Args|parse_args|parseArgs|env::args|stdin|STDIN|Stdin|Read-Host|gets|flag\.Arg)\b|\b(?:raw_)?input\(|\bargs(?:\.\w|\[)|readFileSync\(0|` + requestField +
		`|\$args\b|(?i:\bparam ?\()`)
	readsRequest    = lazy(requestField)
	readsShellInput = lazy(`\$\{?[1-9@*]|\bread +(?:-\w+ +)*\w|\$\(cat\b|\$args\b|(?i:Read-Host|\bparam ?\()`)
	isConstant      = lazy(`^(?:"[^"$#{]*"|'[^']*')\s*(?:[);]|$)|^["']?\$\((?:\w[\w-]*|/\S+)(?: [^$]*)?\)["']?\s*(?:[;&|]|$)|^$|^\)`)
	checksPath      = lazy(`(?i)basename|realpath|relative_?to|commonpath|starts_?with|HasPrefix|secure_filename|sanit|fullmatch|isalnum|\.name\b|["']\.\.["']|\.test\(|re\.match|choices=|not in [A-Z]|IsLocal|slug`)
	fetchCall       = lazy(`\b` + requestCall)
	runsResult      = lazy(`\b(?:run|call|Popen|system|execSync|loads)\([\w.]+(?:\(\))?[\w.]*\(\)[,)]`)
	joinedPath      = lazy(`\b[A-Z_]{3,} / \(?(?:f["'][^"'{]*\{)?([a-z].*)`)
)

// hasInput reports whether code reads what a caller chooses.
func (b *block) hasInput(code string) bool {
	if b.syntax == scriptSyntax {
		return readsInput().MatchString(code)
	}
	return readsShellInput().MatchString(code) || readsInput().MatchString(code)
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
		case b.hasInput(m.sources()), b.isProgram() && b.syntax == scriptSyntax, b.isProgram() && mentionsAny(b.code, "param("):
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
	if b.isExample() && !b.hasRequest && !strings.Contains(m.near(400, 0), "64") {
		return
	}
	code := m.sources()
	// What the string is built from, without the commands that it spells out.
	runs, origins := m.doubt == sure, strings.TrimPrefix(code, m.text())+"\n"+b.withoutWords(m.text())
	switch {
	case runs && fetchCall().MatchString(origins):
		in.reportDownload(m, code)
	case runs && decodes().MatchString(origins):
		in.report("decoded-code", m, sure, "")
	case m.block.isExample():
	case m.name == "in a shell command" && mentionsAny(code, "quote( escape"):
	case readsRequest().MatchString(code):
		in.report(unsafeInput, m, m.servedDoubt(), m.name)
	case b.hasInput(code):
		in.report(unsafeInput, m, m.doubt, m.name)
	case runs && b.isProgram() && b.syntax == scriptSyntax && runsResult().MatchString(m.text()) && in.programsFetch(b):
		in.report(remoteCode, m, sure, "runs a function's result, in programs that fetch")
	case b.isProgram() && b.hasInput(b.code[:min(len(b.code), maxSpan)]):
		in.report(unsafeInput, m, unsure, m.name)
	}
}

// servedDoubt is the doubt about input that comes over the network.
func (m mark) servedDoubt() doubt {
	if m.block.isProgram() {
		return sure
	}
	return m.doubt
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

// joinsInput reports input that is joined under a fixed folder, in a file that
// does not check where the path leads.
func (in *inspection) joinsInput(m mark) {
	name := m.operand
	if m.block.syntax != scriptSyntax {
		return
	}
	if name == "read" || name == "write" || name == "unlink" { // a method of pathlib
		joined := joinedPath().FindStringSubmatch(m.sources())
		if joined == nil {
			return
		}
		name = joined[1]
	}
	switch code := m.block.sources(name, m.at); {
	case !m.block.hasInput(code) || checksPath().MatchString(m.near(1500, 1000)):
	case readsRequest().MatchString(code):
		in.report(unsafeInput, m, m.servedDoubt(), m.name)
	default:
		in.report(unsafeInput, m, unsure, m.name)
	}
}
