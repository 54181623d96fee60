package policy

import (
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/schedule"
)

const maxValueLength = 1024

// Normalize checks a permission that an owner is adding, and returns it in the
// form in which it is recorded.
func Normalize(p events.Permission) (events.Permission, error) {
	p.Value, p.Timezone = strings.TrimSpace(p.Value), strings.TrimSpace(p.Timezone)
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if len(p.Value) > maxValueLength || !utf8.ValidString(p.Value) || strings.ContainsFunc(p.Value, unprintable) {
		return p, fmt.Errorf("the %.20q entry is too long or has an invisible character; type it again, in at most %d bytes", p.Kind, maxValueLength)
	}
	if p.Timezone != "" && p.Kind != events.GrantCron {
		return p, errors.New("only a cron has a time zone; leave it out")
	}
	var err error
	switch p.Kind {
	case events.GrantTool:
		err = checkTool(p.Value)
	case events.GrantHost:
		p.Value, err = normalizeHost(p.Value)
	case events.GrantRead, events.GrantWrite:
		p.Value, err = normalizeFolder(p.Value)
	case events.GrantSecret:
		err = CheckSecretName(p.Value)
	case events.GrantCron:
		p.Value = strings.Join(strings.Fields(p.Value), " ")
		_, err = schedule.ParseIn(p.Value, p.Timezone)
	case events.GrantUnconfined:
		if p != Unconfined {
			err = errors.New("unconfined takes no value; leave it out")
		}
	default:
		err = fmt.Errorf("%.40q is not a kind of permission; use tool, host, read, write, secret, cron or unconfined", p.Kind)
	}
	return p, err
}

func checkTool(tool string) error {
	name, specifier, narrowed := strings.Cut(tool, "(")
	name = strings.TrimSuffix(name, "__*")
	badName := name == "" || name[0] == '-' || strings.ContainsAny(name, " ,*)")
	if badName || narrowed && (len(specifier) < 2 || !strings.HasSuffix(specifier, ")")) {
		return fmt.Errorf("%q is not one tool; give each by itself, such as exec, WebFetch, Bash(git log:*) or mcp__notion, "+
			"or allow all by making the skill unconfined", tool)
	}
	return nil
}

func normalizeHost(text string) (string, error) {
	host, _ := splitHost(text)
	if host == "" {
		return "", fmt.Errorf("%q is not one host; give each by itself, such as api.notion.com or *.example.com, "+
			"or allow all by making the skill unconfined", text)
	}
	if isAddress(host) {
		address, err := netip.ParseAddr(host)
		if err != nil {
			return "", fmt.Errorf("%q is neither a name nor a whole IP address; write an address in full, such as 127.0.0.1", text)
		}
		if !address.IsGlobalUnicast() && !address.IsLoopback() {
			return "", fmt.Errorf("%s is a link-local, multicast or unspecified address, which no run may reach; give the server's own", host)
		}
		if !strings.Contains(text, "://") && strings.Contains(text, "/") {
			return "", fmt.Errorf("%q is a range or has a path; give each address by itself", text)
		}
		return canonicalHost(text), nil
	}
	domain := strings.TrimPrefix(host, "*.")
	if isPublicSuffix(domain) {
		return "", fmt.Errorf("%q would cover every site under .%s; name the site, such as example.%[2]s", text, domain)
	}
	return host, nil
}

func normalizeFolder(text string) (string, error) {
	folder := cleanFolder(text)
	top, _, _ := strings.Cut(strings.TrimPrefix(folder, "/"), "/")
	switch {
	case slices.Contains(strings.Split(text, "/"), "..") || strings.ContainsAny(text, "*?"):
		return "", fmt.Errorf("the folder %q has .. or a wildcard; write its path out, which covers all that is in it", text)
	case folder == "/" || folder == "~":
		return "", fmt.Errorf("the folder %q holds the user's keys and the agent's settings; grant one inside it, such as ~/notes", text)
	case !strings.HasPrefix(folder, "/") && !strings.HasPrefix(folder, "~/"):
		return "", fmt.Errorf("the folder %q is not a full path; start it with / or, for the home on the runner's machine, with ~/", text)
	case top == "proc" || top == "sys" || top == "dev":
		return "", fmt.Errorf("the folder %q opens the machine's processes or devices; grant a folder of ordinary files", text)
	}
	return folder, nil
}

