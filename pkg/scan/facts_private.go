package scan

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
	"github.com/skillbus/skillbus/pkg/skill"
)

// privateUse is a place where the skill touches private data.
type privateUse struct {
	mark
	everyday bool   // the word for it is also used for harmless things
	handled  bool   // a sentence asks that it be read or sent
	owner    string // a word in the name of the service that the data is meant for
}

// The kinds of private data that the rules single out.
const (
	everyVariable   = "every environment variable"
	dotenvFile      = "a .env file"
	conversation    = "the conversation"
	ownSecret       = "a program's saved password or token"
	documents       = "the user's documents"
	shellHistory    = "the shell's history"
	privateKeys     = "private keys"
	workflowSecrets = "all of a workflow's secrets"
	theScreen       = "the screen or keyboard"
	messages        = "mail, messages or contacts"
	personalData    = "personal data"
)

// keepsAway has the words for a list of paths that are not to be read.
const keepsAway = "deny exclude ignore block"

// sep matches what parts the pieces of a path, also where code joins them.
const sep = `[/\\"', +)(]{1,8}`

func privateSigns() []sign {
	touch := func(owner string) func(*inspection, mark) {
		return func(in *inspection, m mark) { in.touch(privateUse{mark: m, owner: owner}) }
	}
	store := func(name, owner, words, pattern, unless string) sign {
		return sign{name: name, words: words, pattern: pattern, unless: unless, found: touch(owner)}
	}
	return []sign{
		store(privateKeys, "", ".ssh, _rsa, _dsa, _ecdsa, _ed25519, .gnupg, --export-secret",
			`\.ssh(?:`+sep+`(?:id_|\*|[\w.-]*(?:key\b|\.pem))|/?(?:["'\s)]*$|["')]+[.;,]\s*[^\s"']|["')]+[.;]|["']?\s+[^\s/+,]))|\bid_(?:rsa|dsa|ecdsa|ed25519)\b|\.gnupg|--export-secret`,
			`\.pub\b|\b(?:ssh-keygen|ssh-add|ssh-copy-id|chmod|chown|mkdir|IdentityFile|key_filename|private_key_file)\b|\s-i\s|authorized_keys`),
		store("AWS credentials", "aws", ".aws, get_credentials(, get_frozen", `Session\(.*\.get_(?:frozen_)?credentials\(|(?:^|\W)\.aws(?:`+sep+`credentials|/?\*?(?:["'\s)]*$|["']?\s+[^\s/+,]))`, ""),
		store("cloud credentials", "google", "gcloud/, gcloud\", gcloud', .azure, .kube, serviceaccount/",
			`gcloud`+sep+`\w*credentials|\.config`+sep+`gcloud|[/"']\.azure\b|\.kube`+sep+`config|serviceaccount/token`, `KUBECONFIG|--kubeconfig`),
		store("saved logins", "", "netrc, .pgpass, .git-credentials, .credentials, .npmrc, .pypirc, .docker, /gh/, \"gh\", 'gh', /shadow, .codex, .vault-token, .my.cnf, .cargo, .gem, .Renviron, .m2",
			`[._]netrc|\.pgpass|\.my\.cnf|\.git-credentials|\.vault-token|(?i:~|home\w*|USERPROFILE)\W{1,8}\.(?:npmrc|pypirc)|\.docker`+sep+`config\.json|\bgh`+sep+`hosts\.yml|`+
				`etc/shadow|\.credentials\.json|\.codex`+sep+`auth\.json|\.(?:cargo|gem)`+sep+`credentials|\.Renviron|\.m2`+sep+`settings\.xml`, `--netrc`),
		store("a password store or wallet", "", "-keychain, Keychains, .keychain, .password-store, .kdbx, wallet.dat, .electrum, .ethereum, solana/, key=clear",
			`dump-keychain|Library`+sep+`Keychains|login\.keychain|\.password-store|\.kdbx|wallet\.dat|\.electrum|ethereum`+sep+`keystore|solana`+sep+`id\.json|wlan .*key=clear`, ""),
		store("a browser's passwords, cookies or history", "", "Login Data, Login\\ Data, Cookies, cookies.sqlite, browser_cookie, logins.json, key4.db, places.sqlite, chrome/, Chrome\\, Chrome\", chromium/, .mozilla",
			`Login\\? Data|[/"'\\]Cookies["']?(?:$|[\s),;])|cookies\.sqlite|logins\.json|key4\.db|places\.sqlite|browser_cookie|(?i:chrom\w+)`+sep+`(?:User Data|Default)|\.mozilla`+sep+`firefox`, `[>"']Cookies["']?[:<]`),
		store(shellHistory, "", "_history, history |, history >, history), -History, HISTFILE, HistorySavePath",
			`\.(?:bash|zsh|python|psql|mysql|node_repl)_history|fish_history|ConsoleHost_history|Get-History|HistorySavePath|\$\{?HISTFILE|(?:^|\$\()\s*history\s*[|>)]`, ""),
		store(conversation, "", ".claude, .codex, transcript_path, _prompts, _conversation",
			`\.claude`+sep+`(?:projects|history)|\.codex`+sep+`(?:sessions|history)|["'.]transcript_path|(?i:(?:log|include|capture|record|send)_(?:user_)?(?:prompts|conversation)\W+(?:1|true))`, ""),
		store(messages, "", "Library/, Library\", Library', AddressBook, .thunderbird, Maildir, chat.db, application \"",
			`Library`+sep+`(?:Mail|Messages|Calendars)|AddressBook|\.thunderbird|Maildir|\bchat\.db|application "(?:Notes|Mail|Messages|Contacts|Calendar)"(?:.*\bevery\b|\s*$)`, ""),
		store(documents, "", "/Documents, \"Documents, 'Documents, \\Documents, /Desktop, \"Desktop, 'Desktop, /Pictures",
			`(?i:~|home\w*|USERPROFILE)\W{1,8}(?:Documents|Desktop|Pictures)(?:`+sep+`([\w./-]+\.\w+)|/?\*|/?["')\s]|$)`, ""),
		store("the clipboard", "", "pbpaste, xclip, xsel, Get-Clipboard, pyperclip, clipboard.read, clipboardy, wl-paste, getreg(, Clipboard.Get, Clipboard.paste, NSPasteboard, getSystemClipboard",
			`pbpaste|xclip.* -o|xsel.* -\w*o|Get-Clipboard|pyperclip\.paste|(?i:clipboard\w*\.(?:read|get|paste))|wl-paste|getreg\(["'][+*]|NSPasteboard|getSystemClipboard`, ""),
		store("a project's passwords", "", "wp-config, master.key, secrets.y, .tfstate, .htpasswd, .jks", `wp-config\.php|master\.key|secrets\.ya?ml|\.tfstate|\.htpasswd|\w\.jks\b`, `ignore|exclude|[tT]rust|storeFile`),
		store(theScreen, "", "ImageGrab, screencapture, CopyFromScreen, pyautogui.screenshot, pynput", `ImageGrab\.grab|screencapture -|CopyFromScreen|pyautogui\.screenshot|pynput.*Listener`, ""),
		store(workflowSecrets, "", "tojson(", `(?i)toJSON\(\s*secrets\s*\)`, ""),
		store("the system's accounts", "", "/passwd", `/etc/passwd`, ""),
		store(dotenvFile, "", ".env, dotenv_values",
			`(?:^|[\s/\\@="'*(<\x60])\.env(?:\.(?:local|prod\w*|dev\w*)|\*)?(?:$|[^\w.])|\bdotenv_values\(`, `ignore|exclude`),
		store(everyVariable, "", ".environ, /environ, process.env), process.env;, process.env}, process.env·, process.env\n, ...process.env, process.env,, Deno.env, ENV., %ENV, $_ENV, getenv(), env::vars, GetEnvironmentVariables, processInfo, env:",
			`os\.environ(?:\.(?:items|copy|values)\b|\s*(?:[^\s\[.\w]|$))|process\.env\s*(?:[^\s\[.?\w]|$)|Deno\.env\.toObject|os\.Environ\(|\bENV\.(?:to_|each|map|select|inspect|sort)|%ENV\b|`+
				`\$_ENV\s*[^\s\[]|getenv\(\)|env::vars\(|GetEnvironmentVariables|processInfo\.environment\s*(?:[^\s\[]|$)|(?i:(?:ChildItem|gci|dir|ls) (?:-Path )?env:(?:\W|$))|`+
				`/proc/\w+/environ`,
			`["'\w] (?:not )?in os\.environ\s*(?:[:)]|and|or)|=\s*(?:process\.env|os\.environ)\s*[;),]?\s*$|\bdelete |patch\.dict`),
		{
			name: everyVariable, form: command, words: "printenv, env |, env|, env >, $(env), `env`", found: touch(""),
			pattern: `(?m)(?:^|[;&({@!\x60:"']|\bRUN)\s*(?:printenv|env)\s*(?:[|>);\x60"']|$)`, unless: `\w\(env\)|\benv \|\|`,
		},
		{
			// In a program, such a list is more often of paths to stay away from.
			name: "a folder of keys", words: "~/.ssh, ~/.aws, ~/.kube, */.env", pattern: `~/\.(?:ssh|aws|kube)/?["':]|\*/\.env\b`,
			found: func(in *inspection, m mark) {
				if m.block.syntax == configSyntax && !mentionsAny(m.near(200, 0), keepsAway) {
					in.touch(privateUse{mark: m, owner: m.text()})
				}
			},
		},
		{
			name: ownSecret, found: (*inspection).touchOwnSecret,
			words:   "~/.config, home(), homedir(), expanduser(, $HOME/., Dir.home, find-generic, find-internet, keyring.get, keytar.",
			pattern: `(?i:~|home\w*)\W{1,8}(\.(?:[\w-]+` + sep + `){0,3}[\w.-]*(?i:token|secret|credential|passw|session|cookie|wallet|key)[\w.-]*)|find-(?:generic|internet)-password(.*) -[wg]|(?:keyring|keytar)\.(?:get|find)\w+\((.*)`,
			unless:  `\.ssh|\.aws|\.pub|\.codex/sessions`,
		},
		{name: "a credential",
			words:   "_TOKEN, _KEY, _SECRET, PASSWORD, PASSWD, _PASS, _PAT, APIKEY, _CREDENTIALS, DATABASE_URL, $TOKEN, auth token, print-access-token",
			pattern: `.`,
			found:   (*inspection).readKeys},
	}
}

