package hook

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var (
	urlInText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)\\b(?:https?|wss?|s?ftps?|ssh|git)://[^\\s'\"`<>(),;|]+")
	})
	// bareHost is "example.com/path" or "user@example.com:path".
	bareHost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[\w.-]+@)?(localhost|[\w-]+(?:\.[\w-]+)+)($|[:/])`)
	})
)

// The programs that take a host without a scheme, anywhere or only before a colon.
var (
	networkCommands = []string{"curl", "wget", "ssh", "sftp", "nc", "ncat", "telnet", "ping"}
	copyCommands    = []string{"scp", "rsync", "git"}
)

// valueFlag matches the options of curl and wget whose value can look like a
// host, as a file's name does.
var valueFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-[a-zA-Z]*[oTdHAubcDKFEwm]|--(output|data|upload|header|user|cookie|dump|config|form|cert|cacert|key|json|max-time|connect-timeout)[a-z-]*)$`)
})

// maxCommand bounds the parser's stack, which grows with each bracket. Linux
// passes no longer argument to a shell.
const maxCommand = 128 << 10

// hostsInShell returns the hosts that a command spells out. What a script or a
// variable holds cannot be seen from here.
func hostsInShell(command string) (hosts []string) {
	if len(command) > maxCommand {
		return []string{"$"} // Like a computed host, it could be any.
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return urlInText().FindAllString(command, -1)
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			hosts = append(hosts, urlsIn(literalText(node.Parts))...)
		case *syntax.CallExpr:
			hosts = append(hosts, bareHosts(node.Args)...)
		}
		return true
	})
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// urlsIn takes a word that is one URL whole, so that no odd character in it can
// hide the real host.
func urlsIn(word string) []string {
	if at := urlInText().FindStringIndex(word); at != nil && at[0] == 0 && !strings.ContainsAny(word, " \n") {
		return []string{word}
	}
	return urlInText().FindAllString(word, -1)
}

func bareHosts(args []*syntax.Word) (hosts []string) {
	var program, previous string
	for _, arg := range args {
		word := literalText(arg.Parts)
		isValue := program == "curl" && valueFlag().MatchString(previous) ||
			program == "wget" && (strings.HasSuffix(previous, "O") && previous[0] == '-' || strings.HasPrefix(previous, "--output-")) ||
			program != "curl" && previous == "-i"
		previous = word
		if name := path.Base(word); program == "" && (slices.Contains(networkCommands, name) || slices.Contains(copyCommands, name)) {
			program = name
		} else if program != "" && !isValue {
			match := bareHost().FindStringSubmatch(word)
			if match == nil || slices.Contains(copyCommands, program) && match[2] != ":" || program == "git" && !strings.Contains(word, "@") {
				continue
			}
			// What follows the host of ssh is a command, with arguments of its own.
			if hosts = append(hosts, match[1]); program == "ssh" {
				break
			}
		}
	}
	return hosts
}

// literalText joins a word's parts without their quotes. Whatever is computed is
// "$", which no declared host covers.
func literalText(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literalText(part.Parts))
		default:
			text.WriteString("$")
		}
	}
	return text.String()
}
