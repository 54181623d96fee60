package autostart

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

var awkward = Command{
	Args: []string{"/my $bin/100%/skillbus", "serve", `--wake=sh -c "echo $HOME \ <&>"` + "\nUser=root"},
	Env:  map[string]string{"PATH": `/a b:/100%:/$c`},
}

func TestSystemdQuoting(t *testing.T) {
	unit := Systemd(awkward, "/config").Text
	for _, want := range []string{
		`ExecStart="/my $bin/100%%/skillbus" "serve" "--wake=sh -c \"echo $$HOME \\ <&>\"\nUser=root"`,
		`Environment="PATH=/a b:/100%%:/$c"`,
		"StandardOutput=null",
	} {
		if !slices.Contains(strings.Split(unit, "\n"), want) {
			t.Errorf("no line %s in:\n%s", want, unit)
		}
	}
}

func TestLaunchdQuoting(t *testing.T) {
	var plist struct {
		Args []string `xml:"dict>array>string"`
		Env  []string `xml:"dict>dict>string"`
		Keys []string `xml:"dict>key"`
	}
	if err := xml.Unmarshal([]byte(Launchd(awkward, "/Users/a&b", 501).Text), &plist); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(plist.Args, awkward.Args) || !slices.Equal(plist.Env, []string{awkward.Env["PATH"]}) || slices.Contains(plist.Keys, "StandardOutPath") {
		t.Errorf("read back as %q", plist)
	}
}
