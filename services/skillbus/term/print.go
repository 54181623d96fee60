package term

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// PrintJSON writes a command's result for scripts.
func PrintJSON[T any](result T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(result)
}

// Count reads "1 skill" or "3 skills".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func Log(line string) { fmt.Println(Dim(time.Now().Format(time.TimeOnly)), line) }