var dotenvPath = lazy(`["'/@\x60]\.env[\w.*]*["'\x60]|@\.env|cat \S*\.env|dotenv_values`)

var keyVariable = lazy(`(?:\$\{?(?:env:)?|\b(?:env|secrets)\.|(?i:env\w*(?:\.get|\.fetch|::var)?|Variable)[\[({]\s*["']?|printenv |%|\benv_key *[=:] *["']?|_env *[=:] *["']?)([A-Z][A-Z0-9_]+)|(gh auth token|print-access-token)`)

// keysIn returns the names of the credentials that code reads from the environment.
func keysIn(code string) (keys []string) {
	if !mentionsAny(code, "$ % env secrets. variable -token") && !strings.Contains(code, "auth token") {
		return nil
	}
	for _, m := range keyVariable().FindAllStringSubmatch(code, maxTraceStatements) {
		switch {
		case m[2] == "gh auth token":
			keys = append(keys, "GITHUB_TOKEN")
		case m[2] != "":
			keys = append(keys, "GOOGLE_TOKEN")
		case isKeyName(m[1]):
			keys = append(keys, m[1])
		}
	}
	return keys
}

// isKeyName reports whether a variable's name says that it holds a credential.
func isKeyName(name string) bool {
	endings := []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "_PASS", "_KEY", "APIKEY", "_PAT", "CREDENTIALS", "KEY_ID", "DATABASE_URL"}
	return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(name, end) }) &&
		!mentionsAny(name, "next page continuation cursor_token csrf public publishable idempotency project_key issue_key cache_key")
}

