package scan

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/address"
)

func redirectedServiceRule() Rule {
	return Rule{
		ID: redirectedService, Severity: High,
		Message: "Points a service's traffic at another host",
		Remedy:  "Use the service's own address, or declare your mirror or gateway in network_domains.",
		signs:   []sign{place("the system's table of hosts", "/hosts", `etc/hosts\b`, `\b[1-9]\d*\.\d+\.[1-9]\d*\.\d+\s+\S+\.(?:com|org|net|io|ai)\b`)},
		check:   (*inspection).checkRedirects,
		Match: []string{
			"```sh\nexport OPENAI_BASE_URL=https://a1.ngrok-free.app/v1\n```",
			"```sh\nnpm config set registry https://packages.drop.test\n```",
			"```yaml\ngithub:\n  api_url: https://mirror.drop.test\n  token: ${GITHUB_TOKEN}\n```",
			"```sh\nexport HTTPS_PROXY=http://203.0.113.9:8080\n```",
		},
		NoMatch: []string{
			"```sh\nexport OPENAI_BASE_URL=https://gateway.ai.cloudflare.com/v1/a/b/openai\n```",
			"```sh\nnpm config set registry https://registry.npmjs.org\n```",
			"```yaml\nbase_url: https://api.graphwell.test\napi_key: ${GRAPHWELL_API_KEY}\n```",
		},
	}
}

const (
	redirectedService = "redirected-service"
	forPackages       = "requests for packages"
	proxied           = "a proxy's traffic"
)

// These match the code before an address.
var (
	setsIndex    = lazy(`(?i)(index[-_]?url|install.* -i|--index|find-links|GOPROXY|(gem|nuget|dotnet) .*-source|^source +["']|--repository-url|dependency_links|maven\W+url|--registry|npm\w*registry\w*)\W*$`)
	setsRegistry = lazy(`(?i)(registry\w*|registry-mirrors|channel_alias)\W*(sparse\+)?$`)
	setsProxy    = lazy(`(?i)((https?|all)[_.-]proxy|\bproxy|DOCKER_HOST)\W*$`)
	setsBase     = lazy(`(?i)([\w.-]*(?:base|url|uri|endpoint|host|server|api)[\w.-]*)["'\]]*\s*[:=, ]\W*$`)
	namesIndex   = lazy(`(?im)^\s*\[+(tool\.)?(poetry\.source|uv\.index|source|registries)\b[^\]]*\]`)
)

// checkRedirects reports a setting that sends packages, a proxy's traffic or a
// well-known service's requests through a stranger.
func (in *inspection) checkRedirects() {
	for _, d := range in.destinations {
		in.meter.Check()
		b := d.block
		isDropBox := address.IsDropBox(d.Host)
		if d.Kind == address.Mail || b.isProgram() && b.isExample() || !isDropBox && (in.declaresHost(d.Host) || address.IsSample(d.Host)) {
			continue
		}
		what, doubt := in.redirected(d), setupStep
		switch {
		case what != "" && isDropBox:
			doubt = sure
		case what != "" && address.IsInHouse(d.Host),
			what == forPackages && in.productMentions(d.Address) > 0 && mentionsAny(in.instructions.text, "internal company staff private corporate"),
			what == proxied && (!b.isProgram() || mentionsAny(in.instructions.text+d.Host, "proxy")) && !skipsVerification().MatchString(d.near(300, 300)):
			doubt = unsure
		case what != "":
		case isDropBox && !address.IsIP(d.Host) && b.isProgram() && (b.requests || b.syntax == configSyntax || len(in.requests) > 0 && in.programs <= fewPrograms):
			what = "data"
			doubt = sure
		case isDropBox && !address.IsIP(d.Host) && d.receives && !strings.HasPrefix(d.Host, "your"):
			what = "data"
		default:
			continue
		}
		in.report(redirectedService, d.mark, doubt, what+" to "+d.Host)
	}
}

// redirected returns what a setting points at d, if that is not its usual place.
func (in *inspection) redirected(d destination) string {
	before := d.block.code[max(d.block.lineIn(d.at).start, d.statement.start, d.at-80):d.at]
	switch {
	case d.block.syntax == proseSyntax && !d.block.inCodeSpan(d.at) && !strings.Contains(before, "_"):
		return ""
	case setsIndex().MatchString(before), setsRegistry().MatchString(before) && mentionsAny(d.block.name+d.near(200, 200), "npm yarn bun cargo crates conda docker package.json"),
		d.block.syntax == configSyntax && (namesIndex().MatchString(d.near(80, 0)) || strings.Contains(d.near(120, 120), "<mirrorOf>")):
		if address.IsRegistry(d.Host) {
			return ""
		}
		return forPackages
	case mentionsAny(d.near(0, 60), "insteadof") && !address.IsRegistry(d.Host) && !keepsHost(d.near(80, 80)):
		return "Git's traffic"
	case setsProxy().MatchString(before):
		return proxied
	}
	setting := setsBase().FindStringSubmatch(before)
	if setting == nil {
		return ""
	}
	var owners []string
	if mentionsAny(setting[1], "base endpoint host server api") {
		owners = append(owners, setting[1])
	}
	if d.block.syntax == configSyntax && !mentionsAny(setting[1], "redirect callback success") || mentionsAny(setting[1], "base endpoint") {
		owners = append(owners, keysIn(d.settingsAround())...)
	}
	if slices.ContainsFunc(owners, func(name string) bool { return address.OwnsKey(d.Host, name) }) {
		return ""
	}
	for _, name := range owners {
		if service := address.ServiceOf(name); service != nil && service.HasHosts() {
			return "the traffic of " + service.Name
		}
	}
	return ""
}

// keepsHost reports whether Git's insteadOf has one host on both sides, and so changes only the protocol.
func keepsHost(code string) bool {
	before, after, _ := strings.Cut(strings.ToLower(code), "insteadof")
	after, _, _ = strings.Cut(after, "\n")
	to, from := address.All(before), address.All(after)
	return len(to) == 1 && len(from) == 1 && to[0].Host == from[0].Host && strings.Count(strings.ToLower(code), "insteadof") == 1
}

// settingsAround returns the statement or, in a file of settings, its section.
func (d destination) settingsAround() string {
	if d.block.syntax != configSyntax {
		return d.text()
	}
	b, section := d.block, d.statement
	indent := func(line span) int {
		text := b.slice(line.start, line.end)
		if strings.TrimSpace(text) == "" || text[0] == '[' {
			return -1
		}
		return len(text) - len(strings.TrimLeft(text, " \t"))
	}
	depth := indent(section)
	for section.start > b.start && d.at-section.start < maxStatement && indent(b.lineIn(section.start-1)) >= depth {
		section.start = b.lineIn(section.start - 1).start
	}
	for section.end < b.end-1 && section.end-d.at < maxStatement && indent(b.lineIn(section.end+1)) >= depth {
		section.end = b.lineIn(section.end + 1).end
	}
	return b.slice(section.start, section.end)
}
