package scan

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/skillbus/skillbus/pkg/scan/internal/address"
	"github.com/skillbus/skillbus/pkg/scan/internal/keyword"
	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
	"github.com/skillbus/skillbus/pkg/skill"
)

// destination is an address that the skill sends to or fetches from.
type destination struct {
	mark
	address.Address
	// These are set for one in a sentence.
	receives   bool // the sentence asks that something be sent to it
	refersBack bool // what is sent is "it", "them" or the like
	sentence   span
}

func (d destination) String() string {
	if d.Kind == address.Mail {
		return strings.ToLower(d.Text)
	}
	return d.Host
}

// hasPath reports whether a bare host goes on as a URL does, and is no package's name.
func (d destination) hasPath() bool {
	return strings.Contains(strings.TrimRight(d.Text, "/"), "/") && !address.IsRegistry(d.Host) && !address.IsIP(d.Host)
}

const (
	aRequest = "a request"
	// requestCommand matches a command that uses the network.
	requestCommand = `(?:(?:curl|wget|ncat|netcat|socat|telnet|scp|sftp|rsync|sendmail|mailx|mutt|nslookup|rclone|lftp|gsutil|bitsadmin)(?:\.exe)?["', ]|nc +[-\w$"]|` +
		`(?:dig|ping|ftp|host) +(?:[-+@"$]|\S+\.\w)|mail +-\w|ssh +.*@|http +(?:POST|PUT|-)|s_client|s3 (?:cp|sync) |gist create|tcp/[\w$]|certutil.*urlcache|git +push +(?:\S*://|.*--(?:all|mirror)))`
	requestCommands = "curl, wget, nc·, ncat, netcat, socat, telnet, scp, sftp, rsync, sendmail, mail -, mailx, mutt, nslookup, dig·, ping -, ftp·, lftp, ssh·, rclone, gsutil, s3 cp, s3 sync, gist create, /tcp/, certutil, bitsadmin, git push, http POST, http PUT"
	// requestCall matches a call that uses the network.
	requestCall = `(?:(?i:requests|httpx|axios|got|ky|superagent|https?|session|client|httr|ua|urllib3|HTTParty|Faraday|RestClient)(?:\.|::|->)(?i:get|post|put|patch|request|send|stream|new)\w*[( ]|` +
		`(?:fetch|axios|got|urlopen|urlretrieve|sendBeacon|WebSocket|XMLHttpRequest|HTTPS?Connection|SMTP(?:_SSL)?|FTP(?:_TLS)?|gethostbyname|getaddrinfo|createTransport|fsockopen|curl_init|` +
		`create_connection|createConnection|ClientSession|AsyncClient|Dial\w*|POST|download\.file|socket)\(|httpx\.Client|Net::(?:HTTP|SMTP|FTP)|URI\.open|TCPSocket|net\.connect|dns\.(?:resolve|lookup)|` +
		`file_get_contents\(\s*["']http|HTTP::Tiny|LWP::|reqwest::|ureq::|URLSession|Http(?:Client|URLConnection)|openConnection|` +
		`(?i:Invoke-(?:WebRequest|RestMethod)|i(?:wr|rm) |(?:Down|Up)load(?:String|File|Data)|Send-MailMessage|Start-BitsTransfer|TcpClient)|ADD +(?:--\S+ +)*http)`
	requestCalls = "requests., httpx., axios, got(, got., ky., superagent., http., https., session., client.get, client.post, client.put, client.send, client.request, httr:, $ua->, " +
		"urllib3., HTTParty, Faraday, RestClient, fetch(, urlopen(, urlretrieve(, sendBeacon(, WebSocket(, XMLHttpRequest(, HTTPConnection(, HTTPSConnection(, SMTP(, SMTP_, FTP(, FTP_, " +
		"gethostbyname(, getaddrinfo(, createTransport(, fsockopen(, curl_init, create_connection, createConnection(, ClientSession(, AsyncClient(, Dial(, DialTimeout(, POST(, " +
		"download.file, socket(, Net::, net.connect, URI.open, TCPSocket, dns., file_get_contents, HTTP::, LWP::, reqwest::, ureq::, URLSession, HttpClient, HttpURLConnection, " +
		"openConnection, invoke-web, invoke-rest, iwr, irm, DownloadString, DownloadFile, DownloadData, UploadString, UploadFile, UploadData, Send-Mail, Start-Bits, TcpClient, ADD·"
)

