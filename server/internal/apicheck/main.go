// Apicheck fails on an incompatible change to the module's public packages.
//
// The baseline has a line for each promise of the last release. A line that is gone
// is a broken promise, and a new line is an addition. It is text so that a review can
// read it, and so that it depends on neither the history nor the version of Go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	baseline := flag.String("baseline", ".ci/api.txt", "the `file` of promises")
	record := flag.Bool("record", false, "rewrite the baseline")
	flag.Parse()
	if err := run(*baseline, *record); err != nil {
		fmt.Fprintln(os.Stderr, "apicheck:", err)
		os.Exit(1)
	}
}

func run(baseline string, record bool) error {
	current, err := modulePromises()
	if err != nil {
		return err
	}
	if record {
		return os.WriteFile(baseline, []byte(strings.Join(current, "\n")+"\n"), 0o666)
	}
	recorded, err := os.ReadFile(baseline)
	if err != nil {
		return err
	}
	if lines := broken(string(recorded), current); lines != nil {
		return errors.New("these are gone or changed, which breaks users' code:\n\t" + strings.Join(lines, "\n\t"))
	}
	return nil
}

// broken returns the recorded lines that are not among the current ones.
func broken(recorded string, current []string) (lines []string) {
	for line := range strings.Lines(recorded) {
		if line = strings.TrimSpace(line); line != "" && !slices.Contains(current, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// modulePromises describes every package that another module can import.
func modulePromises() (lines []string, err error) {
	paths, err := goList("-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")
	if err != nil {
		return nil, err
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		file, err := goList("-export", "-f", "{{.Export}}", path)
		if err != nil {
			return nil, err
		}
		return os.Open(file)
	})
	for path := range strings.FieldsSeq(paths) {
		if isInternal(path) {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			return nil, err
		}
		lines = append(lines, promises(pkg)...)
	}
	return lines, nil
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

func goList(args ...string) (string, error) {
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	return strings.TrimSpace(string(output)), err
}