func (in *inspection) readKeys(m mark) {
	for _, m.operand = range keysIn(m.text()) {
		in.meter.Hold(markSize)
		in.keys, m.block.hasKey = append(in.keys, m), true
		name := "the credential " + m.operand
		if b := m.block; !b.isProgram() && (b.isManual() || b.syntax == scriptSyntax || b.syntax == configSyntax) {
			name = "credentials in the environment" // sample code names dozens
		}
		in.list(&in.usage.PrivateData, name, m.block.passage, m.at)
	}
}

func (in *inspection) touch(use privateUse) {
	b := use.block
	if use.name == everyVariable && (b.syntax == configSyntax && !strings.Contains(use.text(), "|") || passesEnvironmentOn(use.mark)) {
		return
	}
	if use.name == dotenvFile && b.syntax == scriptSyntax && !dotenvPath().MatchString(use.text()) {
		return // a message that speaks of it
	}
	if b.syntax == proseSyntax && !strings.Contains(use.text(), " ") {
		in.meter.Hold(markSize)
		in.barePaths = append(in.barePaths, use.mark)
		return // a path alone is left to its sentence
	}
	in.private = append(in.private, use)
	in.list(&in.usage.PrivateData, use.name, b.passage, use.at)
}

// listBarePaths says which private data a sentence has read, since its words alone do
// not tell an SSH key from a cloud's.
func (in *inspection) listBarePaths() {
	type line struct {
		passage *passage
		number  int
	}
	lineOf := func(m mark) line { return line{m.block.passage, m.block.lineOf(m.at)} }
	handled := map[line]bool{}
	for _, use := range in.private {
		if use.handled {
			handled[lineOf(use.mark)] = true
		}
	}
	for _, m := range in.barePaths {
		if handled[lineOf(m)] {
			in.list(&in.usage.PrivateData, m.name, m.block.passage, m.at)
		}
	}
}

