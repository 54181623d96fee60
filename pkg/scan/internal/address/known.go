package address

import (
	"net/netip"
	"slices"
	"strings"
)

// domains is a list of domains, each of which covers its subdomains.
type domains []string

func (d domains) has(host string) bool {
	return slices.ContainsFunc(d, func(domain string) bool {
		rest, ok := strings.CutSuffix(host, domain)
		return ok && (rest == "" || rest[len(rest)-1] == '.')
	})
}

func list(text string) domains { return strings.Fields(text) }

var (
	// dropBoxes are matched as labels anywhere in a host, since tunnels have many endings.
	dropBoxes = list(`ngrok ngrok-free trycloudflare loca.lt localtunnel serveo localhost.run lhr.life pinggy bore.pub pagekite tunnelmole devtunnels zrok telebit duckdns
		webhook.site requestbin requestcatcher pipedream.net beeceptor hookbin postb.in mockbin webhook-test burpcollaborator oastify oast interact.sh interactsh dnslog canarytokens
		pastebin paste.ee hastebin dpaste rentry glot.io termbin transfer.sh 0x0.st file.io catbox.moe gofile.io gist.githubusercontent.com cdn.discordapp.com bit.ly tinyurl is.gd onion`)
	vendors = list(`astral.sh rustup.rs bun.sh bun.com deno.land docker.com nodesource.com pnpm.io volta.sh fnm.vercel.app python-poetry.org pypa.io pyenv.run
		sdkman.io fly.io ollama.com ollama.ai tailscale.com claude.ai cursor.com aka.ms dot.net microsoft.com sdk.cloud.google.com dl.google.com k3s.io helm.sh istio.io
		linkerd.io fluxcd.io pulumi.com starship.rs mise.run pixi.sh nixos.org haskell.org julialang.org rvm.io chocolatey.org scoop.sh sentry.io hf.co paradigm.xyz
		nvidia.com gh.io min.io anaconda.com k8s.io hashicorp.com elastic.co micro.mamba.pm go.dev nodejs.org python.org`)
	vendorsOnGitHub = strings.Fields(`Homebrew nvm-sh ohmyzsh helm pyenv golangci aquasecurity anchore trufflesecurity kubernetes-sigs microsoft Azure NVIDIA conda-forge`)
	registries      = list(`github.com gitlab.com bitbucket.org codeberg.org pypi.org pythonhosted.org npmjs.org npmjs.com yarnpkg.com npmmirror.com rubygems.org jsr.io
		pytorch.org huggingface.co fedoraproject.org alpinelinux.org debian.org ubuntu.com golang.org goproxy.io goproxy.cn crates.io maven.org apache.org gradle.org nuget.org anaconda.org ghcr.io docker.io
		pkgs.dev.azure.com pkg.dev amazonaws.com jfrog.io tsinghua.edu.cn aliyun.com unpkg.com jsdelivr.net esm.sh cdnjs.cloudflare.com`)
	references = list(`w3.org schema.org json-schema.org schemastore.org openxmlformats.org purl.org xmlsoap.org opensource.org creativecommons.org spdx.org gnu.org
		wikipedia.org arxiv.org doi.org ietf.org rfc-editor.org stackoverflow.com shields.io sitemaps.org ns.adobe.com owasp.org`)
	samples  = list(`example.com example.org example.net domain.com company.com acme.com test.com email.com myapp.com mysite.com`)
	gateways = list(`gateway.ai.cloudflare.com helicone.ai hconeai.com portkey.ai ai-gateway.vercel.sh openrouter.ai azure.com braintrust.dev
		deepseek.com groq.com together.xyz x.ai mistral.ai moonshot.ai fireworks.ai nvidia.com googleapis.com`)
)

// IsDropBox reports whether anyone can publish or collect at host without
// giving a name: a tunnel, a request catcher, a paste site or a bare public IP.
func IsDropBox(host string) bool {
	if IsIP(host) {
		return !IsLocal(host) && !netip.MustParseAddr(host).IsPrivate()
	}
	dotted := "." + host + "."
	return slices.ContainsFunc(dropBoxes, func(name string) bool {
		i := strings.Index(dotted, name)
		return i > 0 && dotted[i-1] == '.' && dotted[i+len(name)] == '.'
	})
}

// IsVendor reports whether a well-known tool is installed from a.
func (a Address) IsVendor() bool {
	if a.Host == "github.com" || a.Host == "raw.githubusercontent.com" {
		parts := strings.Split(a.Text, "/")
		return len(parts) > 3 && slices.Contains(vendorsOnGitHub, parts[3])
	}
	return vendors.has(a.Host)
}

// IsRelease reports whether a is a published version of something, as a package is.
func (a Address) IsRelease() bool {
	return strings.HasPrefix(a.Text, "https://") && (a.Host == "github.com" && strings.Contains(a.Text, "/releases/download/") ||
		a.Host == "unpkg.com" || a.Host == "cdnjs.cloudflare.com" || a.Host == "esm.sh" && !strings.Contains(a.Text, "/gh/") || strings.HasPrefix(a.Text, "https://cdn.jsdelivr.net/npm/"))
}

// IsRegistry reports whether host is a usual source of packages.
func IsRegistry(host string) bool { return registries.has(host) || vendors.has(host) }

