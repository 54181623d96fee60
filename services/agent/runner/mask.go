package runner

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// minMaskedLength keeps a value such as "1" from being masked all over the output.
const minMaskedLength = 4

// minInheritedLength does the same for USE_KEY=false, which nobody called a secret.
const minInheritedLength = 8

var credentialName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)key|token|secret|passw|credential|auth|headers`) })

// inheritedCredential is stricter, since a whole environment also has GIT_AUTHOR_NAME and the like.
var inheritedCredential = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(key|token|secret|password)$`) })

// masker passes text on with each secret replaced by its name. It comes before
// the output is cut to size, so that no cut leaves half a secret.
type masker struct {
	mu sync.Mutex
	to io.Writer
	// masks are sorted longest first.
	masks []mask
	// pending may be the start of a secret that the next write completes.
	pending []byte
}

type mask struct{ secret, label []byte }

// add masks a value in each of its printed forms.
func (m *masker) add(name, value string) {
	if len(value) < minMaskedLength {
		return
	}
	for _, form := range slices.Compact(slices.Sorted(slices.Values(printedForms(value)))) {
		if len(form) >= minMaskedLength {
			m.masks = append(m.masks, mask{[]byte(form), []byte("[" + name + "]")})
		}
	}
	slices.SortStableFunc(m.masks, func(a, b mask) int { return len(b.secret) - len(a.secret) })
}

// addInherited masks the credentials in an environment.
func (m *masker) addInherited(env []string) {
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= minInheritedLength && inheritedCredential().MatchString(name) {
			m.add(name, value)
		}
	}
}

// printedForms lists the ways in which programs tend to print a value.
func printedForms(value string) []string {
	// A shell joins the words of an unquoted variable, and a logger prefixes each line.
	forms := []string{value, strings.Join(strings.Fields(value), " ")}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= minSecretLength {
			forms = append(forms, line)
		}
	}

	query := url.QueryEscape(value)
	path := strings.ReplaceAll(query, "+", "%20")
	forms = append(forms, query, path, strings.ReplaceAll(path, "%2F", "/"))

	quoted, _ := json.Marshal(value) // A string always marshals.
	inJSON := string(quoted[1 : len(quoted)-1])
	// Few encoders but Go's escape these.
	forms = append(forms, inJSON, strings.NewReplacer(`\u0026`, "&", `\u003c`, "<", `\u003e`, ">").Replace(inJSON))

	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		// The last character also depends on what follows the value.
		encoded := []byte(encoding.EncodeToString([]byte(value)))[:len(value)*4/3]
		// openssl and base64 wrap their lines.
		for _, width := range []int{len(encoded), 64, 76} {
			forms = append(forms, string(bytes.Join(slices.Collect(slices.Chunk(encoded, width)), []byte("\n"))))
		}
	}
	return forms
}

func (m *masker) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.masks) == 0 {
		return m.to.Write(p)
	}
	m.pending = append(m.pending, p...)
	m.emit(len(m.masks[0].secret) - 1)
	return len(p), nil
}

// flush passes on what is pending, once nothing more will be written.
func (m *masker) flush() { m.emit(0) }

// emit passes on the pending text, masked, but for its last keep bytes at most.
func (m *masker) emit(keep int) {
	var masked []byte
	text := m.pending
	for len(text) > keep {
		if i := slices.IndexFunc(m.masks, func(k mask) bool { return bytes.HasPrefix(text, k.secret) }); i >= 0 {
			masked, text = append(masked, m.masks[i].label...), text[len(m.masks[i].secret):]
		} else {
			masked, text = append(masked, text[0]), text[1:]
		}
	}
	m.pending = append(m.pending[:0], text...)
	_, _ = m.to.Write(masked)
}

// names masks the secrets in names of hosts and tools, which subscribers read.
// Such a name may have lost its case.
func (m *masker) names(names []string) []string {
	for i := range names {
		for _, k := range m.masks {
			if lower, secret := strings.ToLower(names[i]), strings.ToLower(string(k.secret)); strings.Contains(lower, secret) {
				names[i] = strings.ReplaceAll(lower, secret, "masked")
			}
		}
	}
	return names
}