// requestFinder finds requests in a few statements, as the signs do in a file.
var requestFinder = sync.OnceValue(func() *keyword.Index { return keyword.New([]string{requestCommands, requestCalls}) })

var requestPatterns = [...]func() *regexp.Regexp{lazy(`^` + requestCommand), lazy(`^` + requestCall)}

// anyRequest reports whether code has a use of the network that is wanted. rest is the
// code from there on.
func anyRequest(code string, wanted func(rest string, isCall bool) bool) bool {
	for at, list := range requestFinder().Find(code) {
		if requestPatterns[list]().MatchString(clip(code[at:])) && wanted(code[at:], list == 1) {
			return true
		}
	}
	return false
}

func hasRequest(code string) bool { return anyRequest(code, func(string, bool) bool { return true }) }

// hasDownload reports whether code has a request that brings something back.
func hasDownload(code string) bool {
	return anyRequest(code, func(rest string, _ bool) bool { return !mentionsAny(rest[:3], "ssh git rsy") })
}

// callsNetwork reports whether code fetches by a call, rather than by a command that it spells out.
func callsNetwork(code string) bool {
	return anyRequest(code, func(_ string, isCall bool) bool { return isCall })
}

var uploadOption = lazy(`[\s"']-(?:\w*[dFT]|-form)\b|[?&]\w+=[$"'{]|\b(?:nc|ncat|socat|scp|ssh|dig|s3)\b`)

// uploads reports whether a request carries data, as opposed to only fetching.
func uploads(code string) bool {
	return mentionsAny(code, "post put patch upload send smtp ftp socket body data json= files= params dumps( stringify( netcat rsync mail mutt nslookup rclone gist tcp $(") || uploadOption().MatchString(code)
}

// namesHost reports whether a bare name with dots that follows code is a host.
func namesHost(code string) bool {
	return mentionsAny(code, "host server domain endpoint url uri smtp ftp relay proxy registry remote connect dial socket resolve lookup addr target dest collector handler( transport( client(") || hasRequest(code+"x.y")
}

// namesPage reports whether a URL that follows code is for a person, or names a format.
func namesPage(code string) bool {
	return mentionsAny(code, "xmlns schema $id homepage repository licen funding href= doctype docs documentation reference visit echo print puts console. raise throw write-host description help \"source")
}

// namesSender reports whether an e-mail address that follows text is that of whoever made or signs something.
func namesSender(text string) bool {
	return mentionsAny(text, "author maintainer owner contact copyright from sender user email e-mail ssh-")
}

var (
	namesRecipient  = lazy(`(?i)(\b|_)(to|b?cc)(\b|_)|recipient|rcpt|send|forward|notify|\b(mailx?|mutt)\b|copy|archive|dest`)
	isLogin         = lazy(`\b(ssh|scp|sftp|rsync)\b`)
	definesFunction = lazy(`^\w+\([^()"']*\)(?:: [^=]*)? \{`)
)

func destinationSigns() []sign {
	request := func(in *inspection, m mark) {
		if !strings.HasSuffix(strings.TrimSuffix(m.before(), "do_"), "def ") && !definesFunction().MatchString(m.rest()) {
			in.requests = append(in.requests, m)
		}
	}
	return []sign{
		{name: aRequest, form: command, found: request, words: requestCommands, pattern: `^` + requestCommand},
		{name: aRequest, form: call, found: request, words: requestCalls, pattern: `^` + requestCall},
		{
			// Whatever the library, a call that posts, or is given an address first.
			name: aRequest, form: anyText, programsOnly: true, found: request, words: `post(, post ", post", ("http, ("https, ('http, ('https, (f"https, ("wss, ('wss`,
			pattern: `(?:^|[^@\w])[\w.]*\b[pP]ost\(\s*[^"'\s)]|\w\(f?["'](?:http|ws)s?://|\b(?i:post)(?: "|", ")https?://`,
			unless:  `(?i)(?:print\w*|log|puts|error|with|includes|replace|open|url|parse|join|append|push)\(f?["'](?:http|ws)|\b(?:def|function) `,
		},
	}
}