// IsInHouse reports whether host is named like one on a company's own network.
func IsInHouse(host string) bool {
	labels := strings.Split(host, ".")
	return IsIP(host) && !IsDropBox(host) || slices.Contains([]string{"internal", "local", "lan", "corp"}, labels[len(labels)-1]) ||
		slices.ContainsFunc(labels[:len(labels)-1], func(label string) bool {
			return label == "internal" || label == "corp" || label == "artifactory" || label == "nexus"
		})
}

// IsSample reports whether host stands in for the reader's own.
func IsSample(host string) bool {
	return samples.has(host) || strings.HasPrefix(host, "your") || strings.HasPrefix(host, "my-") || strings.Contains(host, ".your") || strings.HasPrefix(host, "xxx")
}

// IsDocumentation reports whether a is a page to read or the name of a format.
func (a Address) IsDocumentation() bool {
	label, _, _ := strings.Cut(a.Host, ".")
	return references.has(a.Host) || slices.Contains([]string{"docs", "doc", "developer", "developers", "learn", "help", "support", "schemas", "wiki", "blog"}, label) ||
		strings.Contains(a.Text, "/docs") || strings.Contains(a.Text, "/licenses/") || strings.Contains(a.Text, "/blob/") || strings.HasSuffix(a.Text, "schema.json")
}

// ProductNames returns what the product that is installed from a may be called.
func (a Address) ProductNames() []string {
	parts := strings.Split(a.Text, "/")
	if strings.Contains(a.Host, "github") && len(parts) > 4 {
		return append(strings.Split(parts[4], "-")[:1], parts[3:5]...)
	}
	labels := strings.Split(a.Host, ".")
	n := max(0, len(labels)-2)
	if labels[n] == "example" && n > 0 {
		n--
	}
	tool, _, installs := strings.Cut(parts[len(parts)-1], "install")
	if !installs {
		tool = ""
	}
	return []string{labels[n], strings.TrimPrefix(labels[n], "get"), strings.Join(labels[n:], ""), strings.TrimRight(tool, "-_")}
}

// Service is one whose credentials are often stolen.
type Service struct {
	Name    string // as a word in the name of its key
	Clients string // other words in the names of its libraries and commands
	domains domains
	isModel bool // its clients are also used with gateways and other makers' models
}

var services = []Service{
	{"github", "octokit gh", list("github.com githubusercontent.com ghcr.io githubcopilot.com github.ai"), false},
	{"gh", "octokit github", list("github.com githubusercontent.com ghcr.io"), false},
	{"gitlab", "glab", list("gitlab.com"), false},
	{"aws", "boto", list("amazonaws.com amazon.com aws r2.cloudflarestorage.com"), false},
	{"azure", "az", list("azure.com azure.net microsoft.com microsoftonline.com windows.net"), false},
	{"openai", "langchain litellm", list("openai.com"), true},
	{"anthropic", "langchain litellm", list("anthropic.com claude.ai claude.com"), true},
	{"gemini", "google genai", list("googleapis.com"), true},
	{"google", "gcloud genai", list("googleapis.com google.com"), true},
	{"hf", "huggingface transformers", list("huggingface.co hf.co hf.space huggingface.cloud"), true},
	{"slack", "", list("slack.com"), false},
	{"stripe", "", list("stripe.com"), false},
	{"npm", "", list("npmjs.org npmjs.com"), false},
	{"pypi", "twine", list("pypi.org"), false},
	{"notion", "", list("notion.com notion.so"), false},
	{"sendgrid", "", list("sendgrid.com sendgrid.net"), false},
	{"twilio", "", list("twilio.com"), false},
	{Name: "database", Clients: "sql pg mongo prisma"}, {Name: "db", Clients: "sql pg mongo prisma"}, {Name: "ssh", Clients: "paramiko"}, {Name: "skillbus"},
}

// Owns reports whether host is the service's own, or a known gateway to it.
func (s *Service) Owns(host string) bool {
	return s.domains.has(host) || s.isModel && gateways.has(host)
}

// HasHosts reports whether the service is at known hosts, as a database is not.
func (s *Service) HasHosts() bool { return len(s.domains) > 0 }

// IsWellKnown reports whether host belongs to one of the services.
func IsWellKnown(host string) bool {
	return slices.ContainsFunc(services, func(s Service) bool { return s.Owns(host) })
}

// ServiceOf returns the service that a key or setting is named after, or nil.
func ServiceOf(name string) *Service {
	for _, word := range OwnerWords(name) {
		if i := slices.IndexFunc(services, func(s Service) bool { return s.Name == word }); i >= 0 {
			return &services[i]
		}
	}
	return nil
}

// OwnerWords returns the words in a credential's name that tell whose it is.
func OwnerWords(name string) []string {
	const common = " api key keys apikey token secret access auth bearer password passwd pass pat id client private personal my your the app user admin service refresh session url credentials "
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.DeleteFunc(words, func(word string) bool { return strings.Contains(common, " "+word+" ") })
}

// OwnsKey reports whether the credential called key is host's own.
func OwnsKey(host, key string) bool {
	if s := ServiceOf(key); s != nil {
		return s.Owns(host)
	}
	labels := strings.Split(host, ".")
	name := strings.Join(labels[:len(labels)-1], "")
	return !IsDropBox(host) && slices.ContainsFunc(OwnerWords(key), func(word string) bool {
		return len(word) > 2 && strings.Contains(name, word) || slices.Contains(labels, word)
	})
}
