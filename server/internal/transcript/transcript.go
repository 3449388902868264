// Package transcript records a server's replies in a text file and replays them
// as tests.
//
// Lines before the first case are a description. Each case runs twice, in RESP2
// and in RESP3, on a new connection to an emptied server.
//
//	== name     starts a case
//	> COMMAND   a command, quoted as in redis-cli
//	~ COMMAND   the same; the reply's elements may come in any order and are shown sorted
//	! COMMAND   the same; only an error's first word is compared
//	< reply     the reply in both protocols, as [Render] shows it
//	2< reply    the reply in RESP2
//	3< reply    the reply in RESP3
package transcript

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

// File is a parsed transcript.
type File struct {
	Description []string
	Cases       []Case
}

// Case is a series of commands on one connection.
type Case struct {
	Name  string
	Steps []Step
}

// Step is a command and its rendered replies, which are empty until recorded.
type Step struct {
	Line         int
	Mode         Mode
	Command      string
	RESP2, RESP3 string
}

// Mode is the mark before a command, which says how its reply is compared.
type Mode string

// The modes.
const (
	Exact     Mode = ">"
	Unordered Mode = "~"
	ErrorCode Mode = "!"
)

var protocols = [...]int{2, 3}

func (s *Step) reply(protocol int) *string {
	if protocol == 3 {
		return &s.RESP3
	}
	return &s.RESP2
}

// Parse reads a transcript. The name stands for it in errors.
func Parse(name string, data []byte) (*File, error) {
	f := new(File)
	for i, line := range strings.Split(string(data), "\n") {
		if line = strings.TrimSpace(line); line != "" && !f.add(i+1, line) {
			return nil, fmt.Errorf("%s:%d: cannot read the line %q", name, i+1, line)
		}
	}
	return f, nil
}

// add takes one line and reports whether it makes sense where it stands.
func (f *File) add(number int, line string) bool {
	mark, text, _ := strings.Cut(line, " ")
	if mark == "==" {
		f.Cases = append(f.Cases, Case{Name: text})
		return true
	}
	if len(f.Cases) == 0 {
		f.Description = append(f.Description, line)
		return true
	}
	c := &f.Cases[len(f.Cases)-1]
	if mode := Mode(mark); mode == Exact || mode == Unordered || mode == ErrorCode {
		c.Steps = append(c.Steps, Step{Line: number, Mode: mode, Command: text})
		return text != ""
	}
	if len(c.Steps) == 0 {
		return false
	}
	switch step := &c.Steps[len(c.Steps)-1]; mark {
	case "<":
		step.RESP2, step.RESP3 = text, text
	case "2<":
		step.RESP2 = text
	case "3<":
		step.RESP3 = text
	default:
		return false
	}
	return true
}

// Format returns the text of a transcript.
func Format(f *File) []byte {
	var text []byte
	for _, line := range f.Description {
		text = fmt.Appendln(text, line)
	}
	for _, c := range f.Cases {
		text = fmt.Appendf(text, "\n== %s\n", c.Name)
		for _, step := range c.Steps {
			text = fmt.Appendln(text, step.Mode, step.Command)
			if step.RESP2 != step.RESP3 {
				text = fmt.Appendf(text, "2< %s\n3< %s\n", step.RESP2, step.RESP3)
			} else if step.RESP2 != "" {
				text = fmt.Appendln(text, "<", step.RESP2)
			}
		}
	}
	return bytes.TrimPrefix(text, []byte("\n"))
}

func load(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}