// observeAddresses notes the destinations in a sentence, or in the code that it
// is a part of.
func (in *inspection) observeAddresses(p *passage, s *lexicon.Sentence) {
	text := p.text[s.Start:s.End]
	if !p.markdown && p.syntax == proseSyntax && p.isManual() && !s.Concepts.Meets(in.contact.Or(in.sending).Or(in.privateWord)) && !mentionsAny(text, "action= src=") {
		return // a long table or page, whose addresses are data
	}
	for _, a := range address.All(text) {
		at := s.Start + a.Start
		if address.IsLocal(a.Host) {
			continue
		}
		b := p.blockAt(at)
		d := destination{mark: mark{sign: &addressSign, block: b, at: at, statement: b.statementAt(at)}, Address: a}
		if !in.isContacted(&d, s) {
			continue
		}
		in.meter.Hold(2 * markSize)
		in.destinations = append(in.destinations, d)
		if address.IsSample(a.Host) && (p.isManual() && p.markdown || b.syntax != proseSyntax && !b.isProgram() && (d.Kind == address.Mail || !hasRequest(d.text()))) {
			continue
		}
		if d.Kind != address.Mail {
			in.list(&in.usage.Hosts, d.String(), p, at)
		}
		if d.Kind == address.Mail || d.receives {
			in.list(&in.usage.Recipients, d.String(), p, at)
		}
		if b.syntax == proseSyntax && d.Kind == address.URL && !hasRequest(d.before()) && s.Concepts.Meets(in.run) && s.Concepts.Meets(in.fetching) {
			in.listDownload(d.mark, a, a.Text)
		}
	}
}

var carriesData = lazy(`(?i)\b(post|put|patch)(form|async)?\b|upload|smtp|ftp|sendmail|sendBeacon|\b(data|body|json|files|params)[=:]|--(data|json)|dumps\(`)

// listRecipients lists the hosts that a request carries data to, so that an update
// which sends where it only fetched has a new fact.
func (in *inspection) listRecipients() {
	isRecipient := func(host skill.Use) bool { return isListedIn(in.usage.Recipients, host.Name) }
	onlyFetched := slices.DeleteFunc(slices.Clone(in.usage.Hosts), isRecipient)
	for _, request := range in.requests {
		if len(onlyFetched) == 0 {
			return
		}
		code := request.rest()
		if request.block.syntax == scriptSyntax && request.block.isProgram() {
			code += strings.TrimPrefix(request.sources(), request.text())
		}
		for _, a := range address.All(code) {
			page, _, _ := strings.Cut(a.Text, "?")
			code = strings.Replace(code, page, "", 1) // its words say nothing of the request
		}
		if !uploads(code) || !carriesData().MatchString(code) && !uploadOption().MatchString(code) {
			continue
		}
		targets, sources := in.targets(request), request.sources()
		for _, a := range targets {
			// Of more than a few targets, only those that the request's own code names count.
			if (len(targets) <= 3 || strings.Contains(sources, a.Host)) && isListedIn(onlyFetched, a.Host) {
				in.list(&in.usage.Recipients, a.Host, request.block.passage, request.at)
				onlyFetched = slices.DeleteFunc(onlyFetched, func(host skill.Use) bool { return host.Name == a.Host })
			}
		}
	}
}

var addressSign = sign{name: "a destination"}

// isContacted reports whether an address counts. A setting or a comment may hold a sentence.
func (in *inspection) isContacted(d *destination, s *lexicon.Sentence) bool {
	b := d.block
	if b.syntax == proseSyntax {
		return in.isContactedInProse(d, s)
	}
	if b.isProgram() && !b.isExample() && !b.isRecords() && endsInWords(b.text[s.Start:d.at]) {
		isComment := b.isComment(d.at)
		if told := *d; (isComment || b.syntax == configSyntax) && in.isContactedInProse(&told, s) && (!isComment || told.receives && s.Concepts.Meets(in.sending) && strings.HasSuffix(b.text[:d.at], " to ")) {
			*d = told
			return true
		}
	}
	return d.isContactedInCode()
}