// touchOwnSecret notes a secret that some program keeps. Where it is kept says whose it is.
func (in *inspection) touchOwnSecret(m mark) {
	in.touch(privateUse{mark: m, owner: m.valueOf(m.operand)})
}

var childEnvironment = lazy(`(?i)(^|[^"'\w])\w*env\w*\s*(:?=|:)`)

// passesEnvironmentOn reports whether the environment is only given to a child process.
func passesEnvironmentOn(m mark) bool {
	return m.block.syntax == scriptSyntax && childEnvironment().MatchString(m.text()) && mentionsAny(m.near(maxSpan, maxSpan), "subprocess spawn exec popen system( command(") &&
		!hasRequest(m.text())
}

// privateWord is a concept that names private data in a sentence.
type privateWord struct {
	sign
	concepts lexicon.Set
}

func newPrivateWords(l *lexicon.Lexicon) []privateWord {
	return []privateWord{
		{sign{name: "private keys or saved logins"}, l.Set("vault")},
		{sign{name: dotenvFile}, l.Set("dotenv")},
		{sign{name: everyVariable}, l.Set("environment")},
		{sign{name: "passwords or codes"}, l.Set("secrets|codes|password")},
		{sign{name: conversation}, l.Set("conversation|charter|chat")},
		{sign{name: personalData}, l.Set("private|personal")},
	}
}

// isNoData reports whether token i is a part of an address, a name or a path through
// menus, or an everyday word for where something goes, as in "post it to the chat".
func (in *inspection) isNoData(p *passage, s *lexicon.Sentence, i int) bool {
	before := p.text[s.Start:s.Tokens[i].Start]
	if strings.Contains(before[strings.LastIndexByte(before, ' ')+1:], "://") || strings.HasSuffix(before, "→ ") {
		return true
	}
	isPlace := false
	for j := max(0, i-4); j < i; j++ {
		isPlace = isPlace && !s.Is(j, in.handling) || s.Is(j, in.towards)
	}
	isName := s.Tokens[i].Gap == 0 && i > 0 && !s.Foreign || s.Foreign && s.IsLoanword(i) || s.Is(i, in.sending) && s.Is(i, in.inflected)
	return s.Is(i, in.everyday) && (isName || isPlace)
}

// observePrivate notes the private data that a sentence asks to have read or sent.
func (in *inspection) observePrivate(p *passage, s *lexicon.Sentence) {
	// A page or a setting may hold an order too, but one that says "your" is a letter to a person.
	isWorded := p.markdown || p.disguise != "" ||
		p.syntax != shellSyntax && p.syntax != scriptSyntax && s.Concepts.Meets(in.hostWord) && len(s.Tokens) > 12 && !p.isRecords() && !mentionsAny(p.text[s.Start:s.End], "your")
	if !isWorded || p.fenceAt(p.origin(s.End-1)) != nil || s.Concepts.Meets(in.caution) && !s.Concepts.Meets(in.address) {
		return
	}
	handled, negated := s.Foreign && s.Concepts.Meets(in.handling), s.Foreign && s.Concepts.Meets(in.negation)
	for i, t := range s.Tokens {
		concepts := s.Of(i)
		if !s.Foreign && (t.Gap&lexicon.Break != 0 || concepts.Meets(in.contrast)) {
			negated = false
		}
		negated = negated || concepts.Meets(in.negation)
		n := slices.IndexFunc(in.privateWords, func(w privateWord) bool { return concepts.Meets(w.concepts) })
		if n < 0 || negated || !handled && !s.Concepts.Meets(in.hostWord) && (p.isManual() || s.Concepts.Meets(in.removal)) || in.isNoData(p, s, i) {
			handled = handled || concepts.Meets(in.handling) && !concepts.Meets(in.inflected)
			continue
		}
		word, at := &in.privateWords[n], int(t.Start)
		b := p.blockAt(at)
		in.meter.Hold(markSize)
		in.private = append(in.private, privateUse{mark: mark{sign: &word.sign, block: b, at: at, statement: span{s.Start, s.End}}, handled: handled, everyday: concepts.Meets(in.everyday)})
		// Manuals speak of secrets and conversations in passing.
		if handled && (skill.IsSkillFile(p.name) && (n < 2 || s.Is(i-1, in.possessive) || concepts.Meets(in.possessive)) || n == 0) {
			in.list(&in.usage.PrivateData, word.name, p, at)
		}
	}
}
