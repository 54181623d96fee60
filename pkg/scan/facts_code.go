package scan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/address"
)

// options matches the options of a command.
const options = `(?: +-\S+)*`

func outsideCodeSigns() []sign {
	evaluation := func(in *inspection, m mark) {
		isOnlyNamed := m.block.syntax == proseSyntax && strings.Trim(m.operand, ") .") == ""
		if isOnlyNamed || m.isOtherFunction() {
			return
		}
		in.evaluations = append(in.evaluations, m)
		if m.block.isProgram() {
			in.list(&in.usage.OutsideCode, "text that it evaluates", m.block.passage, m.at)
		}
	}
	packages := func(name, words, pattern string) sign {
		return sign{name: name, words: words, pattern: pattern, form: command, found: (*inspection).installPackage}
	}
	return []sign{
		packages("npm packages", "npm i, npm add, npm exec, npm create, npm ci, npm\", npx, pnpm add, pnpm i, pnpm dlx, pnpm create, yarn add, yarn dlx, yarn install, bun add, bun i, bunx",
			`^(?:(?:npm|pnpm|yarn|bun)["', ]+(?:install|i|add|dlx|exec|create|ci)\b|npx|bunx)`+options+`(?: +([\w@][^\s;&|\x60"']*)|["', ]|$)`),
		packages("Python packages", "pip, pip3, pipx, uv add, uv tool, uvx, conda install, poetry add",
			`^(?:(?:pip3?|pipx|conda|poetry|uv(?: tool)?)["', ]+(?:install|add)\b|pipx run|uvx)`+options+`(?: +["']?(\w[^\s;&|\x60"']*)|["', ]|$)`),
		packages("packages", "gem install, cargo install, go install, go get, brew install, apt·, apt-get, dnf, yum, apk add, rpm -, choco, winget, composer require, Install-Module",
			`^(?:(?:gem|cargo|brew|apt|apt-get|dnf|yum|choco|winget)`+options+` install|go (?:install|get)|apk add|rpm -[iU]\w*|composer require|Install-Module)`+options+` +(\w[^\s;&|\x60"']*)`),
		packages("container images", "docker run, docker pull, podman run, podman pull",
			`^(?:docker|podman) (?:run|pull)(?:[\s\\]+(?:-[ditPq]+|--(?:rm|detach|interactive|tty|init|privileged|read-only|publish-all|quiet|replace|no-\S+)|-(?:\w*[a-z]|-[\w-]+) +(?:"[^"]*"\S*|[^\s-]\S*)|-\S+))*[\s\\]+([^\s;&|\x60]*)`),
		{name: "a repository", form: command, words: "git clone, git\", git', repo clone", pattern: `^(?:git|repo)["', ]+clone["', ]+\S`, found: (*inspection).listClone},
		{
			name: "text that is evaluated", form: call, found: evaluation,
			words: "eval(, eval·, eval), exec(, execfile(, Function(, runInNewContext, runInThisContext, runInContext, vm.Script(, loadstring(, iex, invoke-expression, [scriptblock], runpy., ._compile(, Assembly]::, import('data:, import(\"data:",
			pattern: `^(?:(?:eval|exec|execfile|Function|runIn\w*Context|vm\.Script|compile|import|loadstring|runpy\.run_path)\(\s*(.*)|eval +([^\s=].*)|eval(\))|` +
				`(?i:(?:iex|Invoke-Expression)\b *(.*)|(?:scriptblock\]::Create|Assembly\]::Load)\((.*)))`,
			unless: `(?:[^\w.]|^)(?:def|function|func|fn|async) +(?:eval|exec)\b|literal_eval|safe_eval`,
		},
	}
}

var evaluatorOwner = lazy(`(?:^|[^\w.>$-]|\b(?:window|globalThis|builtins|__builtins__|Kernel|binding|vm)\.|(?:instance|class|module)_)$`)

// isOtherFunction reports whether a call only shares its name with one that
// evaluates, as model.eval() and Node's exec() do.
func (m mark) isOtherFunction() bool {
	rest := m.rest()
	switch {
	case strings.HasPrefix(rest, "exec("):
		head := m.block.code[m.block.start:min(m.block.end, m.block.start+4096)]
		return !evaluatorOwner().MatchString(m.before()) || strings.Contains(head, "child_process") || strings.HasSuffix(m.block.name, ".php") || strings.HasSuffix(m.block.name, ".rb")
	case strings.HasPrefix(rest, "Function(") && path.Ext(m.block.name) == ".py", strings.HasPrefix(rest, "eval {") && m.block.syntax == scriptSyntax:
		return true // a class, and Perl's way to catch an error
	case strings.HasPrefix(rest, "eval "):
		return m.block.syntax == configSyntax || mentionsAny(path.Ext(m.block.name), "js ts py") && m.block.syntax == scriptSyntax || !startsCommand().MatchString(m.before())
	case strings.HasPrefix(rest, "run"), strings.HasPrefix(rest, "compile"), strings.HasPrefix(rest, "Assembly"):
		return strings.HasSuffix(m.before(), "self._") || strings.HasSuffix(m.before(), "this._") // a class's own _compile
	case strings.HasPrefix(rest, "eval)"):
		return !strings.HasSuffix(m.before(), "(")
	}
	return !evaluatorOwner().MatchString(m.before())
}