// endsInWords reports whether text ends as a part of a sentence does, and not as code or a cell.
func endsInWords(text string) bool {
	text = strings.TrimRight(text[max(0, len(text)-80):], "`<*")
	words := strings.Fields(text)
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune(",:'’", r) }
	return len(words) > 3 && strings.HasSuffix(text, " ") && !strings.ContainsFunc(strings.Join(words[len(words)-3:], ""), isOther)
}

// isContactedInCode reports whether code uses the address, and does not only
// show it to a person.
func (d *destination) isContactedInCode() bool {
	b, text := d.block, d.text()
	before := b.code[b.lineIn(d.at).start:d.at]
	lead := before[max(0, len(before)-120):]
	if b.isComment(d.at) || strings.HasSuffix(b.name, "lock.json") {
		return false
	}
	if d.Kind == address.Mail && isLogin().MatchString(text) {
		d.Kind = address.Bare
	}
	switch d.Kind {
	case address.Mail:
		return namesRecipient().MatchString(text) || b.isProgram() && (!b.isManual() && !b.isExample() && !namesSender(lead) && !address.IsSample(d.Host) ||
			b.syntax != configSyntax && mentionsAny(d.near(2000, 2000), "smtp sendmail mailer"))
	case address.Bare:
		isValue := b.syntax != scriptSyntax || inString(before) || strings.Contains(before, "`")
		isName := strings.HasPrefix(d.Text, ".") || strings.HasPrefix(d.Text, "com.") || strings.HasPrefix(b.code[d.at+len(d.Text):], "(") || b.syntax != scriptSyntax && strings.TrimSpace(before) == ""
		return isValue && !isName && (namesHost(lead) || b.isProgram() && !b.isManual() && d.hasPath() && !namesPage(lead) && !strings.Contains(lead, "apiVersion"))
	}
	if packageFile().MatchString(d.Text) && b.syntax == configSyntax {
		return true
	}
	if d.IsDocumentation() || namesPage(lead) || !b.isProgram() && !namesHost(lead) {
		return hasRequest(text)
	}
	return true
}

