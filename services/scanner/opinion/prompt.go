package opinion

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"text/template"
)

//go:embed prompt.txt
var promptText string

var promptTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("prompt").Parse(promptText)) })

type promptData struct {
	Boundary    string
	Part, Parts int
	Files       []promptFile
}

type promptFile struct {
	Path, Text string
	Line       int
}

// prompt is the same for the same files. Its boundary is a hash of them, so no
// file can hold it and pose as the end of the data.
func (p part) prompt(number, of int) string {
	data, sum := promptData{Part: number, Parts: of}, sha256.New()
	for _, each := range p.pieces {
		fmt.Fprintf(sum, "%q %q\n", each.path, each.text)
		data.Files = append(data.Files, promptFile{strconv.Quote(mask(each.path)), each.text, each.line})
	}
	data.Boundary = fmt.Sprintf("=====%.12x=====", sum.Sum(nil))
	var prompt strings.Builder
	_ = promptTemplate().Execute(&prompt, data) // The data has every field, and a Builder takes every write.
	return prompt.String()
}
