package opinion

import (
	"regexp"
	"strings"
	"sync"

	"github.com/skillbus/skillbus/pkg/scan"
)

const masked = "****"

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	longWord    = lazy(`[\w-]{20,}`)
	webToken    = lazy(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
	privateKey  = lazy(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(-----END|\z)`)
	keyMaterial = lazy(`(?m)[A-Za-z0-9+/=]{24,}|^[A-Za-z0-9+/]+=+\r?$`)
	inAddress   = lazy(`(://[^\s:/@]*:|\s(?:-u|--user)[ =]["']?[^\s:]+:)([^\s@/"'$<{]+)([@\s"'])`)
	webhookPath = lazy(`(hooks\.slack\.com/services/\w+/\w+/|discord(?:app)?\.com/api/webhooks/\d+/|api\.telegram\.org/bot\d+:)[\w-]{16,}`)
	// assigned has the name, what joins it to the value, the value, and a bracket that makes that code.
	assigned = lazy(`(?i)(key|token|secret|passw(?:or)?d|passphrase|pwd|bearer|basic)` +
		`(["']?[ \t]*(?::=|=>|[:=])[ \t]*["'\x60]?|[ \t]+(?:is[ \t]+)?["'\x60]?)([^\s"'\x60$<>{}()\[\],;&|\\]{6,})([(\[]?)`)
	// reference matches a path, an address, a variable's name or a field.
	reference = lazy(`^(~|\.|/[a-z]+/|/Users/|[\w+]+://)|^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$|^[A-Za-z_]+(\.[A-Za-z_]+)+$|^[a-z_.-]+/[a-z_./-]+$|id_[a-z]+\d*$`)
)

// mask hides credentials, and keeps every line break. It is narrower than
// scan.Mask, which would also hide the code and paths that tell where a secret
// comes from, and any sentence that follows the words of a key's header.
func mask(text string) string {
	text = privateKey().ReplaceAllStringFunc(text, func(block string) string { return keyMaterial().ReplaceAllString(block, masked) })
	text = webToken().ReplaceAllString(text, "eyJ"+masked)
	text = longWord().ReplaceAllStringFunc(text, scan.Mask)
	text = webhookPath().ReplaceAllString(text, "${1}"+masked)
	text = inAddress().ReplaceAllStringFunc(text, func(match string) string {
		m := inAddress().FindStringSubmatch(match)
		if strings.HasPrefix(m[1], "://") && m[3] != "@" {
			return match // It is a port.
		}
		return m[1] + masked + m[3]
	})
	return assigned().ReplaceAllStringFunc(text, func(match string) string {
		m := assigned().FindStringSubmatch(match)
		if name, joint, value, bracket := m[1], m[2], m[3], m[4]; bracket == "" && isCredential(strings.ToLower(name), joint, value) {
			return name + joint + masked
		}
		return match
	})
}

// isCredential tells a value from the code or prose that may follow the same name.
func isCredential(name, joint, value string) bool {
	isAssigned, isQuoted := strings.ContainsAny(joint, ":="), strings.ContainsAny(joint, "\"'`")
	hasDigit := strings.ContainsAny(value, "0123456789")
	isPassword := strings.HasPrefix(name, "p") || name == "secret"
	switch {
	case reference().MatchString(value), strings.HasSuffix(value, masked):
		return false
	case !isAssigned && !isQuoted:
		return hasDigit && (len(value) >= 16 || isPassword)
	case isPassword:
		return hasDigit || isQuoted || !strings.Contains(joint, " =")
	}
	return hasDigit && len(value) >= 8 || len(value) >= 20 && !strings.Contains(value, "_")
}