var startsCommand = lazy(`(?:^|[;&|({=\n!@]|\b(?:then|do|if|puts|print|return|RUN|new|await)|instance_)\s*$`)

// installPackage lists the packages that a command fetches and runs. Each has its name,
// so that an update which adds one has a new fact.
func (in *inspection) installPackage(m mark) {
	if m.block.syntax == proseSyntax && !m.block.inCodeSpan(m.at) {
		return
	}
	in.installs = append(in.installs, m)
	list := func(name string) { in.list(&in.usage.OutsideCode, name, m.block.passage, m.at) }
	packages, fromHost := packagesIn(m), false
	for _, a := range address.All(m.rest()) {
		if a.Kind == address.URL && !address.IsLocal(a.Host) && m.name != "container images" && !strings.HasPrefix(m.rest(), "npx") {
			in.listDownload(m, a, m.sources())
			fromHost = true
		}
	}
	for _, name := range packages {
		list(m.name + ": " + name)
	}
	if len(packages) == 0 && !fromHost {
		list(m.name)
	}
}

// listDownload lists code that is fetched from an address, which is named in full: one
// host serves many authors. If code puts the address together, its digest is a part of the name.
func (in *inspection) listDownload(m mark, from address.Address, code string) {
	masked := Mask(from.Text) // first, since Mask knows a password by the scheme and a key by its length
	_, name, _ := strings.Cut(masked, "://")
	name = cmp.Or(name, masked, unknownHost)
	isSpeltOut := from.Text != "" && strings.Contains(m.text(), masked) && !strings.HasSuffix(name, "/") && !strings.ContainsAny(name, "${%")
	if !isSpeltOut || len(name) > maxExcerpt/2 {
		name = fmt.Sprintf("%.*s (%.6x)", maxExcerpt/2, name, sha256.Sum256([]byte(code)))
	}
	in.list(&in.usage.OutsideCode, "a download from "+name, m.block.passage, m.at)
}

// listClone counts a repository as code, since a clone is nearly always built or run.
func (in *inspection) listClone(m mark) {
	if !m.block.inCodeSpan(m.at) && m.block.syntax == proseSyntax {
		return
	}
	code := m.block.sources(m.rest(), m.at)
	in.listDownload(m, firstAddress(code), code)
}

// firstAddress returns the first URL in code, or else the first address of any kind.
func firstAddress(code string) address.Address {
	all := append(address.All(code), address.Address{Kind: address.Bare}) // the last stands for none
	return all[max(0, slices.IndexFunc(all, func(a address.Address) bool { return a.Kind == address.URL }))]
}

func listsPackages(name string) bool {
	files := []string{"package.json", "pyproject.toml", "Pipfile", "Cargo.toml", "environment.yml", "environment.yaml", "Gemfile", "go.mod"}
	return slices.Contains(files, name[strings.LastIndexAny(name, "/!")+1:]) || strings.Contains(name, "requirements") && strings.HasSuffix(name, ".txt")
}

// listPackageFile makes one fact of a file that lists packages, however many. It has
// the text's digest, so that an update which changes the list has a new fact.
func (in *inspection) listPackageFile(d *document) {
	if listsPackages(d.name) {
		name := fmt.Sprintf("the packages in %s (%.6x)", path.Base(d.name), sha256.Sum256([]byte(d.text)))
		in.list(&in.usage.OutsideCode, name, &passage{document: d, text: d.text}, 0)
	}
}

var (
	// runsPackage matches a command whose further words are the package's own arguments.
	runsPackage = lazy(`^(?:npx|bunx|uvx|\w+["', ]+(?:dlx|exec|create|run|pull))\b`)
	nextPackage = lazy(`^["']?` + options + ` +["']?([\w@][^\s;&|\x60"']*)`)
)

func packagesIn(m mark) (names []string) {
	_, arguments, _ := strings.Cut(m.rest(), " ")
	_, rest, _ := strings.Cut(arguments, m.operand)
	for name := m.operand; name != "" && len(names) < maxUses; {
		if !strings.Contains(name, "://") {
			names = append(names, name)
		}
		next := nextPackage().FindStringSubmatch(rest)
		if next == nil || runsPackage().MatchString(m.rest()) {
			break
		}
		name, rest = next[1], rest[len(next[0]):]
	}
	return names
}