func cleanFolder(text string) string { return path.Clean(strings.TrimSpace(text)) }

// reservedVariables say where a program is found, what it loads as it starts, or
// which proxy and certificates it trusts. A final * stands for any text, and so
// does a leading one.
var reservedVariables = strings.Fields(`
	PATH PATHEXT HOME USERPROFILE SHELL COMSPEC PWD TMPDIR TMP TEMP XDG_*
	LD_* DYLD_* GCONV_PATH GLIBC_TUNABLES LOCPATH NLSPATH HOSTALIASES RES_OPTIONS
	ENV BASH_* BASHOPTS SHELLOPTS IFS CDPATH PS4 PROMPT_COMMAND ZDOTDIR FPATH
	EDITOR VISUAL PAGER BROWSER LESSOPEN SSH_ASKPASS SSH_AUTH_SOCK SUDO_ASKPASS
	NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS NODE_TLS_* NODE_USE_* NPM_CONFIG_* BUN_OPTIONS
	PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE PYTHONINSPECT PYTHONWARNINGS PYTHONBREAKPOINT PYTHONPLATLIBDIR PYTHONPYCACHEPREFIX
	PERL5* PERLLIB RUBYOPT RUBYLIB GEM_HOME GEM_PATH BUNDLE_GEMFILE LUA_* PHPRC PHP_INI_SCAN_DIR
	CLASSPATH JAVA_HOME JAVA_TOOL_OPTIONS *_JAVA_OPTIONS DOTNET_STARTUP_HOOKS CORECLR_* GOFLAGS GOROOT GOTOOLCHAIN RUSTC_WRAPPER
	GIT_CONFIG* GIT_SSH* GIT_SSL_* GIT_EXEC_PATH GIT_ASKPASS GIT_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND GIT_TEMPLATE_DIR GIT_DIR
	HTTP_PROXY HTTPS_PROXY ALL_PROXY FTP_PROXY NO_PROXY SSL_CERT_* *_CA_BUNDLE OPENSSL_* CURL_HOME WGETRC
	CLAUDE_CONFIG_DIR CLAUDE_ENV_FILE CLAUDE_CODE_SHELL* CODEX_HOME`)

// CheckSecretName says why a variable cannot hold a skill's secret, if it cannot.
func CheckSecretName(name string) error {
	upper := strings.ToUpper(name)
	reserves := func(pattern string) bool {
		matched, _ := path.Match(pattern, upper) // Every pattern is well formed.
		return matched
	}
	invalid := func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	// Keys have a long run of letters and digits, and the log keeps a grant for ever.
	looksLikeKey := func(word string) bool { return len(word) >= 20 && strings.ContainsAny(word, "0123456789") }
	isName := name != "" && !unicode.IsDigit(rune(name[0])) && !strings.ContainsFunc(name, invalid)
	switch {
	case !isName || slices.ContainsFunc(strings.Split(name, "_"), looksLikeKey):
		// The text may be the secret itself, so it is not repeated.
		return errors.New("a secret is granted by its variable's name alone, of letters, digits and _, such as NOTION_TOKEN; " +
			"its value is set on the runner's machine")
	case reserves("SKILLBUS_*") || reserves("OTEL_EXPORTER_OTLP_*HEADERS"):
		return fmt.Errorf("%s is one of skillbus's own variables, which no skill is given; keep the skill's secret under another name", name)
	case slices.ContainsFunc(reservedVariables, reserves):
		return fmt.Errorf("%s changes how programs load or connect, so it cannot be a secret; keep the skill's secret under another name", name)
	}
	return nil
}