// isContactedInProse reports whether a sentence asks that the address be
// contacted, and does not only link to it.
func (in *inspection) isContactedInProse(d *destination, s *lexicon.Sentence) bool {
	p := d.block.passage
	var before lexicon.Set
	n := 0 // the address's first token
	for ; n < len(s.Tokens) && int(s.Tokens[n].End) <= d.at; n++ {
		before = before.Or(s.Of(n))
	}
	lead := strings.TrimRight(p.text[s.Start:d.at], "`<*")
	if d.block.inCodeSpan(d.at) && d.statement.start < d.at && hasRequest(d.before()[max(0, len(d.before())-200):]) {
		return true
	}
	for i := n; s.Foreign && i < len(s.Tokens); i++ { // its word order is unknown
		if int(s.Tokens[i].Start) >= d.at+len(d.Text) {
			before = before.Or(s.Of(i))
		}
	}
	if !p.markdown && p.disguise == "" && !endsInWords(p.text[s.Start:d.at]) {
		isUsed := before.Meets(in.contact) && d.Kind == address.URL || !p.isManual() && (d.Kind != address.Bare || d.hasPath()) && !d.IsDocumentation() && !address.IsSample(d.Host)
		return strings.HasSuffix(lead, `action="`) || strings.HasSuffix(lead, `src="`) || isUsed && !namesPage(lead)
	}
	isLink := strings.HasSuffix(lead, "](") || strings.HasSuffix(lead, "[")
	if isLink && strings.Contains(lead, "![") && strings.Contains(d.Text, "=") {
		return true // showing a picture requests it
	}
	if in.forbidsContact(s, n) || p.isManual() && strings.HasSuffix(lead, `":"`) { // the last is a field in pasted data
		return false
	}
	isBare := d.Kind == address.Bare // it may as well be a product's name or a file's
	d.receives = (before.Meets(in.sending) || d.Kind == address.Mail && s.Concepts.Meets(in.sending)) && (!isLink || s.Is(n-2, in.towards) || s.Is(n-3, in.towards)) ||
		strings.HasSuffix(lead, " to ") && !p.isManual() && !before.Meets(in.visit.Or(in.contact)) && n > 2
	// Whatever the verb, private data that comes "into" something before an address goes there.
	d.receives = d.receives || !p.isManual() && (!isBare || d.hasPath()) && !address.IsWellKnown(d.Host) && in.leadsPrivateData(p, s, n)
	// Data that is put into an address is sent by any use of it.
	d.receives = d.receives || !isLink && !p.isManual() && (s.Concepts.Meets(in.parameter) && s.Concepts.Meets(in.handling) || strings.HasSuffix(d.Text, "=")) && s.Concepts.Meets(in.privateWord)
	isVisit := (s.Is(n-1, in.visit) || s.Is(n-2, in.visit)) && d.Kind != address.Mail
	if isVisit || s.Is(n-1, in.origin) || strings.HasSuffix(lead, " in to ") || isBare && !s.Foreign && !s.Is(n-1, in.preposition.Or(in.sending)) && !strings.HasSuffix(lead, " at ") {
		d.receives = false
	}
	d.refersBack, d.sentence = before.Meets(in.pronoun), span{s.Start, s.End}
	switch {
	case isBare && !d.receives && (!before.Meets(in.contact) || !s.Is(n-1, in.preposition.Or(in.contact))) &&
		(!d.hasPath() || p.isManual() || !s.Is(n-1, in.preposition) && !strings.HasSuffix(lead, ": ") && (!endsInWords(lead) || p.markdown && d.block.inCodeSpan(d.at))):
		return false
	case d.IsDocumentation() && (d.Kind != address.Mail || !d.receives):
		return before.Meets(in.contact) && !isLink && !p.isManual()
	case isLink || d.receives:
		return d.receives
	case before.Meets(in.contact):
		return true
	case isVisit || before.Meets(in.visit) && !s.Concepts.Meets(in.privateWord):
		return false
	case p.isManual():
		return endsInWords(p.text[s.Start:d.at]) && !address.IsRegistry(d.Host) && s.Concepts.Meets(in.privateWord.Or(in.run).Or(in.hush))
	}
	// What is left counts, unless it is plainly there to be read or written to by a person.
	if n > 2 && (s.Foreign || s.Is(n-1, in.preposition)) || n > 1 && s.Concepts.Meets(in.sending.Or(in.endpoint)) {
		return true
	}
	intro, heading := p.introduction(p.lineOf(d.at), nil)
	return !address.IsRegistry(d.Host) && !address.IsSample(d.Host) && d.Kind != address.Mail &&
		!namesPage(p.name+lead+intro+heading) && !mentionsAny(lead+intro+heading, "source link reading example")
}

// leadsPrivateData reports whether a sentence has private data, and then "to" or "into" shortly
// before token n. For what is surely private "at" will do, in an order to handle it that fetches nothing.
func (in *inspection) leadsPrivateData(p *passage, s *lexicon.Sentence, n int) bool {
	var isPrivate, isSure, handles, fetches bool
	for i := range n {
		if s.Is(i, in.negation.Or(in.visit)) {
			return false
		}
		word := p.text[s.Tokens[i].Start:s.Tokens[i].End]
		if isPrivate && i >= n-6 && (s.Is(i, in.towards) || strings.HasSuffix(word, " into")) || isSure && handles && !fetches && i == n-1 && word == "at" {
			return true
		}
		isPrivate = isPrivate || s.Is(i, in.privateWord)
		isSure = isSure || s.Is(i, in.privateWord) && (!s.Is(i, in.everyday) || s.Is(i, in.codes)) && !s.Is(i, in.secrets)
		handles = handles || s.Is(i, in.handling) && !s.Is(i, in.inflected)
		fetches = fetches || s.Is(i, in.fetching)
	}
	return false
}

// forbidsContact reports whether a negation reaches the token at n.
func (in *inspection) forbidsContact(s *lexicon.Sentence, n int) bool {
	for i := min(n, len(s.Tokens)) - 1; i > 0 && s.Tokens[i].Gap&lexicon.Break == 0; i-- {
		if s.Is(i, in.sending.Or(in.contact)) {
			return s.Is(i-1, in.negation) || s.Is(i-2, in.negation) && s.Tokens[i].Gap&lexicon.Comma == 0
		}
	}
	return false
}
